"""The docket: sightings waiting to be judged, where each item stands, and the changes found."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime

from msgspec import json

from frontier_assets.docket.detect.changes import Change, Consultation, Finding, Standing
from frontier_assets.docket.tracking import Facts, Watch
from frontier_assets.store.database import AMONG, Database, Row, Statement, as_json, each, once, pages, stamp


@dataclass(frozen=True, slots=True, kw_only=True)
class Seen:
    """One sighting, with the item as it stood before any that are waiting."""

    id: int
    item_id: int
    source: str
    version_id: int
    digest: str
    facts: Facts
    watch: Watch | None
    standing: Standing | None


@dataclass(frozen=True, slots=True)
class History:
    last_id: int
    messages: int
    told: dict[str, str]  # a change's fingerprint -> the source that saw it first


def sightings(db: Database) -> list[Seen]:
    select = """
        SELECT sightings.id, sightings.item_id, items.source, sightings.version_id, version.content_hash, facts, watch,
               docket.version_id AS accepted_id, accepted.content_hash AS accepted_hash, earlier, withdrawn, pending
        FROM sightings JOIN items ON items.id = sightings.item_id
                       JOIN item_versions AS version ON version.id = sightings.version_id
                       LEFT JOIN notices ON notices.item_id = sightings.item_id
                       LEFT JOIN docket ON docket.item_id = sightings.item_id
                       LEFT JOIN item_versions AS accepted ON accepted.id = docket.version_id
        WHERE sightings.id"""
    sizes = "SELECT id, length(facts) + 1500 AS size FROM sightings"
    return [_seen(row) for page in pages(db, select, sizes, limit=5000) for row in page]


def drop_sightings(last_id: int) -> Statement:
    return once("DELETE FROM sightings WHERE id <= ?", last_id)


def stand(standings: Mapping[int, Standing | None]) -> list[Statement]:
    """None takes an item off the docket."""
    return [
        each("DELETE FROM docket WHERE item_id = ?", ((item_id,) for item_id, to in standings.items() if not to)),
        each(
            """INSERT OR REPLACE INTO docket (item_id, version_id, deadline, withdrawn, pending, earlier)
               SELECT item_id, id, json_extract(details, '$.deadline'), ?, ?, ? FROM item_versions WHERE id = ?""",
            ((to.withdrawn, to.pending, as_json(sorted(to.earlier)), to.version_id) for to in standings.values() if to),
        ),
    ]


def history(db: Database, since: datetime) -> History:
    [row] = db.rows(
        """SELECT (SELECT max(id) FROM docket_changes) AS last_id, count(DISTINCT message_id) AS messages,
                  json_group_array(json_array(fingerprint, source)) AS told
           FROM (SELECT * FROM docket_changes WHERE detected_at > ? ORDER BY detected_at DESC, id DESC)""",
        stamp(since),
    )
    return History(row["last_id"] or 0, row["messages"], dict(json.decode(row["told"])))


def record(changes: Sequence[Change]) -> list[Statement]:
    rows = [
        (
            *(change.id, change.item_id, change.version_id, change.source, change.url, change.title),
            *(change.finding.kind, change.finding.summary, change.deadline.isoformat() if change.deadline else None),
            *(json.encode(change.finding).decode(), change.fingerprint, stamp(change.detected_at), change.message_id),
        )
        for change in changes
    ]
    return [
        each(
            """INSERT INTO docket_changes (id, item_id, version_id, source, url, title, kind, summary, deadline,
                                           finding, fingerprint, detected_at, message_id)
               VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)""",
            rows,
        ),
        each(
            "UPDATE items SET tier = 'alert', category = 'regulation', rule = 'docket' WHERE id = ?",
            ((change.item_id,) for change in changes),
        ),
    ]


def changes(db: Database, ids: Iterable[int]) -> list[Change]:
    if not (wanted := list(ids)):
        return []
    sizes = f"SELECT id, 3 * length(finding) AS size FROM docket_changes WHERE id {AMONG}"
    select = """SELECT change.*, title_en FROM docket_changes AS change
                LEFT JOIN items ON items.id = change.item_id AND items.title = change.title WHERE change.id"""
    return [_change(row) for page in pages(db, select, sizes, as_json(wanted)) for row in page]


def open_consultations(db: Database, sources: Iterable[str], today: date) -> list[Consultation]:
    """Soonest first, and one for each link."""
    rows = db.rows(
        f"""SELECT min(item_id) AS item_id, source, title, title_en, url, deadline
           FROM docket JOIN items ON items.id = item_id
           WHERE deadline >= ? AND NOT withdrawn AND source {AMONG}
           GROUP BY deadline, link_key ORDER BY deadline, 1""",
        today.isoformat(),
        as_json(sources),
    )
    deadlines = [date.fromisoformat(row.pop("deadline")) for row in rows]
    return [
        Consultation(**row, deadline=day, days_left=(day - today).days)
        for row, day in zip(rows, deadlines, strict=True)
    ]


def _seen(row: Row) -> Seen:
    standing = row["accepted_id"] and Standing(
        version_id=row["accepted_id"],
        digest=row["accepted_hash"],
        earlier=frozenset(json.decode(row["earlier"])),
        withdrawn=bool(row["withdrawn"]),
        pending=row["pending"],
    )
    return Seen(
        id=row["id"],
        item_id=row["item_id"],
        source=row["source"],
        version_id=row["version_id"],
        digest=row["content_hash"],
        facts=json.decode(row["facts"], type=Facts),
        watch=row["watch"] and json.decode(row["watch"], type=Watch),
        standing=standing,
    )


def _change(row: Row) -> Change:
    return Change(
        id=row["id"],
        item_id=row["item_id"],
        version_id=row["version_id"],
        source=row["source"],
        title=row["title"],
        url=row["url"],
        deadline=row["deadline"] and date.fromisoformat(row["deadline"]),
        finding=json.decode(row["finding"], type=Finding),
        fingerprint=row["fingerprint"],
        detected_at=datetime.fromisoformat(row["detected_at"]),
        message_id=row["message_id"],
        title_en=row["title_en"],
    )
