"""The classified stage: places new versions and queues them for the digest, or applies today's rules to history."""

from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import datetime

from frontier_assets.model import Item, Placement, Tier
from frontier_assets.store import items
from frontier_assets.store.run import Run
from frontier_assets.tiers.place import Classifier

Placed = list[tuple[Item, Placement]]


def classify(run: Run) -> Counter[Tier]:
    """Place what is new or changed. This is the one moment at which an item can become due for a digest."""
    tiers: Counter[Tier] = Counter()
    for page in place(run, items.unclassified(run.db)):
        run.db.apply(items.settle([(item.id, placement) for item, placement in page]))
        tiers.update(placement.tier for _, placement in page)
    return tiers


def reclassify(run: Run, window: tuple[datetime, datetime] | None = None) -> Iterator[Placed]:
    """Place again the items first seen in `window`, yielding each page once it is stored. Nothing becomes due."""
    for page in place(run, items.first_seen_in(run.db, window)):
        if moved := [(item.id, placement) for item, placement in page if placement != item.placement]:
            run.db.apply([items.place(moved)])
        yield page


def place(run: Run, pages: Iterable[list[Item]]) -> Iterator[Placed]:
    """Where today's rules would put each item. Writes nothing."""
    rules = None
    for page in pages:
        rules = rules or Classifier(run.settings)  # slow to build, and most polls bring nothing
        yield [(item, rules.place(item)) for item in page]
