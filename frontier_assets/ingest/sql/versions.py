"""Writes items and their versions. There is one writer, so ids are counted here and need no round trip."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from msgspec import json

from frontier_assets.model import Json, NormalizedEntry, NormalizedRow, UpdateDetails
from frontier_assets.store.database import AMONG, Database, Statement, Value, as_json, stamp
from frontier_assets.store.search import index

_NEW_ITEM = """
    INSERT INTO items (id, source, kind, category, url, link_key, title, author, summary, categories, enclosure,
                       published_at, updated_at, first_seen, last_seen, current_hash, version_id, was_news,
                       unclassified)
    VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?14, ?15, ?16, ?17,
            iif(?17, 'once', 'quiet'))"""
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
                     title_en = iif(title = ?1, title_en, NULL), summary_en = NULL, suggested_category = NULL
    WHERE id = ?11"""
_MOVED = "UPDATE items SET url = ?, link_key = ? WHERE id = ?"
_SEEN = "UPDATE items SET last_seen = ? WHERE id = ?"
_SIGHTING = "INSERT INTO sightings (item_id, version_id, seen_at, facts) VALUES (?, ?, ?, ?)"
_IN_ORDER = (_NEW_ITEM, _NEW_KEY, _NEW_VERSION, _NEW_ORIGINAL, _CHANGED, _MOVED, _SEEN, _SIGHTING)


@dataclass(slots=True)
class Head:
    """An item's current version."""

    item_id: int
    version_id: int
    number: int
    content_hash: str
    url: str | None


class Ledger:
    """The items that some keys name, and the writes made to them so far."""

    def __init__(self, db: Database, keys: Iterable[str]) -> None:
        self._rows: defaultdict[str, list[tuple[Value, ...]]] = defaultdict(list)
        self._texts: list[tuple[int, str, str]] = []
        found = db.rows(
            f"""SELECT key, items.id AS item_id, version_id, number, content_hash, url
               FROM item_keys JOIN items ON items.id = item_keys.item_id
                              JOIN item_versions ON item_versions.id = version_id
               WHERE key {AMONG}
               UNION ALL
               SELECT NULL, (SELECT max(id) FROM items), (SELECT max(id) FROM item_versions), NULL, NULL, NULL""",
            as_json(keys),
        )
        last = found.pop()
        self._last_item_id: int = last["item_id"] or 0
        self._last_version_id: int = last["version_id"] or 0
        by_item: dict[int, Head] = {}
        self.heads: dict[str, Head] = {}
        for row in found:
            key = row.pop("key")
            self.heads[key] = by_item.setdefault(row["item_id"], Head(**row))

    def add_item(self, new: NormalizedEntry, row: NormalizedRow) -> Head:
        self._last_item_id += 1
        entry = new.entry
        head = Head(self._last_item_id, 0, 0, "", entry.url)
        self._add_version(head, new, row.seen_at)
        identity = (head.item_id, row.source, entry.kind, row.category, entry.url, new.link_key)
        version = (stamp(row.seen_at), head.content_hash, head.version_id, new.is_news)
        self._rows[_NEW_ITEM].append((*identity, *_described(new), *version))
        return head

    def change_item(self, head: Head, new: NormalizedEntry, seen_at: datetime, tell: str) -> None:
        self._add_version(head, new, seen_at)
        self._rows[_CHANGED].append((*_described(new), head.content_hash, head.version_id, tell, head.item_id))

    def see(self, head: Head, new: NormalizedEntry, seen_at: datetime) -> None:
        self._rows[_SEEN].append((stamp(seen_at), head.item_id))
        if new.entry.url and new.entry.url != head.url:
            head.url = new.entry.url
            self._rows[_MOVED].append((head.url, new.link_key, head.item_id))

    def name(self, head: Head, keys: Iterable[str]) -> None:
        for key in keys:
            if self.heads.get(key) is not head:
                self.heads[key] = head
                self._rows[_NEW_KEY].append((key, head.item_id))

    def add_sighting(self, head: Head, facts: Json, seen_at: datetime) -> None:
        self._rows[_SEEN].append((stamp(seen_at), head.item_id))
        self._rows[_SIGHTING].append((head.item_id, head.version_id, stamp(seen_at), json.encode(facts).decode()))

    def statements(self) -> list[Statement]:
        return [*(Statement(sql, self._rows[sql]) for sql in _IN_ORDER), *index.index(self._texts)]

    def _add_version(self, head: Head, new: NormalizedEntry, seen_at: datetime) -> None:
        self._last_version_id += 1
        head.version_id, head.number, head.content_hash = self._last_version_id, head.number + 1, new.content_hash
        entry, is_update = new.entry, new.entry.changes_are_news and head.number > 1
        details = json.encode(entry.details | UpdateDetails(is_update=True).as_json() if is_update else entry.details)
        size = len(details) + len(f"{entry.title}{entry.author}{entry.summary}{entry.content}".encode())
        position = (head.version_id, head.item_id, head.number, head.content_hash, stamp(seen_at), size)
        self._rows[_NEW_VERSION].append((*position, entry.title, details.decode(), new.raw_excerpt, entry.content))
        self._rows[_NEW_ORIGINAL] += [
            (head.version_id, place, original.url, original.name, original.sha256)
            for place, original in enumerate(entry.originals)
        ]
        self._texts.append((head.version_id, entry.title, index.body(entry.content, entry.summary, entry.author)))


def _described(new: NormalizedEntry) -> tuple[Value, ...]:
    entry = new.entry
    categories = as_json(entry.categories) if entry.categories else None
    dates = (stamp(entry.published_at), stamp(entry.updated_at))
    return (entry.title, entry.author, entry.summary, categories, entry.enclosure, *dates)
