"""Reads items with their current versions, and records where the rules put them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from functools import lru_cache

from msgspec import convert, json

from frontier_assets.model import OWN_PAPER_RULES, Category, Item, Placement, Rule, Tier
from frontier_assets.store.database import (
    AMONG,
    Database,
    Row,
    Statement,
    Value,
    as_json,
    each,
    moment,
    once,
    pages,
    stamp,
)

_WITH_VERSION = "items JOIN item_versions AS version ON version.id = items.version_id"
_SELECT = f"""
    SELECT items.id, source, kind, items.title, url, link_key, author, affiliations, summary, content, details,
           content_hash, number AS version, published_at, first_seen, tier, category, rule, words, score,
           title_en, summary_en, used_in_issue, was_news,
           coalesce((SELECT text FROM recognised_versions WHERE version_id = version.id), '') AS recognised
    FROM {_WITH_VERSION} WHERE items.id"""


def read(db: Database, where: str = "1", *arguments: Value, after: int = 0) -> Iterator[list[Item]]:
    """Items in pages, by id. `where` is SQL over `items` and its current `version`."""
    sizes = f"SELECT items.id, version.size FROM {_WITH_VERSION} WHERE {where}"
    for page in pages(db, _SELECT, sizes, *arguments, after=after):
        yield [_item(row) for row in page]


def by_id(db: Database, ids: Iterable[int]) -> list[Item]:
    if not (wanted := list(ids)):
        return []
    return [item for page in read(db, f"items.id {AMONG}", as_json(wanted)) for item in page]


def unclassified(db: Database) -> Iterator[list[Item]]:
    return read(db, "unclassified IS NOT NULL")


def first_seen_in(db: Database, window: tuple[datetime, datetime] | None) -> Iterator[list[Item]]:
    if not window:
        return read(db)
    # Ids rise with time, so the window is a range of them and each page is a short scan.
    start, end = map(stamp, window)
    [ids] = db.rows(
        "SELECT min(id) AS first, max(id) AS last FROM items WHERE first_seen >= ? AND first_seen < ?", start, end
    )
    where = "items.id <= ? AND +first_seen >= ? AND +first_seen < ?"
    return read(db, where, ids["last"], start, end, after=(ids["first"] or 1) - 1)


def oldest_seen(db: Database) -> datetime | None:
    return moment(db.rows("SELECT min(first_seen) AS oldest FROM items")[0]["oldest"])


def place_and_queue(placements: Sequence[tuple[int, Placement]]) -> list[Statement]:
    """Store the placements of unclassified items, and queue for the digest those of its tier that are news."""
    waiting = f"id {AMONG}"
    ids = as_json(item_id for item_id, _ in placements)
    queue = f"INSERT INTO reports (kind, ref) SELECT 'item', id FROM items WHERE {waiting} AND tier = 'digest'"
    return [
        place(placements),
        once(f"{queue} AND unclassified = 'once' ON CONFLICT DO NOTHING", ids),
        once(f"{queue} AND unclassified = 'again' ON CONFLICT DO UPDATE SET message_id = NULL", ids),
        once(f"UPDATE items SET unclassified = NULL WHERE {waiting}", ids),
    ]


def place(placements: Iterable[tuple[int, Placement]]) -> Statement:
    """Most items share their placement with many others, and one update for all costs half as much."""
    ids = defaultdict(list)
    for item_id, placement in placements:
        ids[placement].append(item_id)
    return each(
        f"UPDATE items SET tier = ?, category = ?, rule = ?, words = ?, score = ? WHERE id {AMONG}",
        ((to.tier, to.category, to.rule, as_json(to.evidence), to.score, as_json(ids[to])) for to in ids),
    )


def _item(row: Row) -> Item:
    row["placement"] = _placement(row["tier"], row["category"], row["rule"], row["words"], row["score"])
    row["affiliations"] = json.decode(row["affiliations"] or "[]")
    return convert(row, Item, strict=False)


@lru_cache(maxsize=256)
def _placement(tier: str, category: str, rule: str, evidence: str, score: float) -> Placement:
    words = json.decode(evidence)
    lab = words.pop(0) if rule in OWN_PAPER_RULES else None
    return Placement(Tier(tier), Category(category), Rule(rule), tuple(words), score, lab)
