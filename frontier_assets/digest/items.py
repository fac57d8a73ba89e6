"""The blocks that list ordinary items: notices, papers, releases and posts."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, repeat
from urllib.parse import urlsplit

from msgspec.structs import replace

from frontier_assets.delivery.blocks import BRIEF, FULL, Block, Due, Headline, ItemLine, Priority
from frontier_assets.docket.clauses import clauses_of
from frontier_assets.enrich.stage import english_label
from frontier_assets.model import Category, Item, ItemKind, PaperDetails, Rule
from frontier_assets.store.run import Run
from frontier_assets.text.markdown import to_plain
from frontier_assets.text.plain import counted, one_line, shorten
from frontier_assets.tiers.abstracts import gist
from frontier_assets.tiers.interests import SMALLEST_LAB_TEAM
from frontier_assets.tiers.keywords import Keywords
from frontier_assets.tiers.releases import group_releases
from frontier_assets.tiers.selection import PaperLine, Selection, select_papers

# A full day must be read in three minutes, so the longer a list is, the less each line says.
_NOTICES_QUOTED_FULLY = 2  # the others get one clause
_ABSTRACT_LENGTHS = (420, 280, 280, 130)  # characters, by a lab paper's rank; the last holds for the rest
_POSTS_WITH_SUMMARIES = 6


def notices(run: Run, due: Due) -> Iterator[Block]:
    found, keywords, lines = _posts(due, Category.REGULATION), Keywords(run.settings.keywords), []
    for position, item in enumerate(found):
        clauses = clauses_of(item, keywords)[: None if position < _NOTICES_QUOTED_FULLY else 1]
        lines.append(ItemLine.of_notice(item, english_label(run.settings, item.title), clauses))
    priority = Priority.KEYWORD_IN_TITLE if found and keywords.find(found[0].title) else Priority.OTHER_REGULATION
    yield Block(FULL, lines, noun="notice", headline=_first(lines, priority))


def research(run: Run, due: Due) -> Iterator[Block]:
    papers = select_papers(due.items, run.settings.arxiv)
    lengths = chain(_ABSTRACT_LENGTHS, repeat(_ABSTRACT_LENGTHS[-1]))
    own = list(map(_lab_paper, papers.own, lengths))
    yield Block(FULL, own, "Papers by the labs", noun="lab paper", headline=_first(own, Priority.LAB_NEWS))
    releases = [
        ItemLine(
            item_id=first.id, title=one.title, url=one.url, byline=one_line(one.note), text=_prose(first.summary, 160)
        )
        for one in group_releases(item for item in due.items if item.kind is ItemKind.RELEASE)
        for first in one.items[:1]
    ]
    releases += _post_lines(run, _posts(due, Category.RESEARCH))
    yield Block(FULL, releases, "Releases and lab posts", noun="release", headline=_first(releases, Priority.LAB_NEWS))
    yield from _other_papers(papers, list_mentions=run.settings.arxiv.mentions == "all")


def _other_papers(papers: Selection, *, list_mentions: bool) -> Iterator[Block]:
    best = [_other_paper(paper) for paper in papers.best]
    yield Block(BRIEF, best, "Best of the other papers", noun="other paper", headline=_first(best, Priority.OTHER))
    if list_mentions:
        yield Block(BRIEF, list(map(_other_paper, papers.mentioning)), "Papers that use a lab's model", noun="mention")
    else:
        by_lab = ", ".join(f"{lab} {len(lines)}" for lab, lines in papers.mentions.items())
        lines = [replace(_other_paper(paper), tag=paper.lab or "") for paper in papers.mentioning]
        folded = f"{counted(len(lines), 'more paper only uses', 'more papers only use')} a lab's model: {by_lab}"
        yield Block(BRIEF, lines, is_news=False, folded=folded)
    rest = [_other_paper(paper) for paper in papers.rest]
    yield Block(BRIEF, rest, is_news=False, folded=f"{counted(len(rest), 'other paper')} ranked lower")


def discourse(run: Run, due: Due) -> Iterator[Block]:
    lines = _post_lines(run, _posts(due, Category.DISCOURSE))
    yield Block(FULL, lines, noun="post", headline=_first(lines, Priority.OTHER))


def rivals(run: Run, due: Due) -> Iterator[Block]:
    """Each rival's first post comes before anyone's second, so that a list which is cut still names them all."""
    turns: Counter[str] = Counter()
    lines = []
    for item in _posts(due, Category.RIVALS):
        turns[name := _publisher(run, item)] += 1
        lines.append((turns[name], ItemLine.of(item, name)))
    repeated = {_publisher(run, item) for item in due.repeats if item.placement.category is Category.RIVALS}
    unlisted = ", ".join(sorted(repeated - set(turns)))
    note = f"Only links that you have already been shown: {unlisted}." if unlisted else ""
    ordered = [line for _, line in sorted(lines, key=lambda one: one[0])]
    yield Block(BRIEF, ordered, footnote=note, noun="post", headline=_first(ordered, Priority.OTHER))


def _first(lines: Sequence[ItemLine], priority: Priority) -> Headline | None:
    if not lines:
        return None
    return Headline(priority, f"{lines[0].tag}: {lines[0].title}" if lines[0].tag else lines[0].title)


def _posts(due: Due, category: Category) -> list[Item]:
    """A category's items, except papers and releases, which are grouped under Research."""
    single = (item for item in due.items if item.kind not in {ItemKind.PAPER, ItemKind.RELEASE})
    return sorted((item for item in single if item.placement.category is category), key=_prominence)


def _prominence(item: Item) -> tuple[bool, float, float]:
    """Captures, then keywords in the title, then the newest. A future date counts as the time first seen."""
    dated = min(item.published_at or item.first_seen, item.first_seen)
    return item.kind is not ItemKind.CAPTURE, -item.placement.score, -dated.timestamp()


def _post_lines(run: Run, posts: Sequence[Item]) -> list[ItemLine]:
    lines = []
    for item in posts:
        is_capture = item.kind is ItemKind.CAPTURE
        text = _prose(item.summary or item.content, 500 if is_capture else 110).removeprefix(item.title).strip()
        line = ItemLine.of(item, _publisher(run, item), text=text)
        keeps_text = is_capture or item.is_update or len(posts) <= _POSTS_WITH_SUMMARIES
        lines.append(line if keeps_text else replace(line, gist=""))
    return lines


def _publisher(run: Run, item: Item) -> str:
    """The source's name, or the site where one source holds many."""
    source = run.settings.sources.get(item.source)
    holds_many = source and (
        source.kind in {"capture", "telegram"} or (source.kind == "feed" and (source.urls or source.opml))
    )
    site = urlsplit(item.url or "").hostname if holds_many else None
    return shorten(site.removeprefix("www."), 60) if site else item.source


def _lab_paper(paper: PaperLine, length: int) -> ItemLine:
    item, names = paper.item, PaperDetails.of(paper.item).authors
    authors = shorten(names[0], 40) + (f" and {len(names) - 1} more" if names[1:] else "") if names else ""
    # The evidence for the lab may already name the first author, or count the team.
    counts_team = item.placement.rule is Rule.LAB_SIGNS and len(names) >= SMALLEST_LAB_TEAM
    byline = (
        paper.reason if not names or counts_team or names[0] in item.placement.words else f"{authors} · {paper.reason}"
    )
    line = ItemLine.of(item, one_line(byline), tag=paper.lab or "", text=shorten(item.content, 2000))
    return replace(line, gist=gist(line.text, length, item.title))


def _other_paper(paper: PaperLine) -> ItemLine:
    places = shorten("; ".join(paper.item.affiliations[:2]), 60)
    return ItemLine.of(paper.item, " · ".join(filter(None, (one_line(paper.reason), places))))


def _prose(markdown: str, length: int) -> str:
    return shorten(to_plain(markdown[: length * 12]), length)
