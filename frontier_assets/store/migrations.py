"""Brings a store up to this version's schema. Each numbered file in `schema/` is one migration."""

import sqlite3
from collections.abc import Iterator
from pathlib import Path

from frontier_assets.model import StoreError
from frontier_assets.store.database import Database, Statement, once

MIGRATIONS = {int(path.name[:3]): path for path in sorted(Path(__file__).with_name("schema").glob("*.sql"))}
LATEST = max(MIGRATIONS)


def schema_version(db: Database) -> int:
    """0 for an empty database. A store from a newer version is refused."""
    if not db.rows("SELECT 1 FROM sqlite_master WHERE name = 'schema_version'"):
        return 0
    version: int = db.rows("SELECT max(version) AS version FROM schema_version")[0]["version"]
    if version > LATEST:
        raise StoreError(
            f"The store has schema {version}, and this version of Parallel Frontier knows {LATEST}. "
            "Upgrade the program; the store was not touched."
        )
    return version


def migrate(db: Database, version: int) -> None:
    """Apply everything after `version` in one transaction."""
    statements = []
    for number, path in MIGRATIONS.items():
        if number > version:
            statements += [*_statements(path), once("INSERT INTO schema_version VALUES (?)", number)]
    if statements:
        db.apply(statements)


def _statements(script: Path) -> Iterator[Statement]:
    sql = ""
    for line in script.read_text(encoding="utf-8").splitlines(keepends=True):
        sql += line
        if sqlite3.complete_statement(sql):
            yield once(sql.strip())
            sql = ""
