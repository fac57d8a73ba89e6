"""How many rows the store holds for each day."""

from collections import Counter, defaultdict
from datetime import date, datetime

from msgspec import Struct

from frontier_assets.store.database import stamp
from frontier_assets.store.run import Run


class DatedRows(Struct, frozen=True):
    """A table whose rows each belong to a day. The fields are SQL, and never a user's text."""

    table: str
    time: str
    group: str = "''"
    where: str = "1"

    def count(self, run: Run, start: datetime, end: datetime) -> defaultdict[date, Counter[str]]:
        """The rows of each day in the user's time zone, by group."""
        days: defaultdict[date, Counter[str]] = defaultdict(Counter)
        # The rows of one run share its time, so there are few groups.
        for row in run.db.rows(
            f"""SELECT {self.time} AS time, {self.group} AS name, count(*) AS count FROM {self.table}
                WHERE {self.time} >= ? AND {self.time} < ? AND {self.where} GROUP BY 1, 2""",
            stamp(start),
            stamp(end),
        ):
            day = datetime.fromisoformat(row["time"]).astimezone(run.settings.timezone).date()
            days[day][row["name"]] += row["count"]
        return days
