"""The normalized stage: every source's entries become one shape, in Markdown, with safe links and a hash."""

import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import datetime, timedelta

from frontier_assets.ingest.dedupe import dedupe
from frontier_assets.ingest.sql import staging
from frontier_assets.model import Entry, NormalizedEntry, NormalizedRow, Novelty, RawRow, sha256
from frontier_assets.store.run import Run
from frontier_assets.text.links import link_key, web_link
from frontier_assets.text.markdown import to_markdown, to_plain
from frontier_assets.text.plain import one_line, shorten

_EXCERPT_CHARACTERS = 300


def normalize(run: Run) -> int:
    count = 0
    for page in staging.raw(run.db):
        unseen, remembering = dedupe(run, page)
        # The HTML converters release the GIL.
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            rows = dict(zip(unseen, pool.map(_row, unseen.values()), strict=True))
        run.db.apply([*staging.promote(rows), *remembering])
        count += sum(len(row.entries) for row in rows.values())
    return count


def _row(row: RawRow) -> NormalizedRow:
    entries = [_entry(entry, row) for entry in row.entries]
    return NormalizedRow(
        source=row.source, category=row.category, seen_at=row.seen_at, entries=entries, sightings=row.sightings
    )


def _entry(entry: Entry, row: RawRow) -> NormalizedEntry:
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
        is_news=is_news(entry, row.baseline, row.seen_at),
    )


BASELINE_WINDOW = timedelta(days=3)
# Publishers' clocks and time zones are often hours out.
_CLOCK_ERROR = timedelta(days=1)


def is_news(entry: Entry, baseline: bool, now: datetime) -> bool:
    """Outside a baseline, identity alone decides: no date hides an item."""
    if entry.novelty is Novelty.BACKLOG or (baseline and entry.novelty is Novelty.USUAL):
        dated = entry.published_at or entry.updated_at
        return dated is not None and now - BASELINE_WINDOW <= dated <= now + _CLOCK_ERROR
    return entry.novelty is not Novelty.NEVER
