"""Loads and saves the crawler's state: how each notice is followed."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date, timedelta

from msgspec import json

from frontier_assets.docket.content import Content
from frontier_assets.docket.identity import address
from frontier_assets.docket.tracking import StoredNotice, TrackedNotice
from frontier_assets.model import Entry, ItemKind
from frontier_assets.store.database import AMONG, Database, Row, Statement, as_json, each, pages
from frontier_assets.text.links import link_key

NO_BOARD = ""  # of a notice that `frontier fetch` stored. Polls do not know it until one lists and adopts it
_BOARD = "json_extract(watch, '$.board')"

# A notice is news for at most 90 days from its date, or until its deadline.
_RECENT = timedelta(days=90)
# Each of these has an index, which serves only the same expression.
_KEY, _URL = "json_extract(watch, '$.key')", "json_extract(watch, '$.url')"
_LAST_ACTIVE = """max(coalesce(read_until, ''), coalesce(json_extract(watch, '$.published'), 'undated'),
                      coalesce(json_extract(watch, '$.recheck_on'), ''))"""
_JOINED = """notices JOIN items ON items.id = notices.item_id
                     JOIN item_versions AS version ON version.id = items.version_id"""


def stored_notices(db: Database, sources: Sequence[str], today: date) -> dict[str, list[StoredNotice]]:
    """Those that are followed, recent or on a first page, so that a poll costs the same however long the history.

    An older one that a board lists again is fetched once more. It is still the same item, and too old to be news.
    """
    in_use = f"(read_until >= '{today}' OR json_extract(watch, '$.recheck_on') <= '{today}')"
    select = f"""SELECT notices.item_id AS id, notices.source, watch, version.title, content_hash,
                        iif({in_use}, content, NULL) AS content, iif({in_use}, details, NULL) AS details,
                        (SELECT text FROM recognised_versions WHERE version_id = version.id
                         AND json_extract(watch, '$.on_docket_board') AND NOT json_extract(watch, '$.on_docket')
                         AND json_extract(version.details, '$.consultation')) AS recognised
                 FROM {_JOINED} WHERE notices.item_id"""
    sizes = f"""SELECT notices.item_id AS id, length(watch) + iif({in_use}, size, 0) AS size
                FROM {_JOINED} WHERE notices.item_id IN (
                    SELECT item_id FROM notices WHERE source {AMONG} AND {_LAST_ACTIVE} >= '{today - _RECENT}'
                                                  AND {_BOARD} != '{NO_BOARD}'
                    UNION
                    SELECT item_id FROM feeds CROSS JOIN json_each(state, '$.rows') AS listed CROSS JOIN notices
                    WHERE name {AMONG} AND source = name AND {_URL} = json_extract(listed.value, '$.url')
                          AND {_BOARD} != '{NO_BOARD}')"""
    found = defaultdict(list)
    for page in pages(db, select, sizes, *[as_json(sources)] * 2, limit=10_000):
        for row in page:
            found[row["source"]].append(_stored(row))
    return found


def notices_at(db: Database, source: str, urls: Sequence[str]) -> list[StoredNotice]:
    """The source's notices that are at these addresses, or were first seen there."""
    unfinished = "json_extract(watch, '$.incomplete')"
    rows = db.rows(
        f"""SELECT watch, version.title, content_hash,
                   iif({unfinished}, content, NULL) AS content, iif({unfinished}, details, NULL) AS details
            FROM {_JOINED} WHERE +notices.source = ? AND notices.item_id IN (
                SELECT item_id FROM notices WHERE {_KEY} {AMONG}
                UNION SELECT item_id FROM notices WHERE {_URL} {AMONG})""",
        source,
        as_json(map(address, urls)),
        as_json(urls),
    )
    return [_stored(row) for row in rows]


def notices_with(db: Database, source: str, digests: Sequence[str], days: Sequence[date]) -> list[StoredNotice]:
    """The source's notices of these days whose content has one of these digests."""
    rows = db.rows(
        f"""SELECT watch, version.title, content_hash, NULL AS details FROM {_JOINED}
            WHERE json_extract(watch, '$.published') {AMONG} AND +notices.source = ? AND content_hash {AMONG}""",
        as_json(map(str, days)),
        source,
        as_json(digests),
    )
    return [_stored(row) for row in rows]


def adopt_fetched(source: str, entries: Sequence[Entry]) -> list[Statement]:
    """Make each entry the item that `frontier fetch` stored for its address, if any. Their keys are already digests."""
    fetched = f"""(SELECT item_id FROM notices WHERE {_KEY} = ?1 AND {_BOARD} = '{NO_BOARD}'
                   AND item_id = coalesce((SELECT item_id FROM item_keys WHERE key = ?2), item_id))"""
    rows = [(address(one.url), one.key, source) for one in entries if one.url and one.kind is ItemKind.NOTICE]
    keys = [row[:2] for row in rows]
    return [
        each(f"INSERT OR IGNORE INTO item_keys (key, item_id) SELECT ?2, item_id FROM {fetched}", keys),
        each(f"UPDATE items SET source = ?3 WHERE id = {fetched}", rows),
        each(f"UPDATE notices SET source = ?3 WHERE item_id = {fetched}", rows),
    ]


def _stored(row: Row) -> StoredNotice:
    content = Content.of(row["title"], row["content"], row["details"]) if row["details"] else None
    tracked = json.decode(row["watch"], type=TrackedNotice)
    return StoredNotice(tracked, row["title"], row["content_hash"], content, row.get("recognised") or "")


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
