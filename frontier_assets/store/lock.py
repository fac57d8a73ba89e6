"""The writer's lock on one machine, and the wait for any lock."""

import os
import socket
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from frontier_assets.model import StoreError

WAIT_SECONDS = 1500
_QUIET_SECONDS = 1

OnWait = Callable[[str], None]


def this_process() -> str:
    return f"process {os.getpid()} on {socket.gethostname()}"


def wait_for(take: Callable[[], str | None], on_wait: OnWait, longest_pause: float) -> None:
    """Call `take`, which names the holder for as long as it fails."""
    began, told = time.monotonic(), False
    while holder := take():
        waited = time.monotonic() - began
        if waited >= WAIT_SECONDS:
            raise StoreError(f"The store is locked by {holder}. Gave up after {WAIT_SECONDS // 60} minutes.")
        if waited >= _QUIET_SECONDS and not told:
            on_wait(holder)
            told = True
        time.sleep(min(0.05 + waited / 4, longest_pause))


def is_held(path: Path) -> bool:
    """Whether anyone has `file_lock(path)` just now."""
    from filelock import FileLock, Timeout

    try:
        with FileLock(path, blocking=False):
            return False
    except Timeout:
        return True


@contextmanager
def file_lock(path: Path, on_wait: OnWait) -> Iterator[None]:
    """The system frees it when its holder dies."""
    from filelock import FileLock, Timeout  # slow to import, and readers take no lock

    lock, note = FileLock(path), path.with_suffix(".holder")

    def take() -> str | None:
        try:
            lock.acquire(blocking=False)
        except Timeout:
            return (note.exists() and note.read_text(encoding="utf-8")) or "another process"
        return None

    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        wait_for(take, on_wait, longest_pause=0.2)
    except OSError as error:
        raise StoreError(f"Cannot write in {path.parent}: {error.strerror}.") from None
    try:
        with suppress(OSError):  # a full disk is for the store to report
            note.write_text(this_process(), encoding="utf-8")
        yield
    finally:
        lock.release()
