"""Stores regulators' older notices. They are fetched without the writer's lock, which is taken only to write a few."""

import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import date, datetime
from functools import partial

from frontier_assets.docket.crawl import coverage
from frontier_assets.docket.crawl.coverage import Progress
from frontier_assets.docket.crawl.history import BoardHistory
from frontier_assets.docket.crawl.sql import notices_at
from frontier_assets.docket.stage import detect_changes
from frontier_assets.docket.tracking import StoredNotice
from frontier_assets.ingest.classify import classify
from frontier_assets.ingest.collect import queue_result
from frontier_assets.ingest.normalize import normalize
from frontier_assets.ingest.sql import subscriptions
from frontier_assets.ingest.version import version
from frontier_assets.model import Cause, PollResult, SourceError, sha256
from frontier_assets.net.fetcher import Fetcher
from frontier_assets.net.network import Network
from frontier_assets.settings import Settings
from frontier_assets.settings.boards import Board, NoticesSource
from frontier_assets.sources.poll import Poll, as_source_error
from frontier_assets.store.database import Statement
from frontier_assets.store.run import Run, reading, writing

_SOURCES_AT_ONCE = 8


@dataclass(frozen=True, slots=True)
class BoardReport:
    """Where one board's walk stands."""

    source: str
    url: str  # with secrets masked
    progress: Progress
    stored: int = 0  # notices, in this run
    error: SourceError | None = None
    ended: bool = False  # nothing more will be done in this run


OnProgress = Callable[[BoardReport], None]


def read_history(
    settings: Settings,
    names: Sequence[str],
    since: date,
    *,
    seconds: float,
    now: datetime | None = None,
    on_progress: OnProgress = lambda report: None,
) -> list[BoardReport]:
    """Page the named sources' boards back to `since`, for at most `seconds`. Call it after a routine poll of them."""
    sources = {name: one for name in names if isinstance(one := settings.sources[name], NoticesSource) and one.boards}
    if not sources:
        return []
    with reading(settings, now) as run:
        stored, earlier = (
            subscriptions.stored(subscriptions.rows(run.db), dict.fromkeys(sources, "")),
            coverage.stored_progress(run.db),
        )
    store = _Store(settings, now)
    limited = settings.model_copy(update={"http": settings.http.model_copy(update={"run_deadline": seconds})})

    def read_source(name: str) -> list[BoardReport]:
        source = sources[name]
        poll = Poll(name=name, settings=settings, fetcher=Fetcher.of(network, source), now=run.now, stored=stored[name])
        # Docket boards go first, so that a notice on two boards is fetched once, as one that may be on the docket.
        boards = sorted(source.boards, key=lambda board: not board.docket)
        starts = [_resumed(earlier.get((name, sha256(board.url))), since) for board in boards]
        return [_read_board(store, poll, source, *pair, on_progress) for pair in zip(boards, starts, strict=True)]

    # The network closes first, which ends the threads after an interrupt.
    with ThreadPoolExecutor(_SOURCES_AT_ONCE, thread_name_prefix="history") as pool, Network(limited) as network:
        return [report for reports in pool.map(read_source, sources) for report in reports]


def store_now(run: Run, poll: Poll, result: PollResult, also: Sequence[Statement] = ()) -> None:
    """Take a result through the stages that make it a stored, tracked and classified item."""
    queue_result(run.db, poll, result, also)
    if result.entries or result.sightings:
        normalize(run)
        version(run)
        detect_changes(run)
        classify(run)


class _Store:
    """The store, opened for one thread at a time and only for as long as that thread uses it."""

    def __init__(self, settings: Settings, now: datetime | None) -> None:
        self._settings, self._now, self._turn = settings, now, threading.Lock()

    @contextmanager
    def writing(self) -> Iterator[Run]:
        with self._turn, writing(self._settings, self._now) as run:
            yield run

    def lookup(self, source: str, urls: Sequence[str]) -> Sequence[StoredNotice]:
        with reading(self._settings, self._now) as run:
            return notices_at(run.db, source, urls)


def _resumed(earlier: Progress | None, since: date) -> Progress:
    """A walk to an earlier day starts again at the top, for the rows that the last one passed over."""
    if earlier and (earlier.has_all or earlier.since == since or (earlier.done and earlier.since < since)):
        return earlier
    return Progress(since=since, unread=earlier.unread if earlier else ())


def _read_board(
    store: _Store, poll: Poll, source: NoticesSource, board: Board, start: Progress, on_progress: OnProgress
) -> BoardReport:
    report = BoardReport(poll.name, poll.settings.secrets.redact(board.url), start)
    for step in _steps(store, poll, source, board, start):
        if isinstance(step, SourceError):
            report = replace(report, error=step)
            break
        result, progress = step
        with store.writing() as run:
            store_now(run, poll, result, [coverage.save_progress(poll.name, board.url, progress)])
        report = replace(report, progress=progress, stored=report.stored + len(result.entries))
        on_progress(report)
    on_progress(report := replace(report, ended=True))
    return report


def _steps(
    store: _Store, poll: Poll, source: NoticesSource, board: Board, start: Progress
) -> Iterator[tuple[PollResult, Progress] | SourceError]:
    subscription = poll.subscription(board.url)
    if not (start.done and not start.unread) and (subscription.cause or not subscription.last_success_at):
        # Until a routine poll has caught up, the rows on its later pages may be news.
        yield SourceError(subscription.cause or Cause.EMPTY, subscription.error or "it has not been polled yet")
        return
    try:
        with ThreadPoolExecutor(poll.settings.http.per_host, thread_name_prefix=poll.name) as pool:
            yield from BoardHistory(source, board, poll, pool, partial(store.lookup, poll.name), start).steps()
    except Exception as error:
        yield as_source_error(error)
