"""arXiv's calendar, and which of the records that it sends are newly announced papers."""

import re
from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

from frontier_assets.sources.arxiv.oai import Paper

_EASTERN = ZoneInfo("America/New_York")
_CUTOFF_HOUR = 14
# A listing is announced the evening before its date, Eastern time, and has reached OAI-PMH by 04:00 UTC.
_READY_AFTER = timedelta(hours=4)
_USUAL_MODERATION = timedelta(days=14)
_DAY = timedelta(days=1)


def _working_day(day: date, step: timedelta) -> date:
    while day.weekday() >= 5:
        day += step
    return day


def latest_listing(now: datetime) -> date:
    """The date of the last listing that should be out, holidays aside."""
    return _working_day((now.astimezone(UTC) - _READY_AFTER).date(), -_DAY)


def listing_of(submitted_at: datetime) -> date:
    """The earliest listing that a submission can be in."""
    local = submitted_at.astimezone(_EASTERN)
    cutoff = _working_day(local.date() + _DAY * (local.hour >= _CUTOFF_HOUR), _DAY)
    return _working_day(cutoff + _DAY, _DAY)


def serial(paper_id: str) -> int:
    """A number that rises with the order of announcement; 0 for the ids used before 2007."""
    parts = re.fullmatch(r"(\d{4})\.(\d{4,5})", paper_id, re.ASCII)
    return int(parts[1]) * 100_000 + int(parts[2]) if parts else 0


def is_newly_announced(paper: Paper, last_harvest: date, highest_serial: int) -> bool:
    """Tell a new paper from an old one that was revised or edited.

    Ids are given out at announcement, however long moderation took; a late cross-list has a lower but recent one.
    A paper with several versions is new only if it was both announced and revised since the last complete harvest.
    """
    is_next = 0 < highest_serial < serial(paper.id)
    if paper.version > 1:
        return is_next and _is_recent(paper, last_harvest)
    return is_next or _is_recent(paper, min(last_harvest, paper.datestamp))


def _is_recent(paper: Paper, since: date) -> bool:
    has_new_id = serial(paper.id) // 100_000 >= int(f"{since:%y%m}")
    return has_new_id or paper.submitted_at.date() >= since - _USUAL_MODERATION


def why_no_papers(now: datetime, last_announced: date | None) -> str | None:
    """Why there are no new papers today, if there are none."""
    today, due = (now.astimezone(UTC) - _READY_AFTER).date(), latest_listing(now)
    if last_announced and last_announced >= today:
        return None
    if today > due and (last_announced is None or last_announced >= due):
        return "no announcement is due at the weekend"
    last = f"; the last was on {last_announced.day} {last_announced:%B}" if last_announced else ""
    return f"no announcement for {due:%A}, a working day: a holiday, or arXiv is late{last}"
