"""The tables that can be exported, read a page at a time."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count

from frontier_assets.archive.catalogue import Column, catalogue
from frontier_assets.store.database import Database, Row, pages
from frontier_assets.store.filters import DATED, Filters

_AUTHORS_A_PAGE = 20_000
_INTERNAL = {"link_key", "unclassified", "size", "fingerprint"}


@dataclass(frozen=True)
class TableDataset:
    """A table, with some columns of another."""

    table: str
    join: str
    joined: tuple[str, ...]  # further columns, as table.column
    size: str  # of a row, in bytes
    dated: str  # what the date filters bound

    @property
    def columns(self) -> list[Column]:
        return [column for _, column in self._sources]

    @property
    def _sources(self) -> list[tuple[str, Column]]:
        own = [(self.table, column) for column in catalogue()[self.table] if column.name not in _INTERNAL]
        wanted = (name.split(".") for name in self.joined)
        return own + [(table, one) for table, name in wanted for one in catalogue()[table] if one.name == name]

    def read(self, db: Database, filters: Filters) -> Iterator[list[Row]]:
        names = ", ".join(f"{table}.{column.name}" for table, column in self._sources)
        # With no index to choose, SQLite walks the ids in order, and does not sort all that passes for each page.
        tables = f"{self.table} NOT INDEXED CROSS JOIN {self.join}"
        where, arguments = filters.where(self.dated)
        sizes = f"SELECT {self.table}.id, {self.size} AS size FROM {tables} WHERE {where}"
        return pages(db, f"SELECT {names} FROM {tables} WHERE {self.table}.id", sizes, *arguments)


@dataclass(frozen=True)
class ViewDataset:
    """A view of the labs' papers, which is small and has no ids to page by."""

    view: str

    @property
    def columns(self) -> list[Column]:
        numbers = {"item_id", "papers"}
        return [one._replace(type="INTEGER" if one.name in numbers else "TEXT") for one in catalogue()[self.view]]

    def read(self, db: Database, filters: Filters) -> Iterator[list[Row]]:
        """A person passes the filters if any of their papers does."""
        where, arguments = filters.where()
        papers = "json_each(item_ids)" if self.view == "people" else "json_each(json_array(item_id))"
        passes = f"EXISTS (SELECT 1 FROM {papers} AS paper CROSS JOIN items ON items.id = paper.value WHERE {where})"
        sql = f"SELECT * FROM {self.view} WHERE {passes} ORDER BY lab, name, 3 LIMIT {_AUTHORS_A_PAGE}"
        for offset in count(0, _AUTHORS_A_PAGE):
            page = db.rows(f"{sql} OFFSET {offset}", *arguments)
            yield page
            if len(page) < _AUTHORS_A_PAGE:
                return


DATASETS: dict[str, TableDataset | ViewDataset] = {
    "items": TableDataset(
        "items",
        "item_versions ON item_versions.id = version_id",
        ("item_versions.content", "item_versions.details"),
        "size + 500",
        DATED,
    ),
    "versions": TableDataset(
        "item_versions", "items ON items.id = item_id", ("items.source", "items.url"), "size", "fetched_at"
    ),
    "changes": TableDataset(
        "docket_changes", "items ON items.id = item_id", (), "3 * length(finding) + 500", "detected_at"
    ),
    "people": ViewDataset("people"),
    "authorships": ViewDataset("authorships"),
}
