import csv
import io

import pytest

from frontier_assets.archive.catalogue import DOCUMENTED, catalogue
from frontier_assets_tests.archive.shelf import entry, printed_json, shelve

# Add to this when a documented table gains a column. Never take from it.
PROMISED = {
    "items": """id source kind url link_key title title_en summary_en suggested_category author affiliations summary
        categories enclosure published_at updated_at first_seen last_seen current_hash version_id tier category rule
        words score used_in_issue""",
    "item_versions": "id item_id number content_hash fetched_at size title details raw_excerpt content",
    "docket_changes": "id item_id version_id source url title kind summary deadline finding detected_at",
    "source_runs": "id source run_at ok status item_count error error_kind",
    "feeds": "name url kind title last_status error dialect dialect_declared conformance_notes last_success_at",
    "people": "name lab papers first_seen last_seen",
    "authorships": "name lab item_id day",
    "rules": "id name issuer number status draft_published_on deadline published_on effective_on",
    "rule_events": "rule_id item_id kind day",
    "filings": "number series name company province kind products purpose filed_on batch status remark lab item_id",
    "filing_history": "number series event filing item_id version_id seen_at",
    "uses": "item_id issue version_id",
    "lab_papers": "item_id lab rule day title url",
}
WRITES = [
    "DELETE FROM items",
    "UPDATE items SET title = 'x' RETURNING id",
    "/* SELECT */ DROP TABLE items",
    "SELECT 1; DELETE FROM items",
    "SELECT 1); DROP TABLE reports; SELECT (1",
    "WITH one AS (SELECT 1) DELETE FROM items",
    "WITH one AS (SELECT 1) REPLACE INTO reports (kind, ref) VALUES ('item', 7)",
    "EXPLAIN QUERY PLAN DELETE FROM items",
    "INSERT INTO search_texts (search_texts) VALUES ('delete-all')",
    "PRAGMA user_version = 7",
    "SELECT * FROM pragma_optimize",
    "ATTACH 'other.db' AS other",
    "VACUUM INTO 'copy.db'",
    "BEGIN",
    "",
]


def columns(project, table):
    return project.column("SELECT name FROM pragma_table_info(?)", table)


def test_documented_tables_only_gain_columns(project):
    shelve(project)
    assert set(PROMISED) == set(DOCUMENTED)
    for table, promised in PROMISED.items():
        assert set(promised.split()) <= set(columns(project, table))


def test_every_column_is_described(local_store):
    tables = shelve(local_store).column(
        "SELECT name FROM sqlite_master WHERE type IN ('table', 'view') "
        "AND name NOT GLOB 'search_*' AND name NOT GLOB 'sqlite_*'"
    )
    for table in tables:
        assert [column.name for column in catalogue()[table] if column.description] == columns(local_store, table)


def test_the_schema_needs_no_store_and_names_each_dialects_field(project):
    shown = project.cli("sql").stdout
    assert "The newsletter issue that used it." in shown and "outbox" not in shown.splitlines()
    assert all(field in shown for field in ("pubDate", "dc:date", "published", "date_published"))
    assert "outbox" in project.cli("sql", "--schema").stdout.splitlines()
    assert {row["table"] for row in printed_json(project, "sql", "feeds")} == {"feeds"}


def test_nothing_can_be_written(any_store):
    shelve(any_store, entry("kept"))
    state = "SELECT *, (SELECT count(*) FROM sqlite_master), (SELECT count(*) FROM reports) FROM items"
    before = any_store.rows(state)
    assert [sql for sql in WRITES if any_store.cli("sql", sql).exit_code != 2] == []
    assert any_store.rows(state) == before
    assert not list(any_store.folder.glob("*.db"))


def test_queries_as_people_write_them(any_store):
    shelve(any_store, entry("a; delete"), entry("算法"))
    for sql, rows in {
        "-- newest first\nselect title from items order by id desc; -- done": [["算法"], ["a; delete"]],
        "select id from items where title = 'a; delete'": [[1]],
        "with n(i) as (values (2)) select i, x'00ff', null, 1.5 from n": [[2, "00ff", None, 1.5]],
        "select items.id, v.id from items join item_versions v on v.id = version_id limit 1": [[1, 1]],
    }.items():
        assert [list(row.values()) for row in printed_json(any_store, "sql", sql)] == rows
    assert printed_json(any_store, "sql", "explain query plan select * from items")
    failed = any_store.cli("sql", "select nope from items")
    assert failed.exit_code == 2 and "no such column: nope" in failed.stderr


@pytest.mark.parametrize(("where", "rows"), [("1", [["'=1+1", "-1"]]), ("0", [])])
def test_csv_is_safe_and_has_its_header_even_when_empty(any_store, where, rows):
    printed = shelve(any_store, entry("=1+1")).cli("sql", f"select title, -id as n from items where {where}", "--csv")
    assert list(csv.reader(io.StringIO(printed.stdout_bytes.decode("utf-8-sig")))) == [["title", "n"], *rows]


def test_a_table_is_bounded_and_says_so(project):
    endless = "with recursive n(i) as (select 1 union all select i + 1 from n) select i, char(27) || '[red]' from n"
    result = shelve(project).cli("sql", endless)
    assert result.stdout.count("[red]") == 201 and "\x1b" not in result.stdout
    assert "The first 200 rows" in result.stderr
