"""Which notices hold drafts, and the final rules that those drafts became."""

import json
from collections.abc import Iterable, Sequence
from datetime import datetime

from frontier_assets.rulebook.match import Draft, FinalMatch
from frontier_assets.store.database import AMONG, Database, Row, Statement, as_json, each


def unchecked(db: Database, limit: int) -> list[Row]:
    """The `id` and `version_id` of the notices that are new or changed since the last check, oldest first."""
    return db.rows(
        """SELECT id, version_id FROM items INDEXED BY notices_by_version
           WHERE kind = 'notice' AND version_id > (SELECT coalesce(max(version_id), 0) FROM rule_notices)
           ORDER BY version_id LIMIT ?""",
        limit,
    )


def mark_checked(notices: Iterable[tuple[int, int, Sequence[str]]]) -> Statement:
    """Each is an item, its version, and the names of its drafts."""
    return each(
        "INSERT OR REPLACE INTO rule_notices (item_id, version_id, drafts) VALUES (?, ?, ?)",
        ((item_id, version_id, as_json(names) if names else None) for item_id, version_id, names in notices),
    )


def drafts(db: Database) -> list[Draft]:
    rows = db.rows(
        """SELECT item_id, drafts, coalesce(published_at, first_seen) AS dated
           FROM rule_notices CROSS JOIN items ON items.id = item_id WHERE drafts IS NOT NULL"""
    )
    return [
        Draft(row["item_id"], name, datetime.fromisoformat(row["dated"]))
        for row in rows
        for name in json.loads(row["drafts"])
    ]


def link(links: Sequence[FinalMatch]) -> Statement:
    """A draft keeps its first final, unless that could not be compared and a later one can."""
    return each(
        """INSERT INTO final_rules (draft_id, name, final_id, compared, summary) VALUES (?, ?, ?, ?, ?)
           ON CONFLICT (draft_id, name) DO UPDATE SET final_id = excluded.final_id, compared = 1,
                                                      summary = excluded.summary
           WHERE excluded.compared > compared""",
        ((one.draft.item_id, one.draft.name, one.final.id, one.compared, one.summary) for one in links),
    )


def queue_reports(links: Sequence[FinalMatch]) -> Statement:
    return each(
        """INSERT INTO reports (kind, ref)
           SELECT 'final_rule', id FROM final_rules WHERE draft_id = ? AND name = ? AND final_id = ?
           ON CONFLICT DO NOTHING""",
        ((one.draft.item_id, one.draft.name, one.final.id) for one in links),
    )


def by_id(db: Database, ids: Iterable[int]) -> list[Row]:
    return db.rows(f"SELECT * FROM final_rules WHERE id {AMONG} ORDER BY id", as_json(ids))
