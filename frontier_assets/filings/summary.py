"""A batch in a few lines, for the digest and the alert."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from frontier_assets.filings.meaning import ENGLISH
from frontier_assets.filings.records import Event, EventKind, Filing, Series
from frontier_assets.text.meaning import canonical
from frontier_assets.text.plain import counted, shorten

_PROVINCES_SHOWN, _ROWS_SHOWN = 3, 3


def summarise(events: Sequence[Event]) -> Iterator[str]:
    by_kind = {kind: [event for event in events if event.kind is kind] for kind in EventKind}
    yield from describe_batch([event.filing for event in by_kind.pop(EventKind.ADDED)], "added")
    changed = by_kind.pop(EventKind.CHANGED)
    for kind, group in by_kind.items():
        # One number may stand in two series. The roster's labs come first.
        distinct = sorted({event.filing.key: event for event in group}.values(), key=lambda one: not one.filing.lab)
        if distinct:
            more = f"; and {len(distinct) - _ROWS_SHOWN:,} more" if len(distinct) > _ROWS_SHOWN else ""
            yield f"{len(distinct):,} {kind}: {'; '.join(map(_name, distinct[:_ROWS_SHOWN]))}{more}."
    if changed:
        yield f"{counted(len(changed), 'row')} amended."


def describe_batch(filings: Sequence[Filing], verb: str) -> Iterator[str]:
    if not filings:
        return
    series = Counter(one.series for one in filings)
    counts = " and ".join(counted(series[one], one.noun) for one in Series if series[one])
    yield f"{counts} {verb} (batch {', '.join(sorted({one.batch for one in filings}))})."
    if provinces := [ENGLISH.get(one.province, one.province) for one in filings if one.province]:
        yield f"Leading provinces: {_tally(provinces, _PROVINCES_SHOWN)}."
    if labs := [one.lab for one in filings if one.lab]:
        yield f"Roster labs: {_tally(labs)}."


def _tally(names: Iterable[str], most: int | None = None) -> str:
    return ", ".join(f"{name} {count:,}" for name, count in Counter(sorted(names)).most_common(most))


def _name(event: Event) -> str:
    new, old = event.filing, event.before
    if old and event.kind is EventKind.RENAMED:
        for was, now in ((old.company, new.company), (old.name, new.name)):
            if canonical(was) != canonical(now):
                return f"{shorten(was, 40)} → {shorten(now, 40)}"
    return f"{shorten(new.name, 40)} ({shorten(new.lab or new.company, 40)})"
