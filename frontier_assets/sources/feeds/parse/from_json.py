"""Maps JSON Feed 1.0 and 1.1 to the record."""

import json
import re
from typing import Any

from frontier_assets.model import Cause, Json, SourceError
from frontier_assets.sources.feeds.parse.records import Feed, FeedEntry, check_count, without_html
from frontier_assets.text.links import web_link
from frontier_assets.text.markdown import text_as_html

_VERSION = re.compile(r"jsonfeed\.org/version/(1\.1|1)")
_MOST_VALUES = 1_000_000


def read_json(text: str) -> Feed[str]:
    document = _load(text)
    if not isinstance(document, dict) or not isinstance(document.get("items"), list):
        raise SourceError(Cause.NOT_A_FEED, "JSON came that is not a JSON Feed")
    items = _objects(document["items"])
    check_count(items)
    version = _VERSION.search(_text(document, "version"))
    declared = f"JSON Feed {float(version[1])}" if version else None
    author = _author(document)
    return Feed(
        dialect=declared or "JSON Feed 1.0",
        dialect_declared=declared,
        title=_text(document, "title"),
        link=_text(document, "home_page_url") or None,
        entries=[_entry(item, author) for item in items],
    )


def _load(text: str) -> Any:
    if text.count(",") > _MOST_VALUES:
        raise SourceError(Cause.TOO_LARGE, f"the feed holds more than {_MOST_VALUES:,} values")
    try:
        # Numeric ids stay as they were written.
        return json.loads(text, strict=False, parse_int=str, parse_float=str)
    except RecursionError:
        raise SourceError(Cause.TOO_LARGE, "the feed is nested too deeply") from None
    except json.JSONDecodeError as error:
        if error.pos >= len(text.rstrip()) - len("false") or error.msg.startswith("Unterminated"):
            raise SourceError(Cause.TRUNCATED, "the feed was cut off") from None
        raise SourceError(Cause.MALFORMED, f"not JSON: {error}") from None


def _entry(item: Json, feed_author: str | None) -> FeedEntry[str]:
    tags = item.get("tags")
    return FeedEntry(
        id=_text(item, "id") or None,
        title=without_html(_text(item, "title")),
        link=_text(item, "url") or _text(item, "external_url") or web_link(_text(item, "id")),
        author=_author(item) or feed_author,
        published=_text(item, "date_published") or None,
        updated=_text(item, "date_modified") or None,
        summary=text_as_html(_text(item, "summary")),
        content=_text(item, "content_html") or text_as_html(_text(item, "content_text")),
        categories=tuple(tag for tag in (tags if isinstance(tags, list) else [tags]) if isinstance(tag, str)),
        enclosure=next((_text(attachment, "url") for attachment in _objects(item.get("attachments"))), None),
    )


def _author(holder: Json) -> str | None:
    people = _objects(holder.get("authors") or holder.get("author"))
    return ", ".join(filter(None, (_text(person, "name") for person in people))) or _text(holder, "author") or None


def _text(holder: Json, key: str) -> str:
    value = holder.get(key)
    return value.strip() if isinstance(value, str) else ""


def _objects(value: Any) -> list[Json]:
    return [one for one in (value if isinstance(value, list) else [value]) if isinstance(one, dict)]
