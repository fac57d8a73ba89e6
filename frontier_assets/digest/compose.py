"""The digest as a message: its subject, a body that Gmail will not clip, and the full copy."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence
from datetime import date
from functools import cache

from msgspec import Struct
from msgspec.structs import replace

from frontier_assets.delivery.blocks import FULL, Block, Due, Headline
from frontier_assets.delivery.mime import body_size
from frontier_assets.delivery.render import render
from frontier_assets.digest.capture_hint import CaptureHint
from frontier_assets.digest.heartbeat import Heartbeat
from frontier_assets.model import Message
from frontier_assets.store.run import Run
from frontier_assets.text.plain import counted, shorten

MAX_BODY_BYTES = 86_000  # 90 KB, less room for headers and a provider's own encoding
_MAX_ATTACHMENT_BYTES = 3_000_000
_MOST_ROWS = 400  # a longer block never fits in the body


class Section(Struct, frozen=True):
    """A heading of the digest, and the functions that fill it."""

    title: str
    in_subject: Callable[[int], str]  # words for its number of news rows
    parts: Sequence[Callable[[Run, Due], Iterable[Block]]]
    when_empty: str = "Nothing new."
    blocks: Sequence[Block] = ()  # what the parts gave today

    @property
    def count(self) -> int:
        return sum(len(block.rows) for block in self.blocks if block.is_news)

    @property
    def is_empty(self) -> bool:
        return not self.count and not any(block.footnote for block in self.blocks)

    @property
    def tally(self) -> str:
        """Its line of the first screen, such as "1 final rule, 3 notices"."""
        shown = [block for block in self.blocks if block.rows and not block.folded and (block.noun or block.is_news)]
        return ", ".join(counted(len(block.rows), block.noun or "item") for block in shown)

    @property
    def headline(self) -> Headline | None:
        return _most_important(block.headline for block in self.blocks if block.rows)


def compose_digest(day: date, sections: Sequence[Section], heartbeat: Heartbeat, hints: list[CaptureHint]) -> Message:
    """The longest blocks are cut first. If anything is cut, folded or shortened, the full copy is attached."""
    blocks = [block for section in sections for block in section.blocks] + heartbeat.blocks
    subject, longest = _subject(day, sections, heartbeat), max(len(block.rows) for block in blocks)
    frame = {"subject": subject, "preview": _preview(sections), "date": f"{day:%A} {day.day} {day:%B %Y}"}
    context = {"sections": sections, "heartbeat": heartbeat, "capture_hints": hints, "FULL": FULL, **frame}
    context["heartbeat_line"] = _health(heartbeat)

    @cache
    def page(form: str, limit: int, whole: bool) -> str:
        def notes(block: Block) -> Iterable[str]:
            if block.folded and block.rows and not whole:
                yield f"{block.folded}. The attachment lists them."
            elif (cut := len(block.rows) - limit) > 0:
                yield (
                    f"+{cut} more: `frontier export items` has them all" if whole else f"+{cut} more in the attachment"
                )
            yield from filter(None, [block.footnote])

        return render(f"digest/templates/digest.{form}.j2", limit=limit, notes=notes, whole=whole, **context)

    def message(limit: int) -> Message:
        html, text = (page(form, limit, False) for form in ("html", "txt"))
        return Message(id=f"digest-{day}", kind="digest", subject=subject, html=html, text=text)

    limit = _largest(min(longest, _MOST_ROWS), lambda limit: body_size(message(limit)) <= MAX_BODY_BYTES)
    fitted = message(limit)
    if limit < longest or any(map(_is_abridged, blocks)):
        most = _largest(longest, lambda limit: len(page("html", limit, True).encode()) <= _MAX_ATTACHMENT_BYTES)
        return replace(fitted, attachments={f"{day}-in-full.html": page("html", most, True)})
    return fitted


def _is_abridged(block: Block) -> bool:
    return any(block.folded or (block.layout is FULL and row.gist not in {None, row.text}) for row in block.rows)


def _largest(most: int, fits: Callable[[int], bool]) -> int:
    return most if fits(most) else bisect_left(range(1, most), True, key=lambda limit: not fits(limit))


def _most_important(headlines: Iterable[Headline | None]) -> Headline | None:
    return min(filter(None, headlines), key=lambda one: one.priority, default=None)


def _subject(day: date, sections: Sequence[Section], heartbeat: Heartbeat) -> str:
    """Regulators that could not be read, then the most important news, then the counts."""
    lead = _most_important(section.headline for section in sections)
    news = ", ".join(section.in_subject(section.count) for section in sections if section.count)
    blind = shorten(", ".join(status.name for status in heartbeat.blind), 120)
    failing = sum(status.trouble is not None for status in heartbeat.statuses)
    quiet = f"nothing new, {counted(failing, 'source')} failing" if failing else "" if lead else "a quiet day"
    parts = (blind and f"✗ blind to {blind}", lead and shorten(lead.text, 90), news or quiet)
    return f"Frontier, {day:%a} {day.day} {day:%b}: {' · '.join(filter(None, parts))}"


def _health(heartbeat: Heartbeat) -> str:
    failing = [status.name for status in heartbeat.statuses if status.trouble]
    remarks = sum(len(block.rows) for block in heartbeat.blocks)
    state = f"{len(failing)} failing: {shorten(', '.join(failing), 80)}" if failing else "every source was read"
    return state + (f"; {counted(remarks, 'remark')}" if remarks else "")


def _preview(sections: Sequence[Section]) -> str:
    """What the inbox shows after the subject: the headlines that the subject has no room for."""
    headlines = sorted(filter(None, (section.headline for section in sections)), key=lambda one: one.priority)
    return " · ".join(one.text for one in headlines[1:] or headlines)
