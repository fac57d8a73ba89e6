"""Whether an entry that the store has not seen may be mailed."""

from datetime import datetime, timedelta

from frontier_assets.model import Entry, Novelty

BASELINE_WINDOW = timedelta(days=3)
# Publishers' clocks and time zones are often hours out.
_CLOCK_ERROR = timedelta(days=1)


def is_news(entry: Entry, baseline: bool, now: datetime) -> bool:
    """Outside a baseline, identity alone decides: no date hides an item."""
    if entry.novelty is Novelty.BACKLOG or (baseline and entry.novelty is Novelty.USUAL):
        dated = entry.published_at or entry.updated_at
        return dated is not None and now - BASELINE_WINDOW <= dated <= now + _CLOCK_ERROR
    return entry.novelty is not Novelty.NEVER
