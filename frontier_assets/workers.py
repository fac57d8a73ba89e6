"""Runs a reader in a worker process, so that no input can take more than its limit or crash the run.

    notice = bounded(read_notice)(html, url)

The function, its arguments and its result are pickled, and the worker imports the function's module: keep that light.
The pools of `multiprocessing` and its wrappers do not serve: they limit neither a call's memory nor its CPU time, and
their workers start by running the user's main script again.
"""

import atexit
import faulthandler
import gc
import os
import pickle
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache
from subprocess import PIPE, Popen
from typing import IO, Any, NamedTuple, ParamSpec, TypeVar

from frontier_assets.model import Cause, SourceError, StoreError, sha256

P = ParamSpec("P")
T = TypeVar("T")
Item = TypeVar("Item")


class Limit(NamedTuple):
    seconds: float  # of CPU, so that a busy or sleeping machine refuses nothing
    megabytes: int = 750


ENTRY = Limit(3)
PAGE = Limit(10)
FILE = Limit(60)

WORKERS = 2
_WATCH_EVERY = 0.05
# A worker costs its imports and 50 MB. So the second starts only once calls have queued for this long in all, and the
# first has computed for as long, which on a usual day it does not, however busy the machine.
_SECONDS_BEFORE_SECOND_WORKER = 0.8
# What a large input leaves allocated must not count against the next.
_RETIRE_AT_MEGABYTES = 300
# A call that waits without computing, or outlives a killed parent, ends after this many times its limit.
_WALL_SECONDS_A_CPU_SECOND = 20
_FIRST_WRITE_BYTES = 2**16  # a message that goes with its length wakes its reader once
_START = "import sys; sys.path[:] = sys.argv[1:]; from frontier_assets.workers import serve; serve()"


class LimitError(SourceError):
    """An input passed its limit, or crashed its reader. The message completes "it …"."""

    def __init__(self, detail: str):
        super().__init__(Cause.TOO_LARGE, detail)


@dataclass
class Supervision:
    """What a run adds to the limits."""

    check_time: Callable[[], object] = lambda: None  # raises SourceError once no more may be read
    refused: dict[str, str] = field(default_factory=dict)  # calls that passed their limit, by digest, and how


def bounded(function: Callable[P, T], limit: Limit = PAGE) -> Callable[P, T]:
    """`function`, run in a worker. It raises what the function raises, or LimitError. Any thread may call it."""

    def call(*args: P.args, **kwargs: P.kwargs) -> T:
        if _is_worker:
            return function(*args, **kwargs)
        supervision, request = _supervision, _request(limit, function, args, kwargs)
        if supervision.refused and (reason := supervision.refused.get(sha256(request))):
            raise LimitError(reason)
        try:
            with _pool.worker(supervision) as worker:
                reply = worker.call(request, limit, supervision)
        except LimitError as error:
            supervision.refused[sha256(request)] = str(error)
            raise
        result: T
        result, raised = pickle.loads(reply)
        if raised:
            raise raised
        return result

    return call


def bounded_each(function: Callable[[Item], T], items: Sequence[Item], limit: Limit = ENTRY) -> Iterator[T | Exception]:
    """Each item's result, or its error. All go in one call; if that fails, each gets its own when asked for."""
    refused = _supervision.refused
    if len(items) > 1 and not (
        refused and any(sha256(_request(limit, function, (one,), {})) in refused for one in items)
    ):
        with suppress(Exception):
            yield from bounded(_map, limit)(function, items)
            return
    for item in items:
        try:
            yield bounded(function, limit)(item)
        except Exception as error:
            if is_machines_fault(error):
                raise
            yield error


def _map(function: Callable[[Item], T], items: Sequence[Item]) -> list[T]:
    return list(map(function, items))


def _request(limit: Limit, function: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> bytes:
    return pickle.dumps((limit.seconds, function, args, kwargs))


def is_machines_fault(error: Exception) -> bool:
    """Such an error says nothing of the item that met it, which the next run must try again."""
    if isinstance(error, SourceError):
        return error.cause in {Cause.OUT_OF_TIME, Cause.INTERNAL}
    return isinstance(error, StoreError)


def reason_for(error: Exception) -> str:
    """Why an item failed, as words that complete "it …"."""
    return str(error) if isinstance(error, LimitError) else f"could not be read ({type(error).__name__}: {error})"


@contextmanager
def supervised(supervision: Supervision) -> Iterator[None]:
    """Apply it to every thread's calls. A process makes one run at a time."""
    global _supervision
    before, _supervision = _supervision, supervision
    try:
        yield
    finally:
        _supervision = before


@dataclass
class _Call:
    limit: Limit
    supervision: Supervision
    started: float = field(default_factory=time.monotonic)
    cpu_before: float | None = None
    stopped_by: SourceError | None = None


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
        self._call: _Call | None = None
        self.is_reusable = True
        try:
            self._pid = int(_receive(self._replies))  # on Windows, the process that we started is only a launcher
        except EOFError:
            self.close()
            raise SourceError(Cause.INTERNAL, f"{sys.executable} could not start a worker process") from None

    def call(self, request: bytes, limit: Limit, supervision: Supervision) -> bytes:
        call = self._call = _Call(limit, supervision)
        try:
            _send(self._requests, request)
            return _receive(self._replies)
        except (EOFError, OSError):
            if call.stopped_by:
                raise call.stopped_by from None
            if self._process.wait() in {-signal.SIGINT, -signal.SIGTERM}:  # the machine is shutting down
                raise SourceError(Cause.OUT_OF_TIME, "its reader was stopped") from None
            raise LimitError("crashed its reader, or ran out of memory") from None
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
            self.is_reusable, call.stopped_by = False, error
            if self._call is call:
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


class _Pool:
    """Starts workers as they are needed, and keeps them until the process ends."""

    def __init__(self) -> None:
        self._turns = threading.Semaphore(1)
        self._watcher = threading.Lock()  # taken for good by the thread that starts it
        self._in_use = threading.Event()
        self._idle: list[_Worker] = []
        self._busy: set[_Worker] = set()
        self._waiting: set[int] = set()  # threads

    @contextmanager
    def worker(self, supervision: Supervision) -> Iterator[_Worker]:
        if self._watcher.acquire(blocking=False):
            threading.Thread(target=self._watch, name="worker limits", daemon=True).start()
            atexit.register(self._kill_all)
        with self._turn():
            supervision.check_time()
            worker = self._take()
            try:
                self._busy.add(worker)
                self._in_use.set()
                yield worker
            except BaseException:
                worker.is_reusable = False
                raise
            finally:
                self._busy.discard(worker)
                if worker.is_reusable:
                    self._idle.append(worker)
                else:
                    worker.close()

    @contextmanager
    def _turn(self) -> Iterator[None]:
        self._waiting.add(threading.get_ident())
        with self._turns:
            self._waiting.discard(threading.get_ident())
            yield

    def _take(self) -> _Worker:
        with suppress(IndexError):
            while not (worker := self._idle.pop()).is_alive():
                worker.close()
            return worker
        return _Worker()

    def _watch(self) -> None:
        size, queued = 1, 0.0
        while self._in_use.wait():
            time.sleep(_WATCH_EVERY)
            self._in_use.clear()
            for worker in self._busy.copy():
                self._in_use.set()
                worker.watch()
            queued += _WATCH_EVERY if self._waiting else 0
            worked = (worker.has_computed(_SECONDS_BEFORE_SECOND_WORKER) for worker in self._busy.copy())
            if size < WORKERS and queued >= _SECONDS_BEFORE_SECOND_WORKER and any(worked):
                size += 1
                self._turns.release()

    def _kill_all(self) -> None:
        for worker in (*self._idle, *self._busy.copy()):
            worker.kill()


_pool = _Pool()
_supervision = Supervision()
_is_worker = False


def _send(pipe: IO[bytes], message: bytes) -> None:
    pipe.write(len(message).to_bytes(8) + message[:_FIRST_WRITE_BYTES])
    pipe.write(memoryview(message)[_FIRST_WRITE_BYTES:])
    pipe.flush()


def _receive(pipe: IO[bytes]) -> bytes:
    size = int.from_bytes(pipe.read(8))
    if not size or len(message := pipe.read(size)) < size:
        raise EOFError
    return message


def serve() -> None:
    """A worker's whole life. It ends when its parent does, however that ends, because the pipes from it close."""
    global _is_worker
    _is_worker = True
    incoming, outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    threading.Thread(target=_end_with_parent, args=(os.dup(2),), daemon=True).start()
    for stream in (0, 1, 2):  # a library may print
        os.dup2(os.open(os.devnull, os.O_RDWR), stream)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
    gc.set_threshold(50_000, 20, 20)
    _send(outgoing, str(os.getpid()).encode())
    while True:
        _send(outgoing, _answer(_receive(incoming)))


def _end_with_parent(lifeline: int) -> None:
    os.read(lifeline, 1)
    os._exit(0)


def _end_after(seconds: float) -> None:
    """End this process then, even within a library's C code. Zero calls it off."""
    if sys.platform != "win32":
        signal.setitimer(signal.ITIMER_REAL, seconds)
    elif seconds:  # this starts a thread each time, which costs more than many a call
        faulthandler.dump_traceback_later(seconds, exit=True)
    else:
        faulthandler.cancel_dump_traceback_later()


def _answer(request: bytes) -> bytes:
    try:
        seconds, function, args, kwargs = pickle.loads(request)
        del request
        _end_after(seconds * _WALL_SECONDS_A_CPU_SECOND)
        return pickle.dumps((function(*args, **kwargs), None))
    except MemoryError:
        os._exit(1)
    except Exception as error:
        return pickle.dumps((None, _portable(error)))
    finally:
        _end_after(0)


def _portable(error: Exception) -> Any:
    """The error with its traceback as a note, or a stand-in if it would not survive pickling."""
    try:
        copy = pickle.loads(pickle.dumps(error))
    except Exception:
        copy = RuntimeError(f"{type(error).__name__}: {error}")
    if not isinstance(error, SourceError):
        copy.add_note("In the worker:\n" + "".join(traceback.format_tb(error.__traceback__, limit=-20)))
    return copy
