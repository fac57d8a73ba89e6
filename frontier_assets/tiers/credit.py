"""Whether a paper is a lab's own: by one strong sign, or by several weak ones that agree."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from msgspec import Struct, field

from frontier_assets.model import Item, PaperDetails, Rule
from frontier_assets.tiers.interests import HUGE_TEAM, LARGE_TEAM, SMALLEST_LAB_TEAM
from frontier_assets.tiers.roster import Company, Name, Roster, is_collective

_BORROWED = re.compile(
    r"""(?ix) \b(?: we\s(?:\w+\s)?(?:use|used|fine-?tune|evaluate|build|adopt|employ|start|train\son|test|compare)
    | using | (?:based|built|builds?|building)\s(?:on|upon) | on\stop\sof | baselines? | backbones?
    | (?:base|teacher|original|official|underlying)\s(?:model|checkpoint|weights|implementation)s?
    | (?:tuned|initiali[sz]ed|distilled|adapted|derived|obtained|taken|downloaded|forked)\sfrom
    | (?:model|weights|checkpoint)s?\sused | compatible\swith | (?:provided|released|collected)\sby
    | (?:integrated|implemented)\s(?:in|into|with) )\b"""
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
_NOT_A_MODEL_NAME = re.compile(
    r"(?i) (?:in|on|for|and|as|at|with|is|meets|vs)\b|"
    r"-(?:based|driven|powered|assisted|inspired|guided|enhanced|like|style)|['’]s"
)
_ACADEMIC = re.compile(r"(?i)\b(?:universi|college|school|institute of technology)")
_FINE_TUNED = r"(?i)\bfine-?tun\w+ (?:\w+ ){0,2}"
_WORKED_ON = r"(?i)(?:\w-|\b(?:of|on|for|from|in|to|than|using|via) (?:the )?)"
_DATA = re.compile(r"(?i)dataset|bench|corpus")
_INTRODUCES = r"(?i)\b(?:introduc|present|releas|propos|report|develop|unveil)\w*\W+(?:\w+\W+){0,2}?"
_PRESENTS = r"(?i)\b(?:we|report|paper|work) (?:\w+ )?(?:introduce|present|release|unveil)s? (?:the )?"
_SENTENCE_END = re.compile(r"[.;!?]\s|\n")
_REPORT = re.compile(r"(?i)\b(?:tech(?:nical)?\.? report|system card|model card)\b")
_IN_SERVICE = re.compile(
    r"""(?ix) \b(?: (?:been|is|are|was|were|now|fully|successfully|we)\s(?:\w+\s)?(?:deployed|launched|adopted)
    | (?:been|fully|successfully)\s(?:\w+\s)?(?:implemented|integrated)
    | we\sdeploy | (?:^|(?<=[,.]\s))deployed | rolled\sout
    | (?:production|online|industrial|large-scale|real-world)\sdeployments?
    | in\sproduction | online\s(?:A/B|experiments?|evaluations?|tests?) | A/B\s(?:test|experiment)\w*
    | (?:live|production|main)\straffic | (?:now|currently)\sserv\w+ | (?:after|since|upon)\s(?:its\s)?deployment
    | internship | interning | work\s(?:was\s)?done )\b"""
)
# Before a company's name: what is common there, a study of its users, or its published data.
_FROM_OUTSIDE = re.compile(
    r"""(?ix) \b(?: (?:widely|increasingly|commonly|often|routinely)\s(?:deployed|adopted)\b(?!\sat)
    | we\s(?:\w+\s)?(?:deploy|launch)(?:ed)?\s(?!it\b|our\b|th(?:e|is)\b|[aio]n\b(?=\s(?-i:[A-Z]|the))|at\b|(?-i:[A-Z]))
    | (?:data(?:sets?)?|logs|traces)\s(?:\w+\s)?from )"""
)
_ON = re.compile(r"\bon (?:the )?$")
_AT = re.compile(r"(?i)\b(?:at|on|in|into|across|within|to|of|with)\s(?:the\s)?(?:\w+(?:,|\sand)\s){0,3}$")
# Anyone can deploy on a company's chips, phones or cloud, or test on its public data.
_PUBLIC_PRODUCT = re.compile(
    r"""(?ix) (?:(?:,|,?\sand)\s(?-i:[A-Z])\w*)* (?:['’]s)?
    (?: [\s-] (?!(?:and|with|for|to|in|on|over|since|shows?|the|our|\w+ing)\b) \w+ ){0,2}?
    [\s-](?: Ascend | Atlas | [GN]PUs? | Kirin | CloudMatrix\d* | chips? | hardware | accelerators? | (?:smart)?phones?
    | devices? | robots? | humanoids? | traces? | data(?:sets?)? | benchmarks? | mini[\s-]?programs? | APIs? | servers?
    | models? | [A-Z]{0,3}\d+[A-Z]? )\b"""
)


class Credit(NamedTuple):
    rule: Rule
    lab: str
    words: tuple[str, ...]  # the evidence


class LabSigns(Struct):
    """What a paper's text says of the labs."""

    members: dict[str, list[str]]  # the roster's authors, by lab
    names: dict[Name, bool] = field(default_factory=dict)  # whether each is in the title
    opening: Name | None = None  # the name that the title starts with
    links: list[tuple[str, re.Match[str]]] = field(default_factory=list)  # each with its lab
    links_elsewhere: bool = False  # to an account or a project page of someone else
    companies: list[tuple[Company, re.Match[str]]] = field(default_factory=list)


def credits(paper: Item, details: PaperDetails, signs: LabSigns, roster: Roster) -> Iterator[Credit]:
    """Each way in which the paper is a lab's own, the surest first."""
    for lab, found in signs.members.items():
        teams = [author for author in found if is_collective(author, lab)]
        if teams or len(found) > 1:
            yield Credit(Rule.LAB_AUTHOR, lab, tuple(teams or found))
    own_names = [name for name in signs.names if not _is_by_outsiders(name, paper, details, signs, roster)]
    if signs.opening and signs.opening in own_names and (model := _introduced_model(paper.title, paper.content)):
        yield Credit(Rule.LAB_TITLE, signs.opening.lab, (model,))
    for lab, link in (one for one in signs.links if _is_own_link(one[1], paper.title)):
        yield Credit(Rule.LAB_LINK, lab, (re.sub("^https?://", "", link[0]),))
    if employer := roster.lab_at(paper.affiliations or details.affiliations):
        yield Credit(Rule.LAB_AFFILIATION, employer[0], (employer[1],))
    yield from _company_credits(paper, details, signs)
    for name in own_names:
        weak = dict(_weak_signs(name, paper, details, signs))
        if sum(weak.values()) >= 1:
            yield Credit(Rule.LAB_SIGNS, name.lab, tuple(weak))


def _company_credits(paper: Item, details: PaperDetails, signs: LabSigns) -> Iterator[Credit]:
    for company, match in signs.companies:
        if _is_in_service_at(match):
            yield Credit(Rule.LAB_DEPLOYMENT, company.lab, (company.word,))
        elif match.start() == 0 and (system := _system_named_after(company, paper, details, signs)):
            yield Credit(Rule.LAB_TITLE, company.lab, (system,))


def _weak_signs(name: Name, paper: Item, details: PaperDetails, signs: LabSigns) -> Iterator[tuple[str, float]]:
    """Each with its weight. None counts unless the paper puts the lab's model forward as its subject."""
    is_worked_on = name != signs.opening and re.search(_WORKED_ON + re.escape(name.word), paper.title)
    in_title = signs.names[name] and not is_worked_on and not _STUDY.search(paper.title)
    if introduced := _presented(name.word, paper.content):
        yield f"introduces {introduced}", 0.6
    elif not in_title:
        return
    if in_title:
        yield f"{name.word} in the title", 0.3
    if _REPORT.search(f"{paper.title}\n{details.comments}"):
        yield "a technical report", 0.3
    if members := signs.members.get(name.lab):
        yield f"by {members[0]}", 0.5
    if (team := len(details.authors)) >= SMALLEST_LAB_TEAM:
        yield f"{team} authors", 0.6 if team >= HUGE_TEAM else 0.4 if team >= LARGE_TEAM else 0.2


def _presented(word: str, abstract: str) -> str | None:
    """The name in "We present Qwen-Foo", if it starts with `word`."""
    found = re.search(_PRESENTS + rf"((?-i:{re.escape(word)})[\w.-]*\w|{re.escape(word)}\b)", abstract)
    return found[1] if found and not _NOT_A_MODEL_NAME.search(found[1]) else None


def _system_named_after(company: Company, paper: Item, details: PaperDetails, signs: LabSigns) -> str | None:
    """A system that a large team names after its company. Outsiders name only data after one."""
    if len(details.authors) < SMALLEST_LAB_TEAM or signs.links_elsewhere or _DATA.search(paper.title):
        return None
    return _presented(company.word, paper.content)


def _is_by_outsiders(name: Name, paper: Item, details: PaperDetails, signs: LabSigns, roster: Roster) -> bool:
    """Whether a model named after a lab's, as in "Qwen-Foo: …", shows signs of being an outsider's."""
    if len(details.authors) >= SMALLEST_LAB_TEAM or name.lab in signs.members:
        return False
    links_to_lab = any(lab == name.lab for lab, _ in signs.links)
    return bool(
        (name.is_common and not links_to_lab)
        or (paper.affiliations and all(map(_ACADEMIC.search, paper.affiliations)))
        or ((signs.links_elsewhere or signs.links) and roster.has_orgs(name.lab) and not links_to_lab)
        or re.search(_FINE_TUNED + re.escape(name.word), paper.content)
    )


def _is_in_service_at(company: re.Match[str]) -> bool:
    """As in "It has been deployed on Taobao", or "Work done during an internship at Tencent"."""
    before, after = _rest_of_sentence(company)
    if _FROM_OUTSIDE.search(before) or _PUBLIC_PRODUCT.match(after):
        return False
    is_rented = after.startswith(" Cloud") and "production" not in before + after
    if _ON.search(before) and (is_rented or "robot" in company.string):
        return False
    its_clause = f"{before} {after.partition(' and ')[0]}"
    return bool(_AT.search(before) and _IN_SERVICE.search(its_clause))


def _rest_of_sentence(match: re.Match[str]) -> tuple[str, str]:
    text = match.string
    return _SENTENCE_END.split(text[: match.start()])[-1], _SENTENCE_END.split(text[match.end() :])[0]


def _is_own_link(link: re.Match[str], title: str) -> bool:
    """Whether a paper offers what it links to, rather than borrowing it."""
    before, after = _rest_of_sentence(link)
    repo = (link["repo"] or "").lower()
    if repo and title.lower().startswith(f"{repo}:"):
        return True
    if borrowed := list(_BORROWED.finditer(before)):
        return bool(_OFFERED.search(before, borrowed[-1].end()))
    is_aside = re.search(r"\w\s*\((?:https?://)?(?:www\.)?$", before) or _BORROWED.search(after)
    return bool(_OFFERED.search(before)) or not is_aside


def _introduced_model(title: str, abstract: str) -> str | None:
    """The model that a title opening with a lab's alias announces: "Kimi K2: …", but not "Kimi in Law: …"."""
    if not (headline := _HEADLINE.match(title)):
        return None
    name = headline["name"]
    if _NOT_A_MODEL_NAME.search(name):
        return None
    if headline["report"] or re.search(_INTRODUCES + re.escape(name), abstract):
        return name
    is_model_name = all(re.search(r"\d|^[A-Z]+$", word) for word in name.split()[1:])
    return name if is_model_name and not _STUDY.search(title) else None
