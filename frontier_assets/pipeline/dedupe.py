"""A step of the normalized stage: drops a recipe's entries that another source in its bucket listed first."""

from collections.abc import Mapping
from dataclasses import replace

from frontier_assets.model import RawRow
from frontier_assets.pipeline.run import Run
from frontier_assets.settings import Settings
from frontier_assets.settings.recipes import SEEN_KEY, RecipeSource
from frontier_assets.store import seen_keys
from frontier_assets.store.database import Statement


def dedupe(run: Run, page: Mapping[int, RawRow]) -> tuple[dict[int, RawRow], list[Statement]]:
    """The rows without duplicates, and statements to apply along with them. Reads nothing unless a recipe dedupes."""
    buckets, histories = _buckets(run.settings)
    keyed = {
        row_id: [(buckets[row.source], entry.details[SEEN_KEY]) for entry in row.entries]
        for row_id, row in page.items()
        if row.source in buckets and row.entries and SEEN_KEY in row.entries[0].details
    }
    rows = dict(page)
    if not keyed:
        return rows, []
    first = seen_keys.first_sources(run.db, {key for keys in keyed.values() for key in keys})
    sightings = []
    for row_id, keys in keyed.items():
        row, kept = page[row_id], []
        for entry, key in zip(row.entries, keys, strict=True):
            is_first = first.setdefault(key, row.source) == row.source
            sightings.append((key, row.source, is_first, row.seen_at))
            if is_first:
                kept.append(replace(entry, details={}))
        rows[row_id] = replace(row, entries=kept)
    touched = {buckets[page[row_id].source] for row_id in keyed}
    return rows, [seen_keys.record(sightings), seen_keys.prune({bucket: histories[bucket] for bucket in touched})]


def _buckets(settings: Settings) -> tuple[dict[str, str], dict[str, int]]:
    """Each source's bucket, and the longest history that any source asks of each bucket."""
    buckets: dict[str, str] = {}
    histories: dict[str, int] = {}
    for name, source in settings.sources.items():
        if isinstance(source, RecipeSource) and source.dedupe:
            bucket = buckets[name] = source.dedupe.bucket or name
            histories[bucket] = max(source.dedupe.history, histories.get(bucket, 0))
    return buckets, histories
