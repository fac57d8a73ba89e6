"""The normalized stage: every source's entries become one shape, in Markdown, with safe links and a hash."""

import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import datetime, timedelta

from frontier_assets.ingest.sql import staging
from frontier_assets.model import Batch, Entry, NormalizedEntry, Novelty, sha256
from frontier_assets.settings.recipes import RecipeSource
from frontier_assets.store.database import Statement, as_json, each, stamp
from frontier_assets.store.run import Run
from frontier_assets.text.links import link_key, web_link
from frontier_assets.text.markdown import to_markdown, to_plain
from frontier_assets.text.plain import one_line, shorten

_EXCERPT_CHARACTERS = 300
_BASELINE_WINDOW = timedelta(days=3)
# Publishers' clocks and time zones are often hours out.
_CLOCK_ERROR = timedelta(days=1)
_FIRST_SOURCES = """
    SELECT bucket, seen_keys.key, source FROM json_each(?) AS wanted
    CROSS JOIN seen_keys ON bucket = json_extract(wanted.value, '$[0]')
                        AND seen_keys.key = json_extract(wanted.value, '$[1]')
    WHERE is_first"""
_REMEMBER_KEY = """
    INSERT INTO seen_keys (bucket, key, source, is_first, last_seen) VALUES (?, ?, ?, ?, ?)
    ON CONFLICT DO UPDATE SET last_seen = excluded.last_seen"""
# Keeps a bucket's most recently seen keys, and all that are on any source's latest page.
_PRUNE_KEYS = """
    DELETE FROM seen_keys WHERE bucket = ?1
    AND key IN (SELECT key FROM seen_keys WHERE bucket = ?1
                GROUP BY key ORDER BY max(last_seen) DESC LIMIT -1 OFFSET ?2)
    AND key NOT IN (SELECT key FROM seen_keys WHERE bucket = ?1 AND (source, last_seen) IN
                    (SELECT source, max(last_seen) FROM seen_keys WHERE bucket = ?1 GROUP BY source))"""


def normalize(run: Run) -> int:
    count = 0
    for page in staging.raw(run.db):
        unseen, remembering = _dedupe(run, page)
        # The HTML converters release the GIL.
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            rows = dict(zip(unseen, pool.map(_row, unseen.values()), strict=True))
        run.db.apply([*staging.promote(rows), *remembering])
        count += sum(len(row.entries) for row in rows.values())
    return count


def _row(row: Batch[Entry]) -> Batch[NormalizedEntry]:
    entries = [_entry(entry, row) for entry in row.entries]
    return Batch(
        source=row.source, category=row.category, seen_at=row.seen_at, entries=entries, sightings=row.sightings
    )


def _entry(entry: Entry, row: Batch[Entry]) -> NormalizedEntry:
    url = web_link(entry.url)
    as_given = entry.content or entry.summary
    content, summary = as_given, entry.summary if entry.summary != as_given else ""
    if entry.markup == "html":
        content, summary = to_markdown(content, url or ""), summary and to_markdown(summary, url or "")
    title = one_line(entry.title) or shorten(to_plain(content[:2000]), 80) or url or "(untitled)"
    return NormalizedEntry(
        entry=replace(
            entry,
            title=title,
            url=url,
            author=one_line(entry.author or "") or None,
            summary=summary,
            content=content,
            markup="markdown",
            enclosure=web_link(entry.enclosure),
        ),
        content_hash=entry.content_hash or sha256(f"{title}\n{content}"),
        link_key=link_key(url) if url else None,
        raw_excerpt=as_given[:_EXCERPT_CHARACTERS],
        is_news=_is_news(entry, row.baseline, row.seen_at),
    )


def _is_news(entry: Entry, baseline: bool, now: datetime) -> bool:
    """After a subscription's first poll, identity alone decides: no date hides an item."""
    if entry.novelty is Novelty.BACKLOG or (baseline and entry.novelty is Novelty.USUAL):
        dated = entry.published_at or entry.updated_at
        return dated is not None and now - _BASELINE_WINDOW <= dated <= now + _CLOCK_ERROR
    return entry.novelty is not Novelty.NEVER


def _dedupe(run: Run, page: dict[int, Batch[Entry]]) -> tuple[dict[int, Batch[Entry]], list[Statement]]:
    """Drop a recipe's entries that another source in its bucket listed first. The statements remember the keys."""
    recipes = {name: one for name, one in run.settings.sources.items() if isinstance(one, RecipeSource)}
    buckets = {name: one.dedupe.bucket or name for name, one in recipes.items() if one.dedupe}
    listed = [
        (buckets[row.source], entry.dedupe_key, row.source, stamp(row.seen_at))
        for row in page.values()
        for entry in row.entries
        if entry.dedupe_key and row.source in buckets
    ]
    if not listed:
        return page, []
    stored = run.db.rows(_FIRST_SOURCES, as_json({(bucket, key) for bucket, key, *_ in listed}))
    first = {(row["bucket"], row["key"]): row["source"] for row in stored}
    seen = [(bucket, key, name, first.setdefault((bucket, key), name) == name, at) for bucket, key, name, at in listed]
    repeats = {(name, key) for _, key, name, is_first, _ in seen if not is_first}
    rows = {
        row_id: replace(row, entries=[entry for entry in row.entries if (row.source, entry.dedupe_key) not in repeats])
        for row_id, row in page.items()
    }
    # A bucket keeps the longest history that any of its sources asks for.
    asked = sorted((buckets[name], one.dedupe.history) for name, one in recipes.items() if one.dedupe)
    histories = {bucket: history for bucket, history in asked if any(bucket == used for used, *_ in listed)}
    return rows, [each(_REMEMBER_KEY, seen), each(_PRUNE_KEYS, histories.items())]
