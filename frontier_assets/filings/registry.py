"""Turns what the lists print into one row for each filing, and says how those rows change."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date, timedelta

from msgspec import Struct
from msgspec.structs import replace

from frontier_assets.filings.lists import FilingList, month_in
from frontier_assets.filings.records import Event, EventKind, Filing, Listing, Series, Status
from frontier_assets.text.meaning import canonical

_RENAMED = re.compile("(?:主体|单位|公司)(?:名称)?[^,;。]*(?:变更|更名|改)为|更新备案主体")
_SOON = timedelta(days=60)

Identity = tuple[str, Series]


class Origin(Struct, frozen=True):
    """The version of a notice that lists were found in."""

    item_id: int
    version_id: int
    title: str
    published: date
    seen: date
    is_first: bool  # of the notice's versions


def listings_of(found: FilingList, sha256: str, origin: Origin) -> list[Listing]:
    """A list is dated by its heading, its notice's title, or else by when it appeared."""
    filed = (one.filed_on for one in found.filings if one.filed_on and one.filed_on <= origin.seen.isoformat())
    published = max([origin.published.isoformat(), *filed])
    appeared = published if origin.is_first else origin.seen.isoformat()
    title_applies = origin.is_first or origin.seen - origin.published < _SOON
    batch = found.month or (title_applies and month_in(origin.title)) or appeared[:7]
    # A standing page's date says nothing of its files, but a notice follows its batch closely.
    day = next((day for day in (published, appeared) if _months(day) - _months(batch) in {0, 1}), f"{batch}-01")
    where = {"batch": batch, "listed_on": day, "item_id": origin.item_id, "version_id": origin.version_id}
    return [Listing(replace(one, **where), sha256, found.cancels) for one in found.filings]


def supersede(
    gone: Sequence[Listing], fresh: Sequence[Listing], seen: date, *, complete: bool
) -> tuple[list[Listing], list[Listing]]:
    """What to drop and what to add when a notice's files change. `gone` are the rows of files that it no longer has.

    A row keeps its first batch, and one typed into an old list is dated by when it was `seen`. A row is lost only if
    its list is still there without it, and was read `complete`.
    """
    earlier = {place(one): one.filing for one in gone}
    printed = set(map(place, fresh))
    survival = defaultdict(list)
    for one in gone:
        survival[one.sha256, one.filing.series].append(place(one) in printed)
    edited = {table for table, kept in survival.items() if complete and 2 * sum(kept) >= len(kept)}
    dropped = [one for one in gone if place(one) in printed or (one.sha256, one.filing.series) in edited]
    added, old_lists = [], {(one.sha256, one.filing.batch) for one in fresh if place(one) in earlier}
    for one in fresh:
        if old := earlier.get(place(one)):
            filing = replace(one.filing, batch=old.batch, listed_on=old.listed_on, version_id=old.version_id)
            one = replace(one, filing=filing if filing == old else replace(filing, version_id=one.filing.version_id))
        elif (one.sha256, one.filing.batch) in old_lists:
            one = replace(one, filing=replace(one.filing, listed_on=seen.isoformat()))
        added.append(one)
    return dropped, added


def merge(listings: Iterable[Listing]) -> dict[Identity, Filing]:
    """One filing for each number of a series, in whatever order the lists came."""
    by_number = defaultdict(list)
    for one in sorted(listings, key=_age):
        by_number[one.filing.key].append(one)
    return {(key, filing.series): filing for key, group in by_number.items() for filing in _merge_number(group)}


def events(before: Mapping[Identity, Filing], after: Mapping[Identity, Filing]) -> Iterator[Event]:
    for identity, new in after.items():
        if (old := before.get(identity)) is None:
            yield Event(EventKind.ADDED if new.status is Status.ACTIVE else EventKind.CANCELLED, new)
        elif new.status is Status.CANCELLED and old.status is Status.ACTIVE:
            yield Event(EventKind.CANCELLED, new, old)
        elif old != new and _wording(old) != _wording(new):
            is_renamed = _wording(old)[:2] != _wording(new)[:2] or _renames(new) > _renames(old)
            yield Event(EventKind.RENAMED if is_renamed else EventKind.CHANGED, new, old)
    yield from (Event(EventKind.REMOVED, old) for identity, old in before.items() if identity not in after)


def first_time(happened: Iterable[Event], history: Iterable[Event]) -> list[Event]:
    """The events that bring a row to a state that it was never in. A stale copy of a file brings none."""
    known = set(map(_state, history))
    return [event for event in happened if _state(event) not in known]


def _merge_number(listings: Sequence[Listing]) -> Iterator[Filing]:
    """The first list gives the batch. The words are the latest, unless an older row was corrected in place."""
    cancellations = [one.filing for one in listings if one.filing.status is Status.CANCELLED]
    by_series = defaultdict(list)
    for one in [one for one in listings if not one.cancels] or listings[:1]:
        series = one.filing.series
        by_series[series.is_generative or series].append(one.filing)
    for first, *repeats in by_series.values():
        words = max(reversed((first, *repeats)), key=lambda one: len(one.remark or ""))
        yield replace(
            first,
            name=words.name or first.name,
            company=words.company or first.company,
            products=words.products or first.products,
            purpose=words.purpose or first.purpose,
            remark=words.remark,
            status=Status.CANCELLED if cancellations else Status.ACTIVE,
            cancelled_on=next((one.cancelled_on for one in cancellations if one.cancelled_on), None),
        )


def _months(day: str) -> int:
    return 12 * int(day[:4]) + int(day[5:7])


def _age(listing: Listing) -> tuple[str, str, str]:
    return listing.filing.batch, listing.filing.listed_on, listing.sha256


def place(listing: Listing) -> tuple[str, Series, bool]:
    return listing.filing.key, listing.filing.series, listing.cancels


def _wording(filing: Filing) -> list[str]:
    texts = (filing.company, filing.name, filing.products, filing.purpose, filing.remark, filing.status)
    return [canonical(text or "") for text in texts]


def _renames(filing: Filing) -> int:
    return len(_RENAMED.findall(canonical(filing.remark or "")))


def _state(event: Event) -> tuple[object, ...]:
    filing = event.filing
    if event.kind in {EventKind.REMOVED, EventKind.CANCELLED}:
        return filing.key, event.kind
    return filing.key, filing.series, *_wording(filing)
