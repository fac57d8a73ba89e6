"""Reads RSS, Atom and JSON Feed into one record. `docs/feeds.md` has the mapping."""

import re
from datetime import UTC, datetime, tzinfo
from zoneinfo import ZoneInfo

from msgspec.structs import replace

from frontier_assets.model import BEIJING, Cause, SourceError
from frontier_assets.sources.feeds.parse.from_json import read_json
from frontier_assets.sources.feeds.parse.from_xml import read_xml
from frontier_assets.sources.feeds.parse.records import Feed, FeedEntry
from frontier_assets.text.dates import parse_date
from frontier_assets.text.links import web_link
from frontier_assets.text.plain import has_chinese, one_line, shorten
from frontier_assets.workers import reason_for

__all__ = ["Feed", "FeedEntry", "is_chinese", "parse_feed"]

_NAME_AFTER_EMAIL = re.compile(r"^[^\s@]+@\S+ \((.+)\)$")
_US_CENTRAL = ZoneInfo("America/Chicago")
_REQUIRED = {"Atom": ("id", "title", "updated"), "JSON": ("id",), "RSS 1": ("title", "link"), "RSS 0.9": ("title",)}


def parse_feed(text: str, base_url: str = "", zone: tzinfo | None = None) -> Feed[datetime]:
    """Read a decoded feed, or raise SourceError with the cause. `zone` is for dates that name none."""
    text = text.lstrip("\ufeff \t\r\n")
    if not text:
        raise SourceError(Cause.EMPTY, "the reply was empty")
    feed = read_json(text) if text.startswith(("{", "[")) else read_xml(text)
    chinese = is_chinese(feed)
    if all(entry.is_blank for entry in feed.entries):
        if feed.cut_off:
            raise SourceError(Cause.TRUNCATED, "the feed was cut off before its first entry")
        raise SourceError(Cause.EMPTY, "the feed has no entries")
    site = web_link(feed.link, base_url)
    read, entries, left_out = [], [], []
    for entry in feed.entries:
        try:
            entries.append(_resolved(entry, base_url or site or "", zone, chinese))
            read.append(entry)
        except Exception as error:
            left_out.append(f"left out “{shorten(entry.title, 60)}”: it {reason_for(error)}")
    return Feed(
        dialect=feed.dialect,
        dialect_declared=feed.dialect_declared,
        title=one_line(feed.title),
        link=site,
        entries=entries,
        notes=[*feed.notes, *_shortcomings(replace(feed, entries=read), entries)],
        left_out=left_out,
        cut_off=feed.cut_off,
    )


def is_chinese(feed: Feed[str] | Feed[datetime]) -> bool:
    titles = [feed.title, *(entry.title for entry in feed.entries[:10])]
    return 2 * sum(map(has_chinese, titles)) >= len(titles)


def _resolved(entry: FeedEntry[str], base_url: str, zone: tzinfo | None, chinese: bool) -> FeedEntry[datetime]:
    published = _date(entry.published, zone, chinese)
    updated = published if entry.updated == entry.published else _date(entry.updated, zone, chinese)
    return FeedEntry(
        id=entry.id,
        title=one_line(entry.title),
        link=_absolute(entry.link, base_url),
        author=_NAME_AFTER_EMAIL.sub(r"\1", one_line(entry.author)) if entry.author else None,
        published=published or updated,
        updated=updated,
        summary=entry.summary,
        content=entry.content,
        categories=tuple(dict.fromkeys(filter(None, map(one_line, entry.categories)))),
        enclosure=_absolute(entry.enclosure, base_url),
    )


def _absolute(link: str | None, base_url: str) -> str | None:
    link = link and link.replace("&amp;", "&")  # escaped twice, or inside CDATA
    return web_link(link) or web_link(link, base_url)


def _date(text: str | None, zone: tzinfo | None, chinese: bool) -> datetime | None:
    """With no zone set, the language tells China's CST from America's, and a date in Chinese is Beijing's."""
    if not text:
        return None
    if zone is None and ("CST" in text or has_chinese(text)):
        zone = BEIJING if chinese or has_chinese(text) else _US_CENTRAL
    return parse_date(text, zone or UTC)


def _shortcomings(feed: Feed[str], entries: list[FeedEntry[datetime]]) -> list[str]:
    required = next((fields for dialect, fields in _REQUIRED.items() if feed.dialect.startswith(dialect)), ())
    counts = {f"missing {name}": sum(not getattr(entry, name) for entry in feed.entries) for name in required}
    counts["unreadable date"] = sum(
        bool(before.published or before.updated) and not after.published
        for before, after in zip(feed.entries, entries, strict=True)
    )
    identifiers = [entry.id for entry in entries if entry.id]
    counts["repeated id"] = len(identifiers) - len(set(identifiers))
    counts["no title, link or text"] = sum(entry.is_blank for entry in entries)
    notes = [f"{problem}: {count} of {len(feed.entries)} entries" for problem, count in counts.items() if count]
    if not feed.title:
        notes.append("missing feed title")
    if not feed.link and feed.dialect.startswith("RSS"):
        notes.append("missing feed link")
    return notes
