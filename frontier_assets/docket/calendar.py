"""Deadlines as iCalendar events. An alert's event and the calendar's are one event, because they share a UID."""

import re
from collections.abc import Iterable
from datetime import UTC, date, datetime, timedelta

from msgspec import Struct

from frontier_assets.docket.detect.changes import Change, Kind
from frontier_assets.model import sha256
from frontier_assets.readers.rule_names import name_key, quoted_names
from frontier_assets.text.plain import one_line

# A line holds 75 bytes with the space that continues it. It ends neither within a character nor, since some clients
# misread that, within an escape.
_FOLD = re.compile(rb".{1,74}(?![\x80-\xbf])(?<![^\\]\\(?=.))")


class Event(Struct, frozen=True, kw_only=True):
    """One whole day. Of two events with one `identity`, the higher `sequence` replaces the other."""

    identity: str
    sequence: int
    day: date
    summary: str
    description: str
    url: str | None
    changed_at: datetime
    cancelled: bool = False


def deadline_identity(item_id: int, title: str) -> str:
    """The draft's name, so that a copy on another board, or a notice of an extension, is the same event."""
    names = quoted_names(title)
    return f"deadline {name_key(names[0]) if names else item_id}"


def deadline_event(
    item_id: int, title: str, url: str | None, day: date, sequence: int, changed_at: datetime, *, cancelled: bool
) -> Event:
    return Event(
        identity=deadline_identity(item_id, title),
        sequence=sequence,
        day=day,
        summary=f"Comments close: {'、'.join(quoted_names(title)) or title}",
        description=f"{title}\nThe last day for comments, in Beijing.",
        url=url,
        changed_at=changed_at,
        cancelled=cancelled,
    )


def events_of(changes: Iterable[Change]) -> list[Event]:
    """The ids of versions and of changes both rise with time, so their sum does too."""
    events = (
        deadline_event(
            one.item_id,
            one.title,
            one.url,
            one.deadline,
            one.version_id + one.id,
            one.detected_at,
            cancelled=one.finding.kind is Kind.WITHDRAWN,
        )
        for one in changes
        if one.deadline
    )
    return list({one.identity: one for one in sorted(events, key=lambda one: (not one.cancelled, one.day))}.values())


def as_icalendar(events: Iterable[Event], **properties: str) -> str:
    """RFC 5545. Every event has one shape, which the icalendar package takes twenty times as long to write."""
    lines = ["BEGIN:VCALENDAR", "VERSION:2.0", "PRODID:-//Parallel Frontier//EN", "METHOD:PUBLISH"]
    lines += (_folded(f"{name}:{_escaped(value)}") for name, value in properties.items())
    for event in sorted(events, key=lambda one: (one.day, one.identity)):
        lines += _lines(event)
    return "\r\n".join([*lines, "END:VCALENDAR", ""])


def _lines(event: Event) -> list[str]:
    description = f"{event.description}\n{event.url or ''}"
    return [
        "BEGIN:VEVENT",
        _folded(f"SUMMARY:{_escaped(one_line(event.summary))}"),
        f"DTSTART;VALUE=DATE:{_compact(event.day)}",
        f"DTEND;VALUE=DATE:{_compact(event.day + timedelta(days=1))}",
        f"DTSTAMP:{_compact(event.changed_at.astimezone(UTC))[:15]}Z",
        f"UID:{sha256(event.identity)[:32]}@parallel-frontier",
        f"SEQUENCE:{event.sequence}",
        _folded(f"DESCRIPTION:{_escaped(description)}"),
        f"STATUS:{'CANCELLED' if event.cancelled else 'CONFIRMED'}",
        "TRANSP:TRANSPARENT",
        *([_folded(f"URL:{one_line(event.url)}")] if event.url else ()),
        "END:VEVENT",
    ]


def _compact(when: date) -> str:
    return when.isoformat().replace("-", "").replace(":", "")


def _escaped(text: str) -> str:
    marked = text.replace("\\", r"\\").replace(";", r"\;").replace(",", r"\,")
    return r"\n".join(map(one_line, marked.splitlines()))


def _folded(line: str) -> str:
    return b"\r\n ".join(_FOLD.findall(line.encode())).decode()
