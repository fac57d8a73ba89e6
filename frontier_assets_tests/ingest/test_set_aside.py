"""One bad item costs one item, at any stage: it is named, left alone, and tried again after an upgrade."""

import json

import msgspec
import pytest
from msgspec.structs import replace

from frontier_assets import workers
from frontier_assets.digest import stage as digest_stage
from frontier_assets.ingest import collect, normalize, version
from frontier_assets.ingest.sql import staging
from frontier_assets.model import Batch, Category, Entry, ItemKind
from frontier_assets.store import set_aside
from frontier_assets.store.run import writing
from frontier_assets.tiers.place import Classifier
from frontier_assets_tests.project import MONDAY
from frontier_assets_tests.sources.feeds.made_up import Subscriber, item, posts, rss

# The parser opens every unclosed tag again in each paragraph. These differ too late for the check beforehand.
COSTLY = "<p>" + "".join(f"<b {'a ' * 50}a{n}>" for n in range(900)) + "<p>x</p>" * 10_000
STEPS = {
    "raw": (collect, "_storable"),
    "normalized": (normalize, "_entry"),
    "versioned": (version._ItemWriter, "write"),
    "classified": (Classifier, "place"),
    "digest": (digest_stage, "without_repeats"),
}


@pytest.fixture
def me(project, web):
    return Subscriber(project, web)


@pytest.fixture
def upgrade(monkeypatch):
    return lambda: monkeypatch.setattr(set_aside, "_installed_code", lambda: "newer")


@pytest.fixture
def small_limit(monkeypatch):
    monkeypatch.setattr(normalize, "ENTRY", workers.Limit(1, 200))


def break_for_post_2(patch, stage):
    """Returns the list of failed tries."""
    step, tries = getattr(*STEPS[stage]), []

    def broken(*arguments):
        given = arguments[-1] if stage == "digest" else arguments
        if any(getattr(getattr(one, "entry", one), "title", None) == "Post 002" for one in given):
            tries.append(1)
            raise KeyError("a bug")
        return step(*arguments)

    patch.setattr(*STEPS[stage], broken)
    return tries


@pytest.mark.parametrize("stage", STEPS)
def test_an_item_that_fails_a_stage_is_named_and_arrives_after_an_upgrade(me, stage, monkeypatch, upgrade):
    with monkeypatch.context() as patch:
        tries = break_for_post_2(patch, stage)
        news, _, heartbeat = me.digest(posts(1, 2, 3)).lower().rpartition("heartbeat")
        assert [n for n in (1, 2, 3) if f"post 00{n}" in news] == [1, 3]
        assert "“post 002”" in heartbeat
        assert "a bug" in heartbeat
        tries.clear()
        me.poll(posts(1, 2, 3, 4))
        assert not tries or stage == "raw"
    upgrade()
    digest = me.digest()
    assert ("Post 002" in digest, "a bug" in digest, "Post 001" in digest) == (True, False, False)
    assert not me.project.rows("SELECT * FROM set_aside")


def test_a_digest_that_fails_whatever_it_holds_sets_nothing_aside(me, monkeypatch):
    me.poll(posts(1, 2))
    monkeypatch.setattr(digest_stage, "compose_digest", None)
    assert me.project.run().failures
    assert not me.project.rows("SELECT * FROM set_aside")


def test_an_upgrade_does_not_bring_back_a_text_that_was_since_mended(me, monkeypatch, upgrade):
    with monkeypatch.context() as patch:
        break_for_post_2(patch, "normalized")
        me.poll(posts(1, 2))
    me.poll(rss(item(1), item(2, description="Mended.")))
    upgrade()
    me.poll()
    assert me.project.column("SELECT content FROM item_versions ORDER BY id") == ["Text of post 1.", "Mended."]


def test_a_store_wedged_by_waiting_rows_recovers_though_their_source_is_gone(me, small_limit):
    costly = Entry(kind=ItemKind.POST, key="a", title="Costly", content=COSTLY, markup="html")
    entries = [costly, replace(costly, key="b", title="Its neighbour", content="<p>Fine</p>")]
    row = Batch(source="removed", category=Category.DISCOURSE, seen_at=MONDAY, entries=entries, sightings=[])
    with writing(me.project.settings) as run:
        run.db.apply([staging.append_raw(run.settings, one) for one in (msgspec.json.encode(row), b'{"entries": 3}')])
    digest = me.digest(posts(1))
    assert me.titles == ["Its neighbour", "Post 001"]
    assert "set aside “Costly”" in digest
    assert "set aside “row 2 of raw_rows”" in digest
    assert not me.project.rows("SELECT id FROM raw_rows")


def test_many_costly_entries_cannot_hold_the_run(me, small_limit, monkeypatch):
    monkeypatch.setattr(normalize, "_PATIENCE_SECONDS", 0)
    me.poll(rss(*(item(n, description=COSTLY) for n in range(5))))
    assert me.titles == [f"Post 00{n}" for n in range(1, 5)]
    assert me.project.column("SELECT count(*) FROM set_aside") == [1]


def test_a_page_past_its_limit_is_not_read_again_until_an_upgrade(me, monkeypatch, upgrade):
    calls, submit = [], workers.pool.Pool.submit

    def within_less(pool, call):
        calls.append(1)
        call.limit = workers.Limit(1, 200)
        submit(pool, call)

    monkeypatch.setattr(workers.pool.Pool, "submit", within_less)
    me.follow(kind="recipe", url=me.url, extract={"kind": "css", "rows": "p", "fields": {"title": "b"}})
    assert "to read" in me.digest(COSTLY)
    assert "to read" in me.digest()
    assert len(calls) == 1
    upgrade()
    me.poll()
    assert len(calls) == 2


def test_half_an_emoji_in_a_recipes_json_costs_nothing_else(me):
    me.follow(kind="recipe", url=me.url, extract={"kind": "json_path", "path": "$[*]"})
    me.poll(json.dumps([{"title": "Cut \ud83d"}, {"title": "Whole 🚀", "date": "31 Dec 9999 24:00"}]))
    assert me.titles == ["Cut", "Whole 🚀"]
