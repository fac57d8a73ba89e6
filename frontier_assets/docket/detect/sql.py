"""The docket: sightings waiting to be judged, each item's accepted version, and the changes found."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import date, datetime

from msgspec import Struct, convert, json

from frontier_assets.docket.content import Content
from frontier_assets.docket.detect.changes import AcceptedVersion, Change, Consultation, DoubtLine
from frontier_assets.docket.tracking import Doubt, Presence, SightingFacts, TrackedNotice
from frontier_assets.model import sha256
from frontier_assets.store import reports
from frontier_assets.store.database import (
    AMONG,
    CLOCK_ERROR,
    Database,
    Row,
    Statement,
    as_json,
    each,
    once,
    pages,
    stamp,
)


class QueuedSighting(Struct, frozen=True):
    """One poll's news of one notice, waiting to be judged."""

    id: int
    item_id: int
    source: str
    version_id: int
    digest: str
    presence: Presence
    tracked_before: TrackedNotice | None
    tracked: TrackedNotice
    accepted: AcceptedVersion | None  # as stored, before any queued sighting is judged
    doubt: Doubt | None


class AlertHistory(Struct, frozen=True):
    last_id: int
    messages: int  # alerts sent
    told: dict[str, str]  # a change's fingerprint -> the source that saw it first


def sightings(db: Database) -> list[QueuedSighting]:
    select = """
        SELECT sightings.id, sightings.item_id, items.source, sightings.version_id, version.content_hash AS digest,
               facts, watch, earlier, withdrawn, pending,
               docket.version_id AS accepted_id, accepted.content_hash AS accepted_hash
        FROM sightings JOIN items ON items.id = sightings.item_id
                       JOIN item_versions AS version ON version.id = sightings.version_id
                       LEFT JOIN notices ON notices.item_id = sightings.item_id
                       LEFT JOIN docket ON docket.item_id = sightings.item_id
                       LEFT JOIN item_versions AS accepted ON accepted.id = docket.version_id
        WHERE sightings.id"""
    sizes = "SELECT id, length(facts) + 1500 AS size FROM sightings"
    latest: dict[int, TrackedNotice] = {}
    queued = []
    for row in (row for page in pages(db, select, sizes, limit=5000) for row in page):
        facts = json.decode(row["facts"], type=SightingFacts)
        before = latest.get(row["item_id"]) or (row["watch"] and json.decode(row["watch"], type=TrackedNotice))
        latest[row["item_id"]] = tracked = facts.tracked or before
        identity = (row["id"], row["item_id"], row["source"], row["version_id"], row["digest"])
        queued.append(QueuedSighting(*identity, facts.presence, before, tracked, _accepted(row), facts.doubt))
    return queued


def contents(db: Database, version_ids: set[int]) -> dict[int, Content]:
    select = "SELECT id, title, content, details FROM item_versions WHERE id"
    sizes = f"SELECT id, size FROM item_versions WHERE id {AMONG}"
    rows = (row for page in pages(db, select, sizes, as_json(version_ids)) for row in page) if version_ids else ()
    return {row["id"]: Content.of(row["title"], row["content"], row["details"]) for row in rows}


def drop_sightings(last_id: int) -> Statement:
    return once("DELETE FROM sightings WHERE id <= ?", last_id)


def save_accepted(accepted: Mapping[int, AcceptedVersion | None]) -> list[Statement]:
    """None takes an item off the docket."""
    return [
        each("DELETE FROM docket WHERE item_id = ?", ((item_id,) for item_id, to in accepted.items() if not to)),
        each(
            """INSERT OR REPLACE INTO docket (item_id, version_id, deadline, withdrawn, pending, earlier)
               SELECT item_id, id, json_extract(details, '$.deadline'), ?, ?, ? FROM item_versions WHERE id = ?""",
            ((to.withdrawn, to.pending, as_json(sorted(to.earlier)), to.version_id) for to in accepted.values() if to),
        ),
    ]


def history(db: Database, since: datetime, now: datetime) -> AlertHistory:
    [row] = db.rows(
        """SELECT (SELECT max(id) FROM docket_changes) AS last_id, count(DISTINCT message_id) AS messages,
                  json_group_array(json_array(fingerprint, source)) AS told
           FROM (SELECT * FROM docket_changes WHERE detected_at > ? AND detected_at < ?
                 ORDER BY detected_at DESC, id DESC)""",
        stamp(since),
        stamp(now + CLOCK_ERROR),
    )
    return AlertHistory(row["last_id"] or 0, row["messages"], dict(json.decode(row["told"])))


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
    rows = (row for page in pages(db, select, sizes, as_json(wanted)) for row in page)
    return [convert(row | {"finding": json.decode(row["finding"])}, Change) for row in rows]


def save_doubts(
    raised: Iterable[tuple[int, Doubt]], settled: Iterable[tuple[int, Doubt]], now: datetime
) -> list[Statement]:
    """Each is an item and a doubt about it. None is told twice, and one that proved to be a change is not told."""
    rows = [(_doubt_id(item_id, doubt), item_id, doubt.before, doubt.after, stamp(now)) for item_id, doubt in raised]
    return [
        each("INSERT OR IGNORE INTO docket_doubts (id, item_id, was, now, seen_at) VALUES (?, ?, ?, ?, ?)", rows),
        reports.queue(reports.ReportKind.DOUBT, (row[0] for row in rows)),
        each("DELETE FROM docket_doubts WHERE id = ?", ((_doubt_id(*one),) for one in settled)),
    ]


def doubts(db: Database, ids: Sequence[str]) -> list[DoubtLine]:
    select = f"""SELECT min(item_id) AS item_id, source, title, url, was AS "before", now AS "after",
                        count(*) - 1 AS others
                 FROM docket_doubts AS doubt JOIN items ON items.id = item_id
                 WHERE doubt.id {AMONG} GROUP BY source, was, now ORDER BY 1, seen_at"""
    return convert(db.rows(select, as_json(ids)), list[DoubtLine]) if ids else []


def _doubt_id(item_id: int, doubt: Doubt) -> str:
    return sha256(f"{item_id}\n{doubt.before}\n{doubt.after}")[:20]


def open_consultations(db: Database, sources: Iterable[str], today: date) -> list[Consultation]:
    """Soonest first, and one for each link."""
    rows = db.rows(
        f"""WITH last AS (SELECT created_at FROM outbox WHERE channel = 'email' AND message_id = (
                             SELECT message_id FROM digests WHERE NOT carried_over ORDER BY last_run_id DESC LIMIT 1))
           SELECT min(item_id) AS item_id, source, title, title_en, url, deadline, words != '[]' AS has_keyword,
                  (SELECT CAST(julianday(deadline) - julianday(date(created_at, '+8 hours')) AS INTEGER)
                   FROM last WHERE created_at >= first_seen) AS days_left_before,
                  EXISTS (SELECT 1 FROM recognised_versions CROSS JOIN item_versions ON item_versions.id = version_id
                          WHERE version_id = docket.version_id
                            AND json_extract(details, '$.deadline') IS NULL) AS by_ocr
           FROM docket CROSS JOIN items ON items.id = item_id
           WHERE deadline >= ? AND NOT withdrawn AND source {AMONG}
           GROUP BY deadline, link_key ORDER BY deadline, 1""",
        today.isoformat(),
        as_json(sources),
    )
    counted = [row | {"days_left": (date.fromisoformat(row["deadline"]) - today).days} for row in rows]
    return convert(counted, list[Consultation], strict=False)


def _accepted(row: Row) -> AcceptedVersion | None:
    if not row["accepted_id"]:
        return None
    earlier = frozenset(json.decode(row["earlier"]))
    return AcceptedVersion(row["accepted_id"], row["accepted_hash"], earlier, bool(row["withdrawn"]), row["pending"])
