"""The day under which an item is cited and filtered, stored as `items.published_on`."""

from datetime import date, datetime
from zoneinfo import ZoneInfo

from frontier_assets.model import BEIJING, ItemKind
from frontier_assets.store.database import Database, as_json, moment, once

_PAGE_ROWS = 20_000
_READ = (
    f"SELECT id, kind, published_at, first_seen, published_on FROM items WHERE id > ? ORDER BY id LIMIT {_PAGE_ROWS}"
)
_WRITE = """UPDATE items SET published_on = json_extract(day.value, '$[1]')
            FROM json_each(?) AS day WHERE items.id = json_extract(day.value, '$[0]')"""


def published_on(kind: str, published_at: datetime | None, first_seen: datetime, zone: ZoneInfo) -> date:
    """The day printed on a notice, and otherwise the day in the user's time zone."""
    when = published_at or first_seen
    try:
        return when.astimezone(BEIJING if published_at and kind == ItemKind.NOTICE else zone).date()
    except OverflowError:  # the first or last day of the calendar
        return when.date()


def redate(db: Database, zone: ZoneInfo) -> None:
    """Give every item its day in this time zone."""
    after = 0
    while page := db.rows(_READ, after):
        wrong = []
        for row in page:
            times = moment(row["published_at"]), datetime.fromisoformat(row["first_seen"])
            if (day := published_on(row["kind"], *times, zone).isoformat()) != row["published_on"]:
                wrong.append((row["id"], day))
        if wrong:
            db.apply([once(_WRITE, as_json(wrong))])
        after = page[-1]["id"]
