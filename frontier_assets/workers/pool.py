"""Starts the worker processes, hands them calls, and stops one that passes its limit."""

import atexit
import os
import pickle
import signal
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from queue import Empty, SimpleQueue
from subprocess import PIPE, Popen

from msgspec import Struct, field

from frontier_assets.model import Cause, SourceError
from frontier_assets.workers.limits import Limit, LimitError, Supervision
from frontier_assets.workers.process import receive, send

WORKERS = 2
_WATCH_EVERY = 0.05
# A worker costs its imports and 50 MB, so a usual day has one, however busy the machine. The second starts when this
# many calls wait at once, or when calls have waited this long in all and the first has computed for as long.
_LONG_QUEUE = 48
_LONG_SECONDS = 0.8
# What a large input leaves allocated must not count against the next.
_RETIRE_AT_MEGABYTES = 300
BATCH_BYTES = 500_000
_START = "import sys; sys.path[:] = sys.argv[1:]; from frontier_assets.workers.process import serve; serve()"


class Call(Struct):
    request: bytes
    limit: Limit
    supervision: Supervision
    outcome: SimpleQueue[bytes | Exception] = field(default_factory=SimpleQueue)
    started: float = 0
    cpu_before: float | None = None


class Pool:
    """Starts workers as they are needed, and keeps them until the process ends. A thread feeds each."""

    def __init__(self) -> None:
        self._waiting: SimpleQueue[Call] = SimpleQueue()
        self._workers: set[_Worker] = set()
        self._size = 0
        self._growing = threading.Lock()

    def submit(self, call: Call) -> None:
        if not self._size:
            self._grow(1)
        self._waiting.put(call)

    def prepare(self, first_call: Call, expected_calls: int) -> None:
        """Start now the workers that so many calls at once would start. Each new one begins with `first_call`."""
        self._grow(WORKERS if expected_calls >= _LONG_QUEUE else 1, first_call)

    def _grow(self, size: int, *first_calls: Call) -> None:
        with self._growing:
            if not self._size:
                threading.Thread(target=self._watch, daemon=True).start()
                atexit.register(self._kill_all)
            while self._size < size:
                self._size += 1
                threading.Thread(target=self._feed, args=(list(first_calls),), daemon=True).start()

    def _feed(self, calls: list[Call]) -> None:
        worker = None
        while calls := calls or self._next_batch():
            outcomes: list[bytes | Exception]
            try:
                calls[0].supervision.check_time()
                if not (worker and worker.is_alive()):
                    self._retire(worker)
                    self._workers.add(worker := _Worker())
                outcomes = list(worker.answer(calls))
            except Exception as error:
                outcomes = [error]
                self._retire(worker)  # a reply that was left unread would answer the next call
            if worker and not worker.is_reusable:
                self._retire(worker)
            for outcome in outcomes:
                calls.pop(0).outcome.put(outcome)

    def _next_batch(self) -> list[Call]:
        """Calls that came while the workers were busy go together, so that a worker need not wait between them."""
        calls = [self._waiting.get()]
        size = len(calls[0].request)
        with suppress(Empty):
            while size < BATCH_BYTES:
                calls.append(call := self._waiting.get_nowait())
                size += len(call.request)
        return calls

    def _retire(self, worker: "_Worker | None") -> None:
        if worker:
            self._workers.discard(worker)
            worker.close()

    def _watch(self) -> None:
        queued = 0.0
        while True:
            time.sleep(_WATCH_EVERY)
            for worker in (workers := self._workers.copy()):
                worker.watch()
            queued += 0 if self._waiting.empty() else _WATCH_EVERY
            if self._size < WORKERS and (
                self._waiting.qsize() >= _LONG_QUEUE
                or (queued >= _LONG_SECONDS and any(worker.has_computed(_LONG_SECONDS) for worker in workers))
            ):
                self._grow(WORKERS)

    def _kill_all(self) -> None:
        for worker in self._workers.copy():
            worker.kill()


@cache
def _lifeline() -> int:
    """A pipe that is never written to or closed, so a read from it returns only when this process has ended."""
    return os.pipe()[0]


class _Worker:
    def __init__(self) -> None:
        command = [sys.executable, "-c", _START, *map(str, sys.path)]
        # In its own session, it is spared the terminal's Ctrl-C, which is for the parent to act on.
        try:
            self._process = Popen(command, stdin=PIPE, stdout=PIPE, stderr=_lifeline(), start_new_session=True)
        except OSError as error:
            raise SourceError(Cause.INTERNAL, f"no worker process could be started: {error.strerror}") from None
        assert self._process.stdin and self._process.stdout
        self._requests, self._replies = self._process.stdin, self._process.stdout
        self._call: Call | None = None
        self._stopped_by: SourceError | None = None
        self.is_reusable = True
        try:
            self._pid = int(receive(self._replies))  # on Windows, the process that we started is only a launcher
        except EOFError:
            self.close()
            raise SourceError(Cause.INTERNAL, f"{sys.executable} could not start a worker process") from None

    def answer(self, calls: Sequence[Call]) -> Iterator[bytes | SourceError]:
        """The outcome of each call, up to and with the one after which this worker is unfit for more."""
        try:
            send(self._requests, pickle.dumps([call.request for call in calls]))
            for call in calls:
                call.started, self._call = time.monotonic(), call
                # `watch` writes and reads these two in the other order, so one call's stop never fails the next.
                if not self.is_reusable:
                    return
                yield receive(self._replies)
        except (EOFError, OSError):
            self.is_reusable = False
            if self._stopped_by:
                yield self._stopped_by
            elif self._process.wait() in {-signal.SIGINT, -signal.SIGTERM}:  # the machine is shutting down
                yield SourceError(Cause.OUT_OF_TIME, "its reader was stopped")
            else:
                yield LimitError("crashed its reader, or ran out of memory")
        finally:
            self._call = None

    def watch(self) -> None:
        """Stop a call that has passed its limit or the run's deadline."""
        if not (call := self._call) or time.monotonic() - call.started < _WATCH_EVERY:
            return
        import psutil  # most runs have no call that lasts long enough to need it

        try:
            call.supervision.check_time()
            process = psutil.Process(self._pid)
            cpu, megabytes = sum(process.cpu_times()[:2]), process.memory_info().rss / 1e6
            call.cpu_before = cpu if call.cpu_before is None else call.cpu_before
            self.is_reusable &= megabytes < _RETIRE_AT_MEGABYTES
            if megabytes > call.limit.megabytes:
                raise LimitError(f"needs more than {call.limit.megabytes:,} MB to read")
            if cpu - call.cpu_before > call.limit.seconds:
                raise LimitError(f"takes more than {call.limit.seconds:g} s to read")
        except SourceError as error:
            self.is_reusable = False
            if self._call is call:
                self._stopped_by = error
                self.kill()
        except psutil.Error:
            pass  # it has just ended, which its caller will see

    def has_computed(self, seconds: float) -> bool:
        import psutil

        with suppress(psutil.Error):
            return bool(sum(psutil.Process(self._pid).cpu_times()[:2]) >= seconds)
        return False

    def is_alive(self) -> bool:
        return self._process.poll() is None

    def kill(self) -> None:
        self._process.kill()
        self._process.wait()

    def close(self) -> None:
        self.kill()
        for pipe in (self._requests, self._replies):
            with suppress(OSError):
                pipe.close()


shared_pool = Pool()
