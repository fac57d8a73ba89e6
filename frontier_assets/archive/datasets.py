"""The tables that can be exported, read a page at a time."""

from collections.abc import Iterator

from msgspec import Struct

from frontier_assets.archive.catalogue import Column, catalogue
from frontier_assets.filings.query import LISTED_AT
from frontier_assets.rulebook.lookup import with_rules
from frontier_assets.store.database import Row, offset_pages, pages
from frontier_assets.store.filters import Filters
from frontier_assets.store.run import Run

_AUTHORS_A_PAGE = 20_000
_RULES_A_PAGE = 5000
_CURRENT, _ITEM = "item_versions.id = version_id", "items.id = item_id"
_INTERNAL = {"link_key", "feed_key", "unclassified", "size", "fingerprint"}


class TableDataset(Struct, frozen=True):
    """A table, with some columns of another."""

    table: str
    other: str
    on: str  # what joins the two
    joined: tuple[str, ...]  # the columns taken from the other
    size: str  # of a row, in bytes
    dated: str | None = None  # the time that the date filters bound, in place of `published_on`

    @property
    def columns(self) -> list[Column]:
        own = [column for column in catalogue()[self.table] if column.name not in _INTERNAL]
        return own + [column for name in self.joined for column in catalogue()[self.other] if column.name == name]

    def read(self, run: Run, filters: Filters) -> Iterator[list[Row]]:
        names = ", ".join(f"{self.other if one.name in self.joined else self.table}.{one.name}" for one in self.columns)
        # With no index to choose, SQLite walks the ids in order, and does not sort all that passes for each page.
        tables = f"{self.table} NOT INDEXED CROSS JOIN {self.other} ON {self.on}"
        where, arguments = filters.where(self.dated)
        sizes = f"SELECT {self.table}.id, {self.size} AS size FROM {tables} WHERE {where}"
        return pages(run.db, f"SELECT {names} FROM {tables} WHERE {self.table}.id", sizes, *arguments)


class ViewDataset(Struct, frozen=True):
    """A view of the labs' papers, which is small and has no ids to page by."""

    view: str

    @property
    def columns(self) -> list[Column]:
        numbers = {"item_id", "papers"}
        return [one._replace(type="INTEGER" if one.name in numbers else "TEXT") for one in catalogue()[self.view]]

    def read(self, run: Run, filters: Filters) -> Iterator[list[Row]]:
        """A person passes the filters if any of their papers does."""
        where, arguments = filters.where()
        papers = "json_each(item_ids)" if self.view == "people" else "json_each(json_array(item_id))"
        passes = f"EXISTS (SELECT 1 FROM {papers} AS paper CROSS JOIN items ON items.id = paper.value WHERE {where})"
        sql = f"SELECT * FROM {self.view} WHERE {passes} ORDER BY lab, name, 3"
        return offset_pages(run.db, sql, *arguments, limit=_AUTHORS_A_PAGE)


class RulebookDataset(Struct, frozen=True):
    """A row passes the filters if any of its notices does."""

    table: str
    notices: str  # selects the ids of a row's items

    @property
    def columns(self) -> list[Column]:
        return [
            one._replace(type=one.type or ("INTEGER" if one.name == "id" else "TEXT"))
            for one in catalogue()[self.table]
        ]

    def read(self, run: Run, filters: Filters) -> Iterator[list[Row]]:
        where, arguments = filters.where()
        passes = f"EXISTS (SELECT 1 FROM items WHERE items.id IN ({self.notices}) AND {where})"
        sql = f"{with_rules(run)} SELECT * FROM {self.table} WHERE {passes} ORDER BY 1, 4, 2, 3"
        return offset_pages(run.db, sql, *arguments, limit=_RULES_A_PAGE)


DATASETS: dict[str, TableDataset | ViewDataset | RulebookDataset] = {
    "items": TableDataset("items", "item_versions", _CURRENT, ("content", "details"), "size + 500"),
    "versions": TableDataset("item_versions", "items", _ITEM, ("source", "url"), "size", "fetched_at"),
    "changes": TableDataset("docket_changes", "items", _ITEM, (), "3 * length(finding) + 500", "detected_at"),
    "filings": TableDataset("filings", "items", _ITEM, ("url",), "2000", LISTED_AT),
    "people": ViewDataset("people"),
    "authorships": ViewDataset("authorships"),
    "rules": RulebookDataset("rules", "SELECT item_id FROM rule_events WHERE rule_id = rules.id"),
    "rule_events": RulebookDataset("rule_events", "rule_events.item_id"),
}
