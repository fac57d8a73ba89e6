import csv
import json

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from frontier_assets.archive import datasets
from frontier_assets.archive.spreadsheet import CELL_LENGTH, as_cell
from frontier_assets.model import ItemKind, StoreError
from frontier_assets.store import database
from frontier_assets_tests.archive.shelf import SOURCES, entry, shelve
from frontier_assets_tests.project import MONDAY

AWKWARD = '第一条，"算法"\r\n;=1\u2028end'


def exported(project, *arguments):
    result = project.cli("export", *arguments)
    assert result.exit_code == 0, result.output
    return project.folder / next(argument for argument in arguments if "." in argument)


def csv_rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def jsonl_rows(path):
    return list(map(json.loads, path.read_bytes().splitlines()))


def test_every_format_holds_every_page(any_store, monkeypatch):
    shelve(any_store, *(entry(f"标题{n}", AWKWARD, published_at=MONDAY if n > 3 else None) for n in range(7)))
    monkeypatch.setattr(database, "PAGE_BYTES", 1000)
    parquet = pl.read_parquet(exported(any_store, "a.parquet"))
    for rows in (
        parquet.to_dicts(),
        csv_rows(exported(any_store, "a.csv")),
        jsonl_rows(exported(any_store, "a.jsonl")),
    ):
        assert [(row["title"], row["content"]) for row in rows] == [(f"标题{n}", AWKWARD) for n in range(7)]
    assert parquet["published_at"].to_list() == [None] * 4 + [MONDAY] * 3
    assert parquet.schema["used_in_issue"] == pl.Int64


def test_versions_and_filters(any_store):
    shelve(any_store, entry("rule", "first"), entry("other"))
    shelve(any_store, entry("rule", "second"), now=MONDAY.replace(day=20))
    shelve(any_store, entry("rival"), source="rivals")

    def column(name, *arguments):
        return [row[name] for row in jsonl_rows(exported(any_store, *arguments, "-o", "out.jsonl"))]

    assert column("content", "versions", "--source", "news") == ["first", "", "second"]
    assert column("content", "item_versions", "--since", "2026-10-20") == ["second"]
    assert column("title", "--category", "rivals") == ["rival"]


def test_people(any_store):
    any_store.configure(sources=SOURCES, arxiv={"roster": {"Lab": {"authors": ["Lab Team"]}}})
    paper = entry("A paper", kind=ItemKind.PAPER, details={"authors": ["Lab Team", "Author One"]})
    shelve(any_store, paper, source="arxiv")
    people = pl.read_parquet(exported(any_store, "people", "people.parquet"))
    assert people.select("name", "papers").rows() == [("Author One", 1), ("Lab Team", 1)]
    assert len(csv_rows(exported(any_store, "authorships", "a.csv", "--source", "arxiv"))) == 2
    assert csv_rows(exported(any_store, "people", "a.csv", "--until", "2020")) == []


@pytest.mark.parametrize("dataset", datasets.DATASETS)
def test_an_empty_export_still_has_its_columns(project, dataset):
    frame = pl.read_parquet(exported(shelve(project), dataset, "a.parquet"))
    assert frame.is_empty()
    assert exported(project, dataset, "a.csv").read_text("utf-8-sig").strip().split(",") == frame.columns


def test_csv_opens_safely_in_excel(project):
    shelve(project, entry("=HYPERLINK(1)", "- a list", author="@one"), entry("long", "字" * 40_000))
    result = project.cli("export", "a.csv")
    first, long = csv_rows(project.folder / "a.csv")
    assert (project.folder / "a.csv").read_bytes().count("\ufeff".encode()) == 1
    assert (first["title"], first["content"], first["author"]) == ("'=HYPERLINK(1)", "'- a list", "'@one")
    assert len(long["content"]) == CELL_LENGTH and "Cut 1 cell" in result.stderr


@given(st.text("=+-@＝ \t\r\na字😀"), st.sampled_from([1, 20_000]))
def test_no_cell_is_a_formula_or_too_long(text, times):
    cell = as_cell(text * times)
    assert not cell.lstrip().startswith(tuple("=+-@＝"))
    assert len(cell.encode("utf-16-le")) <= 2 * CELL_LENGTH


def test_a_failed_export_leaves_the_old_file(project, monkeypatch):
    def failing(*arguments):
        yield from list(database.pages(*arguments))
        raise StoreError("gone")

    before = exported(shelve(project, entry("one")), "a.csv").read_bytes()
    shelve(project, entry("two"))
    monkeypatch.setattr(datasets, "pages", failing)
    assert project.cli("export", "a.csv").exit_code == 1
    assert (project.folder / "a.csv").read_bytes() == before and not list(project.folder.glob(".export*"))


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        (["a.xlsx"], ".parquet, .csv or .jsonl"),
        (["itms", "a.csv"], "one of items"),
        (["nowhere/a.csv"], "no folder"),
        (["data/frontier.db", "--format", "csv"], "may replace"),
    ],
)
def test_a_wrong_call_is_named(local_store, arguments, says):
    result = shelve(local_store).cli("export", *arguments)
    assert result.exit_code == 2 and says in result.stderr
