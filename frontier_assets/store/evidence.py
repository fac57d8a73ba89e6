"""Regulators' original bytes: compressed, stored once by hash, and tied to the versions they prove."""

from collections import defaultdict
from collections.abc import Iterable

from isal import isal_zlib  # writes zlib's format, in under half the time

from frontier_assets.model import Original, sha256
from frontier_assets.settings.secrets import Secrets
from frontier_assets.store.database import AMONG, Database, Statement, as_json, each, once, pages

_PART_BYTES = 1_000_000


def keep(digest: str, served: bytes, secrets: Secrets) -> tuple[list[Statement], int]:
    """The statements that keep the bytes, and their size. An echoed secret is masked, but the hash is as served."""
    masked = secrets.scrub_bytes(served)
    packed = isal_zlib.compress(masked)
    starts = enumerate(range(0, len(packed), _PART_BYTES))
    parts = ((digest, part, packed[start : start + _PART_BYTES]) for part, start in starts)
    # Bytes that the store already holds stay as they are.
    note = "INSERT OR REPLACE INTO masked_blobs SELECT ?1, ?2 WHERE NOT EXISTS (SELECT 1 FROM blobs WHERE sha256 = ?1)"
    notes = [once(note, digest, sha256(masked))] if masked != served else []
    return [*notes, each("INSERT OR IGNORE INTO blobs (sha256, part, data) VALUES (?, ?, ?)", parts)], len(packed)


def drop_unclaimed(hashes: Iterable[str]) -> Statement:
    """Forget bytes that proved no new version, unless a row still waiting to be versioned names them."""
    return each(
        """DELETE FROM blobs WHERE sha256 = ?1
           AND NOT EXISTS (SELECT 1 FROM originals WHERE sha256 = ?1)
           AND NOT EXISTS (SELECT 1 FROM normalized_rows WHERE instr(payload, ?1))
           AND NOT EXISTS (SELECT 1 FROM raw_rows WHERE instr(payload, ?1))
           AND NOT EXISTS (SELECT 1 FROM set_aside WHERE instr(payload, ?1))""",
        ((digest,) for digest in hashes),
    )


def originals_of(db: Database, version_id: int) -> list[Original]:
    rows = db.rows(
        """SELECT url, name, sha256, masked_sha256 FROM originals LEFT JOIN masked_blobs USING (sha256)
           WHERE version_id = ? ORDER BY position""",
        version_id,
    )
    return [Original(**row) for row in rows]


def original_bytes(db: Database, hashes: Iterable[str]) -> dict[str, bytes]:
    """By hash, in few round trips."""
    if not (wanted := list(hashes)):
        return {}
    select = "SELECT rowid AS id, sha256, part, data FROM blobs WHERE rowid"
    sizes = f"SELECT rowid AS id, length(data) AS size FROM blobs WHERE sha256 {AMONG}"
    parts = defaultdict(list)
    for page in pages(db, select, sizes, as_json(wanted)):
        for row in page:
            parts[row["sha256"]].append((row["part"], row["data"]))
    return {
        digest: isal_zlib.decompress(b"".join(data for _, data in sorted(found))) for digest, found in parts.items()
    }
