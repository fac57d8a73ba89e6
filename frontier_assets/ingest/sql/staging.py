"""The two queues between fetching and versioning. A row leaves one in the transaction that stores its result."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import TypeVar

import msgspec
from msgspec.structs import replace

from frontier_assets.model import Batch, Entry, NormalizedEntry
from frontier_assets.settings import Settings
from frontier_assets.store import set_aside
from frontier_assets.store.connect import on_turso
from frontier_assets.store.database import AMONG, Row, Statement, as_json, each, once, pages
from frontier_assets.store.run import Run
from frontier_assets.store.set_aside import Failure, Stage

B = TypeVar("B", Batch[Entry], Batch[NormalizedEntry])

_SET_ASIDE = "SELECT key, digest FROM set_aside WHERE digest IS NOT NULL"


def append_raw(settings: Settings, payload: bytes) -> Statement:
    """`payload` is a `Batch[Entry]` as JSON."""
    insert = "INSERT INTO raw_rows (size, payload) VALUES (?, CAST(? AS TEXT))"
    return once(insert, len(payload), _as_argument(settings, payload))


def raw(run: Run) -> Iterator[tuple[dict[int, Batch[Entry]], dict[str, str]]]:
    """Pages of rows, each with the digests of the entries that are set aside, by key."""
    for page in _pages(run, "raw_rows", f"EXISTS ({_SET_ASIDE}) AS any_aside"):
        aside = run.db.rows(_SET_ASIDE) if page[0]["any_aside"] else []
        yield _decoded(run, "raw_rows", page, Batch[Entry]), {row["key"]: row["digest"] for row in aside}


def normalized(run: Run) -> Iterator[dict[int, Batch[NormalizedEntry]]]:
    for page in _pages(run, "normalized_rows"):
        yield _decoded(run, "normalized_rows", page, Batch[NormalizedEntry])


def promote(run: Run, row_id: int, row: Batch[NormalizedEntry]) -> list[Statement]:
    payload = msgspec.json.encode(row)
    insert = "INSERT INTO normalized_rows (id, size, payload) VALUES (?, ?, CAST(? AS TEXT))"
    return [
        once("DELETE FROM raw_rows WHERE id = ?", row_id),
        once(insert, row_id, len(payload), _as_argument(run.settings, payload)),
    ]


def drop_normalized(row_ids: Iterable[int]) -> Statement:
    return each("DELETE FROM normalized_rows WHERE id = ?", ((row_id,) for row_id in row_ids))


def count_new(run: Run) -> Counter[str]:
    """By source, the waiting entries that belong to no stored item."""
    new: dict[str, str] = {}
    for page, _ in raw(run):
        entries = [(row.source, _keys(row, entry)) for row in page.values() for entry in row.entries]
        keys = as_json(key for _, its_keys in entries for key in its_keys)
        stored = {row["key"] for row in run.db.rows(f"SELECT key FROM item_keys WHERE key {AMONG}", keys)}
        new |= {its_keys[0]: source for source, its_keys in entries if stored.isdisjoint(its_keys)}
    return Counter(new.values())


def _keys(row: Batch[Entry], entry: Entry) -> list[str]:
    return [one for key in (entry.key, *entry.aliases) for one in (key, *row.former_keys.get(key, ()))]


def failure(row: B, failed: Entry | NormalizedEntry, digest: str, error: Exception) -> Failure:
    """One entry of a row, ready to be set aside in a row of its own."""
    entry, stage = (failed, Stage.NORMALIZED) if isinstance(failed, Entry) else (failed.entry, Stage.VERSIONED)
    sightings = [sighting for sighting in row.sightings if sighting.key == entry.key]
    return Failure(
        key=entry.key,
        stage=stage,
        error=error,
        source=row.source,
        title=entry.title,
        url=entry.url,
        digest=digest,
        payload=msgspec.json.encode(replace(row, entries=[failed], sightings=sightings)).decode(),
    )


def _as_argument(settings: Settings, payload: bytes) -> bytes | str:
    """SQLite and msgspec both work in UTF-8, so a `str` between them is waste. But Turso sends bytes as base64."""
    return payload.decode() if on_turso(settings) else payload


def _pages(run: Run, table: str, *also: str) -> Iterator[list[Row]]:
    columns = ", ".join(("id", "payload" if on_turso(run.settings) else "CAST(payload AS BLOB) AS payload", *also))
    return pages(run.db, f"SELECT {columns} FROM {table} WHERE id", f"SELECT id, size FROM {table}")


def _decoded(run: Run, table: str, page: list[Row], shape: type[B]) -> dict[int, B]:
    """A row that cannot be decoded is set aside."""
    rows = {}
    for row in page:
        try:
            rows[row["id"]] = msgspec.json.decode(row["payload"], type=shape)
        except (ValueError, RecursionError) as error:
            name, stage = f"row {row['id']} of {table}", Stage.NORMALIZED if table == "raw_rows" else Stage.VERSIONED
            payload = row["payload"].decode(errors="replace") if isinstance(row["payload"], bytes) else row["payload"]
            damaged = Failure(key=name, stage=stage, error=error, title=name, payload=payload)
            run.db.apply([set_aside.add(run, [damaged]), once(f"DELETE FROM {table} WHERE id = ?", row["id"])])
    return rows
