"""One notice within one poll: what to fetch, and what came of it."""

from datetime import date

from msgspec import Struct, field

from frontier_assets.docket.board_model import Place
from frontier_assets.docket.content import Content, asks_for_comments
from frontier_assets.docket.crawl.boards import BoardListing
from frontier_assets.docket.crawl.page_text import PageText
from frontier_assets.docket.crawl.scripts import PageReading
from frontier_assets.docket.identity import address
from frontier_assets.docket.tracking import Doubt, FetchCache, StoredNotice
from frontier_assets.model import Cause, SourceError
from frontier_assets.readers.html.records import Row
from frontier_assets.settings.boards import BoardSelectors


class WrongPageError(SourceError):
    def __init__(self) -> None:
        super().__init__(Cause.RESTRUCTURED, "another page is in the notice's place")


class FetchResult(Struct):
    content: Content | None  # after a failure: the stored content, or what the row alone says
    cache: FetchCache = field(default_factory=FetchCache)
    published: date | None = None
    first_page: PageReading[PageText] | None = None  # held until it is known whether a new version needs it
    error: SourceError | None = None
    file_failures: list[str] = []
    last_cache: FetchCache | None = None  # if the last poll read it with the same reader and selectors
    places: tuple[Place, ...] | None = None  # None leaves them as they were
    doubt: Doubt | None = None


class NoticeFetch(Struct, kw_only=True, eq=False):
    """A notice that a poll accounts for. `result` stays None if it does not need fetching."""

    listing: BoardListing  # of the board that reports on it
    url: str
    selectors: BoardSelectors
    row: Row | None = None  # None when no board lists it
    stored: StoredNotice | None = None  # None when it is new to us
    standing_page: bool = False
    page_optional: bool = False  # its row is a complete item
    on_first_page: bool = False
    on_docket_board: bool = False
    orphan: bool = False  # its own board has left the config
    is_copy: bool = False  # of a docket item that is listed under another address
    needed: bool = True
    is_refused_alone: bool = False  # it is off a healthy list, and the site refuses no notice that is on it
    keywords: str = ""  # a hash of the config's, if its board asks for one
    has_keyword: bool = False
    result: FetchResult | None = None

    @property
    def key(self) -> str:
        return self.stored.tracked.key if self.stored else address(self.url)

    @property
    def title(self) -> str:
        return self.row.title if self.row else self.stored.title if self.stored else ""

    @property
    def previous(self) -> Content | None:
        return self.stored.content if self.stored else None

    @property
    def content(self) -> Content | None:
        return self.result.content if self.result else None

    @property
    def digest(self) -> str:
        """The hash of `content`. Unchanged content is not hashed again."""
        stored, content = self.stored, self.content
        return stored.digest if stored and content is stored.content else content.digest if content else ""

    @property
    def error(self) -> SourceError | None:
        return self.result.error if self.result else None

    @property
    def is_dead(self) -> bool:
        if self.is_refused_alone or isinstance(self.error, WrongPageError):
            return True
        return self.error is not None and self.error.cause is Cause.MOVED

    @property
    def was_overlooked(self) -> bool:
        """It always asked for comments, but an earlier release or config kept it off the docket."""
        tracked = self.stored.tracked if self.stored else None
        if not (tracked and tracked.on_docket_board) or tracked.on_docket or tracked.incomplete:
            return False
        if tracked.keywords:
            return tracked.keywords != self.keywords
        return self.listing.board.docket is True and asks_for_comments(tracked.row_title)

    @property
    def is_recheck(self) -> bool:
        """It is off the docket, but edited in place, and its turn has come."""
        tracked = self.stored.tracked if self.stored else None
        return bool(tracked and not tracked.on_docket and tracked.recheck_is_due(self.listing.today))

    @property
    def became_consultation(self) -> bool:
        row, stored = self.row, self.stored
        return bool(row and stored and asks_for_comments(row.title) and not asks_for_comments(stored.tracked.row_title))

    @property
    def published(self) -> date | None:
        sources = (self.row, self.stored.tracked if self.stored else None, self.result)
        return next((one.published for one in sources if one and one.published), None)
