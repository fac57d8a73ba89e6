"""The digest as a message: its subject, and a body that Gmail will not clip."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cache
from pathlib import Path

from frontier_assets.delivery.blocks import BRIEF, Block, Due
from frontier_assets.delivery.mime import body_size
from frontier_assets.delivery.render import render
from frontier_assets.digest.heartbeat import Heartbeat
from frontier_assets.model import Message
from frontier_assets.store.run import Run
from frontier_assets.text.plain import counted, shorten

MAX_BODY_BYTES = 86_000  # 90 KB, less room for headers and a provider's own encoding
_MAX_ATTACHMENT_BYTES = 3_000_000
_MOST_ROWS = 400  # a longer block never fits in the body


@dataclass(frozen=True, slots=True)
class Section:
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


def compose_digest(day: date, sections: Sequence[Section], heartbeat: Heartbeat, capture_files: list[Path]) -> Message:
    """The longest blocks are cut first. What they lose is counted, and the whole digest is attached."""
    blocks = [block for section in sections for block in section.blocks] + heartbeat.blocks
    subject, longest = _subject(day, sections, heartbeat), max(len(block.rows) for block in blocks)
    frame = {"subject": subject, "preview": _preview(sections), "date": f"{day:%A} {day.day} {day:%B %Y}"}
    context = {"sections": sections, "heartbeat": heartbeat, "capture_files": capture_files, **frame}

    @cache
    def page(form: str, limit: int, rest_is_in: str) -> str:
        def notes(block: Block) -> Iterable[str]:
            cut = f"+{len(block.rows) - limit} more in the {rest_is_in}" if len(block.rows) > limit else ""
            return filter(None, (cut, block.footnote))

        return render(f"digest/templates/digest.{form}.j2", limit=limit, notes=notes, **context)

    def message(limit: int) -> Message:
        html, text = (page(form, limit, "attachment") for form in ("html", "txt"))
        return Message(id=f"digest-{day}", kind="digest", subject=subject, html=html, text=text)

    limit = _largest(min(longest, _MOST_ROWS), lambda limit: body_size(message(limit)) <= MAX_BODY_BYTES)
    fitted = message(limit)
    if limit < longest:
        most = _largest(longest, lambda limit: len(page("html", limit, "archive").encode()) <= _MAX_ATTACHMENT_BYTES)
        fitted.attachments[f"{day}-in-full.html"] = page("html", most, "archive")
    return fitted


def _largest(most: int, fits: Callable[[int], bool]) -> int:
    return most if fits(most) else bisect_left(range(1, most), True, key=lambda limit: not fits(limit))


def _subject(day: date, sections: Sequence[Section], heartbeat: Heartbeat) -> str:
    news = ", ".join(section.in_subject(section.count) for section in sections if section.count)
    blind = shorten(", ".join(status.name for status in heartbeat.blind), 120)
    failing = sum(status.trouble is not None for status in heartbeat.statuses)
    quiet = f"nothing new, {counted(failing, 'source')} failing" if failing else "a quiet day"
    return f"Frontier, {day:%a} {day.day} {day:%b}: {f'✗ blind to {blind} · ' if blind else ''}{news or quiet}"


def _preview(sections: Sequence[Section]) -> str:
    """What the inbox shows after the subject: two titles of the first news, preferring news that is shown in full."""
    news = [block for section in sections for block in section.blocks if block.is_news and block.rows]
    return " · ".join(row.title for row in min(news, key=lambda block: block.layout is BRIEF).rows[:2]) if news else ""
