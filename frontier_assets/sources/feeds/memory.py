"""What is remembered of a feed between polls, to notice a gap, a reused id or a feed that has stopped."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from typing import Self

from frontier_assets.model import Entry
from frontier_assets.sources.feeds.identity import fingerprint, place_of, title_key
from frontier_assets.sources.feeds.parse import FeedEntry
from frontier_assets.sources.feeds.reuse import Traits, is_succession, reuses_ids, watched

FROZEN_AFTER = timedelta(days=90)
_REMEMBERED = 200
# A feed that lists one or two entries replaces them as a matter of course.
_FEWEST_FOR_A_GAP = 3


@dataclass(frozen=True)
class FeedMemory:
    listed: str = ""  # fingerprints of the keys in the last whole reading, joined by spaces
    count: int = 0
    ambiguous: Sequence[str] = ()  # fingerprints of keys that two entries have shared
    newest: str | None = None  # the day of the newest entry
    partial: bool = False  # it has only ever been read cut off
    top: Sequence[Sequence[str]] = ()  # the traits of the first entries
    reuses_ids: bool = False

    def warned_by(self, entries: Sequence[FeedEntry[datetime]], feed_url: str) -> Self:
        """Stop trusting what has passed from one post to another: the feed's ids, or its one entry's title."""
        before, now = [Traits(*traits) for traits in self.top], watched(entries)
        is_series = is_succession(before, now) and before[0].title == now[0].title
        recurring = [fingerprint(title_key(entries[0], place_of(entries[0], feed_url)))] if is_series else []
        return replace(
            self,
            top=now,
            reuses_ids=self.reuses_ids or reuses_ids(before, now),
            ambiguous=[*recurring, *self.ambiguous],
        )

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
