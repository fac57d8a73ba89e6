"""The source kind `feed`: one address, many, or those of an OPML file."""

from collections.abc import Iterator
from datetime import datetime, tzinfo
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit, urlunsplit

from msgspec import convert, to_builtins
from msgspec.structs import replace

from frontier_assets.model import Cause, Entry, ItemKind, Novelty, PollResult, SourceError, Subscription, sha256
from frontier_assets.net.fetcher import Reply
from frontier_assets.settings.feeds import FeedSource
from frontier_assets.settings.secrets import PLACEHOLDER, Secrets
from frontier_assets.sources.feeds.identity import FeedMemory, identify
from frontier_assets.sources.feeds.opml import read_opml
from frontier_assets.sources.feeds.parse import Feed, FeedEntry, parse_feed
from frontier_assets.sources.poll import Poll
from frontier_assets.text.decode import decode
from frontier_assets.workers import PAGE, bounded

ACCEPT = {"Accept": "application/rss+xml, application/atom+xml, application/feed+json, application/xml, */*;q=0.8"}


def collect(source: FeedSource, poll: Poll) -> Iterator[PollResult]:
    urls = list(source.addresses)
    if source.opml:
        try:
            urls += listed_in(source.opml)
        except SourceError as error:
            yield PollResult(url=str(source.opml), error=error)
    yield from poll.each(urls, partial(_read, source, poll, _blind_since(poll, urls)))


def _blind_since(poll: Poll, urls: list[str]) -> datetime | None:
    """If a failing address has just left the config, when it last worked. Its replacement's later posts are news."""
    last_poll = max((one.last_attempt_at for one in poll.stored.values() if one.last_attempt_at), default=None)
    listed = set(map(sha256, urls))
    dropped = (one for key, one in poll.stored.items() if key not in listed and one.last_attempt_at == last_poll)
    return min(filter(None, (one.last_success_at for one in dropped if one.last_success_at != last_poll)), default=None)


def listed_in(opml: Path) -> list[str]:
    try:
        return read_opml(decode(opml.read_bytes()))
    except OSError as error:
        raise SourceError(Cause.UNREACHABLE, f"cannot read {opml}: {error.strerror}") from None


def feed_in(reply: Reply, configured: str, secrets: Secrets, zone: tzinfo | None = None) -> Feed[datetime]:
    """Parse a reply so that no secret of its address reaches an entry, by an echo or a relative link."""
    parts = urlsplit(reply.url)
    path = "/" if PLACEHOLDER.search(configured.partition("?")[0]) else parts.path
    base_url = urlunsplit((parts.scheme, parts.netloc.rpartition("@")[2], path, "", ""))
    limit = PAGE._replace(seconds=PAGE.seconds + len(reply.body) // 1_000_000)
    return bounded(parse_feed, limit)(secrets.scrub(decode(reply.body)), base_url, zone)


def _read(source: FeedSource, poll: Poll, blind_since: datetime | None, subscription: Subscription) -> PollResult:
    url, before = subscription.url, convert(subscription.state, FeedMemory)
    reply = poll.fetch(subscription, ACCEPT)
    if reply.unchanged:
        return PollResult(
            url=url, unchanged=True, validators=reply.validators, warnings=before.stall_warnings(poll.now)
        )

    feed = feed_in(reply, url, poll.settings.secrets, source.timezone)
    before = before.after_checking_ids(feed.entries[:-1] if feed.cut_off else feed.entries, url)
    listed = [replace(entry, id=None) for entry in feed.entries] if before.reuses_ids else feed.entries
    keys, shared = identify(listed, url, set(before.ambiguous))
    # If the feed has only arrived cut off, or was read by a recipe until now, unknown entries may well be old.
    novelty = Novelty.BACKLOG if subscription.state and not before.listed else Novelty.USUAL
    entries: dict[str, Entry] = {}
    for entry, its_keys in zip(feed.entries, keys, strict=True):
        missed = blind_since and not subscription.first_read_at and entry.published and entry.published > blind_since
        entries.setdefault(its_keys[0], _entry(entry, its_keys, Novelty.ALWAYS if missed else novelty))
    result = PollResult(
        url=url,
        entries=list(entries.values()),
        incidents=feed.left_out,
        title=feed.title or None,
        dialect=feed.dialect,
        dialect_declared=feed.dialect_declared,
        conformance_notes=[*feed.notes, "ids are reused, and so ignored"] if before.reuses_ids else feed.notes,
    )
    if feed.cut_off:
        return _cut_off(result, before)

    after = before.updated(result.entries, shared, poll.now)
    return replace(
        result,
        validators=reply.validators,
        state=to_builtins(after),
        warnings=after.stall_warnings(poll.now),
        incidents=[*result.incidents, *before.gap_incidents(result.entries)],
    )


def _entry(entry: FeedEntry[datetime], keys: tuple[str, ...], novelty: Novelty) -> Entry:
    content = entry.content or entry.summary
    return Entry(
        kind=ItemKind.POST,
        key=keys[0],
        aliases=keys[1:],
        title=entry.title,
        url=entry.link,
        author=entry.author,
        summary="" if entry.summary == content else entry.summary,
        content=content,
        markup="html",
        published_at=entry.published,
        updated_at=entry.updated,
        categories=entry.categories,
        enclosure=entry.enclosure,
        novelty=Novelty.NEVER if entry.is_blank else novelty,
    )


def _cut_off(result: PollResult, before: FeedMemory) -> PollResult:
    """Keep what arrived, except a partial entry that would replace its whole self."""
    *whole, last = result.entries
    return replace(
        result,
        entries=result.entries if last.url and not before.lists(last) else whole,
        error=SourceError(Cause.TRUNCATED, f"the feed was cut off at entry {len(result.entries)}"),
        state=None if before.listed else to_builtins(FeedMemory()),
    )
