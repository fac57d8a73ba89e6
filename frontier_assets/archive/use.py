"""Records which newsletter issue used which items."""

import json
from collections.abc import Iterable
from typing import NamedTuple

from frontier_assets.archive.lookup import find_items
from frontier_assets.model import InputError, Item
from frontier_assets.store.database import AMONG, Database, as_json, once
from frontier_assets.store.run import Run

_RECORD = f"""INSERT INTO uses (item_id, issue, version_id) SELECT id, ?, version_id FROM items WHERE id {AMONG}
              ON CONFLICT DO NOTHING"""
_FORGET = f"DELETE FROM uses WHERE issue = coalesce(?, issue) AND item_id {AMONG}"
_SET_LATEST = f"UPDATE items SET used_in_issue = (SELECT max(issue) FROM uses WHERE item_id = id) WHERE id {AMONG}"


class Use(NamedTuple):
    issues: list[int]
    version_id: int  # the latest that was written about


def use_items(run: Run, references: Iterable[str], issue: int | None, *, undo: bool = False) -> list[Item]:
    """Mark all of the items or none. `undo` with no issue clears every use. Returns them as they were before."""
    found: dict[int, Item] = {}
    mistakes = []
    for reference in references:
        try:
            found |= {item.id: item for item in find_items(run, reference)}
        except InputError as error:
            mistakes.append(str(error))
    if mistakes:
        raise InputError("\n".join([*mistakes, "Nothing was changed."]))
    ids = as_json(found)
    run.db.apply([once(_FORGET if undo else _RECORD, issue, ids), once(_SET_LATEST, ids)])
    return list(found.values())


def uses_of(db: Database, item_ids: Iterable[int]) -> dict[int, Use]:
    """For those that were used. An item is used too if another source's item with its link is."""
    rows = db.rows(
        f"""SELECT items.id, json_group_array(DISTINCT issue) AS issues, max(uses.version_id) AS version_id
            FROM items CROSS JOIN uses ON uses.item_id IN (
                SELECT items.id UNION
                SELECT id FROM items AS twin WHERE twin.link_key = items.link_key AND twin.source != items.source)
            WHERE items.id {AMONG} GROUP BY items.id""",
        as_json(item_ids),
    )
    return {row["id"]: Use(sorted(json.loads(row["issues"])), row["version_id"]) for row in rows}
