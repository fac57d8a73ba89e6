"""Finds damage in the store's file: all at once for `backup` and `doctor`, and a part each day for the digest.

What was found is kept in a note beside the file, because a damaged store may not take a write.
"""

from contextlib import suppress
from pathlib import Path

from msgspec import DecodeError, Struct, json
from msgspec.structs import replace

from frontier_assets.store.database import Database, quoted
from frontier_assets.store.local import DamagedError, LocalDatabase
from frontier_assets.text.plain import one_line, shorten

DAILY_BYTES = 48_000_000
ADVICE = (
    "Move frontier.db aside, with any -wal and -shm files, and run `frontier restore` on the newest backup. "
    "With no backup, SQLite's `.recover` command saves what it can."
)
_ROW_COST = 300  # stepping to a row takes as long as reading this many bytes
_MOST_ROWS = 1000
_TABLES = "SELECT name, wr FROM pragma_table_list WHERE schema = 'main' AND type IN ('table', 'shadow') ORDER BY name"


class _Note(Struct, frozen=True):
    damage: str | None = None
    table: str = ""  # where the daily reading goes on,
    after: tuple[int | float | str, ...] = ()  # and the key of the last row that it read there


def find_damage(db: Database, *, quick: bool = False) -> str | None:
    """The first fault that SQLite finds in the whole database. A quick check does not compare indexes with rows."""
    pragma = "quick_check" if quick else "integrity_check"
    try:
        verdict = db.rows(f"SELECT {pragma} AS verdict FROM pragma_{pragma}(1)")[0]["verdict"]
    except DamagedError as error:
        return str(error.__cause__)
    return None if verdict == "ok" else shorten(one_line(verdict.removeprefix("*** in database main ***")), 120)


def note_damage(store: Path, damage: str | None) -> None:
    """Leave the result of a whole check for the digest."""
    if (note := _read_note(store)).damage != damage:
        _write_note(store, replace(note, damage=damage))


def known_damage(db: Database) -> str | None:
    return _read_note(db.path).damage if isinstance(db, LocalDatabase) else None


def check_daily_part(db: Database) -> None:
    """Check a small file whole, and read the next part of a large one. Turso looks after its own files."""
    if not isinstance(db, LocalDatabase):
        return
    note = _read_note(db.path)
    if note.damage or db.path.stat().st_size <= DAILY_BYTES:
        note_damage(db.path, find_damage(db, quick=not note.damage))
        return
    try:
        _write_note(db.path, _read_on(db, note))
    except DamagedError as error:
        note_damage(db.path, str(error.__cause__))


def _read_on(db: Database, note: _Note) -> _Note:
    """Read every byte of the rows after the note's place, until the day's share is spent or the last table ends."""
    left = DAILY_BYTES
    for table, without_rowid in (row.values() for row in db.rows(_TABLES) if row["name"] >= note.table):
        columns = db.rows("SELECT name, pk FROM pragma_table_info(?) ORDER BY pk", table)
        key = [quoted(one["name"]) for one in columns if one["pk"]] if without_rowid else ["rowid"]
        # The cast makes SQLite fetch a long value's pages, which length() alone would skip.
        size = " + ".join(f"coalesce(length(CAST({quoted(one['name'])} AS BLOB)), 0)" for one in columns)
        order = ", ".join(key)
        after, limit = note.after if table == note.table and len(note.after) == len(key) else (), 8
        while True:
            where = f"WHERE ({order}) > ({', '.join('?' * len(key))})" if after else ""
            rest = f"FROM {quoted(table)} {where} ORDER BY {order}"
            [read] = db.rows(f"SELECT total(size) AS size FROM (SELECT {size} AS size {rest} LIMIT {limit})", *after)
            cost = int(read["size"]) + limit * _ROW_COST
            left -= cost
            if not (last := db.rows(f"SELECT {order} {rest} LIMIT 1 OFFSET {limit - 1}", *after)):
                break
            after = tuple(last[0].values())
            if left <= 0:
                # A key of bytes cannot be noted, so such a table is read to its end.
                if not any(isinstance(part, bytes) for part in after):
                    return _Note(table=table, after=after)
            else:
                limit = max(1, min(limit * 2, _MOST_ROWS, left * limit // cost))
    return _Note()


def _read_note(store: Path) -> _Note:
    try:
        return json.decode(store.with_suffix(".check").read_bytes(), type=_Note)
    except (OSError, DecodeError):
        return _Note()


def _write_note(store: Path, note: _Note) -> None:
    with suppress(OSError):  # a read-only folder
        store.with_suffix(".check").write_bytes(json.encode(note))
