"""Compares the config's addresses with the store's, and lets history follow those that have changed source."""

from frontier_assets.ingest.moves import ListedAddress, StoredAddress, plan_moves
from frontier_assets.ingest.sql import moves, subscriptions
from frontier_assets.model import ARXIV_ADDRESS, SourceError, sha256
from frontier_assets.settings import Settings, Source
from frontier_assets.settings.boards import NOTICES_KINDS, NoticesSource
from frontier_assets.settings.feeds import CaptureSource, FeedSource
from frontier_assets.settings.research import ArxivSource, LabSource
from frontier_assets.store.database import Database, Row


def settings_hash(source: Source) -> str:
    return sha256(source.model_dump_json())


def follow_addresses(db: Database, settings: Settings) -> list[Row]:
    """Returns the subscriptions' rows as they then stand. Call it as the writer, before anything is polled."""
    rows = subscriptions.rows(db)
    stored = [
        StoredAddress(
            source=row["name"],
            url_key=row["url_key"],
            reader=_reader(row["kind"]),
            active=bool(row["active"]),
            settings_hash=row["settings_hash"],
            last_attempt_at=row["last_attempt_at"] or "",
        )
        for row in rows
        if row["url_key"]
    ]
    listed, unreadable = [], []
    for name, source in settings.sources.items():
        reader, digest = _reader(source.kind), settings_hash(source)
        try:
            listed += [ListedAddress(name, url, sha256(url), reader, digest) for url in addresses_of(source)]
        except SourceError:  # its poll will say why
            unreadable.append(name)
            listed += [ListedAddress(name, "", "", reader, digest)]
    plan = plan_moves(stored, listed, subscriptions.pasts(rows), unreadable)
    if not (plan.moves or plan.pasts):
        return rows
    db.apply(moves.statements(plan, settings.secrets))
    return subscriptions.rows(db)


def _reader(kind: str) -> str:
    return "notices" if kind in NOTICES_KINDS else kind


def addresses_of(source: Source) -> list[str]:
    """Each as its subscription is named."""
    match source:
        case FeedSource(opml=opml) if opml:
            from frontier_assets.sources.feeds.collect import listed_in  # with the feed parsers, which are slow to load

            return [*source.addresses, *listed_in(opml)]
        case NoticesSource():
            return [board.url for board in (*source.boards, *source.pages)]
        case FeedSource() | LabSource():
            return list(source.addresses)
        case ArxivSource():
            return [ARXIV_ADDRESS]
        case CaptureSource():
            return [str(source.file)]
        case _:
            return [source.url]
