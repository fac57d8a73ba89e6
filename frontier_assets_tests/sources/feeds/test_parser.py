import json
from contextlib import suppress
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from frontier_assets.model import Cause, SourceError
from frontier_assets.sources.feeds.opml import read_opml
from frontier_assets.sources.feeds.parse import FeedEntry, parse_feed
from frontier_assets.sources.feeds.parse.from_xml import MAX_TAGS
from frontier_assets.sources.feeds.parse.records import MAX_ENTRIES
from frontier_assets_tests.sources.feeds.made_up import item, posts, rss

BASE = "https://a.example/blog/feed"
RECORD = FeedEntry(
    id="one",
    title="Q&A",
    link="https://a.example/1",
    author="Author One",
    published=datetime(2026, 10, 1, tzinfo=UTC),
    updated=datetime(2026, 10, 2, tzinfo=UTC),
    summary="Short",
    content="<p>Long</p>",
    categories=("AI",),
    enclosure="https://a.example/1.mp3",
)
MODULES = 'xmlns:d="http://purl.org/dc/elements/1.1/" xmlns:c="http://purl.org/rss/1.0/modules/content/"'
RSS_FIELDS = """<title>Q&amp;A</title><link>/1</link><description>Short</description>
    <c:encoded><![CDATA[<p>Long</p>]]></c:encoded><enclosure url="/1.mp3"/>
    <modified xmlns="http://purl.org/dc/terms/">2026-10-02</modified>"""
ATOM_FIELDS = """<id>one</id><link rel="replies" href="/r"/><link href="/1"/><link rel="enclosure" href="/1.mp3"/>
    <summary>Short</summary><category term="AI"/>"""
DIALECTS = {
    "RSS 2.0": f"""<rss version="2.0" {MODULES}><channel><item>{RSS_FIELDS}<guid>one</guid><category>AI</category>
        <author>one@a.example (Author One)</author><pubDate>Thu, 01 Oct 2026 00:00:00 GMT</pubDate>
        </item></channel></rss>""",
    "RSS 1.0": f"""<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="http://purl.org/rss/1.0/"
        {MODULES}><channel/><item rdf:about="one">{RSS_FIELDS}<d:creator>Author One</d:creator>
        <d:subject>AI</d:subject><d:date>2026-10-01</d:date></item></rdf:RDF>""",
    "Atom 1.0": f"""<feed xmlns="http://www.w3.org/2005/Atom"><author><name>Author One</name></author><entry>
        {ATOM_FIELDS}<title type="html">&lt;b>Q&amp;amp;A&lt;/b></title><content type="html">&lt;p>Long&lt;/p></content>
        <published>2026-10-01T00:00:00Z</published><updated>2026-10-02T00:00:00Z</updated></entry></feed>""",
    "Atom 0.3": f"""<feed version="0.3" xmlns="http://purl.org/atom/ns#"><entry>{ATOM_FIELDS}<title>Q&amp;A</title>
        <author><name>Author One</name></author><content type="text/html" mode="base64">PHA+TG9uZzwvcD4=</content>
        <issued>2026-10-01T00:00:00Z</issued><modified>2026-10-02T00:00:00Z</modified></entry></feed>""",
    "JSON Feed 1.1": """{"version": "https://jsonfeed.org/version/1.1", "items": [{"id": "one", "title": "Q&A",
        "url": "/1", "authors": [{"name": "Author One"}], "summary": "Short", "content_html": "<p>Long</p>",
        "date_published": "2026-10-01T00:00:00Z", "date_modified": "2026-10-02T00:00:00Z", "tags": ["AI"],
        "attachments": [{"url": "/1.mp3"}]}]}""",
}


def first(text):
    return parse_feed(text, BASE).entries[0]


@pytest.mark.parametrize("dialect", DIALECTS)
def test_every_dialect_becomes_the_same_record(dialect):
    feed = parse_feed(DIALECTS[dialect], BASE)
    assert (feed.dialect, feed.dialect_declared, feed.entries) == (dialect, dialect, [RECORD])


@pytest.mark.parametrize("dialect", ["RSS 2.0", "Atom 1.0", "Atom 0.3"])
def test_a_feed_beyond_repair_gives_the_same_record(dialect):
    feed = parse_feed(DIALECTS[dialect].replace(">", "><unclosed>", 1), BASE)
    assert "ill-formed XML" in feed.notes
    assert (feed.dialect, feed.cut_off, feed.entries) == (dialect, False, [RECORD])


def test_repairs_are_named_and_leave_cdata_alone():
    entry = "<item><title>R&D&nbsp;\x0b&#8;< 2</title><description><![CDATA[a && b &nbsp; < c]]></description></item>"
    feed = parse_feed(f"<b>Warning</b>: line 3\n{rss(entry)}<script>count()</script>")
    assert (feed.entries[0].title, feed.entries[0].summary) == ("R&D < 2", "a && b &nbsp; < c")
    assert len(feed.notes) == 7
    assert all(note.startswith("repaired: ") for note in feed.notes)


def test_a_well_formed_feed_is_never_repaired():
    feed = parse_feed('<?xml version="1.0"?><!-- <html> -->' + rss(item(1, description="&nbsp; &amp;")))
    assert (feed.notes, feed.entries[0].summary) == ([], "&nbsp; &amp;")


@pytest.mark.parametrize(
    ("written", "title"),
    [
        ("Vec<T> and the <div> element", "Vec<T> and the <div> element"),
        ("<think>Why</think> helps", "<think>Why</think> helps"),
        ("<b>Bold</b><br>move &#8217;26", "Bold move ’26"),
        ("R&D&copy=1", "R&D&copy=1"),
    ],
)
def test_an_rss_title_loses_html_and_keeps_text(written, title):
    assert first(rss(item(1, title=written))).title == title


def test_atom_text_is_text_and_xhtml_is_markup():
    entry = first(
        """<feed xmlns="http://www.w3.org/2005/Atom" xmlns:x="http://www.w3.org/1999/xhtml" xml:base="/in/"><entry>
        <title type="xhtml"><x:div>A <x:i>title</x:i></x:div></title><summary type="text">&lt;b>&lt;/b></summary>
        <source><title>Elsewhere</title></source><link href="here"/>
        <content type="xhtml"><x:div>one<x:br/>two</x:div></content></entry></feed>"""
    )
    assert (entry.title, entry.summary, entry.link) == ("A title", "&lt;b&gt;&lt;/b&gt;", "https://a.example/in/here")
    assert entry.content.endswith(">one<br>two</div>")


@pytest.mark.parametrize(
    "text",
    [
        '<entry xmlns="http://www.w3.org/2005/Atom"><title>A</title><link href="/?a&amp;b"/></entry>',
        "<channel><item><title>A</title><link>/?a&amp;b</link></item></channel>",
        "<RSS><CHANNEL><ITEM><TITLE>A</TITLE><LINK>/?a&amp;b</LINK></ITEM></CHANNEL></RSS>",
        rss("<item><title>&lt;![CDATA[A]]&gt;</title><link><![CDATA[/?a&amp;b]]></link></item>"),
    ],
)
def test_odd_but_well_formed_documents(text):
    assert (first(text).title, first(text).link) == ("A", "https://a.example/?a&b")


def test_every_channel_is_read():
    assert len(parse_feed(f"<rss><channel>{item(1)}</channel><channel>{item(2)}</channel></rss>").entries) == 2


def test_an_id_is_never_made_up_and_a_link_is_always_a_web_link():
    assert first(rss(item(1, guid=None))).id is None
    assert first(rss(item(1, link="javascript:go()"))).link is None
    assert first(rss(item(1, link=None, guid="https://a.example/1"))).link == "https://a.example/1"


@pytest.mark.parametrize(("title", "hour"), [("量子", 4), ("Prairie news", 18)])
def test_with_no_zone_set_the_language_decides_what_cst_means(title, hour):
    assert first(rss(item(1, title=title, pubDate="5 Jan 2026 12:00 CST"), title=title)).published.hour == hour


def test_what_a_feed_lacks_is_noted():
    feed = parse_feed(json.dumps({"items": [{"title": "A", "date_published": "soon"}, {"id": 7, "title": "B"}]}))
    assert feed.notes == ["missing id: 1 of 2 entries", "unreadable date: 1 of 2 entries", "missing feed title"]
    assert feed.entries[1].id == "7"


BROKEN = {
    "nothing": (" \n", Cause.EMPTY),
    "no entries": (posts(), Cause.EMPTY),
    "a page": ("<!DOCTYPE html><html><!-- <rdf:RDF> --><body><feed>", Cause.NOT_A_FEED),
    "other JSON": ('{"error": "expired"}', Cause.NOT_A_FEED),
    "a file name": ("/etc/hostname", Cause.NOT_A_FEED),
    "cut-off XML": (posts(1)[:60], Cause.TRUNCATED),
    "cut-off JSON": ('{"items": [{"id": "1"}, {"id', Cause.TRUNCATED),
    "nested entities": ('<!DOCTYPE rss [<!ENTITY a "aa"><!ENTITY b "&a;&a;">]>' + posts(1), Cause.MALFORMED),
    "an outside entity": ('<!DOCTYPE rss [<!ENTITY a SYSTEM "secret.txt">]>' + posts(1), Cause.MALFORMED),
    "deep XML": (rss("<a>" * 300 + "</a>" * 300), Cause.TOO_LARGE),
    "deep JSON": ('{"items": ' + "[" * 100_000, Cause.TOO_LARGE),
    "too many entries": (rss("<item/>" * (MAX_ENTRIES + 1)), Cause.TOO_LARGE),
    "too many tags": (rss("<a/>" * MAX_TAGS), Cause.TOO_LARGE),
}


@pytest.mark.parametrize("name", BROKEN)
def test_a_broken_feed_is_a_named_failure(name):
    text, cause = BROKEN[name]
    with pytest.raises(SourceError) as raised:
        parse_feed(text)
    assert raised.value.cause is cause


def test_an_old_feed_may_declare_htmls_entities():
    assert (
        first('<!DOCTYPE rss [<!ENTITY eacute "&#233;">]>' + rss("<item><title>&eacute;</title></item>")).title == "é"
    )


@given(
    st.sampled_from(list(DIALECTS.values())),
    st.integers(0, 700),
    st.integers(0, 700),
    st.text('<>&"/]:\0x', max_size=4),
)
def test_any_damage_gives_entries_or_a_named_failure(text, start, length, noise):
    with suppress(SourceError):
        assert parse_feed(text[:start] + noise + text[start + length :], BASE).entries


def test_opml_as_people_save_it():
    text = """<?xml version="1.0"?><OPML><body><outline text="A "quoted" <b> & more">
        <outline xmlUrl=" https://a.example/feed?a=1&amp;b=2&copy=3 "/><outline XMLURL='feed://b.example/rss'/>
        <!-- <outline xmlUrl="https://off.example/"/> --><outline xmlUrl=“https://c.example/”/>
        <outline xmlUrl="https://c.example/"/><outline xmlUrl="file:///etc/hostname"/></outline></body></OPML>"""
    *usable, refused_later = read_opml(text)
    assert usable == ["https://a.example/feed?a=1&b=2&copy=3", "http://b.example/rss", "https://c.example/"]
    assert refused_later == "file:///etc/hostname"
