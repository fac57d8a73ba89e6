"""The alert: all that one poll found, as one message of bounded size, and how often one may be sent."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import partial

from frontier_assets.delivery.render import render
from frontier_assets.docket.calendar import as_icalendar, events_of
from frontier_assets.docket.detect.changes import Change, Kind
from frontier_assets.model import Message
from frontier_assets.text.plain import shorten

_HTML, _TEXT = "docket/templates/alert.html.j2", "docket/templates/alert.txt.j2"
# Encoding adds a third, and Gmail clips HTML at 102 KB.
_PART_BYTES = 65_000
_PASSAGES_SHOWN = (5, 2, 1, 0)
_CLAUSES_TRANSLATED = 16
_BUDGET_WEEKS = 4
BUDGET_WINDOW = timedelta(weeks=_BUDGET_WEEKS)


@dataclass(frozen=True, slots=True)
class Budget:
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
    changes = sorted(changes, key=lambda change: list(Kind).index(change.finding.kind))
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


def clauses_to_translate(changes: Sequence[Change]) -> list[str]:
    """Titles first."""
    passages = (passage for change in changes for passage in change.finding.passages[: _PASSAGES_SHOWN[0]])
    return [*(change.title for change in changes), *(passage.text for passage in passages)][:_CLAUSES_TRANSLATED]


def _ever_shorter(count: int, fewest: int) -> Iterator[tuple[int, int]]:
    """How many changes to show, and how many passages of each."""
    yield from ((count, passages) for passages in _PASSAGES_SHOWN)
    while (count := count * 3 // 4) >= fewest:
        yield count, 0


def _subject(changes: Sequence[Change]) -> str:
    if len(changes) == 1:
        return f"⚡ {changes[0].finding.kind.heading}: {shorten(changes[0].title, 70)}"
    kinds = Counter(change.finding.kind for change in changes)
    return f"⚡ {len(changes)} docket changes: " + ", ".join(f"{count} {kind}" for kind, count in kinds.items())
