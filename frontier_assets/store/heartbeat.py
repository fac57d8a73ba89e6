"""What has happened since the last digest that arrived, and which dates have had theirs."""

from dataclasses import dataclass
from datetime import date, datetime

from msgspec import convert, json

from frontier_assets.store.database import Database, Statement, once

_MARK = "coalesce((SELECT {} FROM digests WHERE NOT carried_over ORDER BY day DESC LIMIT 1), 0)"


@dataclass(frozen=True, slots=True)
class Mishap:
    """A poll or a send that failed, or that left a remark."""

    source: str
    run_at: datetime
    error: str | None
    error_kind: str | None
    incidents: list[str]


def item_counts(db: Database) -> dict[str, int]:
    """New or changed items, by source."""
    rows = db.rows(
        f"""SELECT source, count(DISTINCT item_id) AS count
            FROM item_versions AS version NOT INDEXED CROSS JOIN items ON items.id = item_id
            WHERE version.id > {_MARK.format("last_version_id")} GROUP BY source"""
    )
    return {row["source"]: row["count"] for row in rows}


def mishaps(db: Database) -> list[Mishap]:
    rows = db.rows(
        f"""SELECT source, run_at, substr(error, 1, 500) AS error, error_kind, incidents FROM source_runs
            WHERE id > {_MARK.format("last_run_id")} AND (NOT ok OR incidents IS NOT NULL) ORDER BY id"""
    )
    return [convert({**row, "incidents": json.decode(row["incidents"] or "[]")}, Mishap) for row in rows]


def has_digest(db: Database, day: date) -> bool:
    return bool(db.rows("SELECT 1 FROM digests WHERE day = ?", day.isoformat()))


def record_digest(day: date, message_id: str) -> Statement:
    return once(
        """INSERT INTO digests (day, message_id, last_version_id, last_run_id)
           VALUES (?, ?, coalesce((SELECT max(id) FROM item_versions), 0),
                         coalesce((SELECT max(id) FROM source_runs), 0))""",
        day.isoformat(),
        message_id,
    )
