"""What the crawler remembers of each notice between polls. These records are stored as JSON."""

from collections.abc import Sequence
from datetime import date, timedelta
from enum import StrEnum, auto

from msgspec import Struct, field

from frontier_assets.docket.board_model import Place
from frontier_assets.docket.content import Content
from frontier_assets.docket.edges import Move
from frontier_assets.model import Validators
from frontier_assets.text.plain import shorten

OPEN_WITHOUT_DEADLINE = timedelta(days=90)  # how long such a consultation is taken to be open


class FileLink(Struct, frozen=True):
    """A page's link to an attachment, with the validators and text hash of the last download."""

    name: str
    url: str
    validators: Validators | None = None
    digest: str | None = None
    is_offered: bool = False  # by a linked page, and not by the notice's own


class FetchCache(Struct, frozen=True, kw_only=True):
    """Saves downloading and parsing an unchanged notice again."""

    digest: str = ""  # of the version that it is valid for
    selectors: str = ""  # a hash of those that the page was parsed with
    reader: int = 0  # the `reader_version` that parsed it
    validators: Validators | None = None
    links: tuple[FileLink, ...] = ()
    by_selector: bool = False  # the body was found by a profile's or the user's selector
    site_fields: tuple[str, ...] = ()
    unread: tuple[str, ...] = ()  # remarks on its pages
    lacks_text: bool = False  # a browser may find more
    failed_requests: tuple[str, ...] = ()  # those of its scripts


class TrackedNotice(Struct, frozen=True, kw_only=True):
    """Where a notice is, and how it is followed."""

    key: str  # the address at which it was first seen
    url: str
    board: str = ""
    row_title: str = ""
    published: date | None = None
    listed: bool = True  # on its board's first page
    on_docket_board: bool = False
    on_docket: bool = False
    news: bool = False  # it appeared while its board was being watched
    until: date | None = None  # the last day on which it is fetched though off the first page
    incomplete: bool = False  # its page or a file is still to be fetched
    cache: FetchCache | None = field(default=None, name="memory")
    places: tuple[Place, ...] = ()
    unread: tuple[str, ...] = ()  # remarks on what the last fetch did not read, besides `Content.remarks`
    has_keyword: bool = False  # it is on the docket because it had one
    keywords: str = ""  # for a consultation under `docket: keywords`: a hash of those that it was judged by
    recheck_on: date | None = None  # for one that is edited in place: when it is next fetched, wherever it is listed

    def recheck_is_due(self, today: date) -> bool:
        return self.recheck_on is not None and self.recheck_on <= today


class StoredNotice(Struct, frozen=True):
    """A tracked notice with its current version, as a poll is handed it."""

    tracked: TrackedNotice
    title: str
    digest: str
    content: Content | None  # loaded only for notices that are likely to be fetched again
    recognised: str = ""  # what OCR made of its scans; loaded only if a keyword could put it on the docket


class Doubt(Struct, frozen=True):
    """Lines at the edge of a notice that changed, and may be either its own or its site's."""

    before: str
    after: str

    @classmethod
    def of(cls, moves: Sequence[Move]) -> "Doubt | None":
        sides = ([move.before for move in moves], [move.after for move in moves])
        before, after = (shorten(" / ".join(line.text for line in side if line), 200) for side in sides)
        return cls(before, after) if moves else None


class Presence(StrEnum):
    READ = auto()
    GONE = auto()  # missing from a healthy list, and its page is gone too
    UNKNOWN = auto()


class SightingFacts(Struct, frozen=True):
    """What one poll learned of a notice, besides its content."""

    presence: Presence
    tracked: TrackedNotice | None = field(default=None, name="watch")  # None when it has not changed
    doubt: Doubt | None = None  # about a field of the site's, which no version holds
