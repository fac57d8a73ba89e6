"""Turns due items into the lines of the digest's sections."""

from collections.abc import Sequence
from dataclasses import replace
from urllib.parse import urlsplit

from frontier_assets.digest.compose import Digest, Line
from frontier_assets.enrich.stage import english_label
from frontier_assets.model import BEIJING, Category, Item, ItemKind, PaperDetails
from frontier_assets.rulebook.stage import FinalRule
from frontier_assets.settings import Settings
from frontier_assets.text.markdown import to_plain
from frontier_assets.text.plain import one_line, shorten
from frontier_assets.tiers.papers import PaperLine, arrange
from frontier_assets.tiers.releases import group_releases


def fill_sections(digest: Digest, settings: Settings, items: Sequence[Item], finals: Sequence[FinalRule]) -> None:
    digest.regulation += [_final_rule(settings, rule) for rule in finals]
    shown = {rule.final.id for rule in finals}
    grouped = (ItemKind.PAPER, ItemKind.RELEASE)

    papers = arrange((item for item in items if item.kind is ItemKind.PAPER), settings.arxiv.top)
    digest.lab_papers += map(_lab_paper, papers.own)
    digest.mentions += map(_short_paper, papers.mentions)
    digest.ranked += map(_short_paper, papers.ranked)
    digest.papers_left_over = papers.left_over

    for group in group_releases(item for item in items if item.kind is ItemKind.RELEASE):
        first = group.items[0]
        digest.releases.append(
            Line(
                id=first.id, title=group.title, url=group.url, why=one_line(group.note), text=_prose(first.summary, 160)
            )
        )

    for item in sorted((item for item in items if item.kind not in grouped and item.id not in shown), key=_prominence):
        match item.placement.category:
            case Category.REGULATION:
                digest.regulation.append(_notice(settings, item))
            case Category.RESEARCH:
                digest.releases.append(_post(settings, item))
            case Category.DISCOURSE:
                digest.discourse.append(_post(settings, item))
            case Category.RIVALS:
                digest.rivals.append(replace(_line(item), why=_publisher(settings, item)))


def _prominence(item: Item) -> tuple[bool, float, float]:
    """Captures, then keywords in the title, then the newest. A date in the future pins nothing."""
    dated = min(item.published_at or item.first_seen, item.first_seen)
    return item.kind is not ItemKind.CAPTURE, -item.placement.score, -dated.timestamp()


def _line(item: Item) -> Line:
    machine = " — ".join(filter(None, (item.title_en, item.summary_en)))
    return Line(id=item.id, title=item.title, url=item.url, why=item.source, machine=one_line(machine))


def _notice(settings: Settings, item: Item) -> Line:
    dated = item.published_at.astimezone(BEIJING).date().isoformat() if item.published_at else ""
    why = " · ".join(filter(None, (item.source, dated, ", ".join(item.placement.words[:4]))))
    label = english_label(settings, item.title) or ""
    return replace(_line(item), why=why, label=label, lead="Updated" if item.version > 1 else "")


def _final_rule(settings: Settings, rule: FinalRule) -> Line:
    return replace(
        _notice(settings, rule.final),
        lead=f"Final text of draft #{rule.draft.id}",
        text=one_line(rule.summary),
        command=f"frontier diff {rule.draft.id} {rule.final.id}" if rule.compared else "",
    )


def _post(settings: Settings, item: Item) -> Line:
    text = _prose(item.summary or item.content, 500 if item.kind is ItemKind.CAPTURE else 110)
    return replace(_line(item), why=_publisher(settings, item), text=text.removeprefix(item.title).strip())


def _publisher(settings: Settings, item: Item) -> str:
    """The source's name, or the site where one source holds many."""
    source = settings.sources.get(item.source)
    holds_many = source and (source.kind == "capture" or (source.kind == "feed" and (source.urls or source.opml)))
    site = urlsplit(item.url or "").hostname if holds_many else None
    return shorten(site.removeprefix("www."), 60) if site else item.source


def _lab_paper(paper: PaperLine) -> Line:
    item = paper.item
    names = PaperDetails.of(item).authors
    authors = shorten(", ".join(names[:3]), 90) + (f" and {len(names) - 3} more" if len(names) > 3 else "")
    why = paper.reason if authors in paper.reason else f"{authors} · {paper.reason}"
    return replace(_line(item), lead=paper.lab or "", why=one_line(why), text=shorten(item.content, 2000))


def _short_paper(paper: PaperLine) -> Line:
    places = shorten("; ".join(paper.item.affiliations[:2]), 60)
    return replace(_line(paper.item), why=" · ".join(filter(None, (one_line(paper.reason), places))))


def _prose(markdown: str, length: int) -> str:
    return shorten(to_plain(markdown[: length * 12]), length)
