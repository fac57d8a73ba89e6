"""The alert: all that one poll found, as one message of bounded size, and how often one may be sent."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date, timedelta
from functools import partial

from msgspec import Struct

from frontier_assets.delivery.render import render
from frontier_assets.docket.calendar import as_icalendar, events_of
from frontier_assets.docket.detect.changes import Change, Kind
from frontier_assets.model import Message
from frontier_assets.readers.rule_names import quoted_names
from frontier_assets.text.plain import counted, shorten

_HTML, _TEXT = "docket/templates/alert.html.j2", "docket/templates/alert.txt.j2"
# Encoding adds a third, and Gmail clips HTML at 102 KB.
_PART_BYTES = 65_000
_PASSAGES_SHOWN = (5, 2, 1, 0)
_CLAUSES_TRANSLATED = 16
_LONGEST_TITLE = 70
_BUDGET_WEEKS = 4
BUDGET_WINDOW = timedelta(weeks=_BUDGET_WEEKS)


class Budget(Struct, frozen=True):
    sent: int  # alerts within the window
    per_week: int

    @property
    def limit(self) -> int:
        return _BUDGET_WEEKS * self.per_week

    @property
    def spent(self) -> bool:
        return self.sent >= self.limit


def compose_alert(
    message_id: str,
    changes: Sequence[Change],
    *,
    today: date,
    waiting: int,
    labels: Mapping[str, str | None],
    english: Mapping[str, str],
) -> Message:
    """`labels` gloss titles and `english` translates clauses. What does not fit is attached."""
    changes = by_importance(changes)
    subject = _subject(changes)
    draw = partial(render, subject=subject, today=today, waiting=waiting, labels=labels, english=english)
    parts, cut = [], False
    # Nothing clips plain text, so it names every change.
    for template, fewest in ((_HTML, 1), (_TEXT, len(changes))):
        for attempt, (shown, passages) in enumerate(_ever_shorter(len(changes), fewest)):
            part = draw(template, changes=changes[:shown], passages=passages, total=len(changes), cut=attempt > 0)
            if len(part.encode()) <= _PART_BYTES:
                break
            cut = True
        parts.append(part)
    whole = partial(draw, _HTML, changes=changes, passages=None, total=len(changes), cut=False)
    attachments = {"all-changes.html": whole()} if cut else {}
    if events := events_of(changes):
        attachments["deadline.ics"] = as_icalendar(events)
    return Message(id=message_id, kind="alert", subject=subject, html=parts[0], text=parts[1], attachments=attachments)


def by_importance(changes: Iterable[Change]) -> list[Change]:
    """Those with a keyword first; then by kind; then those whose title has one, or whose text has more."""

    def rank(change: Change) -> tuple[bool, int, bool, int]:
        words = change.finding.keywords
        in_title = any(word in change.title for word in words)
        return not words, list(Kind).index(change.finding.kind), not in_title, -len(words)

    return sorted(changes, key=rank)


def short_name(title: str) -> str:
    """The draft's name, because a phone cuts off a subject line before the issuer's name has ended."""
    names = quoted_names(title)
    return f"《{shorten(names[0], 50)}》" if names else shorten(title, 50)


def clauses_to_translate(changes: Sequence[Change]) -> list[str]:
    """Titles first."""
    found = [change.finding for change in changes]
    quoted = (one.text for it in found for group in (it.passages[: _PASSAGES_SHOWN[0]], it.clauses) for one in group)
    return [*(change.title for change in changes), *quoted][:_CLAUSES_TRANSLATED]


def _ever_shorter(count: int, fewest: int) -> Iterator[tuple[int, int]]:
    """How many changes to show, and how many passages of each."""
    yield from ((count, passages) for passages in _PASSAGES_SHOWN)
    while (count := count * 3 // 4) >= fewest:
        yield count, 0


def _subject(changes: Sequence[Change]) -> str:
    first, *others = changes
    if not others and len(first.title) <= _LONGEST_TITLE:
        return f"⚡ {first.finding.kind.heading}: {shorten(first.title, _LONGEST_TITLE)}"
    more = f", and {counted(len(others), 'more change')}" if others else ""
    return f"⚡ {first.finding.kind.heading}: {short_name(first.title)}{more}"
