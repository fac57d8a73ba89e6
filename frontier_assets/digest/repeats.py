"""One line for one link seen twice."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from frontier_assets.model import Category, Item, ItemKind

_ORDER = {category: position for position, category in enumerate(Category)}


class Told(NamedTuple):
    """A link that the reader has been given."""

    item_id: int
    link_key: str
    source: str
    title: str
    category: Category


def without_repeats(items: Iterable[Item], told: Iterable[Told]) -> list[Item]:
    """Drop items whose link is told already, or by another of `items`, in the same or an earlier section."""
    seen: defaultdict[str | None, list[Told]] = defaultdict(list)
    for earlier in told:
        seen[earlier.link_key].append(earlier)
    kept = []
    # A capture goes first in its section, because it carries the analyst's note.
    for item in sorted(items, key=lambda item: (_ORDER[item.placement.category], item.kind is not ItemKind.CAPTURE)):
        if not any(_repeats(item, earlier) for earlier in seen[item.link_key]):
            kept.append(item)
            if item.link_key:
                seen[item.link_key].append(
                    Told(item.id, item.link_key, item.source, item.title, item.placement.category)
                )
    return kept


def _repeats(item: Item, earlier: Told) -> bool:
    if item.kind is ItemKind.CAPTURE or item.id == earlier.item_id or item.is_update:
        return False
    if _ORDER[earlier.category] > _ORDER[item.placement.category]:
        return False
    # Within a source, identity has told the two apart; a changelog's entries all share one link.
    return earlier.source != item.source and (item.kind is not ItemKind.RELEASE or item.title == earlier.title)
