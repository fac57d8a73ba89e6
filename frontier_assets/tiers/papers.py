"""Places a paper by the roster and the keywords, and lays out a day's papers for the digest."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from frontier_assets.model import Category, Item, PaperDetails, Placement, Rule, Tier
from frontier_assets.settings.research import Arxiv
from frontier_assets.tiers.interests import THEMES
from frontier_assets.tiers.keywords import Scanner, fold, keyword_pattern, searchable
from frontier_assets.tiers.roster import Link, Name, Roster, introduced_model, is_collective, is_own_link

_TITLE_FACTOR = 1.5
# Keywords decide that a paper is in the net; half of a day's papers have some, so they say little of its rank.
_KEYWORD_WEIGHT, _MOST_FOR_KEYWORDS = 0.5, 2
_LAB_WEIGHT = 6
# Papers with long author lists tend to come from labs with the means to train models.
_USUAL_AUTHORS, _MOST_AUTHORS, _AUTHOR_WEIGHT = 5, 25, 0.25
_LARGE_TEAM = 15
_ARCHIVED = Placement(Tier.ARCHIVE, Category.RESEARCH, Rule.NO_KEYWORD)
_OWN_REASONS = {
    Rule.LAB_AUTHOR: "by {}",
    Rule.LAB_TITLE: "introduces {}",
    Rule.LAB_LINK: "links to {}",
    Rule.LAB_AFFILIATION: "written at {}",
}


class _Keyword(NamedTuple):
    word: str


class _Interest(NamedTuple):
    word: str
    theme: str
    weight: float


@dataclass(slots=True)
class _Hits:
    """What a paper's text holds. Keywords and names map to whether they are in the title."""

    keywords: dict[str, bool]
    names: dict[Name, bool]
    links: list[re.Match[str]]  # to a lab's organisation
    linked_orgs: list[str]  # anyone's
    themes: dict[str, tuple[float, str]]  # the weight, and the word that gave it
    opening: Name | None = None  # the name that the title starts with


class PaperClassifier:
    def __init__(self, settings: Arxiv) -> None:
        self.roster = Roster(settings.roster)
        interests = {
            word: _Interest(word, theme, weight)
            for theme, (weight, words) in THEMES.items()
            for word in words.split(", ")
        }
        interests |= {word: _Interest(word, word, weight) for word, weight in settings.interests.items()}
        labels: list[_Keyword | _Interest] = [*map(_Keyword, settings.keywords), *interests.values()]
        folded = searchable(label.word for label in labels)
        terms = [(label, word, keyword_pattern(word)) for label in labels if (word := folded.get(label.word))]
        self._scanner = Scanner[_Keyword | _Interest | Name | Link]([*terms, *self.roster.terms()])

    def place(self, item: Item) -> Placement:
        details = PaperDetails.of(item)
        hits = self._read(item, details.comments)
        members = self.roster.members(details.authors)
        lab = None
        if own := next(self._ownership(item, details, members, hits), None):
            rule, lab, words = own
        elif members:
            rule, words = Rule.ROSTER_AUTHOR, tuple(f"{found[0]} ({lab})" for lab, found in members.items())
        elif hits.names or hits.links:
            named = [name.word for name in hits.names] or [link["org"] for link in hits.links]
            rule, words = Rule.MENTION, tuple({word.lower(): word for word in reversed(named)}.values())[::-1]
        elif hits.keywords:
            telling = (word for weight, word in sorted(hits.themes.values(), reverse=True) if weight > 1)
            rule, words = Rule.KEYWORD, tuple(dict.fromkeys([*list(hits.keywords)[:3], *telling]))
        else:
            return _ARCHIVED
        score = _score(hits, len(details.authors), bool(members))
        return Placement(Tier.DIGEST, Category.RESEARCH, rule, words, score, lab)

    def _read(self, item: Item, comments: str) -> _Hits:
        title = fold(item.title)
        hits, title_ends = _Hits({}, {}, [], [], {}), len(title)
        for label, match in self._scanner.scan(fold(f"{title}\n{item.content}\n{comments}")):
            in_title = match.start() < title_ends
            if isinstance(label, _Keyword):
                hits.keywords.setdefault(label.word, in_title)
            elif isinstance(label, _Interest):
                hits.themes.setdefault(label.theme, (label.weight * (_TITLE_FACTOR if in_title else 1), label.word))
            elif isinstance(label, Name):
                hits.names.setdefault(label, in_title)
                hits.opening = label if match.start() == 0 else hits.opening
            else:
                hits.linked_orgs.append(match["org"])
                if self.roster.lab_of_org(match["org"]):
                    hits.links.append(match)
        return hits

    def _ownership(
        self, item: Item, details: PaperDetails, members: dict[str, list[str]], hits: _Hits
    ) -> Iterator[tuple[Rule, str, tuple[str, ...]]]:
        """Each rule that makes the paper a lab's own, with the lab and the words that met it; strongest first."""
        for lab, found in members.items():
            teams = [author for author in found if is_collective(author, lab)]
            if teams or len(found) > 1:
                yield Rule.LAB_AUTHOR, lab, tuple(teams or found)
        if (
            (name := hits.opening)
            and (model := introduced_model(item.title, item.content))
            and (name.lab in members or not self.roster.is_borrowed_name(name, item, hits.linked_orgs))
        ):
            yield Rule.LAB_TITLE, name.lab, (model,)
        for link in hits.links:
            if (owner := self.roster.lab_of_org(link["org"])) and is_own_link(link, item.title):
                yield Rule.LAB_LINK, owner, (link[0],)
        if employer := self.roster.lab_at(item.affiliations or details.affiliations):
            lab, institution = employer
            yield Rule.LAB_AFFILIATION, lab, (institution,)


def _score(hits: _Hits, authors: int, has_member: bool) -> float:
    keywords = _KEYWORD_WEIGHT * (len(hits.keywords) + sum(hits.keywords.values()))
    team = _AUTHOR_WEIGHT * (min(authors, _MOST_AUTHORS) - _USUAL_AUTHORS)
    is_close_to_a_lab = has_member or any(hits.names.values())
    themes = sum(weight for weight, _ in hits.themes.values())
    return round(min(keywords, _MOST_FOR_KEYWORDS) + themes + team + _LAB_WEIGHT * is_close_to_a_lab, 2)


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
            own.append(PaperLine(item, _OWN_REASONS[rule].format(_few(words)), item.placement.lab))
        elif rule is Rule.ROSTER_AUTHOR:
            mentions.append(PaperLine(item, f"author named {_few(words)}"))
        elif rule is Rule.MENTION:
            mentions.append(PaperLine(item, f"mentions {_few(words)}"))
        else:
            authors = len(PaperDetails.of(item).authors)
            team = [f"{authors} authors"] if authors >= _LARGE_TEAM else []
            ranked.append(PaperLine(item, ", ".join([*_distinct(words), *team])))
    return Arrangement(own, mentions, ranked[:top], len(ranked[top:]))


def _distinct(words: Sequence[str]) -> list[str]:
    """Without "large language model" beside "LLM", or "agent" beside "coding agent"."""
    return [
        word
        for word in words
        if not any(
            other != word and (word in other.split() or other.lower() == "".join(re.findall(r"\b\w", word.lower())))
            for other in words
        )
    ]


def _few(words: Sequence[str]) -> str:
    return ", ".join(words[:3]) + (f" and {len(words) - 3} more" if len(words) > 3 else "")
