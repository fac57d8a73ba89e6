"""What `frontier fetch` does: stores one notice with its attachments, unmailed."""

from datetime import UTC, datetime

from msgspec.structs import replace
from rapidfuzz.distance import Prefix

from frontier_assets.docket.crawl.history import fetch_alone
from frontier_assets.docket.crawl.profiles import kind_of
from frontier_assets.docket.crawl.sql import notices_at
from frontier_assets.docket.identity import address, same_site
from frontier_assets.docket.tracking import StoredNotice
from frontier_assets.ingest.addresses import follow_addresses
from frontier_assets.ingest.history import store_now
from frontier_assets.model import Cause, InputError, SourceError
from frontier_assets.net.fetcher import Fetcher
from frontier_assets.net.network import Network
from frontier_assets.settings import Settings
from frontier_assets.settings.boards import NoticesSource
from frontier_assets.sources.poll import Poll
from frontier_assets.store.lock import OnWait
from frontier_assets.store.run import Run, writing
from frontier_assets.text.links import is_walled, web_link

NO_SOURCE = "fetched"  # the source of a notice from a site that the config does not follow
_NO_NOTICE = {Cause.EMPTY, Cause.RESTRUCTURED}


def store_notice(settings: Settings, link: str, on_wait: OnWait, *, browser: bool = False) -> tuple[str, bool]:
    """The notice's link as stored, and whether it was fetched now. One that the store holds whole is left alone."""
    if not (url := web_link(link if "://" in link else f"https://{link}")) or "." not in url:
        raise InputError(f"{link!r} is not a web address.")
    if is_walled(url):
        raise InputError("WeChat and Zhihu are never fetched. Record the link with `frontier capture`.")
    with writing(settings, on_wait=on_wait) as run:
        follow_addresses(run.db, settings)
        holder, stored = _holder(run, url)
    if stored and not stored.tracked.incomplete:
        return stored.tracked.url, False
    name, board = _nearest_board(settings, url)
    if stored:
        name, board = holder, stored.tracked.board or board
    if not isinstance(source := settings.sources.get(name), NoticesSource):
        source = NoticesSource.model_validate({"kind": kind_of(url), "pages": [url]})
    with Network(settings) as network:
        fetcher = replace(Fetcher.of(network, source), browser=browser or source.browser)
        own = settings.model_copy(update={"sources": {name: source} | settings.sources})
        poll = Poll(name=name, settings=own, fetcher=fetcher, now=datetime.now(UTC))
        try:
            result = fetch_alone(source, poll, url, board, stored)
        except SourceError as error:
            advice = " If it is a list of notices, `frontier add` follows it." if error.cause in _NO_NOTICE else ""
            advice += " If a script draws it, add --browser." if advice and not fetcher.browser else ""
            raise SourceError(error.cause, settings.secrets.redact(f"Cannot fetch {url}: {error}.{advice}")) from None
    with writing(settings, on_wait=on_wait) as run:
        if stored or not _holder(run, url)[1]:  # a poll may have stored it meanwhile
            store_now(run, replace(poll, now=run.now), result)
    return settings.secrets.scrub(url), True


def _holder(run: Run, url: str) -> tuple[str, StoredNotice | None]:
    names = (name for name, source in run.settings.sources.items() if isinstance(source, NoticesSource))
    found = ((name, one) for name in (*names, NO_SOURCE) for one in notices_at(run.db, name, [url]))
    return next(found, (NO_SOURCE, None))


def _nearest_board(settings: Settings, url: str) -> tuple[str, str]:
    """The source and board on the same site whose address shares most with this one. Its selectors read the notice."""
    boards = [
        (name, board.url)
        for name, source in settings.sources.items()
        if isinstance(source, NoticesSource)
        for board in source.boards
        if same_site(board.url, url)
    ]
    return max(boards, key=lambda one: Prefix.similarity(address(one[1]), address(url)), default=(NO_SOURCE, url))
