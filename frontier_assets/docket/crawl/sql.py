"""Loads and saves the crawler's state: how each notice is followed."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import date

from msgspec import json

from frontier_assets.docket.content import Content
from frontier_assets.docket.identity import address
from frontier_assets.docket.tracking import StoredNotice, TrackedNotice
from frontier_assets.model import key_digest
from frontier_assets.store.database import AMONG, Database, Row, Statement, as_json, each, pages
from frontier_assets.text.links import link_key

_JOINED = """notices JOIN items ON items.id = notices.item_id
                     JOIN item_versions AS version ON version.id = items.version_id"""


def stored_notices(db: Database, sources: Iterable[str], today: date) -> dict[str, list[StoredNotice]]:
    in_use = f"(read_until >= '{today}' OR json_extract(watch, '$.recheck_on') <= '{today}')"
    select = f"""SELECT notices.item_id AS id, notices.source, watch, version.title, content_hash,
                        iif({in_use}, content, NULL) AS content, iif({in_use}, details, NULL) AS details
                 FROM {_JOINED} WHERE notices.item_id"""
    sizes = f"""SELECT notices.item_id AS id, length(watch) + iif({in_use}, size, 0) AS size
                FROM {_JOINED} WHERE notices.source {AMONG}"""
    found = defaultdict(list)
    for page in pages(db, select, sizes, as_json(sources), limit=10_000):
        for row in page:
            found[row["source"]].append(_stored(row))
    return found


def notices_at(db: Database, source: str, urls: Sequence[str]) -> list[StoredNotice]:
    """The source's notices that are at these addresses, or were first seen there."""
    unfinished = "json_extract(watch, '$.incomplete')"
    past = db.rows("SELECT key_scopes FROM source_pasts WHERE name = ?", source)
    scopes = json.decode(past[0]["key_scopes"]) if past else [source]
    rows = db.rows(
        f"""SELECT watch, version.title, content_hash,
                   iif({unfinished}, content, NULL) AS content, iif({unfinished}, details, NULL) AS details
            FROM {_JOINED} WHERE +notices.source = ? AND notices.item_id IN (
                SELECT item_id FROM item_keys WHERE key {AMONG} UNION SELECT id FROM items WHERE link_key {AMONG})""",
        source,
        as_json(key_digest(scope, address(url)) for scope in scopes for url in urls),
        as_json(map(link_key, urls)),
    )
    return [_stored(row) for row in rows]


def _stored(row: Row) -> StoredNotice:
    content = Content.of(row["title"], row["content"], row["details"]) if row["details"] else None
    return StoredNotice(json.decode(row["watch"], type=TrackedNotice), row["title"], row["content_hash"], content)


def last_unread(db: Database, item_id: int) -> list[str]:
    """What the last fetch of a notice did not read."""
    rows = db.rows("SELECT watch FROM notices WHERE item_id = ?", item_id)
    return [text for row in rows for text in json.decode(row["watch"], type=TrackedNotice).unread]


def save_tracking(updates: Sequence[tuple[int, TrackedNotice | None, TrackedNotice]]) -> list[Statement]:
    """Each update is an item, and how it was followed before and after a poll. An item that moved gets its new link."""
    changed = {item_id: after for item_id, before, after in updates if after != before}
    moved = {item_id: new.url for item_id, old, new in updates if old and old.url != new.url and new.row_title}
    links = ((url, link_key(url), item_id) for item_id, url in moved.items())
    return [
        each(
            """INSERT INTO notices (item_id, source, read_until, watch) SELECT id, source, ?, ? FROM items WHERE id = ?
               ON CONFLICT DO UPDATE SET read_until = excluded.read_until, watch = excluded.watch""",
            ((_read_until(tracked), json.encode(tracked).decode(), item_id) for item_id, tracked in changed.items()),
        ),
        each("UPDATE items SET url = ?, link_key = ? WHERE id = ?", links),
    ]


def _read_until(tracked: TrackedNotice) -> str | None:
    until = date.max if tracked.listed and (tracked.on_docket or tracked.incomplete) else tracked.until
    return until.isoformat() if until else None
