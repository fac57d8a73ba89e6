"""Stored vectors. The embedded versions always form one range of ids, so finding the next needs no scan."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from frontier_assets.store.database import AMONG, Database, Row, Statement, as_json, each, once, pages
from frontier_assets.store.filters import Filters


class Pending(NamedTuple):
    version_id: int
    size: int


def stored_method(db: Database) -> str | None:
    """All rows have the same one."""
    return next((row["method"] for row in db.rows("SELECT method FROM embeddings LIMIT 1")), None)


def pending(db: Database, method: str, limit: int) -> list[Pending]:
    """Current versions with no vectors: those after the range, going up, then those before it, going down."""
    current = "SELECT version_id, size FROM items JOIN item_versions AS version ON version.id = version_id"
    edge = (
        "SELECT version_id FROM embeddings WHERE version_id = (SELECT {}(version_id) FROM embeddings) AND method = ?1"
    )
    rows = db.rows(
        f"""SELECT * FROM ({current} WHERE version_id > ({edge.format("max")}) ORDER BY version_id LIMIT ?2)
            UNION ALL
            SELECT * FROM ({current} WHERE version_id < coalesce(({edge.format("min")}), 1 << 62)
                           ORDER BY version_id DESC LIMIT ?2)""",
        method,
        limit,
    )
    return [Pending(row["version_id"], row["size"]) for row in rows]


def texts(db: Database, version_ids: Sequence[int], longest: int) -> Iterator[list[Row]]:
    """Pages of `id`, `title` and `text`."""
    select = f"""SELECT version.id, version.title, substr(summary || char(10) || content, 1, {longest}) AS text
                 FROM item_versions AS version JOIN items ON items.id = item_id WHERE version.id"""
    sizes = f"SELECT id, size FROM item_versions WHERE id {AMONG}"
    return pages(db, select, sizes, as_json(version_ids), limit=len(version_ids) + 1)


def save(method: str, vectors: Iterable[tuple[int, bytes]]) -> list[Statement]:
    """Vectors made another way go in the same transaction, so the old ones serve until there are new ones."""
    return [
        once("DELETE FROM embeddings WHERE (SELECT method FROM embeddings LIMIT 1) != ?", method),
        each(
            "INSERT INTO embeddings (version_id, method, size, vectors) VALUES (?, ?, ?, ?)",
            ((version_id, method, len(packed), packed) for version_id, packed in vectors),
        ),
    ]


def read(db: Database, filters: Filters) -> Iterator[list[Row]]:
    """Pages of `item_id` and `vectors`, for the items that pass the filters."""
    where, arguments = filters.where()
    current = "embeddings CROSS JOIN items INDEXED BY items_by_version USING (version_id)"
    select = f"SELECT version_id AS id, items.id AS item_id, vectors FROM {current} WHERE version_id"
    return pages(db, select, f"SELECT version_id AS id, size FROM {current} WHERE {where}", *arguments)
