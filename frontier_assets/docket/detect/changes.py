"""Decides, poll by poll, whether what was seen of a docket item is a change worth telling."""

from dataclasses import dataclass, replace
from datetime import date, datetime
from enum import StrEnum, auto

from frontier_assets.readers.diff.comparison import Span

_GONE = "gone"


class Kind(StrEnum):
    """In the order in which an alert shows them."""

    NEW = auto()
    DEADLINE = auto()
    WITHDRAWN = auto()
    TEXT = auto()
    ATTACHMENT = auto()
    REVERTED = auto()

    @property
    def heading(self) -> str:
        return _HEADINGS[self]


_HEADINGS = {
    Kind.NEW: "New consultation",
    Kind.DEADLINE: "Deadline changed",
    Kind.WITHDRAWN: "Withdrawn",
    Kind.TEXT: "Text changed",
    Kind.ATTACHMENT: "Attachment changed",
    Kind.REVERTED: "Reverted",
}


@dataclass(frozen=True, slots=True)
class Passage:
    """One clause before and after, cut down to what surrounds the changed characters."""

    where: str
    before: tuple[Span, ...]
    after: tuple[Span, ...]

    @property
    def text(self) -> str:
        return "".join(span.text for span in self.after or self.before)


@dataclass(frozen=True, slots=True, kw_only=True)
class Finding:
    """What a reader can see to have changed."""

    kind: Kind
    summary: str
    passages: tuple[Passage, ...] = ()
    passage_count: int = 0  # before they were cut down to a few


@dataclass(frozen=True, slots=True, kw_only=True)
class Change:
    id: int
    item_id: int
    version_id: int
    source: str
    title: str
    url: str
    deadline: date | None
    finding: Finding
    fingerprint: str  # equal when two sources see one change to one link
    detected_at: datetime
    message_id: str | None = None  # None when it waited for the digest
    title_en: str | None = None


@dataclass(frozen=True, slots=True)
class Consultation:
    item_id: int
    source: str
    title: str
    url: str
    deadline: date
    days_left: int
    title_en: str | None = None


@dataclass(frozen=True, slots=True)
class Observed:
    """A version, as far as judging needs it."""

    version_id: int
    digest: str
    parts: frozenset[str]


@dataclass(frozen=True, slots=True, kw_only=True)
class Standing:
    """What the reader is taken to know of an item."""

    version_id: int
    digest: str
    earlier: frozenset[str]  # every part and whole that has been accepted
    withdrawn: bool = False
    pending: str | None = None  # a digest, or "gone", that the next poll must confirm


class Verdict(StrEnum):
    NOTHING = auto()
    CHANGED = auto()
    REVERTED = auto()
    WITHDRAWN = auto()
    BACK = auto()


def accept(seen: Observed, earlier: frozenset[str] = frozenset()) -> Standing:
    return Standing(version_id=seen.version_id, digest=seen.digest, earlier=earlier | seen.parts | {seen.digest})


def judge(standing: Standing, seen: Observed | None) -> tuple[Standing, Verdict]:
    """`seen` is None when the item was found gone. A poll that learned nothing is not judged at all."""
    if seen is None:
        if standing.withdrawn:
            return replace(standing, pending=None), Verdict.NOTHING
        if standing.pending == _GONE:
            return replace(standing, withdrawn=True, pending=None), Verdict.WITHDRAWN
        return replace(standing, pending=_GONE), Verdict.NOTHING
    if seen.digest == standing.digest and not standing.withdrawn:
        return replace(standing, pending=None), Verdict.NOTHING
    # Stale caches serve old parts in any mix, but never a part that is new.
    if seen.parts <= standing.earlier and standing.pending != seen.digest:
        return replace(standing, pending=seen.digest), Verdict.NOTHING
    verdict = Verdict.REVERTED if seen.digest in standing.earlier else Verdict.CHANGED
    return accept(seen, standing.earlier), Verdict.BACK if standing.withdrawn else verdict
