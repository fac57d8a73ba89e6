"""What a period held, and which items an issue of the newsletter has used."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from frontier_assets.store.database import AMONG, Database, Statement, as_json, once
from frontier_assets.store.filters import SOURCES, Filters


@dataclass(frozen=True, slots=True)
class Period:
    """Ids."""

    items: list[int]
    changes: list[int]
    final_rules: list[int]


def set_issue(item_ids: Iterable[int], issue: int | None) -> Statement:
    sql = f"UPDATE items SET used_in_issue = ? WHERE id {AMONG}"
    return once(sql, issue, as_json(item_ids))


def used(db: Database, item_ids: Iterable[int]) -> set[int]:
    """An item is used too if another source's item with its link is."""
    rows = db.rows(
        f"""SELECT id FROM items WHERE id {AMONG} AND (used_in_issue IS NOT NULL OR EXISTS (
               SELECT 1 FROM items AS twin WHERE twin.link_key = items.link_key AND twin.source != items.source
                                                 AND twin.used_in_issue IS NOT NULL))""",
        as_json(item_ids),
    )
    return {row["id"] for row in rows}


def period(db: Database, since: datetime, before: datetime) -> Period:
    """The items are those above the archive tier that were published in it, or that first came as news in it."""
    dates = Filters(since=since, before=before)
    published, arguments = dates.where()
    first_seen, _ = dates.where("first_seen")
    detected, _ = dates.where("detected_at")
    rows = db.rows(
        f"""WITH found AS MATERIALIZED (
                SELECT id, tier FROM items INDEXED BY items_by_source WHERE source IN ({SOURCES}) AND {published}
                UNION SELECT id, tier FROM items INDEXED BY items_by_first_seen WHERE {first_seen} AND was_news)
            SELECT 'items' AS part, id FROM found WHERE tier != 'archive'
            UNION ALL SELECT 'final_rules', id FROM final_rules WHERE final_id IN (SELECT id FROM found)
            UNION ALL SELECT 'changes', docket_changes.id FROM docket_changes CROSS JOIN items ON items.id = item_id
                      WHERE {detected}""",
        *arguments,
    )
    return Period(*([row["id"] for row in rows if row["part"] == part] for part in ("items", "changes", "final_rules")))
