"""Our SQL keeps to SQLite 3.37. This reads the source; `make test-old-sqlite` runs the tests on the real thing."""

import ast
import os
import re
import sqlite3
from pathlib import Path

import pytest

import frontier_assets
from frontier_assets.store import migrations
from frontier_assets.store.connect import empty_store

NEWER = re.compile(
    r"""->> | ->\s*(?:'|\d|\?) | \b(?:RIGHT|FULL)(?:\ OUTER)?\ JOIN\b | \bDISTINCT\ FROM\b
    | (?<![\w.])(?:unixepoch|format|concat|concat_ws|string_agg|octet_length|timediff|unhex|unistr|if|jsonb\w*
                  |json_pretty|json_error_position)\(
    | \b(?:group_concat|json_group_array|json_group_object)\((?:[^()]|\([^()]*\))*\bORDER\ BY\b
    | \bcontentless_(?:delete|unindexed) | '(?:subsec|auto|ceiling|floor)'""",
    re.X,
)
IS_SQL = re.compile(r"\b(?:SELECT|INSERT|UPDATE|DELETE|WHERE|JOIN|AND|OR|AS|IN)\b|->>")
# The lease runs only on a libSQL server, and the other holds the one released statement that it rewords.
EXEMPT = {"lease.py", "migrations.py"}


def test_no_statement_needs_a_newer_sqlite():
    texts = [("schema", re.sub("--.*", "", statement.sql)) for statement in migrations.steps(0)]
    for path in Path(frontier_assets.__file__).parent.rglob("*.py"):
        if path.name not in EXEMPT:
            nodes = ast.walk(ast.parse(path.read_text(encoding="utf-8")))
            strings = (one.value for one in nodes if isinstance(one, ast.Constant) and isinstance(one.value, str))
            texts += [(str(path), text) for text in strings if IS_SQL.search(text)]
    assert len(texts) > 100
    assert [(where, found[0]) for where, text in texts if (found := NEWER.search(text))] == []


@pytest.mark.parametrize("sql", ["a ->> 0", "a -> '$.b'", "unixepoch()", "a FULL JOIN b", "group_concat(a ORDER BY b)"])
def test_newer_syntax_is_recognised(sql):
    assert NEWER.search(sql)


@pytest.mark.skipif("FRONTIER_TEST_SQLITE" not in os.environ, reason="no version of SQLite was asked for")
def test_the_sqlite_that_was_asked_for_is_in_use():
    assert sqlite3.sqlite_version == os.environ["FRONTIER_TEST_SQLITE"]


def test_a_table_without_rowid_begins_with_its_key():
    """Otherwise the integrity check of SQLite 3.40 finds NULLs that are not there."""
    with empty_store() as db:
        for table in db.rows("SELECT name FROM pragma_table_list WHERE wr"):
            key = [column["pk"] for column in db.rows("SELECT pk FROM pragma_table_info(?)", table["name"])]
            assert key[: max(key)] == list(range(1, max(key) + 1)), table["name"]
