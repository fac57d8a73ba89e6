from datetime import timedelta
from email.utils import format_datetime
from itertools import count

import pytest
from msgspec.structs import replace

from frontier_assets.demo.server import Response
from frontier_assets.sources.feeds.collect import feed_in
from frontier_assets.sources.recipes import collect
from frontier_assets_tests.project import MONDAY
from frontier_assets_tests.sources.feeds.made_up import item, posts, rss
from frontier_assets_tests.sources.polling import news
from frontier_assets_tests.sources.recipes.test_extractors import CALENDAR

FIELDS = {"title": "a", "url": "a@href", "summary": "p"}


def page(*names, summary="p"):
    return "".join(f"<li><a href='/{name}'>Post {name}</a><{summary}>Text</{summary}></li>" for name in names)


@pytest.fixture
def recipe(web):
    def recipe(path, **options):
        return {
            "kind": "recipe",
            "url": web.origin + path,
            "extract": {"kind": "css", "rows": "li", "fields": FIELDS},
        } | options

    return recipe


@pytest.fixture
def poll(project, web):
    minutes = count()

    def poll(**pages):
        web.routes |= {f"/{path}": body for path, body in pages.items()}
        project.poll(MONDAY + timedelta(minutes=next(minutes)))

    return poll


def test_only_new_rows_are_mailed_and_a_failure_forgets_nothing(project, recipe, poll):
    project.configure(sources={"lab": recipe("/one", dedupe={"key": "{{ title }}"})})
    poll(one=page("a"))
    keys = project.rows("SELECT * FROM seen_keys")
    poll(one="<p>Redesigned</p>")
    assert project.rows("SELECT * FROM seen_keys") == keys != []
    poll(one=page("b", "a"))
    project.run(MONDAY + timedelta(hours=1))
    runs = project.rows("SELECT status, error_kind FROM source_runs WHERE source = 'lab' ORDER BY id")
    assert [tuple(run.values()) for run in runs] == [
        ("success", None),
        ("error", "extraction"),
        ("success", None),
        ("empty", None),
    ]
    [digest] = project.new_mail()
    assert "Post b" in digest.text and "Post a" not in digest.text


def test_a_shared_bucket_stores_an_item_once_and_keeps_what_is_listed(project, recipe, poll):
    dedupe = {"key": "{title}", "bucket": "labs", "history": 1}
    project.configure(sources={name: recipe(f"/{name}", dedupe=dedupe) for name in ("one", "two")})
    poll(one=page("a", "b"), two=page("c"))
    poll(two=page("d"))  # one's page is unchanged, so its keys are the oldest
    assert len(project.rows("SELECT * FROM seen_keys")) == 3
    poll(two=page("a", "e"))
    stored = project.column("SELECT source || ' ' || title FROM items ORDER BY title")
    assert stored == ["one Post a", "one Post b", "two Post c", "two Post d", "two Post e"]


def test_editing_the_key_or_a_title_makes_nothing_new(project, recipe, poll):
    project.configure(sources={"lab": recipe("/one")})
    poll(one=page("a", "b"))
    poll(one=page("a", "b").replace("Post a", "Post A"))
    project.configure(sources={"lab": recipe("/one", dedupe={"key": "{url}"})})
    poll()
    assert project.column("SELECT title FROM items") == ["Post A", "Post b"]


def test_the_heartbeat_flags_a_lost_field_and_a_climbing_error_rate(project, recipe, poll):
    project.configure(sources={"lab": recipe("/one")})
    poll(one=page("a"))
    for _ in range(3):
        poll(one=Response(status=500))
    poll(one=page("a", summary="span"))
    project.run(MONDAY + timedelta(hours=1))
    heartbeat = " ".join(project.new_mail()[0].text.split())
    assert "field summary has stopped matching" in heartbeat and "3 of the last 6 polls failed" in heartbeat


def test_rows_that_lose_their_links_are_not_stored_again(project, recipe, poll):
    project.configure(sources={"lab": recipe("/one")})
    poll(one=page("a"))
    poll(one=page("a").replace("href", "data-to"))
    assert project.column("SELECT count(*) FROM items") == [1]
    assert project.column("SELECT error FROM feeds") == ["field url has stopped matching"]


def test_the_window_moves_over_an_unchanged_calendar(project, web, recipe):
    web.routes["/events"] = CALENDAR
    project.configure(sources={"lab": recipe("/events", extract={"kind": "ical", "window_days": 7})})
    project.poll()
    project.poll(MONDAY + timedelta(days=9))
    assert project.column("SELECT substr(published_at, 6, 5) FROM items") == ["10-06", "10-08", "10-20"]


def test_a_watched_page_is_told_at_each_change_though_a_feed_has_linked_it(project, web, recipe):
    web.routes["/feed"] = rss(item(1, link=f"{web.origin}/log"))
    feed = {"kind": "feed", "url": f"{web.origin}/feed", "category": "research"}
    project.configure(sources={"news": feed, "log": recipe("/log", extract="passthrough")})
    for day in range(3):
        web.routes["/log"] = f"<html><h1>Changelog</h1><p>Version {day} is out.</p></html>"
        project.run(MONDAY + timedelta(day))
    assert ["Changelog" in mail.text for mail in project.new_mail()] == [False, True, True]


def test_a_feed_read_by_a_recipe_shows_a_gap_and_a_freeze(project, web, recipe):
    project.configure(sources={"lab": recipe("/feed", extract="feed")})
    for day, first in ((0, 1), (1, 5), (100, 5)):
        web.routes["/feed"] = posts(*range(first, first + 4))
        project.run(MONDAY + timedelta(day))
    _, second, third = project.new_mail()
    assert ("possible gap" in second.text, "frozen" in third.text) == (True, True)


@pytest.mark.parametrize("kinds", [("feed", "recipe"), ("recipe", "feed")])
def test_a_source_that_changes_kind_is_still_read_and_repeats_no_old_posts(project, web, recipe, kinds):
    sources = {"feed": {"kind": "feed", "url": f"{web.origin}/feed"}, "recipe": recipe("/feed", extract="feed")}
    project.configure(sources={"lab": sources[kinds[0]]})
    web.routes["/feed"] = posts(1)
    assert news(project, MONDAY) == ["Post 001"]
    later = MONDAY + timedelta(days=30)
    project.configure(sources={"lab": sources[kinds[1]]})
    web.routes["/feed"] = rss(item(1) + item(2, pubDate=format_datetime(later)))
    assert news(project, later) == ["Post 002"]


def test_a_recipe_names_the_entries_that_its_feed_left_out(project, recipe, poll, monkeypatch):
    monkeypatch.setattr(collect, "feed_in", lambda *args: replace(feed_in(*args), left_out=["left out “Post 002”"]))
    project.configure(sources={"lab": recipe("/feed", extract="feed")})
    poll(feed=posts(1))
    assert "left out “Post 002”" in project.column("SELECT incidents FROM source_runs WHERE source = 'lab'")[0]
