"""The records and errors that pass between layers."""

import hashlib
import traceback
from collections.abc import Iterable, Sequence
from datetime import date, datetime
from enum import StrEnum, auto
from pathlib import Path
from typing import Any, Generic, Literal, Self, TypeVar
from zoneinfo import ZoneInfo

from msgspec import Struct, json, to_builtins

BEIJING = ZoneInfo("Asia/Shanghai")
ARXIV_ADDRESS = "https://oaipmh.arxiv.org/oai"

Json = dict[str, Any]


def sha256(data: str | bytes) -> str:
    return hashlib.sha256(data.encode(errors="replace") if isinstance(data, str) else data).hexdigest()


def code_hash(paths: Iterable[Path]) -> str:
    """Marks what some code made, so that no change to that code can leave old results behind."""
    return sha256(b"".join(path.read_bytes() for path in sorted(paths)))[:16]


def beijing_day(moment: datetime) -> date:
    """Regulators date their notices and set their deadlines by Beijing's calendar."""
    return moment.astimezone(BEIJING).date()


def key_digest(scope: str, key: str) -> str:
    """An entry's key as stored. Each source has its own scope (`SourcePast`), so none can rewrite another's items."""
    return sha256(f"{scope}\n{key}")


class Tier(StrEnum):
    ALERT = auto()
    DIGEST = auto()
    ARCHIVE = auto()


class Category(StrEnum):
    """The digest's sections, in order."""

    REGULATION = auto()
    RESEARCH = auto()
    DISCOURSE = auto()
    RIVALS = auto()


class ItemKind(StrEnum):
    NOTICE = auto()
    PAPER = auto()
    POST = auto()
    RELEASE = auto()
    CAPTURE = auto()


class Rule(StrEnum):
    """What decided an item's tier; stored as `items.rule`."""

    UNCLASSIFIED = ""
    SOURCE = auto()  # everything from its source is mailed
    CAPTURE = auto()
    DOCKET = auto()
    KEYWORD = auto()
    NO_KEYWORD = "no keyword"
    LAB_AUTHOR = auto()
    LAB_TITLE = auto()
    LAB_LINK = auto()
    LAB_AFFILIATION = auto()
    LAB_DEPLOYMENT = auto()
    LAB_SIGNS = auto()
    ROSTER_AUTHOR = auto()
    MENTION = auto()


OWN_PAPER_RULES = frozenset(
    {Rule.LAB_AUTHOR, Rule.LAB_TITLE, Rule.LAB_LINK, Rule.LAB_AFFILIATION, Rule.LAB_DEPLOYMENT, Rule.LAB_SIGNS}
)


class ReleaseEvent(StrEnum):
    """What a lab did on a hub, most newsworthy first."""

    MODEL = auto()
    REPOSITORY = auto()
    RELEASE = auto()
    CARD = auto()
    README = auto()


class Novelty(StrEnum):
    """Whether an entry that the store has not seen is news."""

    USUAL = auto()  # yes, but at a subscription's first poll it is BACKLOG
    BACKLOG = auto()  # only if dated in the last few days
    ALWAYS = auto()  # even at a first poll, and when a stored item that was never reported changes
    NEVER = auto()


class Cause(StrEnum):
    """Why a source could not be read; stored as `error_kind`."""

    BLOCKED = auto()
    MOVED = auto()
    RESTRUCTURED = auto()
    EMPTY = auto()
    TRUNCATED = auto()
    MALFORMED = auto()
    NOT_A_FEED = auto()
    EXTRACTION = auto()
    TIMEOUT = auto()
    UNREACHABLE = auto()
    CERTIFICATE = auto()
    CIPHERS = auto()
    HTTP_ERROR = auto()
    RATE_LIMITED = auto()
    REFUSED_ADDRESS = auto()
    TOO_LARGE = auto()
    NEEDS_SECRET = auto()
    NEEDS_BROWSER = auto()
    BAD_TOKEN = auto()
    IN_USE = auto()
    OUT_OF_TIME = auto()
    INTERNAL = auto()


class FrontierError(Exception):
    """A failure that is shown to the user as one message, without a traceback."""

    exit_code = 1


class InputError(FrontierError):
    """A wrong call, config or input file."""

    exit_code = 2


class StoreError(FrontierError):
    pass


class SourceError(FrontierError):
    """One address could not be fetched or read."""

    def __init__(self, cause: Cause, detail: str, *, status: int | None = None, retry_after: float | None = None):
        super().__init__(detail)
        self.cause = cause
        self.status = status
        self.retry_after = retry_after  # seconds; honoured across runs

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle without calling `__init__`, whose arguments are not `args`."""
        return Exception.__new__, (type(self), *self.args), self.__dict__

    def without_traceback(self) -> Self:
        """Free the frames that raised this. They hold a whole reply, and errors are kept to the end of a run."""
        error: BaseException | None = self
        while error:
            traceback.clear_frames(error.__traceback__)
            error.__traceback__, error = None, error.__context__
        self.__context__ = self.__cause__ = None
        return self


class Details(Struct, frozen=True):
    """What is particular to one kind of item. Each version stores it as JSON, in `item_versions.details`."""

    @classmethod
    def of(cls, item: "Item") -> Self:
        return json.decode(item.details, type=cls)

    def as_json(self) -> Json:
        fields: Json = to_builtins(self)
        return fields


class PaperDetails(Details, frozen=True):
    arxiv_id: str = ""
    version: int = 1
    authors: Sequence[str] = ()
    comments: str = ""
    categories: Sequence[str] = ()
    affiliations: Sequence[str] = ()  # those that the author line gives


class ReleaseDetails(Details, frozen=True):
    event: ReleaseEvent
    hub: str
    org: str
    name: str  # of the repository or model
    ref: str  # tells apart events of one kind there, as a tag does


class CaptureDetails(Details, frozen=True):
    publisher: str | None


class UpdateDetails(Details, frozen=True):
    """Added to the later versions of a post or notice that is watched for changes."""

    is_update: bool = False


class Original(Struct, frozen=True):
    """A page or file as the regulator served it, kept as evidence of a version."""

    url: str
    name: str
    sha256: str
    masked_sha256: str | None = None  # of the stored bytes, if a secret had to be masked in them


class Entry(Struct, frozen=True, kw_only=True):
    """One thing that a source published."""

    kind: ItemKind
    key: str  # its identity within the source; only the digest of this is stored
    aliases: tuple[str, ...] = ()  # other keys under which the store may know it
    title: str
    url: str | None = None
    author: str | None = None
    summary: str = ""
    content: str = ""
    markup: Literal["html", "markdown"] = "markdown"  # of summary and content
    published_at: datetime | None = None
    updated_at: datetime | None = None
    categories: tuple[str, ...] = ()
    enclosure: str | None = None
    details: Json = {}  # from `Details.as_json`; carried to the store unread
    dedupe_key: str | None = None  # equal for one thing listed by several recipes
    content_hash: str | None = None  # by default, of the title and content
    originals: tuple[Original, ...] = ()
    novelty: Novelty = Novelty.USUAL
    changes_are_news: bool = False  # report each new version, and not only the first


class Sighting(Struct, frozen=True):
    """What one poll learned of a watched item, changed or not. The docket stage reads `facts`."""

    key: str
    facts: Json


class NormalizedEntry(Struct, frozen=True, kw_only=True):
    entry: Entry  # in Markdown, with a one-line title and safe links
    content_hash: str
    link_key: str | None
    raw_excerpt: str
    is_news: bool


E = TypeVar("E", Entry, NormalizedEntry)


class Batch(Struct, Generic[E], frozen=True, kw_only=True):
    """Entries of one poll, each key replaced by its digest: a row of `raw_rows`, and then of `normalized_rows`."""

    source: str
    category: Category
    seen_at: datetime
    baseline: bool = False  # the subscription is being read for the first time
    entries: list[E]
    sightings: list[Sighting]
    feed_key: str | None = None  # SHA-256 of the address that was polled
    former_keys: dict[str, list[str]] = {}  # for each digest, those in the earlier scopes


class SourcePast(Struct, frozen=True):
    """What a source has inherited with its addresses. One that has inherited nothing has its name as its scope."""

    key_scopes: tuple[str, ...]  # it writes keys in the first, and also finds its items by the others
    former_names: tuple[str, ...] = ()


class Validators(Struct, frozen=True):
    """What lets the next request ask only whether an address has changed."""

    etag: str | None = None
    last_modified: str | None = None
    body_hash: str | None = None
    fetched_in_full_at: datetime | None = None


class Subscription(Struct, frozen=True, kw_only=True):
    """One feed, board, page or organisation of a source, as its last poll left it."""

    url: str  # as configured, with any ${NAME} unexpanded
    validators: Validators | None = None
    state: Json = {}
    first_read_at: datetime | None = None
    last_attempt_at: datetime | None = None
    last_success_at: datetime | None = None
    retry_at: datetime | None = None
    title: str | None = None
    active: bool = True  # still in the config
    cause: Cause | None = None  # why the last poll failed
    error: str | None = None
    warnings: Sequence[str] = ()


class PollResult(Struct, frozen=True, kw_only=True):
    """What polling one subscription found. It is committed whole, and a None leaves the stored value alone."""

    url: str
    entries: Sequence[Entry] = ()
    sightings: Sequence[Sighting] = ()
    error: SourceError | None = None  # may come with entries, when part was read
    unchanged: bool = False
    validators: Validators | None = None
    state: Json | None = None  # handed back at the next poll
    warnings: Sequence[str] = ()  # for the heartbeat: what holds now ("frozen since …"); each poll replaces them
    incidents: Sequence[str] = ()  # for the heartbeat: what happened ("possible gap"); shown once
    title: str | None = None
    dialect: str | None = None
    dialect_declared: str | None = None
    conformance_notes: Sequence[str] | None = None


class Placement(Struct, frozen=True):
    """Where the rules put an item, and why."""

    tier: Tier
    category: Category
    rule: Rule
    words: tuple[str, ...] = ()  # the keywords, names or links that met the rule
    score: float = 0.0
    lab: str | None = None  # whose own paper it is

    @property
    def evidence(self) -> tuple[str, ...]:
        """The lab, if any, and then the words; stored as `items.words`."""
        return self.words if self.lab is None else (self.lab, *self.words)


class Item(Struct, kw_only=True):
    """A stored item with its current version."""

    id: int
    source: str
    kind: ItemKind
    title: str
    url: str | None
    link_key: str | None  # equal for two spellings of one link
    author: str | None
    summary: str
    content: str
    details: str  # JSON, decoded only on demand: `PaperDetails.of(item)`
    content_hash: str
    version: int
    published_at: datetime | None
    first_seen: datetime
    placement: Placement
    affiliations: tuple[str, ...] = ()
    title_en: str | None = None
    summary_en: str | None = None
    used_in_issue: int | None = None
    was_news: bool = True
    recognised: str = ""  # what OCR made of its scans; say so wherever it is shown

    @property
    def is_update(self) -> bool:
        """Whether this version is news although the item has been reported before."""
        return UpdateDetails.of(self).is_update


class Message(Struct, frozen=True, kw_only=True):
    """A rendered digest or alert, ready to be frozen in the outbox."""

    id: str  # unique; letters, digits and hyphens
    kind: Literal["digest", "alert"]
    subject: str
    html: str
    text: str
    attachments: dict[str, str] = {}  # file name -> HTML, or iCalendar for .ics
