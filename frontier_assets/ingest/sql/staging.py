"""The two queues between fetching and versioning. A row leaves one in the transaction that stores its result."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

import msgspec

from frontier_assets.model import NormalizedRow, RawRow
from frontier_assets.store.database import Database, Statement, each, once, pages

R = TypeVar("R", RawRow, NormalizedRow)


def encode(row: RawRow | NormalizedRow) -> str:
    return msgspec.json.encode(row).decode()


def append_raw(payload: str) -> Statement:
    return once("INSERT INTO raw_rows (size, payload) VALUES (?1, ?2)", len(payload.encode()), payload)


def raw(db: Database) -> Iterator[dict[int, RawRow]]:
    return _waiting(db, "raw_rows", RawRow)


def normalized(db: Database) -> Iterator[dict[int, NormalizedRow]]:
    return _waiting(db, "normalized_rows", NormalizedRow)


def promote(rows: dict[int, NormalizedRow]) -> list[Statement]:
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


def _waiting(db: Database, table: str, shape: type[R]) -> Iterator[dict[int, R]]:
    for page in pages(db, f"SELECT id, payload FROM {table} WHERE id", f"SELECT id, size FROM {table}"):
        yield {row["id"]: msgspec.json.decode(row["payload"], type=shape) for row in page}
