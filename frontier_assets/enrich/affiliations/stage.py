"""Looks up who wrote the papers that the next digest will show, and gives a lab those written there."""

from collections.abc import Container, Sequence
from dataclasses import replace

from frontier_assets.model import Item, ItemKind, Rule
from frontier_assets.store import items
from frontier_assets.store.database import as_json, each
from frontier_assets.store.run import Run
from frontier_assets.tiers.papers import PaperClassifier, arrange


def look_up_affiliations(run: Run, due: Sequence[Item], untried: Container[int]) -> tuple[dict[str, int], list[Item]]:
    """Returns counts, and the due items as they are placed afterwards."""
    from frontier_assets.enrich.affiliations.lookup import look_up  # with httpx, which `preview` does without

    shown = arrange((item for item in due if item.kind is ItemKind.PAPER), run.settings.arxiv.top)
    others = sorted(
        (line.item for line in (*shown.mentions, *shown.ranked)),
        key=lambda paper: (paper.placement.rule != Rule.ROSTER_AUTHOR, -paper.placement.score),
    )
    likeliest_first = [paper for paper in (*(line.item for line in shown.own), *others) if paper.id in untried]
    papers = [replace(paper, affiliations=found) for paper, found in look_up(run.settings, likeliest_first)]
    rules = PaperClassifier(run.settings.arxiv)
    # Only what the institutions change: an edit of the rules waits for `reclassify`.
    moved = {one.id: to for one in papers if (to := rules.place(one)) != rules.place(replace(one, affiliations=()))}
    saved = each("UPDATE items SET affiliations = ? WHERE id = ?", ((as_json(p.affiliations), p.id) for p in papers))
    run.db.apply([saved, items.place(moved.items())])
    at_a_lab = sum(to.rule is Rule.LAB_AFFILIATION for to in moved.values())
    after = {paper.id: replace(paper, placement=moved.get(paper.id, paper.placement)) for paper in papers}
    return {"papers_looked_up": len(papers), "papers_at_a_lab": at_a_lab}, [after.get(item.id, item) for item in due]
