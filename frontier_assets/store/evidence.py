"""Regulators' original bytes: compressed, stored once by hash, and tied to the versions they prove."""

import zlib
from collections.abc import Iterable
from itertools import count

from frontier_assets.model import Original
from frontier_assets.store.database import Database, Statement, each

_PART_BYTES = 1_000_000
_PARTS_A_READ = 4


def keep(originals: Iterable[Original]) -> Statement:
    return each(
        "INSERT OR IGNORE INTO blobs (sha256, part, data) VALUES (?, ?, ?)",
        (
            (original.sha256, part, original.packed[start : start + _PART_BYTES])
            for original in originals
            if original.packed
            for part, start in enumerate(range(0, len(original.packed), _PART_BYTES))
        ),
    )


def drop_unclaimed(hashes: Iterable[str]) -> Statement:
    """Forget bytes that proved no new version, unless a row still waiting to be versioned names them."""
    return each(
        """DELETE FROM blobs WHERE sha256 = ?1
           AND NOT EXISTS (SELECT 1 FROM originals WHERE sha256 = ?1)
           AND NOT EXISTS (SELECT 1 FROM normalized_rows WHERE instr(payload, ?1))
           AND NOT EXISTS (SELECT 1 FROM raw_rows WHERE instr(payload, ?1))""",
        ((sha256,) for sha256 in hashes),
    )


def originals_of(db: Database, version_id: int) -> list[Original]:
    rows = db.rows("SELECT url, name, sha256 FROM originals WHERE version_id = ? ORDER BY position", version_id)
    return [Original(**row) for row in rows]


def original_bytes(db: Database, sha256: str) -> bytes | None:
    packed = b""
    for first in count(0, _PARTS_A_READ):
        parts = db.rows(
            "SELECT data FROM blobs WHERE sha256 = ? AND part >= ? ORDER BY part LIMIT ?", sha256, first, _PARTS_A_READ
        )
        packed += b"".join(part["data"] for part in parts)
        if len(parts) < _PARTS_A_READ:
            break
    return zlib.decompress(packed) if packed else None
