"""The keys that recipes have seen, by bucket."""

from collections.abc import Iterable, Mapping
from datetime import datetime

from frontier_assets.store.database import Database, Statement, as_json, each, stamp

Key = tuple[str, str]  # a bucket, and the digest of a key


def first_sources(db: Database, keys: Iterable[Key]) -> dict[Key, str]:
    """For each key that has been seen, the source that saw it first."""
    rows = db.rows(
        """SELECT bucket, seen_keys.key, source
           FROM json_each(?) AS wanted
           CROSS JOIN seen_keys ON bucket = wanted.value ->> 0 AND seen_keys.key = wanted.value ->> 1
           WHERE is_first""",
        as_json(keys),
    )
    return {(row["bucket"], row["key"]): row["source"] for row in rows}


def record(sightings: Iterable[tuple[Key, str, bool, datetime]]) -> Statement:
    """Each is a key, a source that lists it, whether that source was the first, and when."""
    return each(
        """INSERT INTO seen_keys (bucket, key, source, is_first, last_seen) VALUES (?, ?, ?, ?, ?)
           ON CONFLICT DO UPDATE SET last_seen = excluded.last_seen""",
        ((*key, source, is_first, stamp(seen_at)) for key, source, is_first, seen_at in sightings),
    )


def prune(histories: Mapping[str, int]) -> Statement:
    """Keep each bucket's most recently seen keys, and all that are on any source's latest page."""
    return each(
        """DELETE FROM seen_keys WHERE bucket = ?1
           AND key IN (SELECT key FROM seen_keys WHERE bucket = ?1
                       GROUP BY key ORDER BY max(last_seen) DESC LIMIT -1 OFFSET ?2)
           AND key NOT IN (SELECT key FROM seen_keys WHERE bucket = ?1 AND (source, last_seen) IN
                           (SELECT source, max(last_seen) FROM seen_keys WHERE bucket = ?1 GROUP BY source))""",
        histories.items(),
    )
