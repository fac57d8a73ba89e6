"""Copies a whole store between a local file and Turso, a few megabytes at a time."""

from collections.abc import Callable, Iterator, Sequence

from frontier_assets.store import migrations
from frontier_assets.store.database import PAGE_BYTES, Database, Row, Statement, Value, each, once
from frontier_assets.store.errors import TooLargeError
from frontier_assets.store.search import index

OnCopied = Callable[[str, int], None]  # a table, and its rows so far

_INDEX_PREFIX = "search_"
_MOST_ROWS = 2000
_VALUE_OVERHEAD = 32  # bytes of JSON around each value


def copy(source: Database, target: Database, local: Database, on_copied: OnCopied) -> None:
    """Fill an empty `target`, which counts as unfinished until the last batch. `local` is whichever is the file."""
    version = migrations.schema_version(source)
    unfinished = once("INSERT INTO schema_version VALUES (?)", migrations.UNFINISHED)
    target.apply([*migrations.steps(0, version), unfinished])
    # What the user has added: tables now, and views, indexes and triggers once the rows are in.
    made = {row["name"] for row in migrations.objects(target)}
    added = [row for row in migrations.objects(source) if row["name"] not in made]
    target.apply(once(row["sql"]) for row in added if row["type"] == "table")
    for table in data_tables(source):
        count = 0
        for statement in _inserts(source, local, table):
            target.apply([statement])
            count += len(statement.rows)
            on_copied(table, count)
    counters = [(row["name"], row["seq"]) for row in source.rows("SELECT name, seq FROM sqlite_sequence")]
    target.apply([once("DELETE FROM sqlite_sequence"), each("INSERT INTO sqlite_sequence VALUES (?, ?)", counters)])
    target.apply([*(once(row["sql"]) for row in added if row["type"] != "table"), *migrations.steps(version)])
    index.rebuild(target)
    target.apply([once("DELETE FROM schema_version WHERE version = ?", migrations.UNFINISHED)])


def data_tables(db: Database) -> list[str]:
    """Parents before children. The word indexes cannot be read out, and are made again."""
    tables = (row["name"] for row in migrations.objects(db) if row["type"] == "table")
    return [name for name in tables if name != "schema_version" and not name.startswith(_INDEX_PREFIX)]


def holds_data(db: Database) -> bool:
    tests = " OR ".join(f"EXISTS (SELECT 1 FROM {_quoted(table)})" for table in data_tables(db))
    return bool(db.rows(f"SELECT {tests} AS found")[0]["found"])


def clear(db: Database) -> None:
    """Drop everything, a table at a time. `schema_version` goes last, so that an interruption still shows."""
    db.apply([once("INSERT OR IGNORE INTO schema_version VALUES (?)", migrations.UNFINISHED)])
    for row in reversed(migrations.objects(db)):
        # A word index takes its own tables with it.
        is_part = row["name"].startswith(_INDEX_PREFIX) and "VIRTUAL" not in row["sql"]
        if row["type"] in {"table", "view"} and not is_part:
            db.apply([once(f"DROP {row['type']} {_quoted(row['name'])}")])


def _inserts(source: Database, local: Database, table: str) -> Iterator[Statement]:
    info = local.rows("SELECT name, pk FROM pragma_table_info(?)", table)
    columns = [_quoted(column["name"]) for column in info]
    key = [_quoted(column["name"]) for column in sorted(info, key=lambda column: column["pk"]) if column["pk"]]
    insert = f"INSERT INTO {_quoted(table)} ({', '.join(columns)}) VALUES ({_marks(columns)})"
    for page in _pages(source, _quoted(table), columns, key or ["rowid"]):
        batch: list[Sequence[Value]] = []
        size = 0
        for row in page:
            if size >= PAGE_BYTES:
                yield each(insert, batch)
                batch, size = [], 0
            batch.append(list(row.values())[: len(columns)])
            size += _size(row)
        yield each(insert, batch)


def _pages(db: Database, table: str, columns: list[str], key: list[str]) -> Iterator[list[Row]]:
    """Rows in key order. Each page's length is guessed from the sizes in the last."""
    selected = ", ".join(f"{column} AS c{place}" for place, column in enumerate([*columns, *key]))
    order = ", ".join(key)
    after: list[Value] = []
    limit = 4
    while True:
        where = f"WHERE ({order}) > ({_marks(key)})" if after else ""
        try:
            page = db.rows(f"SELECT {selected} FROM {table} {where} ORDER BY {order} LIMIT {limit}", *after)
        except TooLargeError:
            if limit == 1:
                raise
            limit = max(1, limit // 8)
            continue
        if page:
            yield page
        if len(page) < limit:
            return
        after = list(page[-1].values())[len(columns) :]
        limit = max(1, min(limit * 16, _MOST_ROWS, PAGE_BYTES * len(page) // sum(map(_size, page))))


def _size(row: Row) -> int:
    values = (value.encode() if isinstance(value, str) else value for value in row.values())
    return sum(_VALUE_OVERHEAD + (len(value) if isinstance(value, bytes) else 0) for value in values)


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _marks(columns: Sequence[str]) -> str:
    return ", ".join("?" * len(columns))
