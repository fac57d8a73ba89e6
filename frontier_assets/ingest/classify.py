"""The classified stage: places new versions and queues them for the digest, or applies today's rules to history."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from datetime import date, datetime, timedelta
from typing import NamedTuple

from msgspec import Struct, field
from msgspec.structs import replace

from frontier_assets.model import Item, ItemKind, Placement, Tier
from frontier_assets.settings.research import Arxiv
from frontier_assets.store import items, set_aside
from frontier_assets.store.database import AMONG, Statement, as_json, once, stamp
from frontier_assets.store.run import Run
from frontier_assets.tiers.place import Classifier
from frontier_assets.tiers.releases import group_releases
from frontier_assets.tiers.selection import select_papers

Placements = list[tuple[Item, Placement]]
RECENT_DAYS = 14
_EXAMPLES_A_MOVE = 5

_RECENT_DIGESTS = """
    SELECT * FROM (SELECT day, lines, item_lines, created_at,
                          lag(created_at, 1, '') OVER (ORDER BY created_at) AS previous
                   FROM digests JOIN outbox USING (message_id) WHERE channel = 'email' AND NOT carried_over)
    WHERE created_at >= ? ORDER BY created_at"""

Move = tuple[str, str]


class DigestLength(NamedTuple):
    day: date
    mailed: int | None  # lines; None if that was not recorded
    now: int  # under today's rules


def classify(run: Run) -> Counter[Tier]:
    """Place what is new or changed. This is the one moment at which an item can become due for a digest."""
    tiers: Counter[Tier] = Counter()
    failed: dict[int, tuple[Item, Exception]] = {}
    for page in _placed(run, items.unclassified(run.db), failed):
        aside = _set_aside(run, failed) if failed else []
        run.db.apply([*aside, *items.place_and_queue([(item.id, placement) for item, placement in page])])
        failed.clear()
        tiers.update(placement.tier for _, placement in page)
    return tiers


def reclassify(run: Run, window: tuple[datetime, datetime] | None = None) -> Iterator[Placements]:
    """Place again the items first seen in `window`, yielding each page once it is stored. Nothing becomes due."""
    for page in _placed(run, items.first_seen_in(run.db, window)):
        if moved := [(item.id, placement) for item, placement in page if placement != item.placement]:
            run.db.apply([items.place(moved)])
        yield page


def _placed(
    run: Run, pages: Iterable[list[Item]], failed: dict[int, tuple[Item, Exception]] | None = None
) -> Iterator[Placements]:
    """Where today's rules would put each item. Writes nothing. One that they fail on is left out, in `failed`."""
    classifier = None
    for page in pages:
        classifier = classifier or Classifier(run.settings)  # slow to build, and most polls bring nothing
        placed = []
        for item in page:
            try:
                placed.append((item, classifier.place(item)))
            except Exception as error:
                if failed is not None:
                    failed[item.id] = item, error
        yield placed


def _set_aside(run: Run, failed: dict[int, tuple[Item, Exception]]) -> list[Statement]:
    waiting = run.db.rows(f"SELECT id, unclassified FROM items WHERE id {AMONG}", as_json(failed))
    states = {row["id"]: row["unclassified"] for row in waiting}
    failures = (
        set_aside.Failure.of_item(
            item, f"item {item.id}", set_aside.Stage.CLASSIFIED, error, as_json([item.id, states[item.id]])
        )
        for item, error in failed.values()
    )
    return [
        set_aside.add(run, failures),
        once(f"UPDATE items SET unclassified = NULL WHERE id {AMONG}", as_json(failed)),
    ]


class RuleChange(Struct):
    """What today's rules move, and what they would have done to recent digests."""

    items: int = 0
    moves: Counter[Move] = field(default_factory=Counter)
    examples: dict[Move, list[tuple[Item, Placement]]] = {}  # the newest of each move
    digests: list[DigestLength] = []


def apply_rules(run: Run, *, dry_run: bool) -> RuleChange:
    change = RuleChange()
    digests = run.db.rows(_RECENT_DIGESTS, stamp(run.now - timedelta(days=RECENT_DAYS))) if dry_run else []
    ends = [row["created_at"] for row in digests]
    start = digests[0]["previous"] if digests else ""
    news: defaultdict[int, list[Item]] = defaultdict(list)  # by the digest that followed their arrival
    for page in _placed(run, items.read(run.db)) if dry_run else reclassify(run):
        change.items += len(page)
        for item, placement in page:
            if placement != item.placement and (move := (_label(item.placement), _label(placement)))[0] != move[1]:
                change.moves[move] += 1
                change.examples[move] = [(item, placement), *change.examples.get(move, [])][:_EXAMPLES_A_MOVE]
            if digests and item.was_news and (seen := stamp(item.first_seen)) > start:
                news[bisect_left(ends, seen)].append(replace(item, content="", placement=placement))
    for position, row in enumerate(digests):
        other_lines = (row["lines"] or 0) - (row["item_lines"] or 0)  # such as docket changes, which no rule moves
        now = max(other_lines + line_count(news[position], run.settings.arxiv), 0)
        change.digests.append(DigestLength(date.fromisoformat(row["day"]), row["lines"], now))
    return change


def _label(placement: Placement) -> str:
    return "archive" if placement.tier is Tier.ARCHIVE else f"{placement.tier}: {placement.category} ({placement.rule})"


def line_count(news: Iterable[Item], arxiv: Arxiv) -> int:
    """How many lines of a digest these items come to."""
    mailed = [item for item in news if item.placement.tier is Tier.DIGEST]
    papers = select_papers(mailed, arxiv)
    releases = group_releases(item for item in mailed if item.kind is ItemKind.RELEASE)
    others = sum(item.kind not in {ItemKind.PAPER, ItemKind.RELEASE} for item in mailed)
    return (
        len(papers.own) + len(papers.best) + len(papers.mentioning) * (arxiv.mentions == "all") + len(releases) + others
    )
