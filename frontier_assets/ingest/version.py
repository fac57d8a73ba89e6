"""The versioned stage: decides which item each entry is, and stores a version when its meaning has changed."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from enum import StrEnum, auto
from itertools import chain
from operator import itemgetter
from typing import NamedTuple

from msgspec import Struct, json
from msgspec.structs import replace

from frontier_assets.ingest.sql import staging, subscriptions
from frontier_assets.model import Batch, ItemKind, Json, NormalizedEntry, Novelty, UpdateDetails
from frontier_assets.store import evidence, set_aside
from frontier_assets.store.database import AMONG, Statement, Value, as_json, stamp
from frontier_assets.store.overlap import applying
from frontier_assets.store.published import published_on
from frontier_assets.store.run import Run
from frontier_assets.store.search import index

_NEW_ITEM = """
    INSERT INTO items (id, source, kind, category, url, link_key, title, author, summary, categories, enclosure,
                       published_at, updated_at, current_hash, first_seen, last_seen, version_id, was_news,
                       unclassified, published_on, feed_key)
    VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"""
_NEW_KEY = "INSERT INTO item_keys (key, item_id) VALUES (?, ?) ON CONFLICT DO UPDATE SET item_id = excluded.item_id"
_NEW_VERSION = """
    INSERT INTO item_versions (id, item_id, number, content_hash, fetched_at, size, title, details, raw_excerpt,
                               content)
    VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"""
_NEW_ORIGINAL = "INSERT INTO originals (version_id, position, url, name, sha256) VALUES (?, ?, ?, ?, ?)"
_CHANGED = """
    UPDATE items SET title = ?1, author = ?2, summary = ?3, categories = ?4, enclosure = ?5,
                     published_at = coalesce(published_at, ?6), updated_at = ?7, current_hash = ?8, version_id = ?9,
                     unclassified = coalesce(nullif(unclassified, 'quiet'), ?10),
                     title_en = iif(title = ?1, title_en, NULL), summary_en = NULL, suggested_category = NULL,
                     published_on = iif(published_at IS NULL AND ?6 IS NOT NULL, ?12, published_on)
    WHERE id = ?11"""
_MOVED = "UPDATE items SET url = ?, link_key = ? WHERE id = ?"
_CLAIMED = "UPDATE items SET source = ?, feed_key = ? WHERE id = ?"
_SEEN = f"UPDATE items SET last_seen = ?1 WHERE last_seen != ?1 AND id {AMONG}"
_SIGHTING = "INSERT INTO sightings (item_id, version_id, seen_at, facts) VALUES (?, ?, ?, ?)"
_IN_ORDER = (_NEW_ITEM, _NEW_KEY, _NEW_VERSION, _NEW_ORIGINAL, _CHANGED, _MOVED, _CLAIMED, _SEEN, _SIGHTING)

_Page = dict[int, Batch[NormalizedEntry]]


class _Report(StrEnum):
    """Whether a changed item goes into the digest; stored as `items.unclassified`."""

    QUIET = auto()
    ONCE = auto()  # unless it has been reported
    AGAIN = auto()


class Versioned(Struct):
    new: int = 0
    changed: int = 0
    unchanged: int = 0


class _Current(Struct):
    """An item's current version."""

    item_id: int
    version_id: int
    number: int
    content_hash: str
    url: str | None
    source: str
    feed_key: str | None

    def is_open_to(self, source: str) -> bool:
        """An item whose address is not known goes to the first source that has its key."""
        return self.source == source or self.feed_key is None


class _ItemWriter:
    """Gathers the writes for one page of entries. There is one writer, so ids are counted here, with no round trip."""

    def __init__(self, run: Run, page: _Page) -> None:
        keys = {key for row in page.values() for key in chain(_keys(row), *row.former_keys.values())}
        self._zone = run.settings.timezone
        self._rows: defaultdict[str, list[tuple[Value, ...]]] = defaultdict(list)
        self._held_elsewhere: set[tuple[str, str, str]] = set()  # a source, its key, and another's text for it
        self._seen: defaultdict[str, list[int]] = defaultdict(list)  # items, by the time of their poll
        self._texts: list[tuple[int, str, str, str]] = []
        found = run.db.rows(
            f"""SELECT key, items.id AS item_id, version_id, number, content_hash, url, source, feed_key
               FROM item_keys JOIN items ON items.id = item_keys.item_id
                              JOIN item_versions ON item_versions.id = version_id
               WHERE key {AMONG}
               UNION ALL
               SELECT NULL, (SELECT max(id) FROM items), (SELECT max(id) FROM item_versions), NULL, NULL, NULL,
                      NULL, NULL""",
            as_json(keys),
        )
        last = found.pop()
        self._last_item_id: int = last["item_id"] or 0
        self._last_version_id: int = last["version_id"] or 0
        by_item: dict[int, _Current] = {}
        self.by_key: dict[str, _Current] = {}
        for row in found:
            key = row.pop("key")
            self.by_key[key] = by_item.setdefault(row["item_id"], _Current(**row))
        self._touched = {*keys, *by_item}
        self._told_posts = _told_posts(run, page)

    def follow(self, earlier: "_ItemWriter") -> bool:
        """Go on from a page that is not yet written, if it shares no key or item with this one."""
        if not self._touched.isdisjoint(earlier._touched):
            return False
        self._last_item_id, self._last_version_id = earlier._last_item_id, earlier._last_version_id
        return True

    def inherit(self, row: Batch[NormalizedEntry]) -> None:
        """Let the row's keys name the items that its source has taken over with an address."""
        for key, former_keys in row.former_keys.items():
            for current in filter(None, map(self.by_key.get, former_keys if key not in self.by_key else ())):
                if current.is_open_to(row.source):
                    self._claim(current, row)
                    self.by_key[key] = current
                    self._rows[_NEW_KEY].append((key, current.item_id))
                    break
                self._held_elsewhere.add((row.source, key, current.content_hash))

    def release(self, row: Batch[NormalizedEntry]) -> None:
        """Forget the row's keys for items that have gone to another source, so that it cannot rewrite them."""
        for key in _keys(row):
            if (current := self.by_key.get(key)) and not current.is_open_to(row.source):
                self._held_elsewhere.add((row.source, key, current.content_hash))
                del self.by_key[key]

    def _claim(self, current: _Current, row: Batch[NormalizedEntry]) -> None:
        if row.feed_key and (current.source, current.feed_key) != (row.source, row.feed_key):
            current.source, current.feed_key = row.source, row.feed_key
            self._rows[_CLAIMED].append((row.source, row.feed_key, current.item_id))

    def write(self, new: NormalizedEntry, current: _Current | None, row: Batch[NormalizedEntry]) -> None:
        """Add the item, or a version if its meaning has changed, and let the entry's keys name it."""
        entry, seen_at = new.entry, stamp(row.seen_at)
        categories = as_json(entry.categories) if entry.categories else None
        dates = (stamp(entry.published_at), stamp(entry.updated_at))
        fields = (entry.title, entry.author, entry.summary, categories, entry.enclosure, *dates, new.content_hash)
        day = published_on(entry.kind, entry.published_at, row.seen_at, self._zone).isoformat()
        if current is None:
            self._last_item_id += 1
            current = _Current(self._last_item_id, 0, 0, "", entry.url, row.source, row.feed_key)
            self._add_version(current, new, seen_at)
            is_news = new.is_news and (row.source, entry.key, new.content_hash) not in self._held_elsewhere
            is_news &= not (_is_recent_post(new) and (row.source, new.link_key, entry.title, day) in self._told_posts)
            identity = (current.item_id, row.source, entry.kind, row.category, entry.url, new.link_key)
            state = (seen_at, seen_at, current.version_id, is_news, _Report.ONCE if is_news else _Report.QUIET)
            self._rows[_NEW_ITEM].append((*identity, *fields, *state, day, row.feed_key))
        else:
            self._claim(current, row)
            self._seen[seen_at].append(current.item_id)
            if entry.url and entry.url != current.url:
                current.url = entry.url
                self._rows[_MOVED].append((entry.url, new.link_key, current.item_id))
            if current.content_hash != new.content_hash:
                self._add_version(current, new, seen_at)
                report = _Report.ONCE if entry.novelty is Novelty.ALWAYS else _Report.QUIET
                report = _Report.AGAIN if entry.changes_are_news else report
                self._rows[_CHANGED].append((*fields, current.version_id, report, current.item_id, day))
        # An alias stays with the item that had it first.
        for key in (entry.key, *(alias for alias in entry.aliases if alias not in self.by_key)):
            if self.by_key.get(key) is not current:
                self.by_key[key] = current
                self._rows[_NEW_KEY].append((key, current.item_id))

    def add_sighting(self, current: _Current, facts: Json, seen_at: str) -> None:
        self._seen[seen_at].append(current.item_id)
        self._rows[_SIGHTING].append((current.item_id, current.version_id, seen_at, json.encode(facts).decode()))

    def statements(self) -> list[Statement]:
        self._rows[_NEW_KEY].sort(key=itemgetter(0))  # random keys insert twice as fast in order
        self._rows[_SEEN] = [(seen_at, as_json(item_ids)) for seen_at, item_ids in self._seen.items()]
        # The index goes first: it is one long step, in which the next page can be prepared.
        return [*index.index(self._texts), *(Statement(sql, self._rows[sql]) for sql in _IN_ORDER)]

    def _add_version(self, current: _Current, new: NormalizedEntry, seen_at: str) -> None:
        self._last_version_id += 1
        current.number += 1
        current.version_id, current.content_hash = self._last_version_id, new.content_hash
        entry, is_update = new.entry, new.entry.changes_are_news and current.number > 1
        details = json.encode(entry.details | UpdateDetails(is_update=True).as_json() if is_update else entry.details)
        size = len(details) + len(f"{entry.title}{entry.author}{entry.summary}{entry.content}".encode())
        position = (current.version_id, current.item_id, current.number, current.content_hash, seen_at, size)
        self._rows[_NEW_VERSION].append((*position, entry.title, details.decode(), new.raw_excerpt, entry.content))
        self._rows[_NEW_ORIGINAL] += [
            (current.version_id, place, original.url, original.name, original.sha256)
            for place, original in enumerate(entry.originals)
        ]
        text = index.body(entry.content, entry.summary, entry.author)
        self._texts.append((current.version_id, current.source, entry.title, text))


class _Writes(NamedTuple):
    writer: _ItemWriter
    statements: list[Statement]
    totals: Versioned


def version(run: Run) -> Versioned:
    """Each page is one transaction, which is written while the next is prepared."""
    totals = Versioned()
    pending: _Writes | None = None
    for page in staging.normalized(run):
        writer = _ItemWriter(run, page)
        if pending and not writer.follow(pending.writer):
            run.db.apply(pending.statements)
            pending, writer = None, _ItemWriter(run, page)
        writes = None
        # The entry at fault is looked for below, once the store is free.
        with applying(run.db, pending.statements if pending else []), suppress(Exception):
            writes = _writes(writer, page)
        pending = writes or _writes_without_culprits(run, page)
        done = pending.totals
        totals = Versioned(totals.new + done.new, totals.changed + done.changed, totals.unchanged + done.unchanged)
    if pending:
        run.db.apply(pending.statements)
    return totals


def _writes(writer: _ItemWriter, page: _Page) -> _Writes:
    totals = Versioned()
    for row in page.values():
        writer.inherit(row)  # before another source's row releases the keys
    counts: Counter[tuple[str, datetime]] = Counter()
    unneeded_originals: set[str] = set()
    for row in page.values():
        writer.release(row)
        writer.inherit(row)  # again, for items that earlier rows have just added
        for new, current in _identify(writer, row):
            if current and current.content_hash == new.content_hash:
                totals.unchanged += 1
                unneeded_originals.update(original.sha256 for original in new.entry.originals)
            else:
                counts[row.source, row.seen_at] += 1
                totals.new += current is None
                totals.changed += current is not None
            writer.write(new, current, row)
        for sighting in row.sightings:
            if current := writer.by_key.get(sighting.key):
                writer.add_sighting(current, sighting.facts, stamp(row.seen_at))
    cleanup = [staging.drop_normalized(page), evidence.drop_unclaimed(unneeded_originals)]
    return _Writes(writer, [*writer.statements(), subscriptions.count_items(counts), *cleanup], totals)


def _writes_without_culprits(run: Run, page: _Page) -> _Writes:
    failures, rest = [], {}
    for row_id, row in page.items():

        def attempt(entries: Sequence[NormalizedEntry], row: Batch[NormalizedEntry] = row) -> None:
            part = {0: replace(row, entries=list(entries))}
            _writes(_ItemWriter(run, part), part)

        found = [
            staging.failure(row, new, new.content_hash, why) for new, why in set_aside.culprits(row.entries, attempt)
        ]
        failed = {failure.key for failure in found}
        rest[row_id] = replace(row, entries=[new for new in row.entries if new.entry.key not in failed])
        failures += found
    writes = _writes(_ItemWriter(run, rest), rest)
    return writes._replace(statements=[set_aside.add(run, failures), *writes.statements])


def _is_recent_post(new: NormalizedEntry) -> bool:
    """Whether a post is news only by its date. It may be stored under other keys, as when a feed becomes a recipe."""
    return new.is_news and new.entry.novelty is Novelty.BACKLOG and new.entry.kind is ItemKind.POST


def _told_posts(run: Run, page: _Page) -> set[tuple[str, ...]]:
    """The source, link, title and day of each item that was news, and shares its link with a recent post."""
    if not (links := {new.link_key for row in page.values() for new in row.entries if _is_recent_post(new)}):
        return set()
    sql = f"SELECT source, link_key, title, published_on FROM items WHERE was_news AND link_key {AMONG}"
    return {tuple(row.values()) for row in run.db.rows(sql, as_json(links))}


def _keys(row: Batch[NormalizedEntry]) -> list[str]:
    of_entries = (key for new in row.entries for key in (new.entry.key, *new.entry.aliases))
    return [*of_entries, *(sighting.key for sighting in row.sightings)]


def _identify(writer: _ItemWriter, row: Batch[NormalizedEntry]) -> list[tuple[NormalizedEntry, _Current | None]]:
    """Pair each entry with its item. Two entries of one poll are never one item, whatever aliases they share."""
    entries = {new.entry.key: new for new in reversed(row.entries)}
    keys = (*entries, *(sighting.key for sighting in row.sightings))
    claimed = {writer.by_key[key].item_id for key in keys if key in writer.by_key}
    pairs = []
    for key in dict.fromkeys(new.entry.key for new in row.entries):
        by_alias = (writer.by_key[alias] for alias in entries[key].entry.aliases if alias in writer.by_key)
        current = writer.by_key.get(key) or next((one for one in by_alias if one.item_id not in claimed), None)
        if current:
            claimed.add(current.item_id)
        pairs.append((entries[key], current))
    return pairs
