"""Who published the links that were captured by hand."""

from datetime import datetime

from frontier_assets.store.database import Database, stamp


def often_captured(db: Database, since: datetime, times: int) -> list[str]:
    """Publishers captured so often that have never been suggested, and whose links no other source brought."""
    rows = db.rows(
        """SELECT json_extract(item_versions.details, '$.publisher') AS publisher
           FROM items INDEXED BY items_captured JOIN item_versions ON item_versions.id = items.version_id
           WHERE items.kind = 'capture' AND items.first_seen >= ? AND publisher IS NOT NULL
               AND NOT EXISTS (SELECT 1 FROM reports WHERE reports.kind = 'suggestion' AND ref = publisher)
               AND NOT EXISTS (SELECT 1 FROM items AS other
                               WHERE other.link_key = items.link_key AND other.kind != 'capture')
           GROUP BY publisher HAVING count(DISTINCT items.link_key) >= ?""",
        stamp(since),
        times,
    )
    return [row["publisher"] for row in rows]


def followed(db: Database) -> list[str]:
    return [row["url"] for row in db.rows("SELECT url FROM feeds WHERE active")]
