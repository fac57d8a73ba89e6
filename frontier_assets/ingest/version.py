"""The versioned stage: decides which item each entry is, and stores a version when its meaning has changed."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from frontier_assets.ingest.sql import staging, subscriptions
from frontier_assets.ingest.sql.versions import Head, Ledger
from frontier_assets.model import NormalizedEntry, NormalizedRow, Novelty
from frontier_assets.store import evidence
from frontier_assets.store.run import Run


@dataclass
class Versioned:
    new: int = 0
    changed: int = 0
    unchanged: int = 0


def version(run: Run) -> Versioned:
    totals = Versioned()
    for page in staging.normalized(run.db):
        ledger = Ledger(run.db, {key for row in page.values() for key in _keys(row)})
        counts: Counter[tuple[str, datetime]] = Counter()
        unproven: set[str] = set()
        for row in page.values():
            for new, head in _identify(ledger, row):
                if head and head.content_hash == new.content_hash:
                    totals.unchanged += 1
                    unproven.update(original.sha256 for original in new.entry.originals)
                else:
                    counts[row.source, row.seen_at] += 1
                    totals.new += head is None
                    totals.changed += head is not None
                _record(ledger, row, new, head)
            for sighting in row.sightings:
                if head := ledger.heads.get(sighting.key):
                    ledger.add_sighting(head, sighting.facts, row.seen_at)
        run.db.apply(
            [
                *ledger.statements(),
                subscriptions.count_items(counts),
                staging.drop_normalized(page),
                evidence.drop_unclaimed(unproven),
            ]
        )
    return totals


def _keys(row: NormalizedRow) -> Iterator[str]:
    for new in row.entries:
        yield from (new.entry.key, *new.entry.aliases)
    yield from (sighting.key for sighting in row.sightings)


def _identify(ledger: Ledger, row: NormalizedRow) -> list[tuple[NormalizedEntry, Head | None]]:
    """Pair each entry with its item. Two entries of one reading are never one item, whatever aliases they share."""
    entries = {new.entry.key: new for new in reversed(row.entries)}
    keys = (*entries, *(sighting.key for sighting in row.sightings))
    claimed = {ledger.heads[key].item_id for key in keys if key in ledger.heads}
    pairs = []
    for key in dict.fromkeys(new.entry.key for new in row.entries):
        by_alias = (ledger.heads[alias] for alias in entries[key].entry.aliases if alias in ledger.heads)
        head = ledger.heads.get(key) or next((head for head in by_alias if head.item_id not in claimed), None)
        if head:
            claimed.add(head.item_id)
        pairs.append((entries[key], head))
    return pairs


def _record(ledger: Ledger, row: NormalizedRow, new: NormalizedEntry, head: Head | None) -> None:
    entry = new.entry
    if head is None:
        head = ledger.add_item(new, row)
    else:
        ledger.see(head, new, row.seen_at)
        if head.content_hash != new.content_hash:
            tell = "again" if entry.changes_are_news else "once" if entry.novelty is Novelty.ALWAYS else "quiet"
            ledger.change_item(head, new, row.seen_at, tell)
    # An alias stays with the item that had it first.
    ledger.name(head, [entry.key, *(alias for alias in entry.aliases if alias not in ledger.heads)])
