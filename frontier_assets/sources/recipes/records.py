"""Extracts records from a page, JSON or a calendar, as a recipe describes. A record maps field names to values."""

import json
import re
from collections.abc import Mapping
from datetime import UTC, date, datetime, timedelta, tzinfo
from typing import Any

import jsonpath_rfc9535 as jsonpath
from selectolax.lexbor import LexborHTMLParser, LexborNode

from frontier_assets.model import Cause, Json, SourceError
from frontier_assets.readers.html import error_pages, markup
from frontier_assets.settings.recipes import ROLES, Css, CssField, JsonRecords
from frontier_assets.text.links import web_link
from frontier_assets.text.markdown import text_as_html
from frontier_assets.text.plain import one_line

_SHORT_PAGE_CHARACTERS = 300
_KEEPS_MARKUP = {*ROLES["summary"], *ROLES["content"]}
_TAG = re.compile(r"</(?:p|div|a|h\d|li|span|b|strong|em|td|html)>|<(?:br|img|p)\b[^<>]*>", re.I)
# Listing the occurrences of such an event since an old start date would take hours.
_TOO_OFTEN = (b"FREQ=SECONDLY", b"FREQ=MINUTELY")


def is_html(text: str) -> bool:
    return bool(_TAG.search(text))


def check_page(html: str) -> None:
    """Raise for a block page, an error page or half a page, which a recipe would take for a change."""
    if error_pages.is_cut_off(html):
        raise SourceError(Cause.TRUNCATED, "the page is cut off")
    tree = LexborHTMLParser(html)
    title, text = markup.page_title(tree), one_line(markup.visible_body(tree).text(separator=" "))
    if len(text) < _SHORT_PAGE_CHARACTERS and (refusal := error_pages.refusal(title, text)):
        raise refusal
    if not text and (refusal := error_pages.scripted_refusal(html)):
        raise refusal


def css_records(html: str, recipe: Css, page_url: str) -> list[Json]:
    """One record a row. With no `rows`, the page is one record, or as many as its `:all` titles or links."""
    tree = LexborHTMLParser(html)
    if (base := markup.base_url(tree, page_url)) != page_url:
        for anchor in tree.css("a[href]"):
            anchor.attrs["href"] = web_link(anchor.attrs["href"], base) or ""
    fields = {name: CssField.parse(written) for name, written in recipe.fields.items()}
    rows = tree.css(recipe.rows or "html")
    if not rows:
        raise SourceError(Cause.EXTRACTION, f"rows: {recipe.rows} matches nothing")
    records = [{name: _value(row, name, field) for name, field in fields.items()} for row in rows]
    if recipe.lists_items and not recipe.rows:
        records = _zipped_records(records[0], recipe.listed)
    if not (records := [record for record in records if any(record.values())]):
        raise SourceError(Cause.EXTRACTION, f"no field matches: {', '.join(recipe.fields.values())}")
    return records


def _zipped_records(page: Json, listed: list[str]) -> list[Json]:
    lengths = {name: len(page[name]) for name in listed if page[name]}
    if len(set(lengths.values())) > 1:
        counts = ", ".join(f"{count} of {name}" for name, count in lengths.items())
        raise SourceError(Cause.EXTRACTION, f"the lists do not pair up ({counts}); set rows")
    return [page | dict(zip(lengths, row, strict=True)) for row in zip(*map(page.get, lengths), strict=True)]


def _value(row: LexborNode, name: str, field: CssField) -> str | list[str]:
    nodes = row.css(field.selector) if field.selector else [row]
    values = [_read(node, name, field.attribute) for node in (nodes if field.every else nodes[:1])]
    return values if field.every else "".join(values)


def _read(node: LexborNode, name: str, attribute: str | None) -> str:
    if attribute:
        return (node.attributes.get(attribute.lower()) or "").strip()
    if name in ROLES["url"] and (anchor := node.css_first("a[href]")):
        return anchor.attributes["href"] or ""
    if name in _KEEPS_MARKUP:
        return f"<div>{node.inner_html}</div>" if node.text().strip() else ""
    return one_line(node.text())


def json_records(document: Any, recipe: JsonRecords) -> list[Json]:
    """One record for each match, or for each element when the one match is a list. A plain value is a title."""
    try:
        found: list[Any] = jsonpath.find(recipe.path, document).values()
        if len(found) == 1 and isinstance(found[0], list):
            found = found[0]
        found = [one for one in found if one not in (None, "")]
        # A filter may rightly let nothing through.
        if not found and "?" not in recipe.path:
            raise SourceError(Cause.EXTRACTION, f"path: {recipe.path} matches nothing")
        if not recipe.fields:
            return [one if isinstance(one, dict) else {"title": one, "value": one} for one in found]
        queries = {name: jsonpath.compile(path) for name, path in recipe.fields.items()}
        return [{name: _single(query.find(one).values()) for name, query in queries.items()} for one in found]
    except jsonpath.JSONPathError as error:
        raise SourceError(Cause.EXTRACTION, f"path: {error}") from None


def _single(values: list[Any]) -> Any:
    return values[0] if len(values) == 1 else values


def article_record(html: str) -> Json:
    """A page's title and main text, found by Readability."""
    from readability import Document  # slow to import, as the calendar libraries are, and few recipes need them
    from readability.readability import Unparseable

    try:
        page = Document(html)
        title, content = page.short_title(), page.summary(html_partial=True)
    except (Unparseable, ValueError):
        title = content = ""
    if not LexborHTMLParser(content).text().strip():
        raise SourceError(Cause.EXTRACTION, "the page has no main text; a script may draw it")
    return {"title": title, "content": content}


def whole_record(text: str) -> Json:
    if not is_html(text):
        return {"title": "", "content": text_as_html(text) + "<br>"}  # the tag keeps it from being escaped again
    heading = LexborHTMLParser(text).css_first("title, h1")
    return {"title": heading.text() if heading else "", "content": text}


def event_records(text: str, now: datetime, days: int, zone: tzinfo) -> list[Json]:
    """Events under way, or starting within `days`. `zone` is for times that name none."""
    import icalendar
    import recurring_ical_events

    if "BEGIN:VCALENDAR" not in text[:1000].upper():
        raise SourceError(Cause.EXTRACTION, "not an iCalendar file")
    if "END:VCALENDAR" not in text[-1000:].upper():
        raise SourceError(Cause.TRUNCATED, "the calendar was cut off")
    try:
        calendar = icalendar.Calendar.from_ical(text.encode())
        if any(rule in calendar.to_ical().replace(b"\r\n ", b"") for rule in _TOO_OFTEN):
            raise SourceError(Cause.TOO_LARGE, "an event repeats every minute or second")
        repeating = {
            str(event.get("UID"))
            for event in calendar.walk("VEVENT")
            if event.keys() & {"RRULE", "RDATE", "RECURRENCE-ID"}
        }
        start = now.astimezone(zone)
        events = recurring_ical_events.of(calendar, skip_bad_series=True).between(start, start + timedelta(days=days))
    except ValueError as error:
        raise SourceError(Cause.EXTRACTION, f"not a readable calendar: {error}") from None
    records = [_event_record(event, str(event.get("UID")) in repeating, zone) for event in events]
    return sorted(records, key=lambda record: record["start"])


def _event_record(event: Any, repeats: bool, zone: tzinfo) -> Json:
    start, end = (event[name].dt for name in ("DTSTART", "DTEND"))
    text = {name: str(event.get(name, "")).strip() for name in ("uid", "summary", "url", "location", "description")}
    # Occurrences share a UID. One that is moved keeps its first start, and so stays the same item.
    occurrence = _utc_text(event.get("RECURRENCE-ID", event["DTSTART"]).dt, zone) if repeats or not text["uid"] else ""
    when = f"{start:%Y-%m-%d %H:%M %Z}".strip() if isinstance(start, datetime) else f"{start:%Y-%m-%d}"
    cancelled = "Cancelled" if str(event.get("STATUS", "")).upper() == "CANCELLED" else ""
    return text | {
        "id": f"{text['uid'] or text['summary']} {occurrence}".strip(),
        "title": text["summary"],
        "start": _utc_text(start, zone),
        "end": _utc_text(end, zone),
        "date": _utc_text(start, zone),
        "content": "\n\n".join(
            filter(None, (" · ".join(filter(None, (cancelled, when, text["location"]))), text["description"]))
        ),
    }


def _utc_text(moment: date, zone: tzinfo) -> str:
    if not isinstance(moment, datetime):
        moment = datetime(moment.year, moment.month, moment.day, tzinfo=zone)
    return moment.replace(tzinfo=moment.tzinfo or zone).astimezone(UTC).isoformat()


def field(record: Mapping[str, Any], name: str) -> Any:
    """A field by its name or dotted path, or else by another name for the same role: `link` finds `url`."""
    value: Any = record
    for step in name.split("."):
        value = value.get(step) if isinstance(value, Mapping) else None
    if value is None and (names := next((names for names in ROLES.values() if name in names), None)):
        return role(record, names)
    return value


def role(record: Mapping[str, Any], names: tuple[str, ...]) -> Any:
    return next((record[name] for name in names if as_text(record.get(name))), None)


def as_text(value: Any, separator: str = ", ") -> str:
    match value:
        case None:
            return ""
        case str():
            return value.strip()
        case list() | tuple():
            return separator.join(filter(None, map(as_text, value)))
        case {"rendered": inner} | {"name": inner} | {"login": inner}:  # how APIs wrap a text or a person
            return as_text(inner)
    return json.dumps(value, ensure_ascii=False, sort_keys=True)
