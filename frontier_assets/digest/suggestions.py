"""Suggests, once, a site or account that is often captured by hand and is not yet a source."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from frontier_assets.delivery.blocks import Block, Due, Layout
from frontier_assets.store import reports
from frontier_assets.store.database import Database, stamp
from frontier_assets.store.run import Run
from frontier_assets.text.links import canonical_link, web_link

_CAPTURES_FOR_A_SUGGESTION = 3
_WITHIN = timedelta(days=365)


def queue_suggestions(run: Run) -> int:
    if not any(source.kind in {"capture", "telegram"} for source in run.settings.sources.values()):
        return 0
    publishers = _often_captured(run.db, run.now - _WITHIN)
    if not publishers:
        return 0
    links = filter(None, (web_link(row["url"]) for row in run.db.rows("SELECT url FROM feeds WHERE active")))
    followed = [canonical_link(link).partition("?")[0].lower() for link in links]
    # A site is followed through any feed on it or on a subdomain, and an account through any beneath it.
    wanted = [name for name in publishers if not any(f".{name}/" in f".{place}/" for place in followed)]
    if wanted:
        run.db.apply([reports.queue(reports.ReportKind.SUGGESTION, wanted)])
    return len(wanted)


def suggestions(run: Run, due: Due) -> Iterator[Block]:
    # A publisher is stored as an address without its scheme, or else as words, such as "WeChat account 量子位".
    names = map(str, due.refs[reports.ReportKind.SUGGESTION])
    rows = [(name, None if " " in name else f"https://{name}") for name in names]
    yield Block(Layout("suggestions"), rows, is_news=False)


def _often_captured(db: Database, since: datetime) -> list[str]:
    """Publishers often captured that have never been suggested, and whose links no other source brought."""
    rows = db.rows(
        """SELECT json_extract(item_versions.details, '$.publisher') AS publisher
           FROM items INDEXED BY items_captured JOIN item_versions ON item_versions.id = items.version_id
           WHERE items.kind = 'capture' AND items.first_seen >= ? AND publisher IS NOT NULL
               AND NOT EXISTS (SELECT 1 FROM reports WHERE reports.kind = 'suggestion' AND ref = publisher)
               AND NOT EXISTS (SELECT 1 FROM items AS other
                               WHERE other.link_key = items.link_key AND other.kind != 'capture')
           GROUP BY publisher HAVING count(DISTINCT items.link_key) >= ?""",
        stamp(since),
        _CAPTURES_FOR_A_SUGGESTION,
    )
    return [row["publisher"] for row in rows]
