"""Brings a store up to this version's schema. Each numbered file in `schema/` is one migration."""

import sqlite3
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from frontier_assets.model import StoreError
from frontier_assets.store.database import Database, Row, Statement, once

MIGRATIONS = {int(path.name[:3]): path for path in sorted(Path(__file__).with_name("schema").glob("*.sql"))}
LATEST = max(MIGRATIONS)
# A row of `schema_version` for as long as a restore is under way.
UNFINISHED = 0
# Migration 007 is released, and its view `lab_papers` has an operator that SQLite 3.37 cannot parse.
UNPORTABLE, PORTABLE = "words ->> 0", "json_extract(words, '$[0]')"
_ITEMS_A_BATCH = 10_000


class UnfinishedRestoreError(StoreError):
    """The store holds only part of a backup."""


def schema_version(db: Database) -> int:
    """0 for an empty database. Anything but a whole store that this version understands is refused."""
    try:
        versions = {row["version"] for row in db.rows("SELECT version FROM schema_version")}
    except StoreError as error:
        if "no such table" not in str(error):  # SQLite has no code for this
            raise
        names, versions = [row["name"] for row in objects(db)], set()
        if "schema_version" in names:  # a first run made the store between the two reads
            return schema_version(db)
    else:
        names = ["schema_version"]
    if names and not versions:
        raise StoreError(f"That database is not a Parallel Frontier store: it holds `{names[0]}`. It was not touched.")
    if (version := max(versions, default=0)) > LATEST:
        raise StoreError(
            f"The store has schema {version}, from a newer version of Parallel Frontier; this one knows {LATEST}. "
            "Upgrade the program. The store was not touched."
        )
    if UNFINISHED in versions:
        raise UnfinishedRestoreError("The store holds an unfinished restore. Run `frontier restore` again.")
    return int(version)


def objects(db: Database) -> list[Row]:
    """The `type`, `name` and `sql` of all in the database but the server's own tables and the lease, oldest first."""
    rows = db.rows("SELECT type, name, sql FROM sqlite_master WHERE sql IS NOT NULL ORDER BY rowid")
    return [row for row in rows if not row["name"].startswith(("sqlite_", "libsql_", "_", "writer_lease"))]


def steps(after: int, up_to: int = LATEST) -> list[Statement]:
    """The migrations between two versions for a store with no items, to be applied in one batch."""
    return list(chain(*_batches(after, up_to, last_item=0)))


def migrate(db: Database, version: int, *, in_parts: bool = False) -> None:
    """Turso allows a transaction 5 s, so its store goes `in_parts`. If one fails, the next try goes on from there."""
    last_item = db.rows("SELECT coalesce(max(id), 0) AS id FROM items")[0]["id"] if 0 < version < LATEST else 0
    batches = list(_batches(version, LATEST, last_item))
    for batch in batches if in_parts and last_item else [chain(*batches)]:
        db.apply(batch)


def _batches(after: int, up_to: int, last_item: int) -> Iterator[list[Statement]]:
    """A statement with ?1 and ?2 runs first, once for each range of item ids, and must be safe to repeat."""
    for number in (number for number in MIGRATIONS if after < number <= up_to):
        whole = []
        for sql in _statements(MIGRATIONS[number]):
            if "?1" in sql:
                yield from ([once(sql, at, at + _ITEMS_A_BATCH)] for at in range(0, last_item, _ITEMS_A_BATCH))
            else:
                whole.append(once(sql))
        yield [*whole, once("INSERT INTO schema_version VALUES (?)", number)]


def _statements(script: Path) -> Iterator[str]:
    sql = ""
    for line in script.read_text(encoding="utf-8").splitlines(keepends=True):
        if not sql and line.startswith("--"):
            continue
        sql += line
        if sqlite3.complete_statement(sql):
            yield sql.strip().replace(UNPORTABLE, PORTABLE)
            sql = ""
