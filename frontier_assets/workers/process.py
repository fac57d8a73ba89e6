"""What runs within a worker process, and the messages that pass to and from it."""

import faulthandler
import gc
import os
import pickle
import signal
import sys
import threading
import traceback
from typing import IO, Any

from frontier_assets.model import SourceError

# A call that waits without computing, or outlives a killed parent, ends after this many times its limit.
_WALL_SECONDS_A_CPU_SECOND = 20
_FIRST_WRITE_BYTES = 2**16  # a message that goes with its length wakes its reader once

is_worker = False


def send(pipe: IO[bytes], message: bytes) -> None:
    pipe.write(len(message).to_bytes(8) + message[:_FIRST_WRITE_BYTES])
    pipe.write(memoryview(message)[_FIRST_WRITE_BYTES:])
    pipe.flush()


def receive(pipe: IO[bytes]) -> bytes:
    size = int.from_bytes(pipe.read(8))
    if not size or len(message := pipe.read(size)) < size:
        raise EOFError
    return message


def serve() -> None:
    """A worker's whole life. It ends when its parent does, however that ends, because the pipes from it close."""
    global is_worker
    is_worker = True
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
    send(outgoing, str(os.getpid()).encode())
    while True:
        for request in pickle.loads(receive(incoming)):
            send(outgoing, _answer(request))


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
