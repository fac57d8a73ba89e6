"""Holds the pages and files that a poll has fetched until the writer takes them, on disk once they are many."""

import os
import threading
import weakref
from tempfile import SpooledTemporaryFile

from frontier_assets.net.fetcher import Reply

_IN_MEMORY_BYTES = 2_000_000


class Spool:
    """Bytes by their SHA-256. Any thread may use it."""

    def __init__(self) -> None:
        self._file = SpooledTemporaryFile(_IN_MEMORY_BYTES)  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._places: dict[str, tuple[int, int]] = {}  # start and length
        self._lock = threading.Lock()

    def add(self, reply: Reply) -> None:
        with self._lock:
            if reply.digest not in self._places:
                self._places[reply.digest] = self._file.seek(0, os.SEEK_END), self._file.write(reply.body)

    def get(self, digest: str) -> bytes | None:
        with self._lock:
            if not (place := self._places.get(digest)):
                return None
            self._file.seek(place[0])
            return self._file.read(place[1])

    def clear(self) -> None:
        with self._lock:
            self._places.clear()
            self._file.truncate(0)
