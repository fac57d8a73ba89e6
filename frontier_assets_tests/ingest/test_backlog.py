"""A backlog goes through in pages, and one is prepared while the last is written."""

import msgspec
import pytest

from frontier_assets.ingest.normalize import normalize
from frontier_assets.ingest.sql import staging
from frontier_assets.ingest.version import version
from frontier_assets.model import Batch, Category, Original, StoreError, sha256
from frontier_assets.store import database, evidence
from frontier_assets.store.database import once
from frontier_assets.store.run import writing
from frontier_assets.store.search import index, terms
from frontier_assets_tests.archive.shelf import entry, shelve
from frontier_assets_tests.project import MONDAY

VERSIONS = "SELECT item_id || '.' || number || ' ' || content FROM item_versions ORDER BY id"


@pytest.fixture(autouse=True)
def one_row_a_page(monkeypatch):
    monkeypatch.setattr(database, "PAGE_BYTES", 1)


def queue(run, *entries):
    for one in entries:
        row = Batch(source="news", category=Category.DISCOURSE, seen_at=MONDAY, entries=[one], sightings=[])
        run.db.apply([staging.append_raw(run.settings, msgspec.json.encode(row))])
    normalize(run)


def test_each_page_sees_what_the_pages_before_it_stored(project):
    shelve(project, entry("a", "old", aliases=("also a",)))
    with writing(project.settings) as run:
        same_key, same_item = [entry("c", "new"), entry("c", "edited")], [entry("a", "two"), entry("also a", "three")]
        queue(run, entry("b", "first"), *same_key, *same_item, entry("d", "last"))
        totals = version(run)
    assert (totals.new, totals.changed, totals.unchanged) == (3, 3, 0)
    expected = ["1.1 old", "2.1 first", "3.1 new", "3.2 edited", "1.2 two", "1.3 three", "4.1 last"]
    assert project.column(VERSIONS) == expected


def test_a_page_that_cannot_be_written_keeps_itself_and_later_pages_waiting(project):
    shelve(project)
    with writing(project.settings) as run:
        queue(run, entry("a", "one"), entry("b", "two"), entry("c", "three"))
        run.db.apply([once("CREATE UNIQUE INDEX room_for_one ON items (kind)")])
        with pytest.raises(StoreError, match="UNIQUE"):
            version(run)
        assert len(run.db.rows("SELECT id FROM normalized_rows")) == 2
        run.db.apply([once("DROP INDEX room_for_one")])
        version(run)
    assert project.column(VERSIONS) == ["1.1 one", "2.1 two", "3.1 three"]


def fail_on(monkeypatch, word, error):
    def searchable(text):
        if word in text:
            raise error
        return terms.searchable(text)

    monkeypatch.setattr(index, "searchable", searchable)


def test_an_entry_that_fails_while_a_page_is_being_written_leaves_no_gap(project, monkeypatch):
    shelve(project)
    fail_on(monkeypatch, "odd", ValueError())
    with writing(project.settings) as run:
        queue(run, entry("a", "one"), entry("b", "odd"), entry("c", "three"), entry("a", "edited"))
        totals = version(run)
    assert (totals.new, totals.changed) == (2, 1)
    assert project.column(VERSIONS) == ["1.1 one", "2.1 three", "1.2 edited"]
    assert project.column("SELECT stage FROM set_aside") == ["versioned"]


def test_an_interrupt_while_a_page_is_being_written_loses_and_repeats_nothing(project, monkeypatch):
    shelve(project)
    with writing(project.settings) as run:
        queue(run, entry("a", "one"), entry("b", "two"), entry("c", "three"))
        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            fail_on(patch, "two", KeyboardInterrupt())
            version(run)
        assert version(run).new == 2
    assert project.column(VERSIONS) == ["1.1 one", "2.1 two", "3.1 three"]


def test_bytes_that_one_page_does_not_need_are_kept_for_the_next(project):
    shelve(project, entry("a", "same"))
    shared, spare = (Original("https://example.org/", name, sha256(name)) for name in ("shared", "spare"))
    with writing(project.settings) as run:
        for one in (shared, spare):
            run.db.apply(evidence.keep(one.sha256, one.name.encode(), run.settings.secrets)[0])
        queue(run, entry("a", "same", originals=(shared, spare)), entry("b", "new", originals=(shared,)))
        version(run)
        assert evidence.original_bytes(run.db, [shared.sha256, spare.sha256]) == {shared.sha256: b"shared"}
