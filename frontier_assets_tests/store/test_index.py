from frontier_assets.store.filters import Filters
from frontier_assets.store.run import writing
from frontier_assets.store.search import index
from frontier_assets.store.search.query import parse_query
from frontier_assets_tests.archive.shelf import entry, shelve


def test_earlier_versions_are_found_within_one_source_after_a_rebuild(any_store):
    for source in ("news", "rivals"):
        for text in ("first draft", "second draft"):
            shelve(any_store, entry(f"rule in {source}", text), source=source)
    with writing(any_store.settings) as run:
        index.rebuild(run.db)
        found = index.Finder(run.db, Filters(sources=("rivals",))).in_earlier_versions(parse_query("first"), 10)
    assert [(one.title, one.number) for one in found] == [("rule in rivals", 1)]
