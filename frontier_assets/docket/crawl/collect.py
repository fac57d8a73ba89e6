"""Regulators' boards and standing pages: the kinds `notices`, `cac`, `tc260` and `miit`.

A poll reads every list first (`boards`), then each notice once (`rounds`, `visit`), and reports board by board
(`outcome`). It says what it saw; `docket.detect` decides what alerts.
"""

from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from urllib.parse import urlsplit

from frontier_assets.docket.crawl.boards import BoardState, Survey, survey
from frontier_assets.docket.crawl.outcome import reading
from frontier_assets.docket.crawl.rounds import Round
from frontier_assets.docket.tracking import Horizon
from frontier_assets.model import PollResult
from frontier_assets.settings.boards import NoticesSource
from frontier_assets.sources.poll import Poll

_MOST_THREADS = 32


def collect(source: NoticesSource, poll: Poll) -> Iterator[PollResult]:
    due = {subscription.url for subscription in poll.due(board.url for board in (*source.boards, *source.pages))}
    if not due:
        return
    states = map(BoardState.of, poll.stored.values())
    all_read_on = max((state.all_read_on for state in states if state.all_read_on), default=None)
    threads = min(_MOST_THREADS, poll.settings.http.per_host * len({urlsplit(url).netloc for url in due}))
    with ThreadPoolExecutor(threads, thread_name_prefix=poll.name) as pool:
        boards = [board for board in source.boards if board.url in due]
        lists = list(pool.map(lambda board: survey(source, poll, board, all_read_on), boards))
        horizon = Horizon(today=poll.now.date(), baseline=True, last_read=None)
        surveys = [*lists, *(Survey(board=page, horizon=horizon) for page in source.pages if page.url in due)]
        stops = defaultdict(list)
        for stop in Round(source, poll, surveys).make(pool):
            stops[stop.survey.board.url].append(stop)
    if not all_read_on or sum(not one.error for one in lists) == len(source.boards):
        all_read_on = poll.now.date()
    for one in surveys:
        one.state = one.state and replace(one.state, all_read_on=all_read_on)
        yield reading(one, stops.pop(one.board.url, []))
