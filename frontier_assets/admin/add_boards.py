"""What `frontier add` does for regulators: reads a board's first rows, and makes boards a source."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

from msgspec import Struct
from msgspec.structs import replace

from frontier_assets.admin.regulators import REGULATORS, Regulator
from frontier_assets.docket.content import asks_for_comments
from frontier_assets.docket.crawl import profiles
from frontier_assets.docket.crawl.lists import Site
from frontier_assets.docket.identity import address
from frontier_assets.model import Category, Json, SourceError
from frontier_assets.net.fetcher import Fetcher, Reply
from frontier_assets.net.network import Network
from frontier_assets.readers.html.records import Row
from frontier_assets.readers.html.words import DOCUMENT
from frontier_assets.settings import Settings
from frontier_assets.settings.boards import NoticesSource
from frontier_assets.text.links import site_of


class FoundBoard(Struct, frozen=True):
    url: str
    rows: Sequence[Row] = ()
    consultations: bool = False  # those with a keyword are to alert
    error: SourceError | None = None
    is_drawn: bool = False  # a script draws its list

    @property
    def is_official(self) -> bool:
        """Whether the list is a regulator's, and not a blog's index: by its site, or by what its rows are called."""
        if not self.rows:
            return True  # an empty list is accepted only if it says so, in wording that government sites use
        dated = sum(bool(row.published or row.deadline) for row in self.rows)
        named = sum(bool(DOCUMENT.search(row.title)) or asks_for_comments(row.title) for row in self.rows)
        return 2 * named >= len(self.rows) or (is_government(self.url) and 2 * dated >= len(self.rows))


def is_government(url: str) -> bool:
    return f".{site_of(url)}".endswith(".gov.cn") or profiles.kind_of(url) != "notices"


def has_profile(url: str) -> bool:
    """Whether a profile says how to read this list, so that its own address need not answer with a page."""
    kind = profiles.kind_of(url)
    is_call = urlsplit(url).path == profiles.PLATFORM_CALL
    return bool(is_call or profiles.json_list(url) or profiles.platform_column(kind, url))


def read_first_page(fetcher: Fetcher, url: str, reply: Reply | None = None) -> FoundBoard:
    """Raises SourceError if the address is no list. `reply` is its own page, if that has been fetched."""
    source = NoticesSource.model_validate({"kind": profiles.kind_of(url), "boards": [url]})
    site = Site(fetcher, source.kind, url, profiles.selectors_for(source, url).rows)
    page = site.first_page(lambda: reply or fetcher.get(url, configured=True))
    rows = page.rows if page else ()
    known = any(address(url) == address(board) for one in REGULATORS for board in one.consultations)
    return FoundBoard(url, rows, known or any(row.deadline or asks_for_comments(row.title) for row in rows))


def try_regulator(settings: Settings, regulator: Regulator) -> list[FoundBoard]:
    """Each of its boards that no source follows yet. One that cannot be read just now has its `error`."""

    def read(url: str) -> FoundBoard:
        try:
            found = read_first_page(replace(Fetcher.of(network), retries=0), url)
        except SourceError as error:
            found = FoundBoard(url, error=error)
        return replace(found, consultations=url in regulator.consultations)

    urls = [url for url in (*regulator.consultations, *regulator.boards) if not board_follower(settings, url)]
    with ThreadPoolExecutor() as pool, Network(settings) as network:
        return list(pool.map(read, urls))


def board_follower(settings: Settings, url: str) -> str | None:
    """The source that already reads this board."""
    for name, source in settings.sources.items():
        if isinstance(source, NoticesSource) and _board_key(url) in (_board_key(board.url) for board in source.boards):
            return name
    return None


def regulator_followers(settings: Settings, regulator: Regulator) -> list[str]:
    names = (board_follower(settings, url) for url in (*regulator.consultations, *regulator.boards))
    return sorted({name for name in names if name})


def as_source(boards: Sequence[FoundBoard], category: Category | None) -> Json:
    """Most of these bodies' consultations are not about AI, so only those with a keyword go on the docket."""
    listed = [{"url": board.url, "docket": "keywords"} if board.consultations else board.url for board in boards]
    chosen = {"category": category.value} if category and category is not Category.REGULATION else {}
    drawn = {"browser": True} if any(board.is_drawn for board in boards) else {}
    return {"kind": profiles.kind_of(boards[0].url), **chosen, **drawn, "boards": listed}


def _board_key(url: str) -> str:
    return address(url).removesuffix("/index.html")
