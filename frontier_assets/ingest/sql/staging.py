"""The two queues between fetching and versioning. A row leaves one in the transaction that stores its result."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import TypeVar

import msgspec

from frontier_assets.model import Batch, Entry, NormalizedEntry
from frontier_assets.store.database import AMONG, Database, Statement, as_json, each, once, pages

B = TypeVar("B", Batch[Entry], Batch[NormalizedEntry])


def encode(row: Batch[Entry] | Batch[NormalizedEntry]) -> str:
    return msgspec.json.encode(row).decode()


def append_raw(payload: str) -> Statement:
    return once("INSERT INTO raw_rows (size, payload) VALUES (?1, ?2)", len(payload.encode()), payload)


def raw(db: Database) -> Iterator[dict[int, Batch[Entry]]]:
    return _waiting(db, "raw_rows", Batch[Entry])


def normalized(db: Database) -> Iterator[dict[int, Batch[NormalizedEntry]]]:
    return _waiting(db, "normalized_rows", Batch[NormalizedEntry])


def promote(rows: dict[int, Batch[NormalizedEntry]]) -> list[Statement]:
    payloads = {row_id: msgspec.json.encode(row) for row_id, row in rows.items()}
    return [
        each("DELETE FROM raw_rows WHERE id = ?", ((row_id,) for row_id in rows)),
        each(
            "INSERT INTO normalized_rows (id, size, payload) VALUES (?, ?, ?)",
            ((row_id, len(payload), payload.decode()) for row_id, payload in payloads.items()),
        ),
    ]


def drop_normalized(row_ids: Iterable[int]) -> Statement:
    return each("DELETE FROM normalized_rows WHERE id = ?", ((row_id,) for row_id in row_ids))


def count_new(db: Database) -> Counter[str]:
    """By source, the waiting entries that belong to no stored item."""
    new: dict[str, str] = {}
    for page in raw(db):
        entries = [(row.source, entry) for row in page.values() for entry in row.entries]
        keys = as_json(key for _, entry in entries for key in (entry.key, *entry.aliases))
        stored = {row["key"] for row in db.rows(f"SELECT key FROM item_keys WHERE key {AMONG}", keys)}
        new |= {entry.key: source for source, entry in entries if stored.isdisjoint((entry.key, *entry.aliases))}
    return Counter(new.values())


def _waiting(db: Database, table: str, shape: type[B]) -> Iterator[dict[int, B]]:
    for page in pages(db, f"SELECT id, payload FROM {table} WHERE id", f"SELECT id, size FROM {table}"):
        yield {row["id"]: msgspec.json.decode(row["payload"], type=shape) for row in page}
