"""Decides which notices a poll fetches, and which stored notice each one is. One on two boards is fetched once."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, Future, wait
from functools import cache

from frontier_assets.docket.crawl.boards import BoardListing
from frontier_assets.docket.crawl.fetches import FetchResult, NoticeFetch
from frontier_assets.docket.crawl.moves import MissingNotices
from frontier_assets.docket.crawl.noise import settle_noise
from frontier_assets.docket.crawl.notices import fetch_notice
from frontier_assets.docket.crawl.profiles import rows_stand_alone, selectors_for
from frontier_assets.docket.identity import address, same_site
from frontier_assets.docket.tracking import StoredNotice, TrackedNotice
from frontier_assets.model import Cause, sha256
from frontier_assets.readers.html.records import Row
from frontier_assets.settings.boards import NoticesSource
from frontier_assets.sources.poll import Poll
from frontier_assets.tiers.keywords import Keywords

# After these, asking the same site for every notice would only waste the run's time.
_SITE_IS_DOWN = {
    Cause.TIMEOUT,
    Cause.UNREACHABLE,
    Cause.CERTIFICATE,
    Cause.CIPHERS,
    Cause.RATE_LIMITED,
    Cause.OUT_OF_TIME,
    Cause.NEEDS_SECRET,
}
_REFUSALS = {401, 403}

_Running = dict[NoticeFetch, Future[FetchResult]]


class FetchPlan:
    """The notices of one poll of one source: those that its boards list, and stored ones that are still followed."""

    def __init__(self, source: NoticesSource, listings: Sequence[BoardListing], stored: Sequence[StoredNotice]) -> None:
        self._source, self._stored = source, stored
        self._boards = {board.url: board for board in (*source.boards, *source.pages)}
        self._listings = {one.board.url: one for one in listings}
        self._selectors = {url: selectors_for(source, url) for url in self._boards}

    def run(self, poll: Poll, pool: Executor) -> Iterator[list[NoticeFetch]]:
        """The fetches of each listing in turn, so that one board is stored while the next is fetched."""
        listed = list(self._listed(_hash_of_keywords(poll)))
        missing = MissingNotices(self._not_among(listed))
        for fetch in listed:
            if not fetch.stored and (row := fetch.row):
                _identify(fetch, missing.claim_by_row(fetch.listing.board.url, row.title, row.published))
        # A docket item that only a plain board lists is still followed from its own board.
        listed = [one for one in listed if one.on_docket_board or not self._stays_on_docket(one.stored)]
        unlisted = list(filter(None, map(self._unlisted, self._not_among(listed))))
        keywords = cache(lambda: Keywords(poll.settings.keywords))  # built once, and only if a board asks for them
        _find_keywords_in_scans(keywords, listed)
        running = _start(poll, pool, [*listed, *unlisted])
        if (missing or unlisted) and not all(fetch.stored for fetch in listed):  # one may have moved to any board
            _finish(running, [*listed, *unlisted])
            moved = self._find_moved(listed, unlisted, missing)
            running |= _start(poll, pool, moved)
            moved_keys = {fetch.key for fetch in moved}
            unlisted = [fetch for fetch in unlisted if fetch.key not in moved_keys]
        by_board = defaultdict(list)
        for fetch in (*listed, *unlisted):
            by_board[fetch.listing.board.url].append(fetch)
        on_docket = {one.digest for one in self._stored if one.tracked.on_docket}
        for url, listing in self._listings.items():
            _finish(running, fetches := by_board.pop(url, []))
            _find_copies(fetches, on_docket)
            settle_noise(poll, pool, listing, fetches)
            _find_refused_alone(listing, fetches)
            if listing.board.docket == "keywords":
                _find_keywords(keywords(), fetches)
            yield fetches

    def _listed(self, keywords: str) -> Iterator[NoticeFetch]:
        by_address = {one.tracked.key: one for one in self._stored}
        by_address |= {address(one.tracked.url): one for one in self._stored}
        done: set[str] = set()
        for listing, row, on_first_page in self._rows():
            board = listing.board
            fetch = NoticeFetch(
                listing=listing,
                url=row.url if row else board.url,
                selectors=self._selectors[board.url],
                row=row,
                standing_page=row is None,
                page_optional=rows_stand_alone(board.url),
                on_first_page=on_first_page,
                on_docket_board=bool(board.docket),
                keywords=keywords if board.docket == "keywords" else "",
            )
            _identify(fetch, by_address.get(address(fetch.url)))
            if fetch.key not in done:
                done.add(fetch.key)
                yield fetch

    def _rows(self) -> Iterator[tuple[BoardListing, Row | None, bool]]:
        """The first to name a notice gets it: docket boards before plain ones, and a standing page before a row."""
        pages = {page.url for page in self._source.pages}
        for one in sorted(self._listings.values(), key=lambda one: (not one.board.docket, one.board.url not in pages)):
            if one.board.url in pages:
                yield one, None, True
            yield from ((one, row, True) for row in one.rows)
            yield from ((one, row, False) for row in one.later_rows)

    def _not_among(self, fetches: Sequence[NoticeFetch]) -> list[StoredNotice]:
        keys = {fetch.key for fetch in fetches}
        return [one for one in self._stored if one.tracked.key not in keys]

    def _stays_on_docket(self, stored: StoredNotice | None) -> bool:
        return stored is not None and stored.tracked.on_docket and self._board_is_docket(stored.tracked)

    def _board_is_docket(self, tracked: TrackedNotice) -> bool:
        """When the config drops a board its notices are still followed, but a dropped standing page is not."""
        return bool(board.docket) if (board := self._boards.get(tracked.board)) else tracked.board != tracked.url

    def _unlisted(self, stored: StoredNotice) -> NoticeFetch | None:
        tracked = stored.tracked
        if not (tracked.on_docket or (tracked.incomplete and tracked.listed) or tracked.recheck_on):
            return None
        orphan = tracked.board not in self._boards
        if not (listing := self._nearest_listing(tracked.url) if orphan else self._listings.get(tracked.board)):
            return None
        still_due = tracked.until is not None and tracked.until >= listing.today
        recheck = tracked.recheck_is_due(listing.today)
        if not (tracked.on_docket or recheck or tracked.listed):
            return None
        site_is_down = listing.error is not None and listing.error.cause in _SITE_IS_DOWN
        on_docket_board = tracked.on_docket_board and self._board_is_docket(tracked)
        return NoticeFetch(
            listing=listing,
            url=tracked.url,
            selectors=self._selectors.get(tracked.board) or selectors_for(self._source, tracked.board),
            stored=stored,
            page_optional=rows_stand_alone(tracked.board),
            on_first_page=tracked.listed and listing.error is not None and not orphan,
            on_docket_board=on_docket_board,
            orphan=orphan,
            needed=(recheck or (tracked.on_docket and on_docket_board and still_due)) and not site_is_down,
        )

    def _nearest_listing(self, url: str) -> BoardListing:
        """The board that reports on a notice whose own has left the config: one on the same site, if there is one."""
        ranks = {
            key: (same_site(key, url), bool(one.rows), bool(one.board.docket)) for key, one in self._listings.items()
        }
        return self._listings[max(ranks, key=ranks.__getitem__)]

    def _find_moved(
        self, listed: Sequence[NoticeFetch], unlisted: Sequence[NoticeFetch], missing: MissingNotices
    ) -> list[NoticeFetch]:
        """Notices at new addresses whose text matches a stored one. Fetch them again with that text as a hint."""
        dead = {fetch.key for fetch in unlisted if fetch.is_dead}
        showing, moved = defaultdict(list), []
        for fetch in unlisted:
            if fetch.stored and fetch.content and not fetch.error:
                showing[fetch.digest].append(fetch.stored)
        for fetch in listed:
            if fetch.stored or not (content := fetch.content):
                continue
            board = fetch.listing.board.url
            if stored := missing.claim_by_content(board, content, fetch.published, dead, showing[content.digest]):
                fetch.result = None
                fetch.on_docket_board |= self._stays_on_docket(stored)
                _identify(fetch, stored)
                moved.append(fetch)
        return moved


def _hash_of_keywords(poll: Poll) -> str:
    return sha256("\n".join(sorted(poll.settings.keywords)))[:8]


def _identify(fetch: NoticeFetch, stored: StoredNotice | None) -> None:
    """Tie a listed notice to a stored one, which is fetched again only if it is incomplete or may be on the docket."""
    if stored:
        fetch.stored, tracked = stored, stored.tracked
        may_alert = tracked.on_docket or not tracked.on_docket_board or fetch.became_consultation
        may_alert |= fetch.was_overlooked
        fetch.needed = fetch.standing_page or tracked.incomplete or (fetch.on_docket_board and may_alert)
        fetch.needed |= tracked.recheck_is_due(fetch.listing.today)


def _find_copies(fetches: Sequence[NoticeFetch], on_docket: set[str]) -> None:
    for fetch in fetches:
        if fetch.content and not (fetch.stored or fetch.content.row_only):
            fetch.is_copy = fetch.digest in on_docket


def _find_keywords(keywords: Keywords, fetches: Sequence[NoticeFetch]) -> None:
    """Under `docket: keywords`. A notice that has had one stays on the docket until the keywords are edited."""
    for fetch in fetches:
        texts = (fetch.title, fetch.content.title, fetch.content.text) if fetch.content else ()
        tracked = fetch.stored.tracked if fetch.stored else None
        is_judged_anew = bool(texts and tracked and fetch.keywords and fetch.keywords != tracked.keywords)
        had_one = fetch.has_keyword or bool(tracked and tracked.has_keyword and not is_judged_anew)
        fetch.has_keyword = had_one or any(map(keywords.find, texts))


def _find_keywords_in_scans(keywords: Callable[[], Keywords], listed: Sequence[NoticeFetch]) -> None:
    """OCR comes after the poll that stored a notice. So one with a keyword in its scans is fetched once more."""
    for fetch in listed:
        if fetch.listing.board.docket == "keywords" and fetch.stored and fetch.stored.recognised:
            fetch.has_keyword = bool(keywords().find(fetch.stored.recognised))
            fetch.needed |= fetch.has_keyword and not fetch.stored.tracked.has_keyword


def _find_refused_alone(listing: BoardListing, fetches: Sequence[NoticeFetch]) -> None:
    """Some sites answer 403 for a notice that was taken down. A firewall would refuse the listed ones too."""
    refused = [fetch for fetch in fetches if fetch.error and fetch.error.status in _REFUSALS]
    others_work = any(fetch.result and not fetch.error for fetch in fetches)
    is_alone = not any(fetch.row or fetch.standing_page for fetch in refused) and (others_work or len(refused) == 1)
    for fetch in refused if is_alone and not listing.error else ():
        fetch.is_refused_alone = not fetch.orphan


def _start(poll: Poll, pool: Executor, fetches: Sequence[NoticeFetch]) -> _Running:
    needed = sorted((fetch for fetch in fetches if fetch.needed), key=lambda fetch: not fetch.on_docket_board)
    return {fetch: pool.submit(fetch_notice, poll, fetch) for fetch in needed}


def _finish(running: _Running, fetches: Sequence[NoticeFetch]) -> None:
    futures = {fetch: running.pop(fetch) for fetch in fetches if fetch in running}
    wait(futures.values())  # wakes this thread once, and not for each notice
    for fetch, future in futures.items():
        fetch.result = future.result()
