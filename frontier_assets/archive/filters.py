"""Turns what the user asked for into filters on the store."""

from collections.abc import Sequence
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from msgspec import Struct

from frontier_assets.model import Category, InputError, Item, Tier
from frontier_assets.store.filters import Filters, stored_sources
from frontier_assets.store.published import published_on
from frontier_assets.store.run import Run


class Selection(Struct, frozen=True):
    """The filter options as typed."""

    sources: Sequence[str] = ()
    categories: Sequence[str] = ()
    tiers: Sequence[str] = ()
    since: date | None = None
    until: date | None = None  # included

    def filters(self, run: Run) -> Filters:
        """Days are the user's. A source may be one that has since left the config."""
        if self.since and self.until and self.since > self.until:
            raise InputError(f"--since {self.since} is after --until {self.until}.")
        if not run.settings.sources.keys() >= set(self.sources):
            known = sorted({*run.settings.sources, *stored_sources(run.db)})
            if unknown := [source for source in self.sources if source not in known]:
                raise InputError(f"There is no source named {unknown[0]!r}. The sources are: {', '.join(known)}.")
        return Filters(
            sources=tuple(self.sources),
            categories=tuple(map(Category, self.categories)),
            tiers=tuple(map(Tier, self.tiers)),
            since=start_of(run, self.since) if self.since else None,
            before=start_of(run, self.until + timedelta(days=1)) if self.until else None,
        )


def start_of(run: Run, day: date) -> datetime:
    return datetime.combine(day, time.min, run.settings.timezone)


def cited_day(item: Item, zone: ZoneInfo) -> date:
    """The day under which the filters find an item: for a notice, the one printed on it."""
    return published_on(item.kind, item.published_at, item.first_seen, zone)
