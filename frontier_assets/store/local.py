"""The store as a local SQLite file."""

import os
import re
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from frontier_assets.model import StoreError
from frontier_assets.store.database import Row, Statement, Value
from frontier_assets.store.migrations import PORTABLE, UNPORTABLE

if TYPE_CHECKING:
    import sqlite_utils

# An insert whose only arguments are one row of plain `?` marks. The groups are that row, and what is around it.
_PLAIN_INSERT = re.compile(r"(\s*INSERT (?:OR \w+ )?INTO \w+ (?:\([\w\s,]+\)\s+)?VALUES )(\(\?(?:, \?)*\))([^?]*)")
_VALUES_AN_INSERT = 4000  # enough for a page of the search index, which starts a new segment at each insert
_FEWEST_JOINED = 50
_STATEMENTS_KEPT = 16  # each holds on to its last arguments, which may be megabytes
_PRIMARY_CODE = 0xFF
_SETTINGS = """
    PRAGMA foreign_keys = ON;
    PRAGMA recursive_triggers = ON;
    PRAGMA cache_size = -32000;
    PRAGMA secure_delete = FAST; -- some builds overwrite all that is deleted, and so write each queued row twice"""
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
            self._connection = sqlite3.connect(
                address,
                uri=True,
                timeout=30,
                isolation_level=None,
                check_same_thread=False,
                cached_statements=_STATEMENTS_KEPT,
            )
            _pass_unportable_view(self._connection, writable=writable)
            self._connection.executescript(_SETTINGS)
            if not writable:
                self._connection.execute("PRAGMA query_only = ON")

    def rows(self, sql: str, *arguments: Value) -> list[Row]:
        with self._named_errors():
            cursor = self._connection.execute(sql, arguments)
            names = [column[0] for column in cursor.description or ()]
            return [dict(zip(names, row, strict=True)) for row in cursor]

    def apply(self, statements: Iterable[Statement]) -> None:
        if not (pending := [statement for statement in statements if statement.rows]):
            return
        with self._named_errors(), self._connection:
            self._connection.execute("BEGIN")
            for sql, rows in chain.from_iterable(map(_in_bulk, pending)):
                self._connection.executemany(sql, rows)

    def layout(self, name: str) -> tuple[list[str], list[str]]:
        """A table's columns, and those of them that are its key, or else `rowid`."""
        with self._named_errors():
            table = self._utils().table(name)
            return [column.name for column in table.columns], table.pks

    def enable_wal(self) -> None:
        """Let readers and the writer work at once."""
        if self.rows("PRAGMA journal_mode")[0]["journal_mode"] != "wal":
            with self._named_errors():
                self._utils().enable_wal()

    def copy_to(self, target: "LocalDatabase") -> None:
        """Replace all of `target` with one moment of this database, in one transaction."""
        with target._named_errors():
            self._connection.backup(target._connection)
            _pass_unportable_view(target._connection, writable=True)

    def disable_wal(self) -> None:
        """Make the file stand alone."""
        with self._named_errors():
            self._utils().disable_wal()

    def close(self) -> None:
        self._connection.close()

    def _utils(self) -> "sqlite_utils.Database":
        import sqlite_utils  # slow to import, and needed only to make or copy a store

        return sqlite_utils.Database(self._connection, execute_plugins=False)

    @contextmanager
    def _named_errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            code = getattr(error, "sqlite_errorcode", 0) & _PRIMARY_CODE
            kind = DamagedError if code == sqlite3.SQLITE_CORRUPT else StoreError
            raise kind(f"The store at {self.path} failed: {error}.{_ADVICE.get(code, '')}") from error


def _in_bulk(statement: Statement) -> Iterator[Statement]:
    """Insert many rows at each step. SQLite sets up a table's checks once for them all, and works without the GIL."""
    sql, rows = statement
    if len(rows) < _FEWEST_JOINED or not (insert := _PLAIN_INSERT.fullmatch(sql)):
        yield statement
        return
    (head, marks, tail), size = insert.groups(), _VALUES_AN_INSERT // len(rows[0])
    for some in (rows[start : start + size] for start in range(0, len(rows), size)):
        yield Statement(head + ", ".join([marks] * len(some)) + tail, [list(chain(*some))])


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
        connection.execute(f"UPDATE sqlite_master SET sql = replace(sql, ?1, ?2) WHERE {view}", [UNPORTABLE, PORTABLE])
    connection.execute("PRAGMA writable_schema = RESET")
