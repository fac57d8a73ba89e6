"""Decides, poll by poll, whether what was seen of a docket item is a change worth telling."""

from datetime import date, datetime
from enum import StrEnum, auto

from msgspec import Struct
from msgspec.structs import replace

from frontier_assets.delivery.blocks import Clause
from frontier_assets.readers.diff.comparison import Span

_GONE = "gone"
_REMINDER_DAYS = (7, 1)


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


class Passage(Struct, frozen=True):
    """One clause before and after, cut down to what surrounds the changed characters."""

    where: str
    before: tuple[Span, ...]
    after: tuple[Span, ...]

    @property
    def text(self) -> str:
        return "".join(span.text for span in self.after or self.before)


class Finding(Struct, frozen=True, kw_only=True):
    """What a reader can see to have changed."""

    kind: Kind
    summary: str
    passages: tuple[Passage, ...] = ()
    passage_count: int = 0  # before they were cut down to a few
    notes: tuple[str, ...] = ()  # what it means, such as a batch of filings in a few lines
    keywords: tuple[str, ...] = ()  # those that the notice holds or held
    clauses: tuple[Clause, ...] = ()  # where it holds them, unless the change itself shows that


class Change(Struct, frozen=True, kw_only=True):
    """A row of `docket_changes`."""

    id: int = 0  # given when it is recorded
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


class DoubtLine(Struct, frozen=True):
    """A doubt as the digest shows it: once, however many of a source's notices have it."""

    item_id: int
    source: str
    title: str
    url: str
    before: str
    after: str
    others: int


class Consultation(Struct, frozen=True):
    item_id: int
    source: str
    title: str
    url: str
    deadline: date
    days_left: int
    title_en: str | None = None
    has_keyword: bool = False
    by_ocr: bool = False  # only a scan gives the deadline
    days_left_before: int | None = None  # at the last digest that arrived; None if it has been seen since

    @property
    def needs_reminder(self) -> bool:
        """When new, and at the first digest that comes with a week or with a day left."""
        before = self.days_left_before
        return self.has_keyword and (before is None or any(self.days_left <= days < before for days in _REMINDER_DAYS))


class SeenVersion(Struct, frozen=True):
    """The version that a poll found, with the hashes of its whole and its parts."""

    version_id: int
    digest: str
    parts: frozenset[str]


class AcceptedVersion(Struct, frozen=True):
    """The version of a docket item that changes are measured from."""

    version_id: int
    digest: str
    earlier: frozenset[str]  # the hash of every version ever accepted, and of their parts once it has changed
    withdrawn: bool = False
    pending: str | None = None  # a digest, or "gone", that the next poll must confirm


class Verdict(StrEnum):
    NOTHING = auto()
    NEW = auto()
    CHANGED = auto()
    REVERTED = auto()
    WITHDRAWN = auto()
    BACK = auto()  # published again after a withdrawal

    @property
    def is_edit(self) -> bool:
        return self in {Verdict.CHANGED, Verdict.REVERTED, Verdict.BACK}


def accept(seen: SeenVersion, earlier: frozenset[str] = frozenset()) -> AcceptedVersion:
    return AcceptedVersion(seen.version_id, seen.digest, earlier | seen.parts | {seen.digest})


def judge(accepted: AcceptedVersion, seen: SeenVersion | None) -> tuple[AcceptedVersion, Verdict]:
    """New text counts at once. Earlier text, or absence (`seen` is None), counts when two polls in a row find it."""
    if seen is None:
        if accepted.withdrawn:
            return replace(accepted, pending=None), Verdict.NOTHING
        if accepted.pending == _GONE:
            return replace(accepted, withdrawn=True, pending=None), Verdict.WITHDRAWN
        return replace(accepted, pending=_GONE), Verdict.NOTHING
    if seen.digest == accepted.digest and not accepted.withdrawn:
        return replace(accepted, pending=None), Verdict.NOTHING
    # Stale caches serve old parts in any mix, but never a part that is new.
    if seen.parts <= accepted.earlier and accepted.pending != seen.digest:
        return replace(accepted, pending=seen.digest), Verdict.NOTHING
    verdict = Verdict.REVERTED if seen.digest in accepted.earlier else Verdict.CHANGED
    return accept(seen, accepted.earlier), Verdict.BACK if accepted.withdrawn else verdict
