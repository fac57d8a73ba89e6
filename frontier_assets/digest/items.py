"""The blocks that list ordinary items: notices, papers, releases and posts."""

from collections.abc import Iterator
from urllib.parse import urlsplit

from frontier_assets.delivery.blocks import BRIEF, FULL, Block, Due, ItemLine
from frontier_assets.enrich.stage import english_label
from frontier_assets.model import Category, Item, ItemKind, PaperDetails
from frontier_assets.store.run import Run
from frontier_assets.text.markdown import to_plain
from frontier_assets.text.plain import counted, one_line, shorten
from frontier_assets.tiers.releases import group_releases
from frontier_assets.tiers.selection import PaperLine, select_papers


def notices(run: Run, due: Due) -> Iterator[Block]:
    found = _posts(due, Category.REGULATION)
    yield Block(FULL, [ItemLine.of_notice(item, english_label(run.settings, item.title)) for item in found])


def research(run: Run, due: Due) -> Iterator[Block]:
    papers = select_papers(due.items, run.settings.arxiv)
    releases = [
        ItemLine(
            item_id=first.id, title=one.title, url=one.url, byline=one_line(one.note), text=_prose(first.summary, 160)
        )
        for one in group_releases(item for item in due.items if item.kind is ItemKind.RELEASE)
        for first in one.items[:1]
    ]
    yield Block(FULL, [_lab_paper(paper) for paper in papers.own], "Papers by the labs")
    yield Block(
        FULL, releases + [_post(run, item) for item in _posts(due, Category.RESEARCH)], "Releases and lab posts"
    )
    rest = f"{counted(len(papers.rest), 'other paper')} ranked lower." if papers.rest else ""
    yield Block(BRIEF, [_other_paper(paper) for paper in papers.best], "Best of the other papers", footnote=rest)
    if run.settings.arxiv.mentions == "all":
        yield Block(BRIEF, [_other_paper(paper) for paper in papers.mentioning], "Papers that use a lab's model")
    elif papers.mentions:
        by_lab = ", ".join(f"{lab} {len(lines)}" for lab, lines in papers.mentions.items())
        yield Block(BRIEF, [], footnote=f"{len(papers.mentioning)} more only use a lab's model: {by_lab}.")


def discourse(run: Run, due: Due) -> Iterator[Block]:
    yield Block(FULL, [_post(run, item) for item in _posts(due, Category.DISCOURSE)])


def rivals(run: Run, due: Due) -> Iterator[Block]:
    yield Block(BRIEF, [ItemLine.of(item, _publisher(run, item)) for item in _posts(due, Category.RIVALS)])


def _posts(due: Due, category: Category) -> list[Item]:
    """A category's items, except papers and releases, which are grouped under Research."""
    single = (item for item in due.items if item.kind not in {ItemKind.PAPER, ItemKind.RELEASE})
    return sorted((item for item in single if item.placement.category is category), key=_prominence)


def _prominence(item: Item) -> tuple[bool, float, float]:
    """Captures, then keywords in the title, then the newest. A date in the future pins nothing."""
    dated = min(item.published_at or item.first_seen, item.first_seen)
    return item.kind is not ItemKind.CAPTURE, -item.placement.score, -dated.timestamp()


def _post(run: Run, item: Item) -> ItemLine:
    text = _prose(item.summary or item.content, 500 if item.kind is ItemKind.CAPTURE else 110)
    return ItemLine.of(item, _publisher(run, item), text=text.removeprefix(item.title).strip())


def _publisher(run: Run, item: Item) -> str:
    """The source's name, or the site where one source holds many."""
    source = run.settings.sources.get(item.source)
    holds_many = source and (source.kind == "capture" or (source.kind == "feed" and (source.urls or source.opml)))
    site = urlsplit(item.url or "").hostname if holds_many else None
    return shorten(site.removeprefix("www."), 60) if site else item.source


def _lab_paper(paper: PaperLine) -> ItemLine:
    item = paper.item
    names = PaperDetails.of(item).authors
    authors = shorten(", ".join(names[:3]), 90) + (f" and {len(names) - 3} more" if len(names) > 3 else "")
    byline = paper.reason if authors in paper.reason else f"{authors} · {paper.reason}"
    return ItemLine.of(item, one_line(byline), tag=paper.lab or "", text=shorten(item.content, 2000))


def _other_paper(paper: PaperLine) -> ItemLine:
    places = shorten("; ".join(paper.item.affiliations[:2]), 60)
    return ItemLine.of(paper.item, " · ".join(filter(None, (one_line(paper.reason), places))))


def _prose(markdown: str, length: int) -> str:
    return shorten(to_plain(markdown[: length * 12]), length)
