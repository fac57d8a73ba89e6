"""Records which newsletter issue used which items."""

from collections.abc import Iterable

from frontier_assets.archive.lookup import find_items
from frontier_assets.model import InputError, Item
from frontier_assets.store.database import AMONG, Database, as_json, once
from frontier_assets.store.run import Run

_RECORD = f"""INSERT INTO uses (item_id, issue, version_id) SELECT id, ?, version_id FROM items WHERE id {AMONG}
              ON CONFLICT DO NOTHING"""
_FORGET = f"DELETE FROM uses WHERE issue = coalesce(?, issue) AND item_id {AMONG}"
_SET_LATEST = f"UPDATE items SET used_in_issue = (SELECT max(issue) FROM uses WHERE item_id = id) WHERE id {AMONG}"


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


def used_items(db: Database, item_ids: Iterable[int]) -> set[int]:
    """An item is used too if another source's item with its link is."""
    rows = db.rows(
        f"""SELECT id FROM items WHERE id {AMONG} AND (used_in_issue IS NOT NULL OR EXISTS (
               SELECT 1 FROM items AS twin WHERE twin.link_key = items.link_key AND twin.source != items.source
                                                 AND twin.used_in_issue IS NOT NULL))""",
        as_json(item_ids),
    )
    return {row["id"] for row in rows}
