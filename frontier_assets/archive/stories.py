"""Groups a period's items into stories: one for each rule, and one for each of a lab's papers, releases and posts."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date

from msgspec import Struct
from msgspec.structs import replace

from frontier_assets.archive.coverage import Subject, model_name, model_names
from frontier_assets.archive.filters import cited_day
from frontier_assets.archive.use import Use
from frontier_assets.delivery.blocks import Clause
from frontier_assets.docket.clauses import clauses_of, penalty_clause, scope_clause
from frontier_assets.docket.content import named_parts
from frontier_assets.docket.detect.changes import Change, Consultation
from frontier_assets.filings.sql import latest_lines
from frontier_assets.model import Item, ItemKind, PaperDetails, ReleaseDetails, Rule
from frontier_assets.readers.diff.comparison import Difference
from frontier_assets.readers.rule_names import quoted_names
from frontier_assets.rulebook import formulas
from frontier_assets.rulebook.changes import FinalRule, largest_changes
from frontier_assets.rulebook.lookup import RuleEvent, RuleRecord, events_of, rules_by_id, rules_of
from frontier_assets.rulebook.records import OWN_ROLES, Role
from frontier_assets.store.run import Run
from frontier_assets.text.markdown import to_plain
from frontier_assets.text.plain import shorten
from frontier_assets.tiers.keywords import Keywords
from frontier_assets.tiers.releases import ReleaseGroup, family
from frontier_assets.tiers.roster import Roster
from frontier_assets.tiers.selection import PaperLine

_CLAUSE_LENGTH = 240


class RuleStory(Struct, frozen=True, kw_only=True):
    """A rule with its news, or a notice that belongs to no rule."""

    name: str
    lead: Item  # the notice that is quoted and cited
    others: Sequence[Item]
    rule: RuleRecord | None
    issuer: str
    number: str | None
    deadline: date | None  # while it is open
    issues: Sequence[int]  # of the newsletter, that used it
    changes: Sequence[Change]
    final: FinalRule | None
    differences: Sequence[Difference]  # the largest, from the draft to the final text
    clauses: Sequence[Clause]  # its scope, those with a keyword, and their penalty
    citation: str
    subject: Subject
    filings: Sequence[str] = ()  # the counts of its batch, if it lists filings


class LabStory(Struct, frozen=True):
    title: str
    lead: Item
    note: str  # why the paper is the lab's, or what was released
    abstract: str
    citation: str
    subject: Subject


class RegulatoryNews(Struct, frozen=True):
    """A period's news from regulators."""

    notices: Sequence[Item]
    changes: Sequence[Change]
    finals: Sequence[FinalRule]
    open: Sequence[Consultation]
    uses: Mapping[int, Use]


def rule_stories(run: Run, news: RegulatoryNews) -> list[RuleStory]:
    """Those with a keyword in their name first, and then the newest."""
    groups: defaultdict[tuple[int | None, int | None], list[Item]] = defaultdict(list)  # by rule, or else by notice
    found = rules_of(run, (item.id for item in news.notices))
    for item in news.notices:
        own = [rule for rule in found.get(item.id, ()) if rule.role is not Role.CITATION]
        # A notice that carries several drafts is a story of its own.
        is_one = own and sum(rule.role is own[0].role for rule in own) == 1
        groups[(own[0].id, None) if is_one else (None, item.id)].append(item)
    ids = [rule_id for rule_id, _ in groups if rule_id]
    rules, events, keywords = rules_by_id(run, ids), events_of(run, ids), Keywords(run.settings.keywords)
    stories = [
        _rule_story(run, notices, rules.get(rule_id or 0), events.get(rule_id or 0, []), news, keywords)
        for (rule_id, _), notices in groups.items()
    ]
    batches = latest_lines(run.db, [story.lead.id for story in stories])
    stories = [replace(story, filings=batches.get(story.lead.id, ())) for story in stories]
    zone = run.settings.timezone
    return sorted(stories, key=lambda one: (not keywords.find(one.name), -cited_day(one.lead, zone).toordinal()))


def _rule_story(
    run: Run,
    notices: list[Item],
    rule: RuleRecord | None,
    events: list[RuleEvent],
    news: RegulatoryNews,
    keywords: Keywords,
) -> RuleStory:
    texts = {event.item_id: position for position, event in enumerate(events) if event.role in OWN_ROLES}
    lead, ids = max(notices, key=lambda item: texts.get(item.id, -1)), {item.id for item in notices}
    final = next((one for one in news.finals if one.final.id in ids), None)
    lead = final.final if final else lead
    body = named_parts(lead.content)[0][1]
    of_rule = rule if lead.id in texts else None
    issuer = "、".join(formulas.issuers(lead.title, body)) or (of_rule and of_rule.issuer) or ""
    number = formulas.document_number(lead.title, body) or (of_rule.number if of_rule else None)
    issues = {issue for event in events if event.role is not Role.CITATION for issue in event.issues}
    issues.update(issue for item_id in ids & news.uses.keys() for issue in news.uses[item_id].issues)
    names = rule.names if rule else quoted_names(lead.title) or [lead.title]
    links = [*(item.url for item in notices), *(event.url for event in events if event.role in OWN_ROLES)]
    # A page may repost a text years after it was issued.
    is_final = any(event.item_id == lead.id and event.role is Role.FINAL for event in events)
    issued_on = of_rule.published_on if of_rule and is_final else None
    title = lead.title.removeprefix(issuer).replace("《", "〈").replace("》", "〉")
    return RuleStory(
        name=rule.name if rule else lead.title,
        lead=lead,
        others=[item for item in notices if item.id != lead.id],
        rule=rule,
        issuer=issuer,
        number=number,
        deadline=max((one.deadline for one in news.open if one.item_id in ids), default=None),
        issues=sorted(issues),
        changes=[change for change in news.changes if change.item_id in ids],
        final=final,
        differences=largest_changes(run, final) if final else (),
        clauses=_clauses(lead, keywords),
        citation=_citation(run, lead, issuer, f"《{title}》", number, day=issued_on),
        subject=Subject(links, names, [lead.title_en] if lead.title_en else []),
    )


def _clauses(notice: Item, keywords: Keywords) -> list[Clause]:
    key = clauses_of(notice, keywords, _CLAUSE_LENGTH)
    scope = scope_clause(notice.content, _CLAUSE_LENGTH)
    penalty = penalty_clause(notice.content, key, 2 * _CLAUSE_LENGTH)

    def named(name: str, clause: Clause | None) -> list[Clause]:
        is_new = clause and all(clause.text != one.text for one in key)
        return [Clause(f"{name}, {clause.where}", clause.text)] if clause and is_new else []

    return [*named("Scope", scope), *key, *named("Penalty", penalty)]


def lab_stories(
    run: Run, papers: Iterable[PaperLine], releases: Iterable[ReleaseGroup], posts: Iterable[Item]
) -> dict[str, list[LabStory]]:
    """By lab; the lab with the best paper first. A hub's account or a blog that no lab claims stands for itself."""
    labs = defaultdict(list)
    for lab, story in _lab_stories(run, papers, releases, posts):
        labs[lab].append(story)
    return labs


def _lab_stories(
    run: Run, papers: Iterable[PaperLine], releases: Iterable[ReleaseGroup], posts: Iterable[Item]
) -> Iterator[tuple[str, LabStory]]:
    roster = Roster(run.settings.arxiv.roster)
    for paper in papers:
        item, details = paper.item, PaperDetails.of(paper.item)
        authors = details.authors
        author = f"{authors[0]} et al." if authors[2:] else " and ".join(authors)
        citation = _citation(run, item, author, f"“{item.title}”", details.arxiv_id and f"arXiv:{details.arxiv_id}")
        # A reason made of weak signs already counts a large team among them.
        team = f"{len(authors)} authors" if authors[2:] and item.placement.rule is not Rule.LAB_SIGNS else ""
        note = " · ".join(filter(None, (paper.reason, team, details.comments)))
        yield paper.lab or "", LabStory(item.title, item, note, item.content, citation, _subject(item))
    for group in releases:
        item, release = group.items[0], ReleaseDetails.of(group.items[0])
        lab, name = roster.lab_of_org(release.org) or release.org, family(release.name)
        citation = _citation(run, item, lab, f"“{group.title}”", release.hub)
        # A repository called "cookbook" is not named by every post with that word.
        names = model_names(name) if re.search(r"\d|.[A-Z]", name) else []
        subject = Subject([one.url for one in group.items], names=names)
        yield lab, LabStory(group.title, item, group.note, _opening(item), citation, subject)
    for item in posts:
        lab = roster.lab_of_org(item.source) or item.source
        citation = _citation(run, item, item.author or lab, f"“{item.title}”")
        yield lab, LabStory(item.title, item, "", _opening(item), citation, _subject(item))


def _subject(item: Item) -> Subject:
    name = model_name(item.title)
    whole_title = [item.title] if item.kind is ItemKind.PAPER and len(item.title.split()) > 2 else []
    return Subject([item.url], names=[*(model_names(name) if name else ()), *whole_title])


def _opening(item: Item) -> str:
    return shorten(to_plain((item.summary or item.content)[:6000]), 600)


def _citation(run: Run, item: Item, *parts: str | None, day: date | None = None) -> str:
    """The parts and the date. The template adds the link."""
    return ", ".join(filter(None, (*parts, str(day or cited_day(item, run.settings.timezone)))))
