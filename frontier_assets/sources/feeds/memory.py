"""What is remembered of a feed between polls, to notice a gap, a reused id or a feed that has stopped."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from typing import NamedTuple, Self

from frontier_assets.model import Entry
from frontier_assets.sources.feeds.identity import fingerprint, place_of, title_key
from frontier_assets.sources.feeds.parse import FeedEntry
from frontier_assets.text.links import canonical_link

FROZEN_AFTER = timedelta(days=90)
_REMEMBERED = 200
# A feed that lists one or two entries replaces them as a matter of course.
_FEWEST_FOR_A_GAP = 3
# Ids that go by position move together, so the top of the list is enough to show it.
_WATCHED = 10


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
        id_, link, title, text = (fingerprint(part) if part else "" for part in parts)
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


@dataclass(frozen=True)
class FeedMemory:
    listed: str = ""  # fingerprints of the keys in the last complete reply, joined by spaces
    count: int = 0
    ambiguous: Sequence[str] = ()  # fingerprints of keys that two entries have shared
    newest: str | None = None  # the day of the newest entry
    partial: bool = False  # it has only ever been read cut off
    top: Sequence[Sequence[str]] = ()  # the `_Fingerprints` of the first entries
    reuses_ids: bool = False

    def after_checking_ids(self, entries: Sequence[FeedEntry[datetime]], feed_url: str) -> Self:
        """Note ids, or a lone entry's title, that the feed has reused for a new post. That would read as an edit."""
        before = [_Fingerprints(*row) for row in self.top]
        now = [_Fingerprints.of(entry) for entry in entries[:_WATCHED]]
        is_series = _is_next_in_series(before, now) and before[0].title == now[0].title
        recurring = [fingerprint(title_key(entries[0], place_of(entries[0], feed_url)))] if is_series else []
        reuses_ids = self.reuses_ids or _reuses_ids(before, now)
        return replace(self, top=now, reuses_ids=reuses_ids, ambiguous=[*recurring, *self.ambiguous])

    def lists(self, entry: Entry) -> bool:
        return any(fingerprint(key) in self.listed for key in (entry.key, *entry.aliases))

    def updated(self, entries: Sequence[Entry], shared: Sequence[str], now: datetime) -> Self:
        ends = _ends(entries)
        days = [day.date() for entry in entries if (day := entry.published_at) and day <= now + timedelta(days=1)]
        # Dates may be missing or wrong, so an arrival counts too.
        if (self.listed and not all(map(self.lists, ends))) or not (days or self.newest):
            days.append(now.date())
        return replace(
            self,
            partial=False,
            listed=" ".join(fingerprint(key) for entry in ends for key in (entry.key, *entry.aliases[:1])),
            count=len(entries),
            ambiguous=list(dict.fromkeys((*shared, *self.ambiguous)))[:_REMEMBERED],
            newest=max([*map(date.isoformat, days), self.newest or ""]),
        )

    def gap(self, entries: Sequence[Entry]) -> list[str]:
        if min(self.count, len(entries)) < _FEWEST_FOR_A_GAP or any(map(self.lists, _ends(entries))):
            return []
        return [f"possible gap: all {len(entries)} entries are new since the last poll"]

    def frozen(self, now: datetime) -> list[str]:
        if not self.newest or (age := now.date() - date.fromisoformat(self.newest)) < FROZEN_AFTER:
            return []
        return [f"frozen: nothing new for {age.days} days, since {self.newest}"]


def _ends(entries: Sequence[Entry]) -> Sequence[Entry]:
    """A long feed's first and last entries: it may list the newest at either end."""
    return entries if len(entries) <= 2 * _REMEMBERED else [*entries[:_REMEMBERED], *entries[-_REMEMBERED:]]
