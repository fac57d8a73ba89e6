"""Keeps a link that several sources bring from being shown twice."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from frontier_assets.model import Category, Item, ItemKind
from frontier_assets.store.database import AMONG, Database, as_json

_ORDER = {category: position for position, category in enumerate(Category)}


class _ShownLink(NamedTuple):
    item_id: int
    source: str
    title: str
    category: Category


def without_repeats(db: Database, items: Sequence[Item]) -> list[Item]:
    """Drop items whose link was mailed before, or comes with another of `items`, in the same or an earlier section."""
    if not items:
        return []
    rows = db.rows(
        f"""SELECT id, link_key, source, title, category FROM items
           WHERE link_key {AMONG} AND (tier = 'alert' OR EXISTS (
               SELECT 1 FROM reports WHERE kind = 'item' AND ref = +items.id AND message_id IS NOT NULL))""",
        as_json({item.link_key for item in items if item.link_key}),
    )
    seen: defaultdict[str | None, list[_ShownLink]] = defaultdict(list)
    for row in rows:
        seen[row["link_key"]].append(_ShownLink(row["id"], row["source"], row["title"], Category(row["category"])))
    kept = []
    # A capture goes first in its section, because it carries the analyst's note.
    for item in sorted(items, key=lambda item: (_ORDER[item.placement.category], item.kind is not ItemKind.CAPTURE)):
        if not any(_repeats(item, earlier) for earlier in seen[item.link_key]):
            kept.append(item)
            if item.link_key:
                seen[item.link_key].append(_ShownLink(item.id, item.source, item.title, item.placement.category))
    return kept


def _repeats(item: Item, earlier: _ShownLink) -> bool:
    if item.kind is ItemKind.CAPTURE or item.id == earlier.item_id or item.is_update:
        return False
    if _ORDER[earlier.category] > _ORDER[item.placement.category]:
        return False
    # Within a source, identity has told the two apart; a changelog's entries all share one link.
    return earlier.source != item.source and (item.kind is not ItemKind.RELEASE or item.title == earlier.title)
