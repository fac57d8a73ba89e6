"""The file beside a config that names its store, so that a lost or stale one is never used in silence."""

import logging
import re
from pathlib import Path
from typing import Self

from msgspec import Struct

log = logging.getLogger(__name__)

_PURPOSE = "This config has had a store. While this file exists, a missing or different store is an error.\n"
_NAME = re.compile(r"^store: (\w+) (on Turso|in a file)", re.M)


class Marker(Struct, frozen=True):
    store_id: str | None = None  # None in a marker that says only that there was a store
    on_turso: bool = False

    @classmethod
    def read(cls, path: Path) -> Self | None:
        if not path.exists():
            return None
        named = _NAME.search(path.read_text(encoding="utf-8", errors="replace"))
        return cls(named[1], named[2] == "on Turso") if named else cls()

    def write(self, path: Path) -> None:
        try:
            path.write_text(f"{_PURPOSE}store: {self.store_id} {self.place}\n", encoding="utf-8")
        except OSError as error:
            log.warning("Cannot write %s (%s), so a lost store would not be noticed.", path, error.strerror)

    @property
    def place(self) -> str:
        return "on Turso" if self.on_turso else "in a file"
