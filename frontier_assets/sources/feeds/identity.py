"""Which entry of a feed is which, when ids change, repeat or are missing, and links are used again."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from datetime import datetime

from frontier_assets.model import sha256
from frontier_assets.sources.feeds.parse import FeedEntry
from frontier_assets.text.links import canonical_link

# A URI is unique in the world. An id such as "1" is unique only in its own feed.
_URI = re.compile(r"https?://|tag:|urn:")


def fingerprint(key: str) -> str:
    """A key in a form that may be stored: ids can hold private addresses."""
    return sha256(key)[:10]


def identify(
    entries: Sequence[FeedEntry[datetime]], feed_url: str, ambiguous: Collection[str]
) -> tuple[list[tuple[str, ...]], list[str]]:
    """Each entry's keys, best first, and the fingerprints of those that two entries share.

    A shared key identifies neither entry, now or later, so pass those found before as `ambiguous`.
    Two entries have the same first key only if they are alike in every way.
    """
    candidates = [_keys(entry, feed_url) for entry in entries]
    distinct = {(keys, entry.summary, entry.content) for keys, entry in zip(candidates, entries, strict=True)}
    uses = Counter(key for keys, *_ in distinct for key in keys)
    shared = {key for key, count in uses.items() if count > 1 or (ambiguous and fingerprint(key) in ambiguous)}
    usable = [
        tuple(key for key in keys if key not in shared) or ("\n".join((*keys, _text(entry))),)
        for keys, entry in zip(candidates, entries, strict=True)
    ]
    return usable, sorted(map(fingerprint, shared))


def _keys(entry: FeedEntry[datetime], feed_url: str) -> tuple[str, ...]:
    """The id; then the link with one thing more, since a link with a new title, date and text is a new entry."""
    keys = []
    if entry.id:
        keys.append(f"id {entry.id}" if _URI.match(entry.id) else f"id {entry.id} in {feed_url}")
    place = place_of(entry, feed_url)
    if entry.title:
        keys.append(title_key(entry, place))
    if entry.published or (entry.link and not entry.id):
        keys.append(f"date {entry.published} at {place}")
    if not (entry.id and entry.published) and (entry.content or entry.summary):
        keys.append(f"text {_text(entry)} at {place}")
    if not entry.link:
        keys.append(f"all of {entry.title} {entry.published} {_text(entry)} in {feed_url}")
    return tuple(keys) or (f"link {place}",)


def title_key(entry: FeedEntry[datetime], place: str) -> str:
    return f"title {entry.title} at {place}"


def place_of(entry: FeedEntry[datetime], feed_url: str) -> str:
    return canonical_link(entry.link) if entry.link else f"{entry.id} in {feed_url}"


def _text(entry: FeedEntry[datetime]) -> str:
    return sha256(entry.content or entry.summary)
