"""Real feeds, against the entry count and first entry on which other parsers agree."""

import json
from urllib.parse import urljoin

import pytest

from frontier_assets.model import SourceError
from frontier_assets.sources.feeds.opml import read_opml
from frontier_assets.sources.feeds.parse import parse_feed
from frontier_assets.text.decode import decode
from frontier_assets.text.markdown import to_markdown
from frontier_assets_tests.text.test_markdown import leaks

BASE = "https://site.example/feed"


@pytest.fixture
def expectations(samples):
    lines = (samples / "feeds/expected.jsonl").read_text(encoding="utf-8").splitlines()
    return [(decode((samples / "feeds" / row["file"]).read_bytes()), row) for row in map(json.loads, lines)]


def test_every_feed_gives_the_right_count_and_first_entry(expectations):
    for text, expected in expectations:
        if expected.get("error"):
            with pytest.raises(SourceError, match="cut off"):
                parse_feed(text, BASE)
            continue
        entries = parse_feed(text, BASE).entries
        first, wanted = entries[0], expected["first"]
        published = first.published and first.published.strftime("%Y-%m-%dT%H:%M:%SZ")
        assert (len(entries), first.id, first.title or None, first.link, published) == (
            expected["count"],
            wanted["id"],
            wanted["title"],
            wanted["link"] and urljoin(BASE, wanted["link"]),
            wanted["published"],
        ), expected["file"]


@pytest.mark.slow
def test_no_real_entry_leaks_html(expectations):
    for text, expected in expectations:
        for entry in [] if expected.get("error") else parse_feed(text, BASE).entries:
            assert not leaks(to_markdown(entry.content or entry.summary, entry.link)), entry.link


def test_opml_files_are_read_whole_even_when_ill_formed(samples):
    for path in (samples / "feeds/opml").iterdir():
        text = path.read_text(encoding="utf-8")
        assert len(read_opml(text)) == len({part.split('"')[0] for part in text.split('xmlUrl="')[1:]}), path.name
