"""Faults that users of other feed readers have reported, each through the real pipeline."""

import threading
from datetime import timedelta

import pytest

from frontier_assets.demo.server import Response
from frontier_assets_tests.sources.feeds.made_up import DAY, item, posts, rss

HOUR = timedelta(hours=1)


def test_a_move_to_https_that_changes_every_id_brings_nothing_back(me):
    def site(origin):
        return rss(*(item(n, guid=f"{origin}/?p={n}", link=f"{origin}/p/{n}") for n in (1, 2, 3)))

    assert "Post 001" in me.digest(site("http://www.blog.example"))
    digest = me.digest(site("https://blog.example"))
    assert "Post 001" not in digest
    assert "possible gap" not in digest
    assert len(me.titles) == 3


def test_entries_that_share_an_id_are_each_stored_once(me):
    first, second = item(1, guid="same"), item(2, guid="same")
    me.poll(rss(first))
    me.poll(rss(second, first, first))
    me.poll(rss(second))
    assert me.titles == ["Post 001", "Post 002"]
    assert me.project.column("SELECT count(*) FROM item_versions") == [2]


def test_entries_with_no_ids_and_one_link_stay_separate(me):
    def changelog(*numbers):
        return rss(*(item(n, guid=None, pubDate=None, link="https://blog.example/log") for n in numbers))

    me.poll(changelog(2, 1))
    assert "Post 003" in me.digest(changelog(3, 2))
    assert me.titles == ["Post 001", "Post 002", "Post 003"]


def test_a_failed_or_empty_fetch_forgets_nothing(me):
    me.digest(posts(1, 2))
    me.poll(Response(status=500))
    assert me.feed["last_status"] == "stale-error"
    me.poll(posts())
    assert me.feed["error_kind"] == "empty"
    digest = me.digest(posts(1, 2, 3))
    assert "Post 003" in digest
    assert "Post 001" not in digest


def test_an_item_that_returns_years_later_is_not_new(me):
    me.now -= 1000 * DAY
    me.poll(posts(2))
    assert "Post 001" in me.digest(posts(1, 2))
    me.poll(posts(2))
    assert "Post 001" not in me.digest(posts(1, 2), after=1000 * DAY)


def test_no_date_hides_or_pins_an_item(me):
    me.poll(posts(1))
    odd = rss(item(2, pubDate="1 Jan 2020"), item(3, pubDate="last Tuesday"), item(4, pubDate="1 Jan 2099"))
    digest = me.digest(odd)
    assert all(title in digest for title in ("Post 002", "Post 003", "Post 004"))
    assert me.project.column("SELECT published_at FROM items WHERE title = 'Post 003'") == [None]
    assert "Post 004" not in me.digest()


def test_a_server_that_answers_304_for_ever_is_asked_outright_after_a_week(me):
    def stuck(body):
        return lambda request: Response(status=304) if "If-None-Match" in request.headers else Response(body, 200, tag)

    tag = {"ETag": '"1"'}
    me.poll(stuck(posts(1)))
    me.poll(stuck(posts(1, 2)))
    assert (me.feed["last_status"], me.titles) == ("revalidated", ["Post 001"])
    me.poll(after=6 * DAY)
    assert (me.feed["last_status"], me.titles) == ("fresh", ["Post 001", "Post 002"])


def test_a_frozen_feed_is_flagged_with_its_age_until_it_moves(me):
    me.poll(rss(item(1, pubDate="8 Jul 2026")))
    assert me.feed["warnings"] == "[]"
    assert "nothing new for 90 days" in me.digest()
    assert me.feed["last_status"] == "revalidated"
    assert "frozen" not in me.digest(rss(item(2, pubDate=None)))


def test_a_fetch_that_shares_nothing_with_the_last_is_a_possible_gap(me):
    me.poll(posts(1, 2, 3))
    assert "possible gap" in me.digest(posts(7, 8, 9))
    assert "possible gap" not in me.digest(posts(9, 10, 11))


def test_a_feed_labelled_gb2312_is_read_as_gb18030(me):
    me.poll(('<?xml version="1.0" encoding="gb2312"?>' + rss(item(1, title="镕铸算法𠀀"))).encode("gb18030"))
    assert me.titles == ["镕铸算法𠀀"]


def test_a_login_redirect_is_a_failure_and_rewrites_nothing(me):
    config = me.project.path.read_bytes()
    me.web.routes["/login"] = "<!DOCTYPE html><html><body>Sign in to the Wi-Fi</body></html>"
    me.poll(Response(status=301, headers={"Location": "/login"}))
    assert (me.feed["url"], me.feed["last_status"], me.feed["error_kind"]) == (me.url, "error", "not_a_feed")
    assert me.project.path.read_bytes() == config


def test_retry_after_is_honoured_across_runs_up_to_a_limit(me):
    me.poll(Response(status=429, headers={"Retry-After": "99999999"}))
    me.poll(posts(1), after=4 * HOUR)
    assert len(me.web.requests) == 1
    me.poll()
    assert me.titles == ["Post 001"]


def test_a_403_reads_as_blocked_and_a_mirror_mends_it(me):
    assert "blocked" in me.digest(Response(status=403))
    me.web.routes["/mirror/feed"] = posts(1)
    me.project.configure(http={"mirrors": {"https://letter.example": me.web.origin}})
    me.follow(url="https://letter.example/mirror/feed")
    me.poll()
    assert me.titles == ["Post 001"]


def test_one_timeout_stops_no_other_feed(me):
    finished = threading.Event()
    me.web.routes["/slow"] = lambda request: finished.wait(30) and ""
    me.follow(urls=[f"{me.web.origin}/slow", me.url], timeout=2)
    me.poll(posts(1))
    finished.set()
    assert me.titles == ["Post 001"]
    assert me.project.column("SELECT error_kind FROM feeds ORDER BY url") == [None, "timeout"]


def test_an_error_names_the_source_cause_and_last_success_but_no_secret(me):
    me.follow(url=f"{me.url}?token=written-out-secret")
    me.poll(posts(1))
    digest = me.digest(Response(status=403), after=2 * DAY)
    assert "blog ✗ blocked, last success 2 days ago" in digest
    assert "written-out-secret" not in digest + str(me.project.rows("SELECT * FROM feeds, source_runs"))


def test_a_feed_added_later_does_not_mail_its_back_catalogue(me):
    me.digest(posts(1))
    me.web.routes["/other"] = rss(item(2, pubDate="1 Jan 2020"), item(3, pubDate=None), item(4))
    me.follow(urls=[me.url, f"{me.web.origin}/other"])
    digest = me.digest()
    assert [n for n in (2, 3, 4) if f"Post 00{n}" in digest] == [4]
    assert len(me.titles) == 4


def test_an_entry_whose_id_and_link_are_signed_anew_at_each_request_is_stored_once(me):
    def signed(signature, *numbers):
        return rss(*(item(n, guid=f"{n}-{signature}", link=f"https://relay.example/{signature}{n}") for n in numbers))

    me.digest(signed("a", 1, 2, 3))
    digest = me.digest(signed("b", 1, 2, 3, 4))
    assert ("Post 001" in digest, "Post 004" in digest, "possible gap" in digest) == (False, True, False)
    assert me.project.column("SELECT url FROM items ORDER BY id") == [
        f"https://relay.example/b{n}" for n in range(1, 5)
    ]


@pytest.mark.parametrize(
    ("alike", "together"),
    [
        ({"title": "Update", "description": "See the site."}, False),
        ({"title": "Update", "description": "See the site.", "pubDate": None}, False),
        ({"title": "Update", "pubDate": "4 Oct 2026"}, False),
        ({"title": "Update", "pubDate": "4 Oct 2026", "description": None}, False),
        ({"title": "Update", "pubDate": "4 Oct 2026", "description": "See the site."}, True),
    ],
)
def test_posts_that_only_look_alike_stay_separate(me, alike, together):
    me.poll(rss(item(1, **alike)))
    me.poll(rss(item(2, **alike), item(1, **alike) * together))
    assert me.titles == ["Update", "Update"]


def test_an_entry_listed_twice_under_two_ids_is_one_item_under_either(me):
    me.poll(rss(item(1, guid="1#top"), item(2), item(1, guid="1#latest")))
    me.poll(rss(item(1, guid="1#latest", title="Retitled", pubDate=None), item(2)))
    assert me.titles == ["Post 002", "Retitled"]


@pytest.mark.parametrize("title", ["第2期模型周报：本周的模型进展", "It’s a “fine” café, isn’t it?"])
@pytest.mark.parametrize("bad", [b"\xe4\xb8", b"\xff", b"\x92"])
def test_one_bad_byte_spoils_only_itself(me, title, bad):
    me.poll(rss(item(2, title=title), item(1, description="Before @ after")).encode().replace(b"@", bad))
    assert me.titles == sorted(["Post 001", title])


def test_an_impossible_date_or_link_costs_only_itself(me):
    odd = [item(1, pubDate="31 Dec 9999 24:00"), item(2, link="http://[v1.\x7f]/a"), item(3, link="http://[v1.\x01]/a")]
    me.poll(rss(*odd, item(4)))
    assert (len(me.titles), me.feed["error"]) == (4, None)
