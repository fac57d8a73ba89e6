import json
from datetime import timedelta
from urllib.parse import quote

import pytest

from frontier_assets.demo.server import Response
from frontier_assets_tests.sources.feeds.made_up import item, posts, rss

LATER = "Tue, 06 Oct 2026 01:00:00 GMT"
NO_ID = {"guid": None}
UNDATED = {"pubDate": None}
# How an entry first looked, and what then changed.
SAME_ITEM = [
    ({}, {"title": "Retitled", "link": "https://blog.example/moved", "description": "Edited"}),
    ({}, {"title": "Retitled", "link": "https://blog.example/moved/too", "pubDate": LATER}),
    ({}, {"title": "Retitled", "description": "Edited", "pubDate": LATER}),
    ({"link": None}, {"guid": "made up anew"}),
    ({}, {"guid": "renamed", "title": "Retitled"}),
    ({}, {"guid": "restamped", "pubDate": LATER}),
    ({}, NO_ID),
    (NO_ID, {"title": "Retitled", "description": "Edited"}),
    (NO_ID, {"title": "Retitled", "pubDate": LATER}),
    (NO_ID, {"description": "Edited", "pubDate": LATER}),
    (NO_ID | UNDATED, {"title": "Retitled", "description": "Edited"}),
    (NO_ID | {"link": None}, {"description": "Edited"}),
]
NEW_ITEM = [
    ({}, {"guid": "next", "title": "Next", "pubDate": LATER}),
    (UNDATED, {"guid": "next too", "title": "Next", "description": "Other"}),
    (NO_ID, {"title": "Next", "description": "Other", "pubDate": LATER}),
    ({"link": None}, {"guid": "next again", "description": "Other"}),
]


@pytest.mark.parametrize(("cases", "items_each"), [(SAME_ITEM, 1), (NEW_ITEM, 2)])
def test_an_edit_is_the_same_item_and_a_link_used_again_is_not(me, cases, items_each):
    me.poll(rss(*(item(n, **first) for n, (first, _) in enumerate(cases))))
    me.poll(rss(*(item(n, **first | change) for n, (first, change) in enumerate(cases))))
    assert len(me.titles) == items_each * len(cases)


def test_a_post_under_a_reused_id_or_link_is_new_and_none_is_stored_twice(me):
    def daily(number, **fields):
        return item(number, pubDate=f"{number} Oct 2026", **fields)

    def by_position(numbers, **fields):
        return [item(number, guid=str(place), **fields) for place, number in enumerate(numbers)]

    latest = "https://blog.example/latest"
    feeds = {
        "position": lambda n: by_position([n + 12, n + 11]),
        "position-no-links": lambda n: by_position([n + 22, n + 21], link=None, pubDate=None),
        "position-growing": lambda n: by_position(range(n + 32, 31, -1), link=f"{latest}/all", pubDate=None),
        "one-id": lambda n: [item(n + 40, guid="same", pubDate=None)],
        "one-id-and-link": lambda n: [daily(n + 1, guid="same", link=latest)],
        "one-link-and-title": lambda n: [daily(n + 1, guid=None, link=f"{latest}/brief", title="Brief")],
    }
    me.follow(urls=[f"{me.web.origin}/{name}" for name in feeds])
    for n in range(3):
        me.web.routes |= {f"/{name}": rss(*entries(n)) for name, entries in feeds.items()}
        me.poll()
    numbers = [1, 2, 3, 11, 12, 13, 14, 21, 22, 23, 24, 32, 33, 34, 40, 41, 42]
    assert me.titles == ["Brief"] * 3 + [f"Post {number:03}" for number in numbers]
    assert me.project.column("SELECT count(*) FROM item_versions") == [20]


def test_an_edit_is_a_version_but_not_news(me):
    me.digest(posts(1))
    assert "Retitled" not in me.digest(rss(item(1, title="Retitled", description="<p>Now <b>bold</b></p>")))
    assert me.project.column("SELECT content FROM item_versions") == ["Text of post 1.", "Now **bold**"]


def test_two_feeds_of_one_source_share_articles_but_not_short_ids(me):
    me.web.routes["/other"] = rss(item(2, guid="1"), item(3, guid="other-3"))
    me.follow(urls=[me.url, f"{me.web.origin}/other"])
    me.poll(rss(item(1, guid="1"), item(3)))
    assert me.titles == ["Post 001", "Post 002", "Post 003"]


def test_a_cut_off_feed_fails_but_loses_and_damages_nothing(me):
    whole = rss(item(1), item(2), item(3, pubDate="1 Jan 2020"))
    cut = whole[: whole.index("Text of post 2") + 4]
    me.poll(cut)
    assert (me.feed["error_kind"], me.titles) == ("truncated", ["Post 001", "Post 002"])
    assert "Post 003" not in me.digest(whole)
    me.poll(cut)
    current = "SELECT content FROM items JOIN item_versions v ON v.id = version_id WHERE items.title = 'Post 002'"
    assert me.project.column(current) == ["Text of post 2."]


def test_the_feeds_row_records_dialects_and_repairs(me):
    me.follow(url=me.url, timezone="Asia/Shanghai")
    me.poll(rss(item(1, pubDate="2026/10/4 08:00"), title="R&D").replace("2.0", "0.91", 1))
    feed = me.feed
    assert (feed["title"], feed["dialect"], feed["dialect_declared"]) == ("R&D", "RSS 2.0", "RSS 0.91")
    assert json.loads(feed["conformance_notes"]) == ["repaired: bare &"]
    assert me.project.column("SELECT published_at FROM items") == ["2026-10-04T00:00:00+00:00"]


def test_a_failure_rearms_the_ttl(me):
    me.follow(url=me.url, ttl=3600)
    me.poll(Response(status=500))
    me.poll(posts(1), after=timedelta(minutes=59))
    assert len(me.web.requests) == 1


def test_a_secret_in_the_address_reaches_no_link_and_no_state(me):
    me.project.environment = {"FOLDER": "s3cret", "TOKEN": "a-long-private-token"}
    me.web.routes["/s3cret/feed"] = rss(item(1, link="post/1", guid="s3cret", description="a-long-private-token"))
    me.follow(url=me.web.origin + "/${FOLDER}/feed?t=${TOKEN}")
    me.poll()
    stored = str(me.project.rows("SELECT * FROM feeds, items, item_versions"))
    assert me.titles == ["Post 001"]
    assert "s3cret" not in stored
    assert "a-long-private-token" not in stored


def test_each_feed_of_an_opml_file_has_its_own_health_and_reads_no_secret(me):
    me.project.environment = {"PRIVATE": "a-long-private-token"}
    outlines = "".join(f'<outline xmlUrl="{url}"/>' for url in (me.url + "?t=${PRIVATE}", f"{me.web.origin}/gone"))
    (me.project.folder / "list.opml").write_text(f'<opml title="中文订阅"><body>{outlines}</body></opml>', "gbk")
    me.follow(opml="list.opml")
    me.poll(posts(1))
    assert me.project.column("SELECT last_status FROM feeds ORDER BY url") == ["fresh", "error"]
    assert {"t": "${PRIVATE}"} in [request.query for request in me.web.requests]


def test_a_missing_opml_file_is_named_and_stops_no_other_address(me):
    me.follow(url=me.url, opml="list.opml")
    me.poll(posts(1))
    assert me.titles == ["Post 001"]
    assert "list.opml" in me.project.column("SELECT error FROM source_runs")[0]


def test_a_feed_that_moved_is_caught_up_and_one_that_is_merely_added_is_not(me):
    me.digest(posts(1))
    me.poll(Response(status=404))
    late = "Mon, 05 Oct 2026 12:00:00 GMT"
    me.web.routes |= {"/moved": rss(item(2, pubDate=late), item(3)), "/added": rss(item(4, pubDate=late))}
    me.follow(url=f"{me.web.origin}/moved")
    text = me.digest(after=timedelta(days=7))
    assert ("Post 002" in text, "Post 003" in text) == (True, False)
    me.follow(urls=[f"{me.web.origin}/moved", f"{me.web.origin}/added"])
    assert "Post 004" not in me.digest()


def test_an_opml_address_is_mended_or_fails_in_the_open(me):
    outlines = "".join(f'<outline xmlUrl="{url}"/>' for url in (me.url.replace(":", "：", 1), "ftp://files/rss", ""))
    (me.project.folder / "list.opml").write_text(f"<opml><body>{outlines}</body></opml>")
    me.follow(opml="list.opml")
    me.poll(posts(1))
    assert me.project.column("SELECT error_kind FROM feeds ORDER BY url") == ["refused_address", None]


@pytest.mark.parametrize("words", ["deepseek-ai", "人工智能大模型政策"])
def test_a_search_key_in_an_address_is_no_secret(me, words):
    me.follow(url=f"{me.url}?key={quote(words)}")
    me.poll(rss(item(1, title=f"{words} ships")))
    assert me.titles == [f"{words} ships"]
