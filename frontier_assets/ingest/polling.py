"""Polls sources on threads, and hands their results to the one thread that writes."""

import ctypes
import sys
import threading
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pkgutil import resolve_name
from queue import Empty, SimpleQueue

from frontier_assets.docket.tracking import StoredNotice
from frontier_assets.model import PollResult
from frontier_assets.net.network import Network
from frontier_assets.settings import Source
from frontier_assets.settings.boards import NOTICES_KINDS, NoticesSource
from frontier_assets.sources.poll import Poll, as_source_error
from frontier_assets.workers import Supervision, supervised, warm_up

_SOURCES_AT_ONCE = 32
_WAKE_EVERY_SECONDS = 0.2
_M_ARENA_MAX = -8  # from malloc.h

# For each kind, the module whose `collect(source, poll)` yields its results. It is imported on use, so that a run
# pays only for the parsers of the kinds that it polls.
_COLLECTORS = {
    **dict.fromkeys(NOTICES_KINDS, "docket.crawl.collect"),
    "arxiv": "sources.arxiv.collect",
    "capture": "sources.capture.collect",
    "feed": "sources.feeds.collect",
    "github": "sources.labs.github",
    **dict.fromkeys(("huggingface", "modelscope"), "sources.labs.hubs"),
    "recipe": "sources.recipes.collect",
    "telegram": "sources.capture.telegram",
}
_NOTICE_READERS = ("readers.html.board.read", "docket.crawl.page_text", "rulebook.facts")


def prepare(sources: Iterable[Source]) -> None:
    """Have the workers load the readers of notices now. That is slow, and most polls of a regulator need them."""
    if boards := sum(len(one.boards) + len(one.pages) for one in sources if isinstance(one, NoticesSource)):
        warm_up([f"frontier_assets.{module}" for module in _NOTICE_READERS], expected_calls=boards)


def poll_all(
    network: Network,
    polls: Sequence[Poll],
    notices: Mapping[str, Sequence[StoredNotice]] | None = None,
    refused: dict[str, str] | None = None,
) -> Generator[tuple[Poll, PollResult | None], None, None]:
    """Results as they arrive. Each source ends with None, whatever happened to it.

    `notices` are those stored for each regulator's source, whose collector takes them as a third argument.
    `refused` holds the inputs that passed a reader's limit before, and gains those that do now.
    """
    _share_heaps()
    arrivals: SimpleQueue[tuple[Poll, PollResult | None, threading.Event]] = SimpleQueue()

    def work(poll: Poll) -> None:
        try:
            for result in _results(poll, notices.get(poll.name) if notices else None):
                # A source waits for the writer, so that results never pile up.
                arrivals.put((poll, result, written := threading.Event()))
                while not written.wait(_WAKE_EVERY_SECONDS):
                    if network.is_stopped:
                        return
        finally:
            arrivals.put((poll, None, threading.Event()))

    pool, unfinished = ThreadPoolExecutor(_SOURCES_AT_ONCE, thread_name_prefix="source"), len(polls)
    try:
        with supervised(Supervision(network.seconds_left, {} if refused is None else refused)):
            for poll in polls:
                pool.submit(work, poll)
            while unfinished:
                with suppress(Empty):  # on Windows, Ctrl-C does not end a wait
                    poll, result, written = arrivals.get(timeout=_WAKE_EVERY_SECONDS)
                    unfinished -= result is None
                    yield poll, result
                    written.set()
    finally:
        # After an interrupt the threads end by themselves. They write nothing, so the lock need not wait for them.
        network.stop()
        pool.shutdown(wait=False, cancel_futures=True)


def _share_heaps() -> None:
    """glibc gives threads heaps of their own, each of which stays as large as the largest reply that it has held.

    With one heap, many large feeds take about half the memory.
    """
    if sys.platform == "linux":
        with suppress(AttributeError):  # another C library
            ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


def _results(poll: Poll, notices: Sequence[StoredNotice] | None) -> Iterator[PollResult]:
    source, read = poll.settings.sources[poll.name], set()
    try:
        collect = resolve_name(f"frontier_assets.{_COLLECTORS[source.kind]}:collect")
        for result in collect(source, poll, notices) if notices else collect(source, poll):
            read.add(result.url)
            yield result
    except Exception as error:
        # A source that failed before naming any address answers under its own name.
        for url in sorted(poll.listed - read or poll.listed) or [poll.name]:
            yield PollResult(url=url, error=as_source_error(error))
