"""What a change of rules moves, and what it would have done to recent digests."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from datetime import date, timedelta

from frontier_assets.ingest.classify import place, reclassify
from frontier_assets.model import Item, ItemKind, Placement, Tier
from frontier_assets.store import items
from frontier_assets.store.run import Run
from frontier_assets.tiers.papers import arrange
from frontier_assets.tiers.releases import group_releases

RECENT_DAYS = 14
_EXAMPLES_A_MOVE = 5

Move = tuple[str, str]


@dataclass
class RuleChange:
    items: int = 0
    moves: Counter[Move] = field(default_factory=Counter)
    examples: dict[Move, list[tuple[Item, Placement]]] = field(default_factory=dict)  # the newest of each move
    digest_lines: dict[date, tuple[int, int]] = field(default_factory=dict)  # before and after, by day first seen


def apply_rules(run: Run, *, dry_run: bool) -> RuleChange:
    change = RuleChange()
    recent_from = run.now - timedelta(days=RECENT_DAYS)
    before: defaultdict[date, list[Item]] = defaultdict(list)
    after: defaultdict[date, list[Item]] = defaultdict(list)
    for page in place(run, items.read(run.db)) if dry_run else reclassify(run):
        change.items += len(page)
        for item, placement in page:
            if placement != item.placement and (move := (_shelf(item.placement), _shelf(placement)))[0] != move[1]:
                change.moves[move] += 1
                change.examples[move] = [(item, placement), *change.examples.get(move, [])][:_EXAMPLES_A_MOVE]
            if dry_run and item.was_news and item.first_seen >= recent_from:
                day = item.first_seen.astimezone(run.settings.timezone).date()
                before[day].append(replace(item, content=""))
                after[day].append(replace(item, content="", placement=placement))
    top = run.settings.arxiv.top
    change.digest_lines = {day: (_lines(before[day], top), _lines(after[day], top)) for day in sorted(before)}
    return change


def _shelf(placement: Placement) -> str:
    return "archive" if placement.tier is Tier.ARCHIVE else f"{placement.tier}: {placement.category} ({placement.rule})"


def _lines(day: list[Item], top: int) -> int:
    mailed = [item for item in day if item.placement.tier is not Tier.ARCHIVE]
    papers = arrange((item for item in mailed if item.kind is ItemKind.PAPER), top)
    releases = group_releases(item for item in mailed if item.kind is ItemKind.RELEASE)
    others = sum(item.kind not in {ItemKind.PAPER, ItemKind.RELEASE} for item in mailed)
    return len(papers.own) + len(papers.mentions) + len(papers.ranked) + len(releases) + others
