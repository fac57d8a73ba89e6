"""Polls a source of notices: reads every list, then each notice once, and reports board by board."""

from collections.abc import Iterator, Sequence
from urllib.parse import urlsplit

from msgspec.structs import replace

from frontier_assets.docket.crawl.boards import BoardListing, BoardState, read_board
from frontier_assets.docket.crawl.plan import FetchPlan
from frontier_assets.docket.crawl.report import board_result
from frontier_assets.docket.tracking import StoredNotice
from frontier_assets.model import PollResult, beijing_day
from frontier_assets.settings.boards import NoticesSource
from frontier_assets.sources.poll import Poll
from frontier_assets.workers.batching import BatchingExecutor

_MOST_THREADS = 32


def collect(source: NoticesSource, poll: Poll, stored: Sequence[StoredNotice] = ()) -> Iterator[PollResult]:
    due = {subscription.url for subscription in poll.due(board.url for board in (*source.boards, *source.pages))}
    if not due:
        return
    states = map(BoardState.of, poll.stored.values())
    all_read_on = max((state.all_read_on for state in states if state.all_read_on), default=None)
    threads = min(_MOST_THREADS, poll.settings.http.per_host * len({urlsplit(url).netloc for url in due}))
    with BatchingExecutor(threads, poll.name) as pool:
        boards = [board for board in source.boards if board.url in due]
        lists = list(pool.map(lambda board: read_board(source, poll, board, all_read_on), boards))
        listings = [*lists, *(BoardListing(page, beijing_day(poll.now)) for page in source.pages if page.url in due)]
        if not all_read_on or sum(not one.error for one in lists) == len(source.boards):
            all_read_on = poll.now.date()
        for listing, fetches in zip(listings, FetchPlan(source, listings, stored).run(poll, pool), strict=True):
            listing.state = listing.state and replace(listing.state, all_read_on=all_read_on)
            yield board_result(listing, fetches)
