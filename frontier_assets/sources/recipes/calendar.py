"""The events of an iCalendar file that fall in a window, each occurrence as a record."""

from datetime import UTC, date, datetime, timedelta, tzinfo
from typing import Any

import icalendar
import recurring_ical_events

from frontier_assets.model import Cause, Json, SourceError

# Expanding these from an old start would take hours.
_TOO_OFTEN = (b"FREQ=SECONDLY", b"FREQ=MINUTELY")


def event_records(text: str, now: datetime, days: int, zone: tzinfo) -> list[Json]:
    """Events under way, or starting within `days`. `zone` is for times that name none."""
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
    records = [_record(event, str(event.get("UID")) in repeating, zone) for event in events]
    return sorted(records, key=lambda record: record["start"])


def _record(event: Any, repeats: bool, zone: tzinfo) -> Json:
    start, end = (event[name].dt for name in ("DTSTART", "DTEND"))
    text = {name: str(event.get(name, "")).strip() for name in ("uid", "summary", "url", "location", "description")}
    # Occurrences share a UID. One that is moved keeps its first start, and so stays the same item.
    occurrence = _stamp(event.get("RECURRENCE-ID", event["DTSTART"]).dt, zone) if repeats or not text["uid"] else ""
    when = f"{start:%Y-%m-%d %H:%M %Z}".strip() if isinstance(start, datetime) else f"{start:%Y-%m-%d}"
    cancelled = "Cancelled" if str(event.get("STATUS", "")).upper() == "CANCELLED" else ""
    return text | {
        "id": f"{text['uid'] or text['summary']} {occurrence}".strip(),
        "title": text["summary"],
        "start": _stamp(start, zone),
        "end": _stamp(end, zone),
        "date": _stamp(start, zone),
        "content": "\n\n".join(
            filter(None, (" · ".join(filter(None, (cancelled, when, text["location"]))), text["description"]))
        ),
    }


def _stamp(moment: date, zone: tzinfo) -> str:
    if not isinstance(moment, datetime):
        moment = datetime(moment.year, moment.month, moment.day, tzinfo=zone)
    return moment.replace(tzinfo=moment.tzinfo or zone).astimezone(UTC).isoformat()
