from datetime import UTC, date, datetime

import icalendar
import pytest
import vobject

from frontier_assets.docket.calendar import Event, as_icalendar
from frontier_assets.model import BEIJING

CHANGED = datetime(2026, 10, 5, 7, 30, 15, 999, tzinfo=BEIJING)
URL = "https://example.org/a,b;c?q=" + "x" * 80


def event(text, **fields):
    usual = {"identity": text, "sequence": 7, "day": date(2026, 12, 31), "url": URL, "changed_at": CHANGED}
    return Event(summary=text, description=f"{text}\n{text}", **usual | fields)


@pytest.mark.parametrize("text", ["办法", "𠮷é", r"C:\new,a;b", "\\" * 90, "x\\", '"END:VEVENT"'])
def test_two_parsers_read_back_what_was_written_wherever_a_line_folds(text):
    texts = sorted("x" * shift + text * 30 for shift in range(75))
    written = as_icalendar(map(event, texts), **{"X-WR-CALNAME": "日历" * 30})
    for line in written.split("\r\n"):
        assert len(line.encode()) <= 75 and len(line.splitlines()) <= 1
    expected = [(one, f"{one}\n{one}\n{URL}") for one in texts]
    assert [(one.summary.value, one.description.value) for one in vobject.readOne(written).vevent_list] == expected
    calendar = icalendar.Calendar.from_ical(written)
    assert [(one["summary"], one["description"]) for one in calendar.events] == expected
    assert calendar["X-WR-CALNAME"] == "日历" * 30 and {one["url"] for one in calendar.events} == {URL}


def test_an_event_is_one_whole_day_and_is_stamped_in_utc():
    written = as_icalendar([event("办法", url=None, cancelled=True)])
    assert vobject.readOne(written).validate(raiseException=True)
    [read] = icalendar.Calendar.from_ical(written).events
    assert (read.start, read.end) == (date(2026, 12, 31), date(2027, 1, 1))
    assert read["dtstamp"].dt == datetime(2026, 10, 4, 23, 30, 15, tzinfo=UTC)
    assert (read["sequence"], read["status"], "url" in read) == (7, "CANCELLED", False)


@pytest.mark.parametrize("end", ["\r\n", "\n", "\r", "\u2028", "\x85"])
def test_a_line_end_in_a_title_or_link_starts_no_property(end):
    text = f"办法\x00{end}ATTENDEE:mailto:a@example.org"
    [read] = icalendar.Calendar.from_ical(as_icalendar([event(text, url=f"{URL}{end}ATTENDEE:b")])).events
    assert "attendee" not in read and read["summary"] == "办法 ATTENDEE:mailto:a@example.org"
