"""The two operations that all SQL is written over, so that it serves a local file and Turso alike."""

import json
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, datetime, timedelta
from itertools import count
from typing import Any, NamedTuple, Protocol, overload

from frontier_assets.model import StoreError

Value = str | int | float | bytes | None
Row = dict[str, Any]

AMONG = "IN (SELECT value FROM json_each(?))"  # its one argument is a list, from `as_json`
PAGE_BYTES = 4_000_000
# A stored time that is further ahead than this was written while the clock was wrong.
CLOCK_ERROR = timedelta(days=1)


class TooLargeError(StoreError):
    """The rows asked for do not fit in one reply."""


class Statement(NamedTuple):
    """One SQL statement, run once for each row of arguments."""

    sql: str
    rows: Sequence[Sequence[Value]]


class Database(Protocol):
    def rows(self, sql: str, *arguments: Value) -> list[Row]:
        """Read. Callers keep a reply well under 10 MB, which is Turso's limit."""

    def apply(self, statements: Iterable[Statement]) -> None:
        """Write all of the statements or none, in one round trip."""


def once(sql: str, *arguments: Value) -> Statement:
    return Statement(sql, [arguments])


def each(sql: str, rows: Iterable[Sequence[Value]]) -> Statement:
    return Statement(sql, list(rows))


def quoted(name: str) -> str:
    """A table's or column's name, for use in SQL."""
    return '"' + name.replace('"', '""') + '"'


def as_json(values: Iterable[Any]) -> str:
    return json.dumps(list(values), ensure_ascii=False)


@overload
def stamp(moment: datetime) -> str: ...
@overload
def stamp(moment: None) -> None: ...
def stamp(moment: datetime | None) -> str | None:
    """A time as stored: ISO 8601 in UTC, to the second, so that text order is time order."""
    return moment.astimezone(UTC).isoformat(timespec="seconds") if moment else None


def moment(stored: str | None) -> datetime | None:
    return datetime.fromisoformat(stored) if stored else None


def offset_pages(db: Database, sql: str, *arguments: Value, limit: int) -> Iterator[list[Row]]:
    """Read an ordered query's small rows, `limit` at a time, where there is no id to page by."""
    for offset in count(0, limit):
        yield (page := db.rows(f"{sql} LIMIT {limit} OFFSET {offset}", *arguments))
        if len(page) < limit:
            return


def pages(
    db: Database, select: str, sizes: str, *arguments: Value, limit: int = 2000, after: int = 0
) -> Iterator[list[Row]]:
    """Read large rows a few megabytes at a time, in order of `id`.

    `sizes` selects the `id` and `size` of the wanted rows, and `select` is the query that reads them, ending with
    the column to look those ids up in. Rows may be changed or deleted between pages.
    """
    sql = f"""
        WITH next AS MATERIALIZED (SELECT id, size FROM ({sizes}) WHERE id > ? ORDER BY id LIMIT {limit}),
        page AS (SELECT id FROM (SELECT id, sum(size) OVER (ORDER BY id) - size AS start FROM next)
                 WHERE start < {PAGE_BYTES})
        SELECT *, (SELECT max(id) FROM next) AS last_found FROM ({select} IN (SELECT id FROM page)) ORDER BY id"""
    while page := db.rows(sql, *arguments, after):
        after, last_found = page[-1]["id"], page[-1]["last_found"]
        yield page
        if after == last_found and len(page) < limit:
            return
