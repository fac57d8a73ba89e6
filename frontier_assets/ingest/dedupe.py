"""A step of the normalized stage: drops a recipe's entries that another source in its bucket listed first."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from datetime import datetime

from frontier_assets.model import RawRow
from frontier_assets.settings import Settings
from frontier_assets.settings.recipes import RecipeSource
from frontier_assets.store.database import Database, Statement, as_json, each, stamp
from frontier_assets.store.run import Run


def dedupe(run: Run, page: Mapping[int, RawRow]) -> tuple[dict[int, RawRow], list[Statement]]:
    """The rows without duplicates, and statements to apply along with them. Reads nothing unless a recipe dedupes."""
    buckets, histories = _buckets(run.settings)
    keyed = {
        row_id: [(buckets[row.source], entry.dedupe_key) for entry in row.entries if entry.dedupe_key]
        for row_id, row in page.items()
        if row.source in buckets and row.entries and row.entries[0].dedupe_key
    }
    rows = dict(page)
    if not keyed:
        return rows, []
    first = first_sources(run.db, {key for keys in keyed.values() for key in keys})
    sightings = []
    for row_id, keys in keyed.items():
        row, kept = page[row_id], []
        for entry, key in zip(row.entries, keys, strict=True):
            is_first = first.setdefault(key, row.source) == row.source
            sightings.append((key, row.source, is_first, row.seen_at))
            if is_first:
                kept.append(entry)
        rows[row_id] = replace(row, entries=kept)
    touched = {buckets[page[row_id].source] for row_id in keyed}
    return rows, [record(sightings), prune({bucket: histories[bucket] for bucket in touched})]


def _buckets(settings: Settings) -> tuple[dict[str, str], dict[str, int]]:
    """Each source's bucket, and the longest history that any source asks of each bucket."""
    buckets: dict[str, str] = {}
    histories: dict[str, int] = {}
    for name, source in settings.sources.items():
        if isinstance(source, RecipeSource) and source.dedupe:
            bucket = buckets[name] = source.dedupe.bucket or name
            histories[bucket] = max(source.dedupe.history, histories.get(bucket, 0))
    return buckets, histories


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
