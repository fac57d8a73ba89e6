"""Deadlines as iCalendar events. An alert's event and the calendar's are one event, because they share a UID."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from frontier_assets.docket.detect.changes import Change, Kind
from frontier_assets.model import sha256
from frontier_assets.readers.rule_names import name_key, quoted_names
from frontier_assets.text.plain import one_line


@dataclass(frozen=True, slots=True, kw_only=True)
class Event:
    """One whole day. Of two events with one `identity`, the higher `sequence` replaces the other."""

    identity: str
    sequence: int
    day: date
    summary: str
    description: str
    url: str | None
    changed_at: datetime
    cancelled: bool = False


def deadline_event(
    item_id: int, title: str, url: str | None, day: date, sequence: int, changed_at: datetime, *, cancelled: bool
) -> Event:
    """Known by the draft's name, so that a copy on another board, or a notice of an extension, is the same event."""
    names = quoted_names(title)
    return Event(
        identity=f"deadline {name_key(names[0]) if names else item_id}",
        sequence=sequence,
        day=day,
        summary=f"Comments close: {'、'.join(names) or title}",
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
    import icalendar  # slow to import, and most runs write no event

    calendar = icalendar.Calendar({"version": "2.0", "prodid": "-//Parallel Frontier//EN", "method": "PUBLISH"})
    calendar.update(properties)
    for event in sorted(events, key=lambda one: (one.day, one.identity)):
        fields = {
            "uid": f"{sha256(event.identity)[:32]}@parallel-frontier",
            "sequence": event.sequence,
            "dtstamp": event.changed_at,
            "dtstart": event.day,
            "dtend": event.day + timedelta(days=1),
            "summary": one_line(event.summary),
            "description": "\n".join(map(one_line, f"{event.description}\n{event.url or ''}".splitlines())),
            "status": "CANCELLED" if event.cancelled else "CONFIRMED",
            "transp": "TRANSPARENT",
        }
        component = icalendar.Event()
        for name, value in (fields | ({"url": one_line(event.url)} if event.url else {})).items():
            component.add(name, value)
        calendar.add_component(component)
    return str(calendar.to_ical().decode())
