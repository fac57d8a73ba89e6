import json
from datetime import UTC, datetime

import pytest

from frontier_assets.model import Cause
from frontier_assets.net.fetcher import Fetcher
from frontier_assets.net.network import Network
from frontier_assets.sources.poll import Poll
from frontier_assets.sources.recipes.collect import collect
from frontier_assets.sources.recipes.records import event_records
from frontier_assets_tests.project import MONDAY

BLOG = """<html><head><title>Lab</title></head><body><nav><a href="/">Home</a></nav>
<div class="post"><h2><a href="/a">Model <b>A</b></a></h2><time datetime="2026-10-04">Sunday</time>
  <p>Now <a href="/paper">public</a>.<script>track()</script></p><i>moe</i><i>rl</i></div>
<div class="post"><h2><a href="/b">Model B</a></h2></div></body></html>"""

CALENDAR = """BEGIN:VCALENDAR
BEGIN:VEVENT
UID:seminar
SUMMARY:Seminar
DTSTART;TZID=Asia/Shanghai:20260901T100000
RRULE:FREQ=WEEKLY
EXDATE;TZID=Asia/Shanghai:20261013T100000
END:VEVENT
BEGIN:VEVENT
UID:launch
SUMMARY:Launch
LOCATION:Hangzhou
DTSTART;VALUE=DATE:20261008
END:VEVENT
END:VCALENDAR
"""


@pytest.fixture
def read(project, web):
    def read(body, extract, model=None, **options):
        web.routes["/page"] = body if isinstance(body, str) else json.dumps(body)
        source = {"kind": "recipe", "url": f"{web.origin}/page", "extract": extract, **options}
        settings = project.configure(sources={"lab": source}, **({"llm": {}} if model else {})).settings
        with Network(settings) as network:
            poll = Poll(name="lab", settings=settings, fetcher=Fetcher.of(network), now=MONDAY, extract=model)
            [reading] = collect(settings.sources["lab"], poll)
        return reading

    return read


def titles(reading):
    assert reading.error is None
    return [entry.title for entry in reading.entries]


def test_css_rows(read, web):
    fields = {"title": "h2", "link": "h2 a@href", "date": "time@datetime", "summary": "p", "tags": "i:all"}
    first, second = read(BLOG, {"kind": "css", "rows": ".post", "fields": fields}, timezone="Asia/Shanghai").entries
    assert (first.title, first.url, first.categories) == ("Model A", f"{web.origin}/a", ("moe", "rl"))
    assert first.published_at == datetime(2026, 10, 3, 16, tzinfo=UTC)
    assert first.content == f"Now [public]({web.origin}/paper)."
    assert (second.title, second.published_at) == ("Model B", None)


@pytest.mark.parametrize("link", ["h2 a:all@href", "h2 a@href:all", "h2:all"])
def test_css_lists_pair_up_without_rows(read, web, link):
    entries = read(BLOG, {"kind": "css", "fields": {"title": "h2:all", "url": link}}).entries
    assert [(one.title, one.url) for one in entries] == [("Model A", f"{web.origin}/a"), ("Model B", f"{web.origin}/b")]


def test_a_row_may_be_the_link_itself(read, web):
    [first, _] = read(BLOG, {"kind": "css", "rows": "h2 a", "fields": {"title": "a", "url": "@href"}}).entries
    assert (first.title, first.url) == ("Model A", f"{web.origin}/a")


def test_a_page_with_no_rows_is_one_item(read):
    [entry] = read(BLOG, {"kind": "css", "fields": {"title": "title", "models": "h2:all"}}).entries
    assert (entry.title, entry.content, entry.changes_are_news) == ("Lab", "models: Model A, Model B", True)


def test_a_dedupe_key_alone_decides_what_is_news(read):
    [entry] = read(BLOG, {"kind": "css", "fields": {"title": "h2", "views": "i"}}, dedupe={"key": "{title}"}).entries
    assert (entry.key, entry.changes_are_news) == ("Model A", False)


def test_links_start_at_the_pages_base(read):
    page = BLOG.replace("<head>", "<head><base href='https://lab.example/'>")
    [entry] = read(page, {"kind": "css", "fields": {"title": "h2", "url": "h2 a@href"}}).entries
    assert entry.url == "https://lab.example/a"


def test_rows_with_no_link_or_one_id_stay_apart(read):
    entries = read([{"id": 1, "title": "A"}, {"id": 1, "title": "B"}], {"kind": "json_path", "path": "$[*]"}).entries
    assert len({entry.key for entry in entries}) == len({entry.url for entry in entries}) == 2


@pytest.mark.parametrize("path", ["$.data[*]", "$.data", "$..name", "$.data[?@.stars > 0]"])
def test_json_path(read, path):
    reply = {"data": [{"name": "v1", "stars": 5}, {"name": "v2", "stars": 1}]}
    assert titles(read(reply, {"kind": "json_path", "path": path})) == ["v1", "v2"]


def test_json_fields_and_a_link_template(read):
    reply = [{"meta": {"heading": "A", "slug": "a"}, "at": 1791100000000, "text": "1 < 2"}]
    fields = {"title": "meta.heading", "slug": "$.meta.slug", "date": "at", "content": "text"}
    [entry] = read(
        reply, {"kind": "json_path", "path": "$[*]", "fields": fields}, link="https://lab.example/{slug}"
    ).entries
    assert (entry.title, entry.url, entry.published_at.year) == ("A", "https://lab.example/a", 2026)


def test_a_filter_may_match_nothing(read):
    assert titles(read([{"name": "v1"}], {"kind": "json_path", "path": "$[?@.name == 'v2']"})) == []


def test_readability(read):
    text = "The model was trained on many tokens, and it does well, or so its makers say. " * 8
    page = (
        f"<title>A new model</title><div class='sidebar'><a href='/'>Careers</a></div><article><p>{text}</p></article>"
    )
    [entry] = read(page, {"kind": "readability"}).entries
    assert (entry.title, entry.content) == ("A new model", text.strip())


def test_passthrough_is_one_item_whatever_it_says(read):
    [first], [second] = (read(text, "passthrough").entries for text in ("version 1", "version 2"))
    assert (first.content, first.key, first.changes_are_news) == ("version 1", second.key, True)


def test_feed(read):
    item = "<item><title>A</title><link>https://lab.example/a</link><pubDate>4 Oct 2026 08:00 GMT</pubDate></item>"
    [entry] = read(f"<rss version='2.0'><channel><title>Lab</title>{item}</channel></rss>", {"kind": "feed"}).entries
    assert (entry.title, entry.url, entry.published_at.day) == ("A", "https://lab.example/a", 4)


def test_a_calendar_gives_each_occurrence_in_the_window(read):
    entries = read(CALENDAR, {"kind": "ical", "window_days": 16}).entries
    assert [(one.title, one.published_at.day) for one in entries] == [("Seminar", 6), ("Launch", 8), ("Seminar", 20)]
    assert len({one.key for one in entries}) == len({one.url for one in entries}) == 3
    assert entries[1].content == "2026-10-08 · Hangzhou"


def test_the_model_is_given_the_page_and_the_schema(read, web):
    schema = {"type": "object", "properties": {"title": {"type": "string"}}}

    def model(page, record):
        assert f"({web.origin}/b)" in page and record == schema
        return [{"title": "Model B"}]

    assert titles(read(BLOG, {"kind": "llm_schema", "schema": {"type": "array", "items": schema}}, model)) == [
        "Model B"
    ]


@pytest.mark.parametrize(
    ("body", "extract", "cause"),
    [
        (BLOG, {"kind": "css", "rows": ".card", "fields": {"title": "h2"}}, Cause.EXTRACTION),
        (BLOG, {"kind": "css", "fields": {"title": "h5"}}, Cause.EXTRACTION),
        (BLOG, {"kind": "css", "fields": {"title": "h2:all", "url": "a:all@href"}}, Cause.EXTRACTION),
        (BLOG, {"kind": "json_path", "path": "$[*]"}, Cause.BLOCKED),
        ({"data": []}, {"kind": "json_path", "path": "$.items[*]"}, Cause.EXTRACTION),
        ([{"a": 1}], {"kind": "json_path", "path": "$[*]", "fields": {"title": "b"}}, Cause.EXTRACTION),
        ("<html><body><div id='app'></div></body></html>", {"kind": "readability"}, Cause.EXTRACTION),
        (BLOG, {"kind": "feed"}, Cause.NOT_A_FEED),
        (BLOG, {"kind": "ical"}, Cause.EXTRACTION),
        (CALENDAR[:150], {"kind": "ical"}, Cause.TRUNCATED),
        (CALENDAR.replace("WEEKLY", "SECONDLY"), {"kind": "ical"}, Cause.TOO_LARGE),
        ("<html><body><p>访问过于频繁，请完成安全验证</p></body></html>", {"kind": "Readability"}, Cause.BLOCKED),
        ("<html><script>document.cookie = '__jsl'</script></html>", {"kind": "passthrough"}, Cause.BLOCKED),
        (BLOG[:-60], {"kind": "CSS", "fields": {"title": "title", "models": "h2:all"}}, Cause.TRUNCATED),
        ("", {"kind": "passthrough"}, Cause.EMPTY),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_failed_extraction_names_its_cause(read, body, extract, cause):
    reading = read(body, extract)
    assert (reading.error.cause, reading.entries, reading.validators) == (cause, (), None)


def test_real_calendars_give_each_occurrence_its_own_id(samples):
    for path in (samples / "feeds" / "ical").glob("*.ics"):
        records = event_records(path.read_text("utf-8"), datetime(2018, 1, 1, tzinfo=UTC), 2000, UTC)
        assert len({record["id"] for record in records}) == len(records) > 0, path.name
