"""Runs the user's own SQL as a subquery, where SQLite's grammar admits nothing that writes, on Turso as in a file."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from frontier_assets.model import InputError, StoreError
from frontier_assets.store.database import Database, Value

_TOKEN = re.compile(r"""--[^\n]*|/\*.*?(?:\*/|\Z)|'[^']*'|"[^"]*"|`[^`]*`|\[[^]]*]|\w+|\S""", re.S)
_PLAN = ["EXPLAIN", "QUERY", "PLAN"]
_ONLY_READS = "The store is read-only here: write one SELECT. `frontier sql` alone lists the tables and columns."


class QueryResult(NamedTuple):
    columns: list[str]
    rows: Sequence[Sequence[Value]]


def select(db: Database, sql: str, limit: int | None, views: str = "") -> QueryResult:
    """`views` is a WITH clause whose names the query may use."""
    prefix, query = _one_query(sql)
    try:
        rows = db.rows(f"{prefix} {views} SELECT * FROM ({query}) LIMIT {limit or -1}")
    except StoreError as error:
        raise InputError(f"The query failed: {str(error.__cause__ or error).rstrip('.')}.") from error
    # An outer join gives an empty result one row, and so its column names.
    [first, *_] = rows or db.rows(f"SELECT q.* FROM (SELECT 1) LEFT JOIN (SELECT * FROM ({query}) LIMIT 0) AS q")
    return QueryResult(list(first), [list(row.values()) for row in rows])


def _one_query(sql: str) -> tuple[str, str]:
    """Any EXPLAIN QUERY PLAN, and the query without the comments and semicolons around it."""
    tokens = [token for token in _TOKEN.finditer(sql) if not token[0].startswith(("--", "/*"))]
    while tokens and tokens[-1][0] == ";":
        tokens.pop()
    words = [token[0].upper() for token in tokens]
    start = len(_PLAN) if words[: len(_PLAN)] == _PLAN else 0
    # pragma_optimize is the one table-valued function that writes.
    writes = ";" in words or "PRAGMA_OPTIMIZE" in sql.upper() or {"INSERT", "UPDATE", "DELETE"} & set(words)
    if writes or words[start : start + 1] not in (["SELECT"], ["WITH"], ["VALUES"]):
        raise InputError(_ONLY_READS)
    return " ".join(words[:start]), sql[tokens[start].start() : tokens[-1].end()]
