"""Text that OCR made of scans. It is kept beside the versions, so that it never counts as a change."""

from datetime import date, datetime
from typing import NamedTuple

from frontier_assets.readers.documents.unreadable import SCANNED
from frontier_assets.store.database import Database, Statement, once, stamp
from frontier_assets.store.search import index

HAS_SCANS = "instr(details, 'a scan, with no text') OR instr(details, 'an image') OR instr(details, 'only pictures')"
_WAITING = f"""
    item_versions AS version INDEXED BY versions_with_scans CROSS JOIN items ON items.id = item_id
    WHERE ({HAS_SCANS}) AND kind = 'notice' AND version.id NOT IN (SELECT version_id FROM recognised_versions)"""
COUNT_WAITING = f"SELECT count(DISTINCT item_id) FROM {_WAITING} AND fetched_at >= ?"


class Progress(NamedTuple):
    """How far one file has been recognised."""

    done: int
    total: int
    text: str


def waiting(db: Database, limit: int) -> list[int]:
    """Versions with scans to recognise: those on the docket first, and then the newest."""
    order = "version.id NOT IN (SELECT version_id FROM docket), NOT was_news, fetched_at DESC, version.id"
    return [row["id"] for row in db.rows(f"SELECT version.id FROM {_WAITING} ORDER BY {order} LIMIT {limit}")]


def scanned_files(db: Database, version_id: int) -> dict[str, str]:
    """Each one's name, by its hash."""
    rows = db.rows(
        """SELECT json_extract(value, '$.sha256') AS sha256, json_extract(value, '$.name') AS name
           FROM item_versions, json_each(details, '$.files')
           WHERE item_versions.id = ? AND (instr(value, ?) OR instr(value, ?) OR instr(value, ?))""",
        version_id,
        *SCANNED,
    )
    return {row["sha256"]: row["name"] for row in rows if row["sha256"]}


def progress(db: Database, sha256: str) -> Progress | None:
    rows = db.rows("SELECT done, total, text FROM recognised_files WHERE sha256 = ?", sha256)
    return Progress(**rows[0]) if rows else None


def save_progress(sha256: str, to: Progress) -> Statement:
    return once("INSERT OR REPLACE INTO recognised_files (sha256, done, total, text) VALUES (?, ?, ?, ?)", sha256, *to)


def finish(db: Database, version_id: int, text: str, deadline: date | None, news_since: datetime) -> list[Statement]:
    """Give a version its text, and have its item placed again. A keyword in a recent one may yet make it due."""
    if db.rows("SELECT 1 FROM recognised_versions WHERE version_id = ?", version_id):
        return []  # another run was quicker
    day = deadline.isoformat() if deadline else None
    add = once("INSERT INTO recognised_versions (version_id, text, deadline) VALUES (?, ?, ?)", version_id, text, day)
    if not text:
        return [add]
    place_again = """UPDATE items SET unclassified = iif(was_news AND first_seen >= ?, 'once', 'quiet')
                     WHERE version_id = ? AND unclassified IS NULL"""
    return [
        add,
        once("UPDATE docket SET deadline = ? WHERE version_id = ? AND deadline IS NULL", day, version_id),
        once(place_again, stamp(news_since), version_id),
        index.index_recognised(db, version_id, text),
    ]
