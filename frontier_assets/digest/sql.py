"""What has happened since the last digest that arrived, which dates have had theirs, and which links were told."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime

from msgspec import json

from frontier_assets.digest.repeats import Told
from frontier_assets.model import Category
from frontier_assets.store.database import AMONG, Database, Statement, as_json, once

_MARK = "coalesce((SELECT {} FROM digests WHERE NOT carried_over ORDER BY day DESC LIMIT 1), 0)"


@dataclass(frozen=True, slots=True)
class Mishap:
    """A poll or a send that failed, or that left a remark."""

    source: str
    run_at: datetime
    error: str | None
    error_kind: str | None
    incidents: list[str]


@dataclass(frozen=True, slots=True)
class SinceLastDigest:
    counts: dict[str, int]  # new or changed items, by source
    mishaps: list[Mishap]


@dataclass(frozen=True, slots=True)
class DigestDay:
    has_digest: bool
    any_unsent: bool  # a digest of any date is still in the outbox


def since_last_digest(db: Database) -> SinceLastDigest:
    counts = f"""SELECT source, count(DISTINCT item_id) AS count
                 FROM item_versions AS version NOT INDEXED CROSS JOIN items ON items.id = item_id
                 WHERE version.id > {_MARK.format("last_version_id")} GROUP BY source"""
    mishaps = f"""SELECT json_object('source', source, 'run_at', run_at, 'error', substr(error, 1, 500),
                                     'error_kind', error_kind, 'incidents', json(coalesce(incidents, '[]'))) AS mishap
                  FROM source_runs WHERE id > {_MARK.format("last_run_id")} AND (NOT ok OR incidents IS NOT NULL)
                  ORDER BY id"""
    [row] = db.rows(
        f"""SELECT (SELECT json_group_object(source, count) FROM ({counts})) AS counts,
                   (SELECT json_group_array(json(mishap)) FROM ({mishaps})) AS mishaps"""
    )
    return SinceLastDigest(json.decode(row["counts"]), json.decode(row["mishaps"], type=list[Mishap]))


def digest_day(db: Database, day: date) -> DigestDay:
    [row] = db.rows(
        """SELECT EXISTS (SELECT 1 FROM digests WHERE day = ?) AS has_digest,
                  EXISTS (SELECT 1 FROM outbox WHERE body IS NOT NULL AND kind = 'digest') AS any_unsent""",
        day.isoformat(),
    )
    return DigestDay(bool(row["has_digest"]), bool(row["any_unsent"]))


def record_digest(day: date, message_id: str) -> Statement:
    return once(
        """INSERT INTO digests (day, message_id, last_version_id, last_run_id)
           VALUES (?, ?, coalesce((SELECT max(id) FROM item_versions), 0),
                         coalesce((SELECT max(id) FROM source_runs), 0))""",
        day.isoformat(),
        message_id,
    )


def told_links(db: Database, link_keys: Iterable[str]) -> list[Told]:
    """Items with these links that a digest or an alert has shown."""
    rows = db.rows(
        f"""SELECT id, link_key, source, title, category FROM items
           WHERE link_key {AMONG}
             AND (tier = 'alert' OR EXISTS (
                 SELECT 1 FROM reports WHERE kind = 'item' AND ref = +items.id AND message_id IS NOT NULL))""",
        as_json(link_keys),
    )
    return [Told(row["id"], row["link_key"], row["source"], row["title"], Category(row["category"])) for row in rows]
