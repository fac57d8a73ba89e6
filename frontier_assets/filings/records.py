"""A filing, and what can happen to it."""

from enum import StrEnum, auto

from msgspec import Struct


class Series(StrEnum):
    ALGORITHM = auto()
    DEEP_SYNTHESIS = auto()
    GENERATIVE_FILED = auto()
    GENERATIVE_REGISTERED = auto()

    @property
    def noun(self) -> str:
        return _NOUNS[self]

    @property
    def is_generative(self) -> bool:
        return self in {Series.GENERATIVE_FILED, Series.GENERATIVE_REGISTERED}


_NOUNS = {
    Series.ALGORITHM: "algorithm filing",
    Series.DEEP_SYNTHESIS: "deep-synthesis filing",
    Series.GENERATIVE_FILED: "generative AI filing",
    Series.GENERATIVE_REGISTERED: "generative AI registration",
}


class Status(StrEnum):
    ACTIVE = auto()
    CANCELLED = auto()


class Filing(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A row of `filings`. Days are ISO dates."""

    number: str
    series: Series
    name: str = ""
    company: str = ""
    province: str | None = None
    kind: str | None = None
    role: str | None = None
    products: str | None = None
    purpose: str | None = None
    filed_on: str | None = None
    batch: str = ""
    listed_on: str = ""
    status: Status = Status.ACTIVE
    cancelled_on: str | None = None
    remark: str | None = None
    lab: str | None = None
    item_id: int = 0
    version_id: int = 0

    @property
    def key(self) -> str:
        """Lists spell one number in either case."""
        return self.number.lower()

    @property
    def line(self) -> str:
        return " | ".join(filter(None, (self.name, self.company, self.products, self.number, self.lab)))


class Listing(Struct, frozen=True):
    """A filing as one page or file prints it. Several lists may print the same one."""

    filing: Filing
    sha256: str  # of that page or file
    cancels: bool = False  # it is a row of a list of cancellations


class EventKind(StrEnum):
    ADDED = auto()
    CANCELLED = auto()
    RENAMED = auto()
    CHANGED = auto()
    REMOVED = auto()


class Event(Struct, frozen=True):
    kind: EventKind
    filing: Filing  # afterwards; for a removal, as it last stood
    before: Filing | None = None
