"""Places a paper by the roster and the keywords, and lays out a day's papers for the digest."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum, auto
from typing import NamedTuple

from frontier_assets.model import Category, Item, Placement, Tier
from frontier_assets.rules.interests import INTERESTS
from frontier_assets.rules.roster import Link, Name, Roster, introduced_model, is_own_link
from frontier_assets.settings.research import Arxiv
from frontier_assets.text.keywords import Scanner, fold, keyword_pattern, searchable

_TITLE_FACTOR = 2
# Papers with long author lists tend to come from labs with the means to train models.
_USUAL_AUTHORS, _MOST_AUTHORS, _AUTHOR_WEIGHT = 6, 26, 0.25
_ARCHIVED = Placement(Tier.ARCHIVE, Category.RESEARCH, "no_match")


class Rule(StrEnum):
    """For the `lab_` rules, a placement's words are the lab and then the evidence."""

    LAB_AUTHOR = auto()
    LAB_TITLE = auto()
    LAB_LINK = auto()
    LAB_AFFILIATION = auto()
    ROSTER_AUTHOR = auto()
    MENTION = auto()
    KEYWORD = auto()


_OWN_REASONS = {
    Rule.LAB_AUTHOR: "by {}",
    Rule.LAB_TITLE: "introduces {}",
    Rule.LAB_LINK: "links to {}",
    Rule.LAB_AFFILIATION: "written at {}",
}


class _Topic(NamedTuple):
    word: str
    weight: float
    is_keyword: bool


class PaperRules:
    def __init__(self, settings: Arxiv) -> None:
        self.roster = Roster(settings.roster)
        weights = INTERESTS | dict.fromkeys(settings.keywords, 1.0) | settings.interests
        topics = [
            (_Topic(word, weights[word], word in settings.keywords), folded, keyword_pattern(folded))
            for word, folded in searchable(weights).items()
        ]
        self._scanner = Scanner[_Topic | Name | Link]([*topics, *self.roster.terms()])

    def place(self, item: Item) -> Placement:
        title = fold(item.title)
        authors: Sequence[str] = item.details.get("authors", ())
        topics: dict[_Topic, float] = {}
        names: dict[Name, int] = {}  # where each first occurs
        links: list[re.Match[str]] = []
        title_ends = len(title)
        for label, match in self._scanner.scan(fold(f"{title}\n{item.content}\n{item.details.get('comments') or ''}")):
            if isinstance(label, _Topic):
                if label not in topics:
                    topics[label] = label.weight * _TITLE_FACTOR if match.start() < title_ends else label.weight
            elif isinstance(label, Name):
                names.setdefault(label, match.start())
            elif self.roster.lab_of_org(match["org"]):
                links.append(match)
        members = self.roster.members(authors)
        score = sum(topics.values()) + _AUTHOR_WEIGHT * max(0, min(len(authors), _MOST_AUTHORS) - _USUAL_AUTHORS)

        if own := next(self._ownership(item, members, names, links), None):
            rule, words = own
        elif members:
            rule, words = Rule.ROSTER_AUTHOR, tuple(f"{found[0]} ({lab})" for lab, found in members.items())
        elif names or links:
            rule, words = Rule.MENTION, tuple(dict.fromkeys([name.word for name in names] or [m["org"] for m in links]))
            score += 6 * any(start < title_ends for start in names.values())
        elif keywords := [topic.word for topic in topics if topic.is_keyword]:
            interests = [topic.word for topic in topics if topic.weight >= 2 and not topic.is_keyword]
            rule, words = Rule.KEYWORD, (*keywords, *interests)
        else:
            return _ARCHIVED
        return Placement(Tier.DIGEST, Category.RESEARCH, rule.value, words, score)

    def _ownership(
        self, item: Item, members: dict[str, list[str]], names: dict[Name, int], links: list[re.Match[str]]
    ) -> Iterator[tuple[Rule, tuple[str, ...]]]:
        """The evidence that the paper is a lab's own, strongest first."""
        for lab, found in members.items():
            if signed := list(filter(self.roster.is_collective, found)) or (found if len(found) > 1 else None):
                yield Rule.LAB_AUTHOR, (lab, *signed)
        for name, start in names.items():
            if start == 0 and (model := introduced_model(item.title, item.content)):
                yield Rule.LAB_TITLE, (name.lab, model)
        for link in links:
            if (owner := self.roster.lab_of_org(link["org"])) and is_own_link(link, item.title):
                yield Rule.LAB_LINK, (owner, link[0])
        if place := self.roster.lab_at(item.affiliations or item.details.get("affiliations", ())):
            yield Rule.LAB_AFFILIATION, place


@dataclass(frozen=True, slots=True)
class PaperLine:
    item: Item
    reason: str
    lab: str | None = None  # for a lab's own paper


@dataclass(frozen=True, slots=True)
class Arrangement:
    """Each list is best first."""

    own: list[PaperLine]
    mentions: list[PaperLine]
    ranked: list[PaperLine]
    left_over: int


def arrange(items: Iterable[Item], top: int = 30) -> Arrangement:
    own, mentions, ranked = [], [], []
    for item in sorted(items, key=lambda item: (-item.placement.score, item.id)):
        rule, words = item.placement.rule, item.placement.words
        if rule in _OWN_REASONS:
            own.append(PaperLine(item, _OWN_REASONS[Rule(rule)].format(_few(words[1:])), words[0]))
        elif rule == Rule.ROSTER_AUTHOR:
            mentions.append(PaperLine(item, f"author named {_few(words)}"))
        elif rule == Rule.MENTION:
            mentions.append(PaperLine(item, f"mentions {_few(words)}"))
        else:
            ranked.append(PaperLine(item, ", ".join(words)))
    return Arrangement(own, mentions, ranked[:top], len(ranked[top:]))


def _few(words: Sequence[str]) -> str:
    return ", ".join(words[:3]) + (f" and {len(words) - 3} more" if len(words) > 3 else "")
