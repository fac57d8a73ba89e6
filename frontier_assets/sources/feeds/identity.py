"""Which entry of a feed is which, when ids change, repeat or are missing, and links are used again.

What is remembered between polls also shows a gap, or a feed that has stopped.
"""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from datetime import date, datetime, timedelta
from typing import NamedTuple, Self

from msgspec import Struct
from msgspec.structs import replace

from frontier_assets.model import Entry, sha256
from frontier_assets.sources.feeds.parse import FeedEntry
from frontier_assets.text.links import canonical_link

# A URI is unique in the world. An id such as "1" is unique only in its own feed.
_URI = re.compile(r"https?://|tag:|urn:")
_STALLED_AFTER = timedelta(days=90)
_REMEMBERED = 200
_MOST_KEYS = 20
# A feed that lists one or two entries replaces them as a matter of course.
_FEWEST_FOR_A_GAP = 3
# Ids that are list positions all shift at once, so the first entries are enough to detect them.
_TOP_ENTRIES = 10
# A shorter text may be boilerplate that every post carries, so it identifies none without a date.
_IDENTIFYING_CHARACTERS = 200


def _fingerprint(key: str) -> str:
    """A key in a form that may be stored: ids can hold private addresses."""
    return sha256(key)[:10]


def identify(
    entries: Sequence[FeedEntry[datetime]], feed_url: str, ambiguous: Collection[str]
) -> tuple[list[tuple[str, ...]], list[str]]:
    """Each entry's keys, best first, and the fingerprints of those that two entries share.

    A shared key identifies neither entry, now or later, so pass those found before as `ambiguous`.
    Two entries have the same first key only if they are alike in every way but their ids.
    """
    candidates = _merge_duplicates([_keys(entry, feed_url) for entry in entries], entries)
    distinct = {(keys, entry.summary, entry.content) for keys, entry in zip(candidates, entries, strict=True)}
    uses = Counter(key for keys, *_ in distinct for key in keys)
    shared = {key for key, count in uses.items() if count > 1 or (ambiguous and _fingerprint(key) in ambiguous)}
    usable = [
        tuple(key for key in keys if key not in shared) or ("\n".join((*keys, _text_hash(entry))),)
        for keys, entry in zip(candidates, entries, strict=True)
    ]
    return usable, sorted(map(_fingerprint, shared))


def _merge_duplicates(keys: Sequence[tuple[str, ...]], entries: Sequence[FeedEntry[datetime]]) -> list[tuple[str, ...]]:
    """An entry that is listed twice gets the keys of both. With no link or title, only ids tell entries apart."""
    contents = [
        (one.link, one.title, one.published, one.author, one.summary, one.content, one.enclosure)
        if one.link and one.title
        else position
        for position, one in enumerate(entries)
    ]
    merged: dict[object, dict[str, None]] = {}
    for content, own in zip(contents, keys, strict=True):
        merged.setdefault(content, {}).update(dict.fromkeys(own))
    shared = {content: tuple(own)[:_MOST_KEYS] for content, own in merged.items()}
    return [shared[content] for content in contents]


def _keys(entry: FeedEntry[datetime], feed_url: str) -> tuple[str, ...]:
    """The id; then the link with one thing more, since a link with a new title, date and text is a new entry.

    Last comes all that a reader sees, for feeds whose ids and links are signed anew at every request.
    """
    keys = []
    if entry.id:
        keys.append(f"id {entry.id}" if _URI.match(entry.id) else f"id {entry.id} in {feed_url}")
    place = _place_of(entry, feed_url)
    if entry.title:
        keys.append(_title_key(entry, place))
    if entry.published or (entry.link and not entry.id):
        keys.append(f"date {entry.published} at {place}")
    if not (entry.id and entry.published) and (entry.content or entry.summary):
        keys.append(f"text {_text_hash(entry)} at {place}")
    if not entry.link:
        keys.append(f"all of {entry.title} {entry.published} {_text_hash(entry)} in {feed_url}")
    elif entry.title and len(entry.content or entry.summary) >= (1 if entry.published else _IDENTIFYING_CHARACTERS):
        keys.append(f"all of {entry.title} {entry.published} {_text_hash(entry)} by {entry.author} in {feed_url}")
    return tuple(keys) or (f"link {place}",)


def _title_key(entry: FeedEntry[datetime], place: str) -> str:
    return f"title {entry.title} at {place}"


def _place_of(entry: FeedEntry[datetime], feed_url: str) -> str:
    return canonical_link(entry.link) if entry.link else f"{entry.id} in {feed_url}"


def _text_hash(entry: FeedEntry[datetime]) -> str:
    return sha256(entry.content or entry.summary)


class _Fingerprints(NamedTuple):
    """Short hashes of an entry's parts, to recognise it at the next poll. A part that it lacks is empty."""

    id: str
    link: str
    title: str
    text: str
    day: str  # of publication; empty where the only date is that of the last edit

    @classmethod
    def of(cls, entry: FeedEntry[datetime]) -> Self:
        parts = (entry.id, entry.link and canonical_link(entry.link), entry.title, entry.content or entry.summary)
        id_, link, title, text = (_fingerprint(part) if part else "" for part in parts)
        day = entry.published.date().isoformat() if entry.published and entry.published != entry.updated else ""
        return cls(id_, link, title, text, day)


def _reuses_ids(before: Sequence[_Fingerprints], now: Sequence[_Fingerprints]) -> bool:
    """Whether an id has passed between two posts, going by a post that stays listed or by how little they share."""
    staying = {(post.link, post.title) for post in before} & {(post.link, post.title) for post in now}
    owners = _by_id(before)
    return any(
        staying & {(old.link, old.title), (new.link, new.title)}
        or (old.link != new.link and _differ(old, new))
        or _is_next_in_series(before, now)
        for new in _by_id(now).values()
        if (old := owners.get(new.id)) and old.title != new.title
    )


def _is_next_in_series(before: Sequence[_Fingerprints], now: Sequence[_Fingerprints]) -> bool:
    """Whether a feed of one entry now holds another text, published on a later day."""
    if len(before) != 1 or len(now) != 1:
        return False
    return "" < before[0].day < now[0].day and _differ(before[0], now[0])


def _by_id(posts: Sequence[_Fingerprints]) -> dict[str, _Fingerprints]:
    """An id that two entries hold at once is dealt with alone, and says nothing of the others."""
    ids = [post.id for post in posts]
    return {post.id: post for post in posts if post.id and ids.count(post.id) == 1}


def _differ(old: _Fingerprints, new: _Fingerprints) -> bool:
    return not any(was and was == is_now for was, is_now in ((old.text, new.text), (old.day, new.day)))


class FeedMemory(Struct, frozen=True):
    """What is stored about a feed between polls."""

    listed: str = ""  # fingerprints of the keys in the last complete reply, joined by spaces
    count: int = 0
    ambiguous: Sequence[str] = ()  # fingerprints of keys that two entries have shared
    newest: str | None = None  # the day of the newest entry
    top: Sequence[_Fingerprints] = ()  # of the first entries
    reuses_ids: bool = False

    def after_checking_ids(self, entries: Sequence[FeedEntry[datetime]], feed_url: str) -> Self:
        """Note ids, or a lone entry's title, that the feed has reused for a new post. That would read as an edit."""
        before, now = self.top, [_Fingerprints.of(entry) for entry in entries[:_TOP_ENTRIES]]
        is_series = _is_next_in_series(before, now) and before[0].title == now[0].title
        recurring = [_fingerprint(_title_key(entries[0], _place_of(entries[0], feed_url)))] if is_series else []
        reuses_ids = self.reuses_ids or _reuses_ids(before, now)
        return replace(self, top=now, reuses_ids=reuses_ids, ambiguous=[*recurring, *self.ambiguous])

    def lists(self, entry: Entry) -> bool:
        return any(_fingerprint(key) in self.listed for key in (entry.key, *entry.aliases))

    def updated(self, entries: Sequence[Entry], shared: Sequence[str], now: datetime) -> Self:
        ends = _ends(entries)
        days = [day.date() for entry in entries if (day := entry.published_at) and day <= now + timedelta(days=1)]
        # Dates may be missing or wrong, so an arrival counts too.
        if (self.listed and not all(map(self.lists, ends))) or not (days or self.newest):
            days.append(now.date())
        return replace(
            self,
            listed=" ".join(
                _fingerprint(key) for entry in ends for key in (entry.key, *entry.aliases[:1], *entry.aliases[1:][-1:])
            ),
            count=len(entries),
            ambiguous=list(dict.fromkeys((*shared, *self.ambiguous)))[:_REMEMBERED],
            newest=max([*map(date.isoformat, days), self.newest or ""]),
        )

    def gap_incidents(self, entries: Sequence[Entry]) -> list[str]:
        if min(self.count, len(entries)) < _FEWEST_FOR_A_GAP or any(map(self.lists, _ends(entries))):
            return []
        return [f"possible gap: all {len(entries)} entries are new since the last poll"]

    def stall_warnings(self, now: datetime) -> list[str]:
        if not self.newest or (age := now.date() - date.fromisoformat(self.newest)) < _STALLED_AFTER:
            return []
        return [f"frozen: nothing new for {age.days} days, since {self.newest}"]


def _ends(entries: Sequence[Entry]) -> Sequence[Entry]:
    """A long feed's first and last entries: it may list the newest at either end."""
    return entries if len(entries) <= 2 * _REMEMBERED else [*entries[:_REMEMBERED], *entries[-_REMEMBERED:]]
