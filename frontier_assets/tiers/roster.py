"""The labs that the analyst follows, and the evidence that a paper is a lab's own."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from frontier_assets.model import Item, PaperDetails
from frontier_assets.settings.research import Lab
from frontier_assets.tiers.keywords import LETTER, Keywords, phrase, searchable

# What follows a family's name in Ling-1T, Emu3, Ring-flash-2.0 and Wan 2.1, and not in "Step 1".
_VERSION = r"(?=(?:-[A-Za-z]+)?-?[A-Z]?\d|-[a-z]\d| [A-Z]?\d\.\d)"
_LINK = r"""(?ix) (?:github\.com | huggingface\.co | hf\.co | modelscope\.(?:cn|ai))
    /(?:(?:collections|datasets|models|spaces|organization|studios)/)?
    (?P<org>[\w-]+(?:\.[\w-]+)*) (?:/(?P<repo>[\w-]+(?:\.[\w-]+)*))?"""
_COLLECTIVE = re.compile(r"(?i)^\S+$|\b(?:team|labs?|laboratory|group|research|inc|(?-i:AI))\b")
_BORROWED = re.compile(
    r"""(?ix) \b(?: we\s(?:\w+\s)?(?:use|used|fine-?tune|evaluate|build|adopt|employ|start|train\son|test|compare)
    | using | (?:based|built|builds?|building)\s(?:on|upon) | on\stop\sof | baselines? | backbones?
    | (?:base|teacher|original|official|underlying)\s(?:model|checkpoint|weights|implementation)s?
    | (?:tuned|initiali[sz]ed|distilled|adapted|derived|obtained|taken|downloaded|forked)\sfrom
    | (?:model|weights|checkpoint)s?\sused )\b"""
)
_OFFERED = re.compile(
    r"(?i)\b(?:our (?:code|models?|data|datasets?|weights|project)|we (?:\w+ )?(?:release|open-source|publish))\b"
)
_HEADLINE = re.compile(
    r"(?i)(?P<name>[^\s:]+(?: [^\s:]+){0,3}?)(?:(?P<report>:? (?:technical report|system card))|:|$)"
)
_STUDY = re.compile(
    r"""(?ix) \b(?: vs | versus | survey | review | study | evaluat\w+ | assess\w+ | compar\w+ | analy[sz]\w+
    | audit\w* | replicat\w+ | reproduc\w+ | jailbreak\w* | censor\w+ | bias(?:es)? )\b | \?"""
)
_NO_NAME = re.compile(r"(?i) (?:in|on|for|and|as|at|with|is|meets|vs)\b|-(?:based|driven|powered|assisted)|['’]s")
_ACADEMIC = re.compile(r"(?i)\b(?:universi|college|school|institute of technology)")
_FINE_TUNED = r"(?i)\bfine-?tun\w+ (?:\w+ ){0,2}"
_SMALLEST_LAB_TEAM = 8
_INTRODUCES = r"(?i)\b(?:introduc|present|releas|propos|report|develop|unveil)\w*\W+(?:\w+\W+){0,2}?"


class Name(NamedTuple):
    """A lab's alias or model family, as a scanner's label."""

    lab: str
    word: str


class Link(NamedTuple):
    """The label of a link into a code or model hub."""


class Roster:
    def __init__(self, labs: Mapping[str, Lab]) -> None:
        self._labs = labs
        self._orgs = {org.lower(): name for name, lab in labs.items() for org in lab.orgs}
        self._teams = {word.lower(): name for name, lab in labs.items() for word in (name, *lab.aliases, *lab.families)}
        self._authors: dict[str, list[str]] = {}
        for name, lab in labs.items():
            for author in {" ".join(author.lower().split()) for author in lab.authors}:
                self._authors.setdefault(author, []).append(name)
        self._places = {place: name for name, lab in labs.items() for place in lab.affiliations or (name,)}
        self._place_finder = Keywords(self._places)

    def terms(self) -> Iterator[tuple[Name | Link, str, str]]:
        """What to scan a paper's text for."""
        for name, lab in self._labs.items():
            for word, folded in searchable(lab.aliases).items():
                yield Name(name, word), folded, _alias_pattern(folded)
            for word, folded in searchable(lab.families).items():
                yield Name(name, word), folded, phrase(folded, by_case=bool) + _VERSION
        for host in ("github", "huggingface", "hf", "modelscope"):
            yield Link(), host, _LINK
        for org in self._orgs:
            yield Link(), org, rf"(?i)(?<=//)(?P<org>{re.escape(org)})\.github\.io(?:/(?P<repo>[\w-]+))?"

    def lab_of_org(self, org: str) -> str | None:
        return self._orgs.get(org.lower())

    def lab_at(self, affiliations: Iterable[str]) -> tuple[str, str] | None:
        """The first lab among a paper's institutions, and the institution that names it."""
        for affiliation in affiliations:
            if found := self._place_finder.find(affiliation):
                return self._places[found[0]], affiliation
        return None

    def is_borrowed_name(self, name: Name, paper: Item, linked_orgs: Collection[str]) -> bool:
        """Whether a model named after a lab's, as in "Qwen-Foo: …", shows signs of being an outsider's."""
        if len(PaperDetails.of(paper).authors) >= _SMALLEST_LAB_TEAM:
            return False
        return bool(
            (paper.affiliations and all(map(_ACADEMIC.search, paper.affiliations)))
            or (linked_orgs and self._labs[name.lab].orgs and name.lab not in map(self.lab_of_org, linked_orgs))
            or re.search(_FINE_TUNED + re.escape(name.word), paper.content)
        )

    def members(self, authors: Sequence[str]) -> dict[str, list[str]]:
        """The roster's authors on a paper, by lab. "Kimi Team" needs no entry of its own."""
        found: dict[str, list[str]] = {}
        for author in authors:
            key = author.lower()
            labs: Sequence[str] = self._authors.get(key, ())
            if not labs and "team" in key and re.search(r"\bteam\b", key):
                labs = [self._teams[word] for word in re.findall("[a-z]+", key) if word in self._teams][:1]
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
    exact = phrase(alias, by_case=lambda part: part[1:] != part[1:].lower())
    if not alias[-1].isascii():
        return exact
    if "-" in alias:  # Step-Video is not "one step video"
        exact = f"(?<!-)(?={re.escape(alias.partition('-')[0])}-){exact}"
    # A compound such as HunyuanVideo counts; a longer word, a longer number or a host such as youtu.be does not.
    ending = r"(?!\d)" if alias[-1].isdigit() else rf"(?![{LETTER}]|\.[a-z])"
    return f"{exact}(?:{ending}|(?<=[a-z])(?=[A-Z]))|{phrase(alias, by_case=lambda _: False)}{_VERSION}"


def is_own_link(link: re.Match[str], title: str) -> bool:
    """Whether a paper offers what it links to, rather than borrowing it."""
    before = re.split(r"[.;!?]\s|\n", link.string[: link.start()])[-1]
    after = re.split(r"[.;!?]\s|\n", link.string[link.end() :])[0]
    repo = (link["repo"] or "").lower()
    if repo and title.lower().startswith(f"{repo}:"):
        return True
    if borrowed := list(_BORROWED.finditer(before)):
        return bool(_OFFERED.search(before, borrowed[-1].end()))
    is_aside = re.search(r"\w\s*\((?:https?://)?(?:www\.)?$", before) or _BORROWED.search(after)
    return bool(_OFFERED.search(before)) or not is_aside


def introduced_model(title: str, abstract: str) -> str | None:
    """The model that a title opening with a lab's alias announces: "Kimi K2: …", but not "Kimi in Law: …"."""
    if not (headline := _HEADLINE.match(title)):
        return None
    name = headline["name"]
    if _NO_NAME.search(name):
        return None
    if headline["report"] or re.search(_INTRODUCES + re.escape(name), abstract):
        return name
    is_model_name = all(re.search(r"\d|^[A-Z]+$", word) for word in name.split()[1:])
    return name if is_model_name and not _STUDY.search(title) else None
