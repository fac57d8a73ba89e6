"""Reads items with their current versions, and records where the rules put them."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime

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
    return each(
        "UPDATE items SET tier = ?, category = ?, rule = ?, words = ?, score = ? WHERE id = ?",
        ((to.tier, to.category, to.rule, as_json(to.evidence), to.score, item_id) for item_id, to in placements),
    )


def _item(row: Row) -> Item:
    rule, words = Rule(row["rule"]), json.decode(row["words"])
    lab = words.pop(0) if rule in OWN_PAPER_RULES else None
    row["placement"] = Placement(Tier(row["tier"]), Category(row["category"]), rule, tuple(words), row["score"], lab)
    row["affiliations"] = json.decode(row["affiliations"] or "[]")
    return convert(row, Item, strict=False)
