"""The digest as a message: its subject, and a body that Gmail will not clip."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cache

from frontier_assets.delivery.mime import body_size
from frontier_assets.delivery.render import render
from frontier_assets.docket.detect.budget import Budget
from frontier_assets.docket.detect.changes import Change, Consultation
from frontier_assets.model import Message
from frontier_assets.text.plain import counted, shorten

# 90 KB, less room for headers and a provider's own encoding.
MAX_BODY_BYTES = 86_000
_MAX_ATTACHMENT_BYTES = 3_000_000
_LONGEST_LIST = 400  # more lines than this never fit in the body


@dataclass(frozen=True, slots=True, kw_only=True)
class Line:
    id: int
    title: str
    url: str | None
    why: str = ""  # the source, date and reason
    lead: str = ""  # a lab's name, or "Final text"
    label: str = ""  # from the glossary
    machine: str = ""  # from the language model
    text: str = ""
    command: str = ""


@dataclass(frozen=True, slots=True, kw_only=True)
class Beat:
    name: str
    count: int
    trouble: str | None
    is_regulator: bool
    remarks: Sequence[str]


@dataclass(kw_only=True)
class Digest:
    day: date
    beijing_day: date
    changes: Sequence[Change]
    consultations: Sequence[Consultation]
    labels: dict[str, str | None]  # for the titles of those two
    budget: Budget
    heartbeat: Sequence[Beat]
    problems: Sequence[str]
    suggestions: Sequence[str]
    capture_files: dict[str, str]  # path -> link
    regulation: list[Line] = field(default_factory=list)
    releases: list[Line] = field(default_factory=list)
    lab_papers: list[Line] = field(default_factory=list)
    mentions: list[Line] = field(default_factory=list)
    ranked: list[Line] = field(default_factory=list)
    papers_left_over: int = 0
    discourse: list[Line] = field(default_factory=list)
    rivals: list[Line] = field(default_factory=list)

    @property
    def blind(self) -> list[Beat]:
        return [beat for beat in self.heartbeat if beat.trouble and beat.is_regulator]

    @property
    def remarks(self) -> list[tuple[str, str]]:
        return [(beat.name, remark) for beat in self.heartbeat for remark in beat.remarks]

    @property
    def research_count(self) -> int:
        return len(self.releases) + len(self.lab_papers) + len(self.mentions) + len(self.ranked)

    @property
    def longest_list(self) -> int:
        lists = (self.changes, self.consultations, self.regulation, self.releases, self.lab_papers, self.mentions)
        others = (self.ranked, self.discourse, self.rivals, self.problems, self.suggestions, self.remarks)
        return max(map(len, (*lists, *others)))


def compose_digest(digest: Digest) -> Message:
    """The longest lists are cut first. What they lose is counted, and the whole digest is attached."""
    subject, full = _subject(digest), digest.longest_list

    def page(template: str, limit: int, attached: bool) -> str:
        return render(template, d=digest, subject=subject, limit=limit, attached=attached)

    @cache
    def message(limit: int) -> Message:
        html, text = (page(f"digest/templates/digest.{form}.j2", limit, limit < full) for form in ("html", "txt"))
        return Message(id=f"digest-{digest.day}", kind="digest", subject=subject, html=html, text=text)

    @cache
    def attachment(limit: int) -> str:
        return page("digest/templates/digest.html.j2", limit, attached=False)

    limit = _largest(min(full, _LONGEST_LIST), lambda limit: body_size(message(limit)) <= MAX_BODY_BYTES)
    if limit < full:
        most = _largest(full, lambda limit: len(attachment(limit).encode()) <= _MAX_ATTACHMENT_BYTES)
        message(limit).attachments[f"{digest.day}-in-full.html"] = attachment(most)
    return message(limit)


def _largest(most: int, fits: Callable[[int], bool]) -> int:
    return most if fits(most) else bisect_left(range(1, most), True, key=lambda limit: not fits(limit))


def _subject(digest: Digest) -> str:
    news = [
        f"⚡ {counted(len(digest.changes), 'docket change')}" if digest.changes else "",
        f"{len(digest.regulation)} regulation" if digest.regulation else "",
        f"{digest.research_count} research" if digest.research_count else "",
        f"{len(digest.discourse)} discourse" if digest.discourse else "",
        f"{len(digest.rivals)} from rivals" if digest.rivals else "",
    ]
    blind = f"✗ blind to {shorten(', '.join(beat.name for beat in digest.blind), 120)} · " if digest.blind else ""
    failing = sum(beat.trouble is not None for beat in digest.heartbeat)
    quiet = f"nothing new, {counted(failing, 'source')} failing" if failing else "a quiet day"
    day = f"{digest.day:%a} {digest.day.day} {digest.day:%b}"
    return f"Frontier, {day}: {blind}{', '.join(filter(None, news)) or quiet}"
