"""Writes either store to one SQLite file, and loads such a file into either."""

import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from pathlib import Path

from frontier_assets.model import InputError, StoreError
from frontier_assets.settings import Settings
from frontier_assets.store import connect, integrity, migrations
from frontier_assets.store.database import (
    PAGE_BYTES,
    Database,
    Row,
    Statement,
    TooLargeError,
    Value,
    each,
    once,
    quoted,
)
from frontier_assets.store.local import DamagedError, LocalDatabase
from frontier_assets.store.lock import OnWait
from frontier_assets.store.migrations import UnfinishedRestoreError, migrate, schema_version
from frontier_assets.store.search import index

OnCopied = Callable[[str, int], None]  # a table, and its rows so far

_INDEX_PREFIX = "search_"
_OWN_TO_A_STORE = ("schema_version", "store_state")
_MOST_ROWS = 2000
_VALUE_OVERHEAD = 32  # bytes of JSON around each value


def back_up(settings: Settings, path: Path, on_wait: OnWait, on_copied: OnCopied) -> int:
    """The file appears only when it is whole and has been checked. Returns the number of items."""
    if path.resolve() == connect.store_path(settings) and not connect.on_turso(settings):
        raise InputError(f"{path} is the store itself. Choose another file.")
    with connect.read_store(settings) as store, _draft_folder(path) as folder:
        draft = Path(folder, path.name)
        with closing(LocalDatabase(draft, writable=True)) as copy:
            if isinstance(store, LocalDatabase):
                damage = _copy_file(store, copy)
            else:
                # No snapshot lasts across requests, so writers are kept out instead.
                with connect.locked(settings, on_wait) as held:
                    _copy(held, copy, copy, on_copied)
                damage = integrity.find_damage(copy)
            if damage:
                raise _not_backed_up(store, path, damage)
            items = _count_items(copy)
        draft.replace(path)
    return items


def _draft_folder(path: Path) -> tempfile.TemporaryDirectory[str]:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        return tempfile.TemporaryDirectory(prefix=".unfinished-backup-", dir=path.parent)
    except OSError as error:
        raise StoreError(f"Cannot write in {path.parent}: {error.strerror}. Name a file in another folder.") from None


def _copy_file(store: LocalDatabase, copy: LocalDatabase) -> str | None:
    """Returns any damage in the copy. Pages are copied unread, so the store's damage comes with them."""
    try:
        store.copy_to(copy)
        copy.disable_wal()
    except DamagedError as error:
        return str(error.__cause__)
    return integrity.find_damage(copy)


def _not_backed_up(store: Database, path: Path, damage: str) -> StoreError:
    outcome = f"No backup was made{f', and {path} is as it was' if path.exists() else ''}."
    if isinstance(store, LocalDatabase) and (own := integrity.find_damage(store)):
        integrity.note_damage(store.path, own)
        return StoreError(f"The store is damaged ({own}). {outcome} {integrity.ADVICE}")
    return StoreError(f"The copy came out damaged ({damage}). {outcome} Check the disk that holds {path.parent}.")


def restore(settings: Settings, path: Path, on_wait: OnWait, on_copied: OnCopied) -> int:
    """Load a backup into a store that holds nothing. Returns the number of items."""
    _check(path)
    with closing(LocalDatabase(path, writable=False)) as backup, connect.locked(settings, on_wait) as store:
        _clear(store, connect.describe(settings))
        if isinstance(store, LocalDatabase):
            backup.copy_to(store)
            migrate(store, schema_version(store))
            integrity.note_damage(store.path, None)
        else:
            _copy(backup, store, backup, on_copied)
        connect.take_as_new(settings, store)
        return _count_items(backup)


def _check(path: Path) -> None:
    try:
        with closing(LocalDatabase(path, writable=False)) as backup:
            if not schema_version(backup):
                raise StoreError("It is empty.")
            if damage := integrity.find_damage(backup, quick=True):
                raise StoreError(f"It is damaged: {damage}")
    except StoreError as error:
        raise StoreError(f"{path.name} cannot be restored. {error}") from None


def _clear(store: Database, name: str) -> None:
    """Drop the tables of a store that is empty or partly restored. One that holds data is refused."""
    with suppress(UnfinishedRestoreError):
        if not schema_version(store):
            return
        tests = " OR ".join(f"EXISTS (SELECT 1 FROM {quoted(table)})" for table in _data_tables(store))
        if store.rows(f"SELECT {tests} AS found")[0]["found"]:
            raise StoreError(
                f"The store ({name}) already holds data, and was not touched. "
                "Restore into an empty database or a new data_dir, or move frontier.db aside."
            )
    # `schema_version` is dropped last, so that an interruption still shows.
    store.apply([once("INSERT OR IGNORE INTO schema_version VALUES (?)", migrations.UNFINISHED)])
    for row in reversed(migrations.objects(store)):
        # A word index takes its own tables with it.
        is_part = row["name"].startswith(_INDEX_PREFIX) and "VIRTUAL" not in row["sql"]
        if row["type"] in {"table", "view"} and not is_part:
            store.apply([once(f"DROP {row['type']} {quoted(row['name'])}")])


def _count_items(db: Database) -> int:
    return int(db.rows("SELECT count(*) AS items FROM items")[0]["items"])


def _copy(source: Database, target: Database, local: LocalDatabase, on_copied: OnCopied) -> None:
    """Fill an empty `target`, which counts as unfinished until the last batch. `local` is whichever is the file."""
    version = schema_version(source)
    unfinished = once("INSERT INTO schema_version VALUES (?)", migrations.UNFINISHED)
    target.apply([*migrations.steps(0, version), unfinished])
    # What the user has added: tables now, and views, indexes and triggers once the rows are in.
    made = {row["name"] for row in migrations.objects(target)}
    added = [row for row in migrations.objects(source) if row["name"] not in made]
    target.apply(once(row["sql"]) for row in added if row["type"] == "table")
    for table in _data_tables(source):
        count = 0
        for statement in _inserts(source, local, table):
            target.apply([statement])
            count += len(statement.rows)
            on_copied(table, count)
    counters = [(row["name"], row["seq"]) for row in source.rows("SELECT name, seq FROM sqlite_sequence")]
    target.apply([once("DELETE FROM sqlite_sequence"), each("INSERT INTO sqlite_sequence VALUES (?, ?)", counters)])
    target.apply(once(row["sql"]) for row in added if row["type"] != "table")
    migrate(target, version, in_parts=True)
    index.rebuild(target)
    target.apply([once("DELETE FROM schema_version WHERE version = ?", migrations.UNFINISHED)])


def _data_tables(db: Database) -> list[str]:
    """Parents before children. The word indexes cannot be read out, and are made again."""
    tables = (row["name"] for row in migrations.objects(db) if row["type"] == "table")
    return [name for name in tables if name not in _OWN_TO_A_STORE and not name.startswith(_INDEX_PREFIX)]


def _inserts(source: Database, local: LocalDatabase, table: str) -> Iterator[Statement]:
    columns, key = (list(map(quoted, names)) for names in local.layout(table))
    insert = f"INSERT INTO {quoted(table)} ({', '.join(columns)}) VALUES ({_marks(columns)})"
    for page in _pages(source, quoted(table), columns, key):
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


def _marks(columns: Sequence[str]) -> str:
    return ", ".join("?" * len(columns))
