"""Reads a feed that is ill-formed even after repair, with feedparser."""

import io
from typing import Any

from frontier_assets.model import Cause, SourceError
from frontier_assets.sources.feeds.parse.records import Feed, FeedEntry, check_count, without_html
from frontier_assets.text.links import web_link
from frontier_assets.text.markdown import text_as_html

# feedparser reads about 2 MB a second.
_MOST_CHARACTERS = 8_000_000
_DIALECTS = {
    "rss090": "RSS 0.90",
    "rss091n": "RSS 0.91",
    "rss091u": "RSS 0.91",
    "rss092": "RSS 0.92",
    "rss10": "RSS 1.0",
    "rss20": "RSS 2.0",
    "atom03": "Atom 0.3",
    "atom10": "Atom 1.0",
}


def read_damaged(text: str) -> Feed[str]:
    import feedparser  # slow to import, and few feeds need it

    if len(text) > _MOST_CHARACTERS:
        raise SourceError(Cause.TOO_LARGE, f"the feed is ill-formed and over {_MOST_CHARACTERS:,} characters long")
    try:
        # Given bytes or text, feedparser would open them as a file name or an address.
        parsed = feedparser.parse(
            io.BytesIO(text.encode(errors="replace")),
            response_headers={"content-type": "application/xml; charset=utf-8"},
            sanitize_html=False,
            resolve_relative_uris=False,
        )
    except Exception as error:  # its tolerant parser raises whatever it runs into
        raise SourceError(Cause.MALFORMED, f"the feed is too damaged to read ({type(error).__name__})") from error
    check_count(parsed.entries)
    version = parsed.get("version", "")
    is_atom = version.startswith("atom")
    return Feed(
        dialect=_DIALECTS.get(version, "Atom 1.0" if is_atom else "RSS 2.0"),
        dialect_declared=_DIALECTS.get(version),
        title=without_html(parsed.feed.get("title", "")),
        link=parsed.feed.get("link"),
        entries=[_entry(entry, parsed.feed.get("author") if is_atom else None) for entry in parsed.entries],
    )


def _entry(entry: Any, feed_author: str | None) -> FeedEntry[str]:
    fields = dict(entry)  # the entry itself answers for a missing field with another
    pages = (link.get("href") for link in fields.get("links", ()) if link.get("rel") == "alternate")
    return FeedEntry(
        id=fields.get("id") or None,
        title=without_html(fields.get("title", "")),
        link=next(filter(None, pages), None) or web_link(fields.get("link")),
        author=fields.get("author") or feed_author,
        published=fields.get("published") or fields.get("created"),
        updated=fields.get("updated"),
        summary=_html(fields.get("summary_detail", {})),
        content=next(map(_html, fields.get("content", ())), ""),
        categories=tuple(tag.get("term") or "" for tag in fields.get("tags", ())),
        enclosure=next((enclosure.get("href") for enclosure in entry.get("enclosures", ())), None),
    )


def _html(detail: dict[str, str]) -> str:
    value = detail.get("value", "")
    return text_as_html(value) if detail.get("type") == "text/plain" else value
