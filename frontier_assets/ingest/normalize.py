"""The normalized stage: every source's entries become one shape, in Markdown, with safe links and a hash."""

import time
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from frontier_assets.docket.crawl.sql import adopt_fetched
from frontier_assets.ingest.sql import staging
from frontier_assets.model import Batch, Entry, NormalizedEntry, Novelty, sha256
from frontier_assets.settings.recipes import RecipeSource
from frontier_assets.store import set_aside
from frontier_assets.store.database import Statement, as_json, each, stamp
from frontier_assets.store.run import Run
from frontier_assets.text.links import link_key, web_link
from frontier_assets.text.markdown import all_to_markdown, flattened, to_plain
from frontier_assets.text.plain import one_line, shorten
from frontier_assets.workers import ENTRY, WORKERS, LimitError, bounded_each

_EXCERPT_CHARACTERS = 300
# After this long on entries that are costly to convert, the rest of their rows keep only their text.
_PATIENCE_SECONDS = 60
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


class _Outcome(Struct):
    """What became of one raw row."""

    entries: list[NormalizedEntry] = []
    failures: list[set_aside.Failure] = []


def normalize(run: Run) -> int:
    count = 0
    patience_ends = time.monotonic() + min(_PATIENCE_SECONDS, run.settings.http.run_deadline)
    for page, aside in staging.raw(run):
        unseen, statements = _dedupe(run, page)
        with ThreadPoolExecutor(WORKERS + 1) as pool:
            outcomes = pool.map(partial(_row, aside.copy(), patience_ends), unseen.values())
            for (row_id, row), outcome in zip(unseen.items(), outcomes, strict=True):
                normalized = Batch(
                    source=row.source,
                    category=row.category,
                    seen_at=row.seen_at,
                    entries=outcome.entries,
                    sightings=row.sightings,
                    feed_key=row.feed_key,
                    former_keys=row.former_keys,
                )
                count += len(outcome.entries)
                statements += [*staging.promote(run, row_id, normalized), *adopt_fetched(row.source, row.entries)]
                mended = [new.entry.key for new in outcome.entries if new.entry.key in aside]
                statements += [set_aside.forget(mended), set_aside.add(run, outcome.failures)]
                aside |= {failure.key: failure.digest or "" for failure in outcome.failures}
        run.db.apply(statements)
    return count


def _row(aside: Mapping[str, str], patience_ends: float, row: Batch[Entry]) -> _Outcome:
    outcome = _Outcome()
    entries = [entry for entry in row.entries if entry.key not in aside or aside[entry.key] != _digest(entry)]
    converted = _converted([entry for entry in entries if entry.markup == "html"], patience_ends)
    for entry in entries:
        texts = next(converted) if entry.markup == "html" else _texts(entry)
        try:
            if isinstance(texts, Exception):
                raise texts
            new = _entry(entry, row, *texts)
        except Exception as error:
            outcome.failures.append(staging.failure(row, entry, _digest(entry), error))
            continue
        if aside.get(entry.key) != new.content_hash:  # by which the next stage set it aside
            outcome.entries.append(new)
    return outcome


def _digest(entry: Entry) -> str:
    return sha256(f"{entry.title}\n{entry.url}\n{entry.summary}\n{entry.content}")


def _texts(entry: Entry) -> list[str]:
    """The content, and the summary if it says something else."""
    content = entry.content or entry.summary
    return [content, entry.summary if entry.summary != content else ""]


def _converted(entries: Sequence[Entry], patience_ends: float) -> Iterator[list[str] | Exception]:
    pieces = [(_texts(entry), web_link(entry.url)) for entry in entries]
    size = sum(len(text) for texts, _ in pieces for text in texts)
    results = bounded_each(all_to_markdown, pieces, ENTRY._replace(seconds=ENTRY.seconds + size // 1_000_000))
    is_costly = False
    for position, (texts, _) in enumerate(pieces):
        started = time.monotonic()
        if is_costly and started > patience_ends:
            yield list(map(flattened, texts))
            continue
        result = next(results)
        # The first result waits for the whole row, and the others take no time unless that failed.
        is_costly |= isinstance(result, LimitError) or (position > 0 and time.monotonic() - started > 1)
        yield result


def _entry(entry: Entry, row: Batch[Entry], content: str, summary: str) -> NormalizedEntry:
    url = web_link(entry.url)
    title = one_line(entry.title) or shorten(to_plain(content[:2000]), 80) or url or "(untitled)"
    novelty = Novelty.BACKLOG if row.baseline and entry.novelty is Novelty.USUAL else entry.novelty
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
            novelty=novelty,
        ),
        content_hash=entry.content_hash or sha256(f"{title}\n{content}"),
        link_key=link_key(url) if url else None,
        raw_excerpt=(entry.content or entry.summary)[:_EXCERPT_CHARACTERS],
        is_news=_is_news(entry, novelty, row.seen_at),
    )


def _is_news(entry: Entry, novelty: Novelty, now: datetime) -> bool:
    """After a subscription's first poll, identity alone decides: no date hides an item."""
    if novelty is Novelty.BACKLOG:
        dated = entry.published_at or entry.updated_at
        return dated is not None and now - _BASELINE_WINDOW <= dated <= now + _CLOCK_ERROR
    return novelty is not Novelty.NEVER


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
