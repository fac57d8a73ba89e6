"""Places a paper by the roster, the keywords and the analyst's interests."""

import re
from typing import NamedTuple

from msgspec import Struct, field

from frontier_assets.model import Category, Item, PaperDetails, Placement, Rule, Tier
from frontier_assets.settings.research import Arxiv
from frontier_assets.tiers.credit import LabSigns, credits
from frontier_assets.tiers.interests import COMPANIES, THEMES
from frontier_assets.tiers.keywords import Scanner, fold, keyword_pattern, searchable
from frontier_assets.tiers.roster import Company, Link, Name, Roster, is_collective

_TITLE_FACTOR = 1.5
# Keywords admit a paper to the digest. Half of a day's papers have some, so they say little of its rank.
_KEYWORD_WEIGHT, _MOST_FOR_KEYWORDS = 0.5, 2
_NEEDS_NO_KEYWORD = 3  # a theme of this weight
_WORTH_NAMING = 1  # a theme above this weight is given as a reason
_WITHOUT_KEYWORD = 0.6  # of a theme: "Chinese" alone is mostly about speech or script
_MEMBER_WEIGHT, _NAMED_IN_TITLE_WEIGHT, _COMPANY_WEIGHT = 3, 3, 4
# Papers with long author lists tend to come from labs with the means to train models.
_USUAL_AUTHORS, _MOST_AUTHORS, _AUTHOR_WEIGHT = 5, 25, 0.25
# Signs of a lab's or a company's work that are too weak to credit it, or that point to one not on the roster.
_TEAM_WEIGHT, _PART_WEIGHT, _MODEL_WEIGHT, _ACCOUNT_WEIGHT = 5, 4, 2, 2.5
_FEWEST_FOR_A_MODEL = 6
_PART_OF = re.compile(r"\b(?:(?:component|part|core|backbone) of|powers|powering|adopted (?:in|by)) (?:the )?$")
_COMPANY_ACCOUNT = re.compile(r".{3,}(?:-?AI|-ai|(?i:-?(?:inc|tech|robot(?:ics)?)))")
_MODEL_TITLE = re.compile(r"[A-Z][\w-]*?(?:[ -][vV]?\d[\d.]*B?|(?<=^[A-Z])\d)(?:-[\w-]+)?:")
_ARCHIVED = Placement(Tier.ARCHIVE, Category.RESEARCH, Rule.NO_KEYWORD)


class _Keyword(NamedTuple):
    word: str


class _Interest(NamedTuple):
    word: str
    theme: str
    weight: float


class _Hits(Struct):
    """What a paper's text holds."""

    labs: LabSigns
    keywords: dict[str, bool] = field(default_factory=dict)  # whether each is in the title
    themes: dict[str, tuple[float, str]] = field(default_factory=dict)  # the weight, and the word that gave it

    def add_name(self, label: Name, match: re.Match[str], in_title: bool) -> None:
        name = label._replace(word=match[0]) if label.word.endswith("*") else label
        self.labs.names.setdefault(name, in_title)
        if match.start() == 0:
            self.labs.opening = name
        if _PART_OF.search(match.string, max(match.start() - 25, 0), match.start()):
            self.themes["part of a model"] = _PART_WEIGHT, "part of it"

    def add_link(self, lab: str | None, link: re.Match[str]) -> None:
        if lab:
            self.labs.links.append((lab, link))
            return
        self.labs.links_elsewhere = True
        if _COMPANY_ACCOUNT.fullmatch(link["org"]):
            self.themes["a company"] = _ACCOUNT_WEIGHT, f"from {link['org']}"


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
        self._scanner = Scanner[_Keyword | _Interest | Name | Company | Link]([*terms, *self.roster.terms()])

    def place(self, item: Item) -> Placement:
        details = PaperDetails.of(item)
        hits = self._read(item, details)
        signs, score = hits.labs, _score(hits, len(details.authors))
        if credit := next(credits(item, details, signs, self.roster), None):
            return Placement(Tier.DIGEST, Category.RESEARCH, credit.rule, credit.words, score, credit.lab)
        themes = sorted(hits.themes.values(), reverse=True)
        reasons = [word for weight, word in themes if weight > _WORTH_NAMING]
        if signs.members:
            rule, words = Rule.ROSTER_AUTHOR, [f"{found[0]} ({lab})" for lab, found in signs.members.items()]
        elif signs.names or signs.links:
            named = [name.word for name in signs.names] or [link["org"] for _, link in signs.links]
            rule, words = Rule.MENTION, [*{word.lower(): word for word in reversed(named)}.values()][::-1] + reasons
        elif hits.keywords or (themes and themes[0][0] >= _NEEDS_NO_KEYWORD):
            rule, words = Rule.KEYWORD, [*list(hits.keywords)[:3], *reasons]
        else:
            return _ARCHIVED
        return Placement(Tier.DIGEST, Category.RESEARCH, rule, tuple(dict.fromkeys(words)), score)

    def _read(self, item: Item, details: PaperDetails) -> _Hits:
        title = fold(item.title)
        hits = _Hits(LabSigns(self.roster.members(details.authors)))
        for label, match in self._scanner.scan(fold(f"{title}\n{item.content}\n{details.comments}")):
            in_title = match.start() < len(title)
            factor = _TITLE_FACTOR if in_title else 1
            match label:
                case _Keyword():
                    hits.keywords.setdefault(label.word, in_title)
                case _Interest():
                    hits.themes.setdefault(label.theme, (label.weight * factor, label.word))
                case Name():
                    hits.add_name(label, match, in_title)
                case Company():
                    hits.labs.companies.append((label, match))
                    hits.themes.setdefault(COMPANIES, (_COMPANY_WEIGHT * factor, label.word))
                case Link():
                    hits.add_link(self.roster.lab_of_org(match["org"]), match)
        if len(details.authors) >= _FEWEST_FOR_A_MODEL and _MODEL_TITLE.match(title):
            hits.themes["a model"] = _MODEL_WEIGHT, "a new model"
        if team := next((name for name in details.authors[:2] if " " in name and is_collective(name)), None):
            hits.themes["a team"] = _TEAM_WEIGHT, f"by {team}"
        return hits


def _score(hits: _Hits, authors: int) -> float:
    keywords = _KEYWORD_WEIGHT * (len(hits.keywords) + sum(hits.keywords.values()))
    team = _AUTHOR_WEIGHT * (min(authors, _MOST_AUTHORS) - _USUAL_AUTHORS)
    labs = _MEMBER_WEIGHT * bool(hits.labs.members) + _NAMED_IN_TITLE_WEIGHT * any(hits.labs.names.values())
    is_on_topic = hits.keywords or hits.labs.companies
    themes = sum(weight for weight, _ in hits.themes.values()) * (1 if is_on_topic else _WITHOUT_KEYWORD)
    return round(min(keywords, _MOST_FOR_KEYWORDS) + themes + team + labs, 2)
