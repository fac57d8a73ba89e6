"""An item's versions, past and present."""

import json
from dataclasses import dataclass
from datetime import datetime

from frontier_assets.model import Json
from frontier_assets.store.database import Database


@dataclass(frozen=True, slots=True)
class Version:
    id: int
    number: int
    content_hash: str
    fetched_at: datetime
    title: str


def versions(db: Database, item_id: int) -> list[Version]:
    rows = db.rows(
        "SELECT id, number, content_hash, fetched_at, title FROM item_versions WHERE item_id = ? ORDER BY number",
        item_id,
    )
    return [Version(fetched_at=datetime.fromisoformat(row.pop("fetched_at")), **row) for row in rows]


def content(db: Database, version: Version) -> tuple[str, Json]:
    """Its text and details."""
    [row] = db.rows("SELECT content, details FROM item_versions WHERE id = ?", version.id)
    return row["content"], json.loads(row["details"])
