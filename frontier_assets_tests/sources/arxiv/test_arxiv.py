import re
from collections import Counter
from datetime import UTC, datetime, time, timedelta

import pytest

from frontier_assets.demo.arxiv import Paper
from frontier_assets.demo.server import Response
from frontier_assets.net.network import Network
from frontier_assets.sources.arxiv import query
from frontier_assets_tests.project import MONDAY
from frontier_assets_tests.sources.arxiv.listings import listing_days
from frontier_assets_tests.sources.arxiv.service import Arxiv
from frontier_assets_tests.sources.polling import feed, news, poll

DOWN = Response("", 503)


def at(days):
    return MONDAY + timedelta(days=days)


def day(days):
    return at(days).date()


def llm(number, month="2610", **fields):
    return Paper(f"{month}.{number:05}", f"LLM {number}", **fields)


@pytest.fixture
def arxiv(project, web):
    service = Arxiv(web, page_size=2)
    project.configure(
        http={"mirrors": service.mirrors},
        arxiv={"categories": ["cs.AI", "stat.ML"]},
        sources={"arxiv": {"kind": "arxiv"}},
    )
    return service


@pytest.fixture
def started(project, arxiv):
    arxiv.announce(day(0), [llm(10)])
    assert news(project, at(0)) == ["LLM 10"]


def test_a_paper_is_stored_readably_under_its_abstract_page(project, arxiv):
    arxiv.announce(day(0), [Paper("2610.00001", r"$\alpha$ <b>LLM", "Two\n lines.", [r"Auth\"or One", "Author Two"])])
    poll(project, at(0))
    assert project.rows("SELECT v.title, url, author, content FROM items, item_versions v") == [
        {
            "title": "α <b>LLM",
            "url": "https://arxiv.org/abs/2610.00001",
            "author": "Authör One, Author Two",
            "content": "Two lines.",
        }
    ]


def test_the_first_run_on_a_tuesday_tells_the_latest_listing_alone(project, arxiv):
    arxiv.announce(day(0), [llm(1)])
    arxiv.announce(day(1), [llm(2, submitted=at(-4))])
    assert news(project, at(1)) == ["LLM 2"]
    assert len(project.rows("SELECT id FROM items")) == 2


def test_a_first_run_after_a_long_break_takes_its_cursor_from_the_records(project, arxiv):
    arxiv.announce(day(-6), [llm(1, "2609")])
    assert news(project, at(0)) == []
    arxiv.announce(day(-5), [llm(2, "2609")])
    assert news(project, at(0.2)) == ["LLM 2"]
    assert len(project.rows("SELECT id FROM items")) == 2


def test_pages_and_cross_lists_give_each_paper_once(project, arxiv, started):
    arxiv.announce(day(1), [llm(number, categories=["cs.AI", "stat.ML"]) for number in range(11, 16)])
    assert len(news(project, at(1))) == 5
    assert poll(project, at(1.2))["arxiv"].entries == 0
    assert len(project.rows("SELECT id FROM item_versions")) == 6


def test_a_revision_is_a_version_and_not_news(project, arxiv, started):
    old = llm(5, "2301", submitted=at(-1300))
    arxiv.announce(day(-1290), [old, llm(6, "2301", submitted=at(-1300)), Paper("cs/0601001", "LLM of old")])
    arxiv.announce(day(-10), [llm(9, "2609")])
    arxiv.announce(day(1), [old, llm(9, "2609"), llm(10, abstract="Better.")])
    arxiv.touch(day(1), "2301.00006")
    arxiv.touch(day(1), "cs/0601001")
    assert news(project, at(1)) == []
    assert project.column("SELECT count(*) FROM item_versions GROUP BY item_id") == [2, 1, 1, 1, 1]


def test_a_paper_held_in_moderation_and_a_late_cross_list_are_news(project, arxiv, started):
    arxiv.announce(day(1), [llm(11, submitted=at(-111)), llm(900, "2609", submitted=at(-8))])
    assert news(project, at(1)) == ["LLM 11", "LLM 900"]


def test_a_record_that_reaches_the_index_late_is_collected(project, arxiv, started):
    arxiv.announce(day(2), [llm(12)])
    poll(project, at(2))
    arxiv.announce(day(1), [llm(11)])
    assert news(project, at(2.1)) == ["LLM 11", "LLM 12"]


def test_a_listing_that_was_missing_at_the_first_run_is_news_when_it_comes(project, arxiv):
    arxiv.announce(day(1), [llm(2)])
    poll(project, at(1))
    arxiv.announce(day(0), [llm(1)])
    assert news(project, at(1.2)) == ["LLM 1", "LLM 2"]


def test_a_category_that_arxiv_rejects_is_named_and_the_others_arrive(project, arxiv, web):
    arxiv.announce(day(0), [llm(1, categories=["stat.ML"])])

    def reject_one(request):
        request.query["set"] = request.query["set"].replace("cs:cs:AI", "cs.AI")
        return arxiv.list_records(request)

    web.routes["/oai"] = reject_one
    assert news(project, at(0)) == ["LLM 1"]
    assert "badArgument for cs.AI" in feed(project)["error"]


def test_a_weeks_outage_loses_nothing(project, arxiv, started):
    arxiv.oai_outage = arxiv.api_outage = DOWN
    for days in (1, 4, 7):
        arxiv.announce(day(days), [llm(10 + days)])
        assert news(project, at(days)) == []
    assert "503" in feed(project)["error"]
    arxiv.announce(day(8), [llm(11, abstract="Revised before we ever saw it.")])
    arxiv.oai_outage = None
    assert news(project, at(8)) == ["LLM 11", "LLM 14", "LLM 17"]


def test_a_week_of_stale_replies_does_not_move_the_cursor(project, arxiv, started):
    poll(project, at(7))
    arxiv.announce(day(1), [llm(11)])
    assert news(project, at(8)) == ["LLM 11"]


def test_a_set_that_fails_halfway_is_harvested_again(project, arxiv, web, started):
    arxiv.announce(day(1), [llm(number, categories=["stat.ML"]) for number in (11, 12, 13)])
    arxiv.announce(day(9), [llm(19)])
    arxiv.api_outage = DOWN
    web.routes["/oai"] = lambda request: DOWN if "resumptionToken" in request.query else arxiv.list_records(request)
    assert news(project, at(9)) == ["LLM 11", "LLM 12", "LLM 19"]
    web.routes["/oai"] = arxiv.list_records
    assert news(project, at(10)) == ["LLM 13"]


def test_an_expired_token_restarts_the_set(project, arxiv, web):
    arxiv.announce(day(0), map(llm, (1, 2, 3)))

    def expire_once(request):
        if "resumptionToken" in request.query:
            web.routes["/oai"] = arxiv.list_records
            request.query["resumptionToken"] = "expired"
        return arxiv.list_records(request)

    web.routes["/oai"] = expire_once
    assert len(news(project, at(0))) == 3
    assert feed(project)["error"] is None


def test_a_cached_no_records_reply_does_not_hide_the_days_papers(project, arxiv, web):
    cache = {}
    web.routes["/oai"] = lambda request: cache.setdefault(str(request.query), arxiv.list_records(request))
    poll(project, at(0))
    arxiv.announce(day(0), [llm(1)])
    assert news(project, at(0.1)) == ["LLM 1"]


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda body: body[:-40], "truncated"),
        (lambda body: "<html>Please verify</html>", "blocked"),
        (lambda body: "", "empty"),
        (lambda body: body.replace("arXivRaw", "other"), "restructured"),
        (lambda body: body.replace("<resumptionToken>", "<resumptionToken>again"), "malformed"),
    ],
)
def test_a_bad_reply_is_a_named_failure(project, arxiv, web, damage, cause):
    arxiv.announce(day(0), [llm(1)])
    arxiv.api_outage = DOWN
    web.routes["/oai"] = lambda request: damage(arxiv.list_records(request).body)
    poll(project, at(0))
    assert feed(project)["error_kind"] == cause


def test_one_bad_record_holds_up_no_other(project, arxiv, web):
    arxiv.announce(day(0), [llm(1, abstract="A stray \x0b byte."), llm(2)])
    deleted = "<record><header status='deleted'/></record><resumptionToken>"
    web.routes["/oai"] = lambda request: (
        arxiv.list_records(request).body.replace("<title>LLM 2</title>", "").replace("<resumptionToken>", deleted)
    )
    assert news(project, at(0)) == ["LLM 1"]
    assert "1 unreadable record: oai:arXiv.org:2610.00002" in project.column("SELECT incidents FROM source_runs")[0]


def test_the_fallback_fills_the_day_and_oai_brings_the_rest(project, arxiv, started, monkeypatch):
    monkeypatch.setattr(query, "_PAGE_SIZE", 1)
    arxiv.announce(day(1), [llm(11), llm(12, submitted=at(-111))])
    arxiv.oai_outage = DOWN
    assert news(project, at(1)) == ["LLM 11"]
    assert "the query API, filled in" in feed(project)["warnings"]
    arxiv.oai_outage = None
    assert news(project, at(9)) == ["LLM 12"]
    assert len(project.rows("SELECT id FROM item_versions")) == 3


def test_the_fallback_stops_at_its_deadline(project, arxiv, started, monkeypatch):
    monkeypatch.setattr(query, "DEADLINE_SECONDS", 0)
    arxiv.oai_outage = DOWN
    poll(project, at(1))
    assert "not finished" in feed(project)["error"]


def test_the_fallback_reads_a_recorded_page(project, arxiv, samples):
    page = (samples / "services/arxiv_api/newest_on_sunday_2026-08-02.xml").read_text(encoding="utf-8")
    arxiv.oai_outage, arxiv.api_outage = DOWN, page.replace(">449736<", ">25<")
    assert poll(project, datetime(2026, 8, 2, 22, tzinfo=UTC))["arxiv"].entries == 25
    assert project.column("SELECT url FROM items")[0] == "https://arxiv.org/abs/2607.28628"


def test_since_fills_the_archive_quietly_and_keeps_todays_news(project, arxiv, started):
    arxiv.announce(day(-60), [llm(1, "2608")])
    arxiv.announce(day(-4), [llm(2)])
    arxiv.announce(day(1), [llm(11)])
    assert news(project, at(1), since=day(-90)) == ["LLM 11"]
    assert len(project.rows("SELECT id FROM items")) == 4
    arxiv.announce(day(2), [llm(12), llm(2, abstract="Revised.")])
    assert news(project, at(2)) == ["LLM 12"]


def test_a_weekend_reads_differently_from_a_silent_working_day(project, arxiv):
    arxiv.announce(day(4), [llm(1)])
    said = []
    for days in (4, 5, 7):
        project.run(at(days))
        said.append(" ".join(project.new_mail()[0].text.split()))
    assert "no announcement" not in said[0]
    assert "no announcement is due at the weekend" in said[1]
    assert "no announcement for Monday, a working day" in said[2]


@pytest.mark.parametrize(("http", "source", "delay"), [(1, {}, 3), (0, {}, 0), (1, {"delay": 0.5}, 0.5)])
def test_requests_are_three_seconds_apart_unless_the_config_says_otherwise(
    project, arxiv, monkeypatch, http, source, delay
):
    waits = []
    monkeypatch.setattr(Network, "sleep", lambda network, seconds: waits.append(seconds))
    project.configure(http={"delay": http}, sources={"arxiv": {"kind": "arxiv", **source}})
    poll(project, at(0))
    assert delay / 2 <= max(waits) <= delay


def test_real_listings_with_an_outage_are_all_stored_and_none_mailed_twice(project, web, samples):
    listings, arxiv = listing_days(samples), Arxiv(web, page_size=150)
    roster = {"Alibaba": {"aliases": ["Qwen"]}, "DeepSeek": {"aliases": ["DeepSeek"]}}
    project.configure(
        http={"mirrors": arxiv.mirrors},
        arxiv={"categories": ["cs", "stat.ML"], "roster": roster, "mentions": "all"},
        sources={"arxiv": {"kind": "arxiv"}},
    )
    mailed = Counter()
    for number, (listing, papers) in enumerate(listings.items()):
        arxiv.announce(listing, papers)
        arxiv.oai_outage = DOWN if number in (1, 3) else None
        arxiv.api_outage = DOWN if number == 1 else None
        project.run(datetime.combine(listing, time(7), UTC))
        [mail] = project.new_mail()
        mailed.update(set(re.findall(r"arxiv\.org/abs/([\d.]+\d)", mail.html)))
        assert len(mail.html.encode()) + len(mail.text.encode()) < 90_000
        assert ("arxiv ✗" if number == 1 else "arxiv ✓") in mail.text
    everything = {paper.id: paper for papers in listings.values() for paper in papers}
    assert sorted(project.column("SELECT substr(url, 23) FROM items")) == sorted(everything)
    assert set(mailed.values()) == {1}
    assert {paper.id for paper in everything.values() if re.search(r"\bQwen", paper.abstract)} <= mailed.keys()
