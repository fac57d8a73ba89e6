"""The tables and columns, each described by its comment in `schema/`."""

import re
from functools import cache
from typing import NamedTuple

from frontier_assets.store.migrations import MIGRATIONS

# Users' queries rely on these, so they only ever gain columns.
DOCUMENTED = ("items", "item_versions", "docket_changes", "source_runs", "feeds", "people", "authorships", "lab_papers")

_TABLE = re.compile(r"^CREATE (?:TABLE|VIEW) (\w+) \((.*?)^\)", re.M | re.S)
_ADDITION = re.compile(r"^ALTER TABLE (\w+) ADD COLUMN (.*)", re.M)
_CHOICES = re.compile(r"CHECK \((\w+) IN \(('[^)]*)\)\)")
_COLUMN = re.compile(r"^ {0,4}([a-z_0-9]+),? (INTEGER|REAL|TEXT|BLOB)?.*?(?:-- (.*))?$", re.M)


class Column(NamedTuple):
    name: str
    type: str
    description: str


@cache
def catalogue() -> dict[str, list[Column]]:
    script = "\n".join(path.read_text(encoding="utf-8") for path in MIGRATIONS.values())
    tables: dict[str, list[Column]] = {}
    for table, columns in (*_TABLE.findall(script), *_ADDITION.findall(script)):
        allowed = {name: " One of: " + values.replace("'", "") + "." for name, values in _CHOICES.findall(columns)}
        for name, kind, description in _COLUMN.findall(columns):
            tables.setdefault(table, []).append(Column(name, kind, description + allowed.get(name, "")))
    return tables
