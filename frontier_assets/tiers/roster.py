"""The labs that the analyst follows, and the names by which each is known."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from frontier_assets.settings.research import Lab
from frontier_assets.tiers.keywords import LETTER, Keywords, phrase, searchable

# What follows a family's name in Ling-1T, Emu3, Ring-flash-2.0 and Wan 2.1, and not in "Step 1" or Step2Motion.
_VERSION = r"(?=(?:-[A-Za-z]+)?-?[A-Z]?\d(?![A-Za-z]{2})|-[a-z]\d| [A-Z]?\d\.\d)"
_COMPOUND = "(?<=[a-z])(?=[A-Z])"  # the joint in HunyuanVideo
_LINK = r"""(?ix) (?:github\.com | huggingface\.co | hf\.co | modelscope\.(?:cn|ai))
    /(?:(?:collections|datasets|models|spaces|organization|studios)/)?
    (?P<org>[\w-]+(?:\.[\w-]+)*) (?:/(?P<repo>[\w-]+(?:\.[\w-]+)*))?"""
# Not the companies' file shares, contests and social sites, where anyone can post.
_PROJECT_PAGE = r"""(?ix) https?:// (?!(?:[\w-]+\.)*(?: github\.com | huggingface\.co | modelscope\.
    | (?: pan | yun | drive | docs | tianchi | aistudio | weixin | feishu | aliyundrive | aliyuncs
        | bilibili | weibo | douyin | tiktok | youku | xiaohongshu )\.(?!github\.io) )) (?:www\.)?
    (?P<org>[\w.-]+?) \.(?:github\.io|com|cn|ai|chat|net|tech) \b (?:/(?P<repo>[\w-]+))?"""
_ORG_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_ORG_SUFFIX = re.compile(r"(?:ai|labs?|research|team|official|opensource|llm|ml)+$")
_OUTSIDER = re.compile(r"fans?\b|unofficial|community|awesome")
# Huawei, Weibo and Xiaomi(ng) are given names too. What a person's account adds: a surname or an initial, and a number.
_PERSONAL = re.compile(r"(?=.)(?:ao|ng?)?(?:(?:[zcs]h|[b-df-hj-np-tw-z])(?:[aeiouv]{1,3}(?:ng?)?)?)?\d*")
_SHORTEST_WORD, _SHORTEST_PREFIX, _SHORTEST_STEM = 4, 6, 7
_COLLECTIVE = re.compile(r"(?i)^\S+$|\b(?:team|labs?|laboratory|group|research|inc|(?-i:AI))\b")


class Name(NamedTuple):
    """A lab's alias or model family, as a scanner's label."""

    lab: str
    word: str
    is_common: bool = False  # others may hit on it by chance, as on Ring-2 or Hy-Net


class Company(NamedTuple):
    """A lab's own name or that of its product, as a scanner's label."""

    lab: str
    word: str


class Link(NamedTuple):
    """The label of a link into a code or model hub, or to a project's page."""


class Roster:
    def __init__(self, labs: Mapping[str, Lab]) -> None:
        self._labs = labs
        self._orgs = {stem: name for name, lab in labs.items() for org in lab.orgs if (stem := _stem(org))}
        self._teams = {word.lower(): name for name, lab in labs.items() for word in (name, *lab.aliases, *lab.families)}
        self._authors: dict[str, list[str]] = {}
        for name, lab in labs.items():
            for author in {" ".join(author.lower().split()) for author in lab.authors}:
                self._authors.setdefault(author, []).append(name)
        self._places = {place: name for name, lab in labs.items() for place in lab.affiliations or (name,)}
        self._place_finder = Keywords(self._places)
        # A name that is also a model's is borrowed by outsiders, so it says nothing about who deployed or linked.
        models = {alias.lower() for lab in labs.values() for alias in lab.aliases}
        named = self._places | {product: name for name, lab in labs.items() for product in lab.products}
        self._companies = {word: lab for word, lab in named.items() if word.lower() not in models}
        self._company_stems = {_squeezed(word): lab for word, lab in self._companies.items()}

    def terms(self) -> Iterator[tuple[Name | Company | Link, str, str]]:
        """What to scan a paper's text for."""
        for name, lab in self._labs.items():
            for word, folded in searchable(lab.aliases).items():
                yield Name(name, word, word.endswith("*")), folded, _alias_pattern(folded)
            for word, folded in searchable(lab.families).items():
                yield Name(name, word, is_common=True), folded, phrase(folded, by_case=bool) + _VERSION
        for host in ("github", "huggingface", "hf", "modelscope"):
            yield Link(), host, _LINK
        yield Link(), "http", _PROJECT_PAGE
        for word, folded in searchable(self._companies).items():
            pattern = phrase(folded, by_case=bool) + f"(?:(?![{LETTER}])|{_COMPOUND})"
            yield Company(self._companies[word], word), folded, pattern

    def lab_of_org(self, org: str) -> str | None:
        """The lab behind an account or a host: one that is listed, or one named after it, as TencentARC is."""
        if lab := self._orgs.get(_stem(org)):
            return lab
        if _OUTSIDER.search(org.lower()):
            return None
        whole, words = _squeezed(org), set(map(str.lower, _ORG_WORD.findall(org)))
        for stem, lab in self._company_stems.items():
            is_word = len(stem) >= _SHORTEST_WORD and stem in words
            is_prefix = len(stem) >= _SHORTEST_PREFIX and whole.startswith(stem)
            if (is_word or is_prefix) and not _PERSONAL.fullmatch(whole.replace(stem, "", 1)):
                return lab
        return None

    def has_orgs(self, lab: str) -> bool:
        return bool(self._labs[lab].orgs)

    def lab_at(self, affiliations: Iterable[str]) -> tuple[str, str] | None:
        """The first lab among a paper's institutions, and the institution that names it."""
        for affiliation in affiliations:
            if found := self._place_finder.find(affiliation):
                return self._places[found[0]], affiliation
        return None

    def members(self, authors: Sequence[str]) -> dict[str, list[str]]:
        """The roster's authors on a paper, by lab. "Kimi Team" and "Tencent AI Lab" need no entry of their own."""
        found: dict[str, list[str]] = {}
        for author in authors:
            key = author.lower()
            labs: Sequence[str] = self._authors.get(key, ())
            if not labs and "team" in key and re.search(r"\bteam\b", key):
                labs = [self._teams[word] for word in re.findall("[a-z]+", key) if word in self._teams][:1]
            if not labs and " " in key and is_collective(author) and (employer := self.lab_at([author])):
                labs = employer[:1]
            for lab in labs:
                if author not in found.setdefault(lab, []):
                    found[lab].append(author)
        return found


def is_collective(author: str, lab: str = "") -> bool:
    """Whether an author is a team, such as "Kimi Team" or "ByteDance Seed", and not a person."""
    # A short name, such as Yi or Ling, is a given name too.
    bears_its_name = len(lab) > 5 and f"{author.lower()} ".startswith(f"{lab.lower()} ")
    return bears_its_name or bool(_COLLECTIVE.search(author))


def _alias_pattern(alias: str) -> str:
    """In any case before a version. Without one, inner capitals tell MiniMax from minimax and MiMo from MIMO."""
    if alias.endswith("*"):
        return rf"(?<![\w-]){re.escape(alias[:-1])}[A-Z]\w*"
    exact = phrase(alias, by_case=lambda part: part[1:] != part[1:].lower())
    if not alias[-1].isascii():
        return exact
    if "-" in alias:  # Step-Video is not "one step video"
        exact = f"(?<!-)(?={re.escape(alias.partition('-')[0])}-){exact}"
    # A compound such as HunyuanVideo counts; a longer word, a longer number or a host such as youtu.be does not.
    ending = r"(?!\d)" if alias[-1].isdigit() else rf"(?![{LETTER}]|\.[a-z])"
    return f"{exact}(?:{ending}|{_COMPOUND})|{phrase(alias, by_case=lambda _: False)}{_VERSION}"


def _squeezed(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())


def _stem(org: str) -> str:
    """Equal for zai-org and ZaiOrg, and for stepfun-ai and StepFun-Research."""
    stem = _ORG_SUFFIX.sub("", whole := _squeezed(org))
    return stem if len(stem) >= _SHORTEST_STEM else whole
