"""Pages one board back to a day, a few notices at a time. What it finds is stored, and is never news."""

import re
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import Executor
from datetime import date
from typing import Protocol

from msgspec import Struct
from msgspec.structs import replace

from frontier_assets.docket.content import Content
from frontier_assets.docket.crawl.boards import MAX_ROWS_A_PAGE, BoardListing, BoardState
from frontier_assets.docket.crawl.fetches import NoticeFetch
from frontier_assets.docket.crawl.lists import ListPage, Site
from frontier_assets.docket.crawl.notices import fetch_notice
from frontier_assets.docket.crawl.plan import FetchPlan
from frontier_assets.docket.crawl.profiles import selectors_for
from frontier_assets.docket.crawl.progress import PageRef, Progress
from frontier_assets.docket.crawl.report import board_result
from frontier_assets.docket.crawl.sql import NO_BOARD
from frontier_assets.docket.identity import address, same_site
from frontier_assets.docket.tracking import StoredNotice
from frontier_assets.model import Cause, Novelty, PollResult, SourceError, beijing_day
from frontier_assets.readers.html.board.read import read_listing
from frontier_assets.readers.html.records import Row
from frontier_assets.settings.boards import Board, NoticesSource
from frontier_assets.sources.poll import Poll
from frontier_assets.text.decode import decode_page
from frontier_assets.workers import bounded

_NOTICES_A_STEP = 10
_SENTENCE_OR_TABLE = re.compile(r"[。；]|\w\.(?:\s|$)|^\|", re.M)
_STOP_AT_ONCE = {Cause.OUT_OF_TIME, Cause.RATE_LIMITED}
_DOWN_IF_ALL_FAIL = {
    Cause.TIMEOUT,
    Cause.UNREACHABLE,
    Cause.CERTIFICATE,
    Cause.CIPHERS,
    Cause.BLOCKED,
    Cause.HTTP_ERROR,
}

Step = tuple[PollResult, Progress]  # to be committed together


class Lookup(Protocol):
    """Finds the source's stored notices."""

    def at(self, urls: Sequence[str]) -> Sequence[StoredNotice]: ...

    def holding(self, digests: Sequence[str], days: Sequence[date]) -> Sequence[StoredNotice]: ...


class BoardHistory(Struct):
    """One walk down one board. Its first page belongs to the routine poll, which alone decides what is news."""

    source: NoticesSource
    board: Board
    poll: Poll
    pool: Executor
    lookup: Lookup
    progress: Progress

    def steps(self) -> Iterator[Step]:
        """Raises SourceError if the board cannot be read further just now; the last step says where to resume."""
        if not self.progress.done:
            self._check_is_caught_up()
            yield from self._walk()
        yield from self._store(self.progress.unread, {})

    def _check_is_caught_up(self) -> None:
        """Until a routine poll has met the rows that it knew, those on later pages may be news."""
        subscription = self.poll.subscription(self.board.url)
        state = BoardState.of(subscription)
        held_back = subscription.retry_at and self.poll.now < subscription.retry_at
        is_behind = not state.read_on or (subscription.cause and state.read_on < self.poll.now.date())
        if held_back or is_behind or state.failed_pagings:
            raise SourceError(subscription.cause or Cause.EMPTY, subscription.error or "it has not been polled yet")

    def _walk(self) -> Iterator[Step]:
        selector = selectors_for(self.source, self.board.url).rows
        site, seen = Site(self.poll.fetcher, self.source.kind, self.board.url, selector), set[str]()
        ref = (yield from self._resume(site, seen)) if self.progress.resume else self._begin(site, seen)
        while ref and (rows := self._unseen(page := site.page(ref), seen)):
            days: dict[Row, date | None] = {}
            yield from self._store([row for row in rows if self._is_wanted(row)], days)
            self.progress = self.progress.after_page(ref, _days(rows, days))
            if self.progress.is_past_the_day:
                break
            yield PollResult(url=self.board.url), self.progress
            ref = page.next
        ends = not self.progress.is_past_the_day
        self.progress = replace(self.progress, done_on=self.poll.now.date(), list_ends=ends)
        yield PollResult(url=self.board.url), self.progress

    def _begin(self, site: Site, seen: set[str]) -> PageRef | None:
        page = site.first_page(lambda: self.poll.fetcher.get(self.board.url, configured=True))
        assert page  # it was asked for without validators
        start = Progress(since=self.progress.since, unread=self.progress.unread)
        self.progress = start.after_page(None, _days(self._unseen(page, seen), {}))
        return page.next

    def _resume(self, site: Site, seen: set[str]) -> Generator[Step, None, PageRef | None]:
        """Read the last finished page again, for the rows that have moved up to it. If it is gone, start again."""
        assert self.progress.resume
        try:
            page = site.page(self.progress.resume)
        except SourceError as error:
            if error.cause not in {Cause.MOVED, Cause.EMPTY}:
                raise
            page = ListPage(rows=())
        if not page.rows:
            return self._begin(site, seen)
        yield from self._store([row for row in self._unseen(page, seen) if self._is_wanted(row)], {})
        return page.next

    def _unseen(self, page: ListPage, seen: set[str]) -> list[Row]:
        """A pinned row heads every page, and some sites answer for a page past their last with the last."""
        rows = [row for row in page.rows[:MAX_ROWS_A_PAGE] if address(row.url) not in seen]
        seen.update(address(row.url) for row in rows)
        return rows

    def _is_wanted(self, row: Row) -> bool:
        """A row dated after the last routine poll is left for the next, to which it is news."""
        polled = self.poll.subscription(self.board.url).last_attempt_at or self.poll.now
        today = beijing_day(self.poll.now)
        if row.published and beijing_day(polled) < row.published <= today:
            return False
        return not row.published or row.published >= self.progress.since

    def _store(self, rows: Sequence[Row], days: dict[Row, date | None]) -> Iterator[Step]:
        """Fetch those of `rows` that the store lacks, and fill in `days` for rows that show no date."""
        if not rows:
            return
        found = self.lookup.at([row.url for row in rows])
        stored = {address(one.tracked.url): one for one in found if one.tracked.board != NO_BOARD}
        stored |= {one.tracked.key: one for one in stored.values()}
        known = {row: one for row in rows if (one := stored.get(address(row.url)))}
        days |= {row: one.tracked.published for row, one in known.items()}
        missing = [row for row in rows if row not in known or self._needs_reading(known[row])]
        self._set_unread(set(rows) - set(missing), ())
        for start in range(0, len(missing), _NOTICES_A_STEP):
            some = missing[start : start + _NOTICES_A_STEP]
            listing = BoardListing(self.board, beijing_day(self.poll.now), later_rows=some)
            fetches = self._fetch(listing, [known[row] for row in some if row in known])
            outage = self._outage(fetches)
            kept = [fetch for fetch in fetches if not (outage and _is_partial(fetch))]
            days |= {fetch.row: fetch.published for fetch in kept if fetch.row}
            unread = [fetch.row for fetch in kept if fetch.row and _is_partial(fetch)]
            self._set_unread({fetch.row for fetch in kept if fetch.row}, unread)
            yield unmailed(listing, kept), self.progress
            if outage:
                raise outage

    def _fetch(self, listing: BoardListing, known: Sequence[StoredNotice]) -> list[NoticeFetch]:
        """A notice that the board held at another address, with the same day and content, has moved."""
        [fetches] = FetchPlan(self.source, [listing], known).run(self.poll, self.pool)
        new = {one.digest: one for one in fetches if not one.stored and one.content and not one.content.row_only}
        days = [one.published for one in new.values() if one.published]
        found = self.lookup.holding(list(new), days) if days else ()
        moved = {one.digest: one for one in found if one.tracked.board == self.board.url}
        moved = {digest: one for digest, one in moved.items() if one.tracked.published == new[digest].published}
        if not moved:
            return fetches
        rows = [row for digest in moved if (row := new[digest].row)]
        again = FetchPlan(self.source, [replace(listing, later_rows=rows)], list(moved.values()))
        return [*(one for one in fetches if one.row not in rows), *next(again.run(self.poll, self.pool))]

    def _needs_reading(self, stored: StoredNotice) -> bool:
        """It was read in part, or only as a plain board's row. One that a routine poll follows is left to that poll."""
        tracked = stored.tracked
        if tracked.news or (tracked.listed and tracked.incomplete):
            return False
        return tracked.incomplete or (self.board.docket and not tracked.on_docket_board)

    def _set_unread(self, tried: set[Row], failed: Sequence[Row]) -> None:
        still = (row for row in self.progress.unread if row not in tried)
        self.progress = replace(self.progress, unread=(*still, *failed))

    def _outage(self, fetches: Sequence[NoticeFetch]) -> SourceError | None:
        """The failure that says that the site, and not one notice, is at fault."""
        own = [fetch for fetch in fetches if same_site(fetch.url, self.board.url) and not fetch.page_optional]
        errors = [fetch.error for fetch in own if fetch.error]
        if urgent := [error for error in errors if error.cause in _STOP_AT_ONCE]:
            return urgent[0]
        try:
            self.poll.fetcher.network.seconds_left()
        except SourceError as error:
            return error
        down = [error for error in errors if error.cause in _DOWN_IF_ALL_FAIL]
        is_retry = any(fetch.stored for fetch in own)
        return down[0] if len(down) == len(own) > 2 and not is_retry else None


def _days(rows: Sequence[Row], on_pages: dict[Row, date | None]) -> list[date]:
    return [day for row in rows if (day := row.published or on_pages.get(row))]


def fetch_alone(source: NoticesSource, poll: Poll, url: str, board: str, stored: StoredNotice | None) -> PollResult:
    """One notice that no row led to, read with `board`'s selectors. It has no board until one lists it."""
    known = stored.tracked.board if stored else NO_BOARD
    own = next((one for one in (*source.boards, *source.pages) if one.url == known), None)
    listing = BoardListing(own or Board.model_construct(url=known), beijing_day(poll.now))
    fetch = NoticeFetch(listing=listing, url=url, selectors=selectors_for(source, board), stored=stored)
    if stored:
        tracked = stored.tracked
        fetch.on_docket_board, fetch.on_first_page = tracked.on_docket_board, tracked.listed
        fetch.has_keyword = tracked.has_keyword
    fetch.result = fetch_notice(poll, fetch)
    if fetch.error:
        raise fetch.error
    if _is_a_list(poll, fetch.content):
        raise SourceError(Cause.RESTRUCTURED, "the page is a list of links")
    result = unmailed(listing, [fetch])
    if known != NO_BOARD:
        return result
    # Its key is one that no poll makes, so that only the source that adopts it can ever change it.
    entries = [replace(entry, key=f"fetched {entry.key}") for entry in result.entries]
    sightings = [replace(sighting, key=f"fetched {sighting.key}") for sighting in result.sightings]
    return replace(result, entries=entries, sightings=sightings)


def _is_a_list(poll: Poll, content: Content | None) -> bool:
    """With no row to say what the page should hold, a board reads as a notice: one with no sentence, table or file."""
    if not (content and content.pages) or content.files or _SENTENCE_OR_TABLE.search(content.body):
        return False
    page = content.pages[0]
    try:
        return len(bounded(read_listing)(decode_page(poll.downloads.get(page.sha256) or b""), page.url).rows) > 2
    except SourceError:
        return False


def unmailed(listing: BoardListing, fetches: Sequence[NoticeFetch]) -> PollResult:
    """What was fetched, without the board's health or state, which belong to routine polls."""
    result = board_result(listing, fetches)
    entries = [replace(entry, novelty=Novelty.NEVER, changes_are_news=False) for entry in result.entries]
    return PollResult(url=result.url, entries=entries, sightings=result.sightings)


def _is_partial(fetch: NoticeFetch) -> bool:
    """Whether asking again another day may bring more."""
    if fetch.error and fetch.error.cause is Cause.OUT_OF_TIME:
        return True
    failed = fetch.error is not None and not (fetch.is_dead or fetch.page_optional)
    return failed or bool(fetch.result and fetch.result.file_failures)
