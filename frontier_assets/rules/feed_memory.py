"""What is remembered of a feed between polls, to notice a gap or a feed that has stopped."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Self

from frontier_assets.model import Entry
from frontier_assets.rules.feed_identity import fingerprint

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

    def lists(self, entry: Entry) -> bool:
        return any(fingerprint(key) in self.listed for key in (entry.key, *entry.aliases))

    def updated(self, entries: Sequence[Entry], shared: Sequence[str], now: datetime) -> Self:
        ends = _ends(entries)
        days = [day.date() for entry in entries if (day := entry.published_at) and day <= now + timedelta(days=1)]
        # Dates may be missing or wrong, so an arrival counts too.
        if (self.listed and not all(map(self.lists, ends))) or not (days or self.newest):
            days.append(now.date())
        return type(self)(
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
