"""The store as a local SQLite file."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import sqlite_utils

from frontier_assets.model import StoreError
from frontier_assets.store.database import Row, Statement, Value

_PRIMARY_CODE = 0xFF
_ADVICE = {
    sqlite3.SQLITE_IOERR: " The disk may be full.",
    sqlite3.SQLITE_CORRUPT: " Move the file aside, and restore a backup.",
}


class LocalDatabase:
    def __init__(self, path: Path, *, writable: bool) -> None:
        self.path = path
        with self._named_errors():
            address = f"{path.resolve().as_uri()}?mode={'rwc' if writable else 'rw'}"
            connection = sqlite3.connect(address, uri=True, timeout=30)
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
            advice = _ADVICE.get(getattr(error, "sqlite_errorcode", 0) & _PRIMARY_CODE, "")
            raise StoreError(f"The store at {self.path} failed: {error}.{advice}") from error
