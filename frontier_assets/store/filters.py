"""The filters that search, export and the review share, as SQL over `items`."""

from datetime import datetime

from msgspec import Struct

from frontier_assets.model import Category, Tier
from frontier_assets.store.database import Database, Value, as_json, stamp

# Every source that has items, found by stepping from one name to the next in an index.
SOURCES = """
    WITH RECURSIVE names (name) AS (
        SELECT min(source) FROM items
        UNION ALL SELECT (SELECT min(source) FROM items WHERE source > name) FROM names WHERE name IS NOT NULL)
    SELECT name FROM names WHERE name IS NOT NULL"""


class Filters(Struct, frozen=True, kw_only=True):
    sources: tuple[str, ...] = ()
    categories: tuple[Category, ...] = ()
    tiers: tuple[Tier, ...] = ()
    since: datetime | None = None  # both are midnights in the user's time zone
    before: datetime | None = None
    item_ids: tuple[int, ...] | None = None

    def __bool__(self) -> bool:
        return any((self.sources, self.categories, self.tiers, self.since, self.before, self.item_ids is not None))

    def where(self, dated: str | None = None) -> tuple[str, list[Value]]:
        """The condition and its numbered arguments. The dates bound the time `dated`, or else `published_on`."""
        if not self:
            return "1", []
        # Naming every tier and category lets SQLite step through the index to the dates.
        choices = {
            "source": self.sources,
            "tier": self.tiers or tuple(Tier),
            "category": self.categories or tuple(Category),
        }
        bounds = {">=": self.since, "<": self.before}
        arguments: list[Value] = []

        def bind(value: str) -> str:
            arguments.append(str(value))
            return f"?{len(arguments)}"

        terms = [f"items.{column} IN ({', '.join(map(bind, values))})" for column, values in choices.items() if values]
        if self.item_ids is not None:
            terms.append(f"+items.id IN (SELECT value FROM json_each({bind(as_json(self.item_ids))}))")
        for sign, bound in bounds.items():
            if bound:
                terms.append(
                    f"{dated or 'items.published_on'} {sign} {bind(stamp(bound) if dated else str(bound.date()))}"
                )
        return " AND ".join(terms), arguments


def stored_sources(db: Database) -> list[str]:
    return [row["name"] for row in db.rows(SOURCES)]
