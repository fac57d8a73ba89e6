"""Stores regulators' older notices. They are fetched without the writer's lock, which is taken only to write a few."""

from collections.abc import Generator, Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from datetime import date, datetime
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from frontier_assets.docket.crawl.progress import Progress, resumed, save_progress, stored_progress
from frontier_assets.docket.crawl.sql import notices_at, notices_with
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
from frontier_assets.store.lock import file_lock, is_held
from frontier_assets.store.run import Run, reading, writing
from frontier_assets.workers import Supervision, supervised
from frontier_assets.workers.batching import BatchingExecutor

_SOURCES_AT_ONCE = 8
_WAKE_EVERY_SECONDS = 0.5  # on Windows, Ctrl-C does not end a wait

Walks = Mapping[str, Sequence[tuple[Board, Progress]]]  # by source


class BoardReport(Struct, frozen=True):
    """Where one board's walk stands."""

    source: str
    url: str
    progress: Progress
    stored: int = 0  # notices, in this run
    error: SourceError | None = None
    ended: bool = False  # nothing more will be done in this run

    @property
    def failed(self) -> bool:
        return self.error is not None and self.error.cause is not Cause.OUT_OF_TIME


def walks_back_to(run: Run, names: Sequence[str], since: date) -> Walks:
    """Where to start on each board of the named sources: at the top, or where an earlier walk stopped."""
    earlier = stored_progress(run.db)
    return {
        name: [(one, resumed(earlier.get((name, sha256(one.url))), since, run.today)) for one in boards]
        for name in names
        if (boards := _boards(run.settings, name))
    }


def queue_walks(run: Run, walks: Walks) -> None:
    """Each stays queued until it ends. The daemon reads a slice when it is idle, and `frontier run` after its mail."""
    if walks:
        run.db.apply(
            save_progress(name, board.url, progress, run.settings.secrets, queued=True)
            for name, boards in walks.items()
            for board, progress in boards
        )


def queued_walks(run: Run) -> Walks:
    """None while another process reads history, so that no site is asked twice as often."""
    queued = stored_progress(run.db, only_queued=True)
    if not queued or is_held(_lock(run.settings)):
        return {}
    walks = {
        name: [
            (board, queued[key])
            for board in _boards(run.settings, name)
            if (key := (name, sha256(board.url))) in queued
        ]
        for name in run.settings.sources
    }
    return {name: boards for name, boards in walks.items() if boards}


def read_history(
    settings: Settings, walks: Walks, *, seconds: float, now: datetime | None = None
) -> Generator[BoardReport, None, None]:
    """Walk the boards for at most `seconds`, yielding after each write. The caller may stop at any of them.

    Sources are read side by side, and a source's boards in turn.
    """
    if not walks:
        return
    with reading(settings, now) as run:
        stored = subscriptions.stored(subscriptions.rows(run.db), dict.fromkeys(walks, ""))
    limited = settings.model_copy(update={"http": settings.http.model_copy(update={"run_deadline": seconds})})
    pool = ThreadPoolExecutor(_SOURCES_AT_ONCE, thread_name_prefix="history")
    try:
        with (
            file_lock(_lock(settings), lambda holder: None),
            Network(limited) as network,
            supervised(Supervision(network.seconds_left)),
        ):
            waiting = {}
            for name, boards in walks.items():
                fetcher = Fetcher.of(network, settings.sources[name])
                poll = Poll(name=name, settings=settings, fetcher=fetcher, now=run.now, stored=stored[name])
                steps = _steps(poll, boards)
                waiting[pool.submit(next, steps, None)] = poll, steps
            while waiting:
                for future in wait(waiting, _WAKE_EVERY_SECONDS, FIRST_COMPLETED).done:
                    poll, steps = waiting.pop(future)
                    if step := future.result():
                        result, report = step
                        stays = not report.ended or (report.error is not None and not report.failed)
                        saved = save_progress(poll.name, report.url, report.progress, settings.secrets, queued=stays)
                        with writing(settings, now) as writer:
                            store_now(writer, poll, result, [saved])
                        # Only now, so that the next step finds these notices in the store.
                        waiting[pool.submit(next, steps, None)] = poll, steps
                        yield report
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def store_now(run: Run, poll: Poll, result: PollResult, also: Sequence[Statement] = ()) -> None:
    """Take a result through the stages that make it a stored, tracked and classified item."""
    queue_result(run.db, poll, result, also)
    if result.entries or result.sightings:
        normalize(run)
        version(run)
        detect_changes(run)
        classify(run)


def _lock(settings: Settings) -> Path:
    return settings.data_dir / "history.lock"


def _boards(settings: Settings, name: str) -> list[Board]:
    """Docket boards go first, so that a notice on two boards is fetched once, as one that may be on the docket."""
    source = settings.sources[name]
    return sorted(source.boards, key=lambda board: not board.docket) if isinstance(source, NoticesSource) else []


def _steps(poll: Poll, boards: Sequence[tuple[Board, Progress]]) -> Iterator[tuple[PollResult, BoardReport]]:
    # Imported here because it loads the page reader, which a run that has no history to read may not need.
    from frontier_assets.docket.crawl.history import BoardHistory

    source = poll.settings.sources[poll.name]
    assert isinstance(source, NoticesSource)
    refused: SourceError | None = None
    for board, start in boards:
        report = BoardReport(poll.name, board.url, start, error=refused)
        try:
            with BatchingExecutor(poll.settings.http.per_host, poll.name) as pool:
                walk = BoardHistory(source, board, poll, pool, _StoredNotices(poll), start)
                for result, progress in () if refused else walk.steps():
                    report = replace(report, progress=progress, stored=report.stored + len(result.entries))
                    yield result, report
        except Exception as error:
            report = replace(report, error=(failure := as_source_error(error)))
            refused = failure if failure.cause is Cause.RATE_LIMITED else None
        yield PollResult(url=board.url), replace(report, ended=True)


class _StoredNotices(Struct, frozen=True):
    poll: Poll

    def at(self, urls: Sequence[str]) -> Sequence[StoredNotice]:
        with reading(self.poll.settings) as run:
            return notices_at(run.db, self.poll.name, urls)

    def holding(self, digests: Sequence[str], days: Sequence[date]) -> Sequence[StoredNotice]:
        with reading(self.poll.settings) as run:
            return notices_with(run.db, self.poll.name, digests, days)
