"""What is known of regulators' notices: how each is followed, and its versions."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from datetime import date

from msgspec import json

from frontier_assets.docket.content import Content
from frontier_assets.docket.tracking import Known, Watch
from frontier_assets.store.database import AMONG, Database, Row, Statement, as_json, each, pages
from frontier_assets.text.links import link_key

_JOINED = """notices JOIN items ON items.id = notices.item_id
                     JOIN item_versions AS version ON version.id = items.version_id"""


def known(db: Database, sources: Iterable[str], today: date) -> dict[str, list[Known]]:
    in_use = f"read_until >= '{today.isoformat()}'"
    select = f"""SELECT notices.item_id AS id, notices.source, watch, version.title, content_hash,
                        iif({in_use}, content, NULL) AS content, iif({in_use}, details, NULL) AS details
                 FROM {_JOINED} WHERE notices.item_id"""
    sizes = f"""SELECT notices.item_id AS id, length(watch) + iif({in_use}, size, 0) AS size
                FROM {_JOINED} WHERE notices.source {AMONG}"""
    found = defaultdict(list)
    for page in pages(db, select, sizes, as_json(sources), limit=10_000):
        for row in page:
            content = _content(row) if row["details"] else None
            watch = json.decode(row["watch"], type=Watch)
            found[row["source"]].append(Known(watch, row["title"], row["content_hash"], content))
    return found


def remember(watches: Mapping[int, Watch]) -> Statement:
    return each(
        """INSERT INTO notices (item_id, source, read_until, watch) SELECT id, source, ?, ? FROM items WHERE id = ?
           ON CONFLICT DO UPDATE SET read_until = excluded.read_until, watch = excluded.watch""",
        ((_read_until(watch), json.encode(watch).decode(), item_id) for item_id, watch in watches.items()),
    )


def move(urls: Mapping[int, str]) -> Statement:
    rows = ((url, link_key(url), item_id) for item_id, url in urls.items())
    return each("UPDATE items SET url = ?, link_key = ? WHERE id = ?", rows)


def contents(db: Database, version_ids: Iterable[int]) -> dict[int, Content]:
    if not (wanted := list(version_ids)):
        return {}
    select = "SELECT id, title, content, details FROM item_versions WHERE id"
    sizes = f"SELECT id, size FROM item_versions WHERE id {AMONG}"
    return {row["id"]: _content(row) for page in pages(db, select, sizes, as_json(wanted)) for row in page}


def _read_until(watch: Watch) -> str | None:
    until = date.max if watch.listed and (watch.on_docket or watch.incomplete) else watch.until
    return until.isoformat() if until else None


def _content(row: Row) -> Content:
    return Content.of(row["title"], row["content"], json.decode(row["details"]))
