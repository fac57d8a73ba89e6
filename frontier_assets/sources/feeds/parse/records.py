"""The one record that every dialect becomes, and the limits on a feed."""

import re
from collections.abc import Sized
from datetime import datetime
from typing import Generic, TypeVar

from msgspec import Struct

from frontier_assets.model import Cause, SourceError
from frontier_assets.text.plain import unescaped

MAX_ENTRIES = 20_000

_CLEARLY_HTML = re.compile(r"</\w+>|<br\b|<img\s", re.I)
_HTML_TAG = re.compile(
    r"</?(?:a|abbr|b|big|cite|code|del|em|font|i|img|ins|kbd|mark|q|s|small|span|strong|su[bp]|tt|u|var"
    r"|(?P<block>br|div|h[1-6]|li|p|ul))(?:\s[^<>]*)?/?>",
    re.I,
)

When = TypeVar("When", str, datetime)


class FeedEntry(Struct, Generic[When], frozen=True):
    """A dialect's reader leaves dates and links as written; `parse_feed` reads and resolves them."""

    id: str | None  # only if the feed declares one
    title: str  # plain text
    link: str | None
    author: str | None
    published: When | None
    updated: When | None
    summary: str  # HTML
    content: str  # HTML
    categories: tuple[str, ...]
    enclosure: str | None

    @property
    def is_blank(self) -> bool:
        return not (self.title or self.link or self.summary or self.content or self.enclosure)


class Feed(Struct, Generic[When], frozen=True, kw_only=True):
    dialect: str
    dialect_declared: str | None
    title: str
    link: str | None
    entries: list[FeedEntry[When]]
    notes: list[str] = []  # repairs, and required fields that are missing
    left_out: list[str] = []  # a sentence for each entry that could not be read
    cut_off: bool = False  # the document stops early, so its last entry may be partial


def check_count(entries: Sized) -> None:
    if len(entries) > MAX_ENTRIES:
        raise SourceError(Cause.TOO_LARGE, f"the feed has more than {MAX_ENTRIES:,} entries")


def without_html(title: str) -> str:
    """Plain text from a field that may or may not be HTML: <b>Bold</b> loses its tags, and Vec<T> stays."""
    if "<" in title and _CLEARLY_HTML.search(title):
        title = _HTML_TAG.sub(lambda tag: " " if tag["block"] else "", title)
    return unescaped(title)
