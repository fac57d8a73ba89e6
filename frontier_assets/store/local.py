"""The store as a local SQLite file."""

import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import sqlite_utils

from frontier_assets.model import StoreError
from frontier_assets.store.database import Row, Statement, Value
from frontier_assets.store.migrations import PORTABLE, UNPORTABLE

_PRIMARY_CODE = 0xFF
_ADVICE = {
    sqlite3.SQLITE_IOERR: " The disk may be full.",
    sqlite3.SQLITE_CORRUPT: " Move the file aside, and restore a backup.",
    sqlite3.SQLITE_CANTOPEN: " Check that this user may read the file and write in its folder.",
}


class DamagedError(StoreError):
    """SQLite met a page that makes no sense."""


class LocalDatabase:
    def __init__(self, path: Path, *, writable: bool) -> None:
        self.path = path
        with self._named_errors():
            address = f"{path.resolve().as_uri()}?{'mode=rwc' if writable else _reading_mode(path.resolve())}"
            connection = sqlite3.connect(address, uri=True, timeout=30)
            _pass_unportable_view(connection, writable=writable)
            self._db = sqlite_utils.Database(connection, execute_plugins=False)
            self._db.execute("PRAGMA foreign_keys = ON")
            self._db.execute("PRAGMA cache_size = -32000")
            if not writable:
                self._db.execute("PRAGMA query_only = ON")

    def rows(self, sql: str, *arguments: Value) -> list[Row]:
        with self._named_errors():
            cursor = self._db.execute(sql, arguments)
            names = [column[0] for column in cursor.description or ()]
            return [dict(zip(names, row, strict=True)) for row in cursor]

    def apply(self, statements: Iterable[Statement]) -> None:
        if not (pending := [statement for statement in statements if statement.rows]):
            return
        with self._named_errors(), self._db.atomic():
            for sql, rows in pending:
                self._db.conn.executemany(sql, rows)

    def enable_wal(self) -> None:
        """Let readers and the writer work at once."""
        with self._named_errors():
            self._db.enable_wal()

    def copy_to(self, target: "LocalDatabase") -> None:
        """Replace all of `target` with one moment of this database, in one transaction."""
        with target._named_errors():
            self._db.conn.backup(target._db.conn)
            _pass_unportable_view(target._db.conn, writable=True)

    def disable_wal(self) -> None:
        """Make the file stand alone."""
        with self._named_errors():
            self._db.disable_wal()

    def close(self) -> None:
        self._db.close()

    @contextmanager
    def _named_errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            code = getattr(error, "sqlite_errorcode", 0) & _PRIMARY_CODE
            kind = DamagedError if code == sqlite3.SQLITE_CORRUPT else StoreError
            raise kind(f"The store at {self.path} failed: {error}.{_ADVICE.get(code, '')}") from error


def _reading_mode(path: Path) -> str:
    """A reader makes two files beside the store. Where it cannot, and no writer has, it reads the file as it is."""
    return "mode=rw" if os.access(path.parent, os.W_OK) or Path(f"{path}-wal").exists() else "immutable=1"


def _pass_unportable_view(connection: sqlite3.Connection, *, writable: bool) -> None:
    """An old SQLite refuses a whole file for one view that it cannot parse. A writer rewords it; a reader skips it."""
    if sqlite3.sqlite_version_info >= (3, 38):
        return
    connection.execute("PRAGMA writable_schema = ON")
    view = "name = 'lab_papers' AND instr(sql, ?1)"
    if connection.execute(f"SELECT 1 FROM sqlite_master WHERE {view}", [UNPORTABLE]).fetchall():
        if not writable:
            return
        with connection:
            connection.execute(
                f"UPDATE sqlite_master SET sql = replace(sql, ?1, ?2) WHERE {view}", [UNPORTABLE, PORTABLE]
            )
    connection.execute("PRAGMA writable_schema = RESET")
