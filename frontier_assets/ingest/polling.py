"""Polls sources on threads, and hands their results to the one thread that writes."""

from collections.abc import Generator, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pkgutil import resolve_name
from queue import Empty, Queue

from frontier_assets.docket.tracking import StoredNotice
from frontier_assets.model import PollResult
from frontier_assets.net.network import Network
from frontier_assets.sources.poll import Poll, as_source_error

_SOURCES_AT_ONCE = 32
_RESULTS_WAITING = 16

# For each kind, the module whose `collect(source, poll)` yields its results. It is imported on use, so that a run
# pays only for the parsers of the kinds that it polls.
_COLLECTORS = {
    **dict.fromkeys(("notices", "cac", "tc260", "miit"), "docket.crawl.collect"),
    "arxiv": "sources.arxiv.collect",
    "capture": "sources.capture.collect",
    "feed": "sources.feeds.collect",
    "github": "sources.labs.github",
    **dict.fromkeys(("huggingface", "modelscope"), "sources.labs.hubs"),
    "recipe": "sources.recipes.collect",
}


def poll_all(
    network: Network, polls: Sequence[Poll], notices: Mapping[str, Sequence[StoredNotice]] | None = None
) -> Generator[tuple[Poll, PollResult | None], None, None]:
    """Results as they arrive. Each source ends with None, whatever happened to it.

    `notices` are those stored for each regulator's source, whose collector takes them as a third argument.
    """
    arrivals: Queue[tuple[Poll, PollResult | None]] = Queue(_RESULTS_WAITING)

    def work(poll: Poll) -> None:
        try:
            for result in _results(poll, notices.get(poll.name) if notices else None):
                arrivals.put((poll, result))
        finally:
            arrivals.put((poll, None))

    with ThreadPoolExecutor(_SOURCES_AT_ONCE, thread_name_prefix="source") as pool:
        futures = [pool.submit(work, poll) for poll in polls]
        unfinished = len(polls)
        try:
            while unfinished:
                poll, result = arrivals.get()
                unfinished -= result is None
                yield poll, result
        finally:
            # If the writer has stopped early, free the threads that wait on it.
            network.stop()
            while unfinished and not all(future.done() for future in futures):
                with suppress(Empty):
                    arrivals.get(timeout=0.05)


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
