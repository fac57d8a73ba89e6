"""Chooses which of a day's papers get a line, and words the reason for each."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from msgspec import Struct

from frontier_assets.model import Item, ItemKind, PaperDetails, Rule
from frontier_assets.settings.research import Arxiv
from frontier_assets.tiers.interests import LARGE_TEAM

_OWN_REASONS = {
    Rule.LAB_AUTHOR: "by {}",
    Rule.LAB_TITLE: "introduces {}",
    Rule.LAB_LINK: "links to {}",
    Rule.LAB_AFFILIATION: "written at {}",
    Rule.LAB_DEPLOYMENT: "done or deployed at {}",
    Rule.LAB_SIGNS: "{}",
}


class PaperLine(Struct, frozen=True):
    item: Item
    reason: str
    lab: str | None = None  # whose paper it is, or whose model it uses


class Selection(Struct, frozen=True):
    """Each list is best first. Every paper is in one."""

    own: list[PaperLine]  # the labs' own, which are all shown
    best: list[PaperLine]  # the others that get a line
    mentions: dict[str, list[PaperLine]]  # the rest of those that use a lab's model, by lab, the most used first
    rest: list[PaperLine]

    @property
    def mentioning(self) -> list[PaperLine]:
        return [line for lines in self.mentions.values() for line in lines]


def select_papers(items: Iterable[Item], settings: Arxiv) -> Selection:
    """The labs' papers and then the best others, to `settings.top` lines in all. Other items are passed over."""
    labs = {
        word.lower(): name for name, lab in settings.roster.items() for word in (*lab.orgs, *lab.aliases, *lab.families)
    }
    papers = sorted(
        (item for item in items if item.kind is ItemKind.PAPER), key=lambda one: (-one.placement.score, one.id)
    )
    own = [_own(paper) for paper in papers if paper.placement.rule in _OWN_REASONS]
    others = [_other(paper, labs) for paper in papers if paper.placement.rule not in _OWN_REASONS]
    room = max(settings.top - len(own), 0)
    mentions = defaultdict(list)
    for line in others[room:]:
        if line.lab:
            mentions[line.lab].append(line)
    most_used = dict(sorted(mentions.items(), key=lambda one: -len(one[1])))
    return Selection(own, others[:room], most_used, [line for line in others[room:] if not line.lab])


def _own(paper: Item) -> PaperLine:
    placement = paper.placement
    return PaperLine(paper, _OWN_REASONS[placement.rule].format(_few(placement.words)), placement.lab)


def _other(paper: Item, labs: dict[str, str]) -> PaperLine:
    rule, words = paper.placement.rule, paper.placement.words
    authors = len(PaperDetails.of(paper).authors)
    team = [f"{authors} authors"] if authors >= LARGE_TEAM else []
    if rule is Rule.ROSTER_AUTHOR:
        return PaperLine(paper, ", ".join([f"author named {_few(words)}", *team]))
    if rule is Rule.MENTION:
        model = words[0].lower()
        lab = labs.get(model) or labs.get(f"{model.partition('-')[0]}-*", words[0])
        return PaperLine(paper, ", ".join([f"mentions {_few(_distinct(words))}", *team]), lab)
    return PaperLine(paper, ", ".join([*_distinct(words), *team]))


def _distinct(words: Sequence[str]) -> list[str]:
    """Without "large language model" beside "LLM", or "agent" beside "coding agent"."""
    return [
        word
        for word in words
        if not any(
            other != word
            and (word in re.split("[ ']", other) or other.lower() == "".join(re.findall(r"\b\w", word.lower())))
            for other in words
        )
    ]


def _few(words: Sequence[str]) -> str:
    return ", ".join(words[:3]) + (f" and {len(words) - 3} more" if len(words) > 3 else "")
