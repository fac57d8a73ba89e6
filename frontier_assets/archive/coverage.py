"""Which posts cover a story: by its link, or by the name of its rule or model in Chinese or English."""

import re
from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum
from typing import NamedTuple

from ahocorasick_rs import AhoCorasick
from msgspec import Struct

from frontier_assets.archive.lookup import main_page
from frontier_assets.enrich.glossary import Vocabulary
from frontier_assets.model import Item
from frontier_assets.readers.rule_names import name_key
from frontier_assets.text.links import canonical_link, web_link
from frontier_assets.tiers.keywords import Keywords

_LINK = re.compile(r"https?://[^\s<>()\[\]\"，。）]+(?<![.,;])")
_SENTENCE_END = re.compile(r"[.!?]\s|\n")
_A_RULE = re.compile(
    r"(?i)\b(?:rules?|measures|regulations?|provisions|draft|standards?|law|guidelines?|guide|opinions|framework)\b"
)
_IN_ENGLISH = {
    "通义千问": "Qwen",
    "千问": "Qwen",
    "通义万相": "Wan",
    "万相": "Wan",
    "豆包": "Doubao",
    "混元": "Hunyuan",
    "文心": "ERNIE",
    "盘古": "Pangu",
    "可灵": "Kling",
    "百灵": "Ling",
    "百川": "Baichuan",
    "日日新": "SenseNova",
}
_CHINESE_NAME = re.compile("|".join(_IN_ENGLISH))
_SHORTEST_NAME = 5  # a shorter one, such as 电信条例, is also an ordinary phrase
_GENERIC_TOPICS = "AI, content, internet information services"  # too common to tell rules apart


class Sign(StrEnum):
    """Why a post is taken to cover a story, the surest first."""

    LINK = "links to it"
    NAME = "names it"
    SUBJECT = "seems to cover it"


class Coverage(NamedTuple):
    post: Item
    sign: Sign


class Subject(Struct, frozen=True):
    """What a post about a story would hold."""

    links: Sequence[str | None] = ()
    rule_names: Sequence[str] = ()
    names: Sequence[str] = ()  # of a model, or a title in English


class _Post(NamedTuple):
    item: Item
    links: set[str]
    rule_keys: set[str]
    names: set[str]
    rule_sentences: list[set[str]]  # the stems of each sentence that speaks of a rule


class PostIndex:
    """Posts, each read once for all of the `subjects` that will be asked about."""

    def __init__(self, posts: Iterable[Item], subjects: Sequence[Subject], glossary: Vocabulary) -> None:
        self._glossary = glossary
        names = Keywords(name for subject in subjects for name in subject.names)
        rules = AhoCorasick({key for subject in subjects for key in _rule_keys(subject)})
        self._posts = [self._read(post, names, rules) for post in posts]

    def covering(self, subject: Subject) -> list[Coverage]:
        return sorted(self._covering(subject), key=lambda one: list(Sign).index(one.sign))

    def _covering(self, subject: Subject) -> Iterator[Coverage]:
        links, names, rule_keys = _keys(subject.links), set(subject.names), _rule_keys(subject)
        # Translations of a rule's name vary, so an English post is matched by the topics in the name.
        topics = map(self._glossary.topics, subject.rule_names)
        stems = [_stems(" ".join(words)) - _stems(_GENERIC_TOPICS) for words in topics]
        for post in self._posts:
            if links & post.links:
                yield Coverage(post.item, Sign.LINK)
            elif names & post.names or rule_keys & post.rule_keys:
                yield Coverage(post.item, Sign.NAME)
            elif post.rule_sentences and any(want and want <= one for want in stems for one in post.rule_sentences):
                yield Coverage(post.item, Sign.SUBJECT)

    def _read(self, post: Item, names: Keywords, rules: AhoCorasick) -> _Post:
        text = f"{post.title}\n{post.summary}\n{post.content}"
        links, prose = _keys([post.url, *_LINK.findall(text)]), _LINK.sub("", text)
        sentences = [_stems(one) for one in _SENTENCE_END.split(prose) if _A_RULE.search(one)]
        return _Post(
            post,
            links,
            set(rules.find_matches_as_strings(name_key(prose), overlapping=True)),
            set(names.find(_CHINESE_NAME.sub(lambda name: f" {_IN_ENGLISH[name[0]]} ", prose))),
            sentences,
        )


def model_name(title: str) -> str | None:
    """The name that opens a paper's title, unless it is ordinary words."""
    name = re.split(r":|\s+(?i:technical report|system card|model card)", title)[0].strip()
    is_name = name != title.strip() and len(name.split()) <= 4 and re.search(r"\d|\w[A-Z]|\w-[A-Z]", name)
    return name if is_name else None


def model_names(name: str) -> list[str]:
    """The keywords that find a model; a space in one also matches a hyphen or nothing. "X and Y 2.6" is two models."""
    both = re.fullmatch(r"(\S+) and (\S+)[ -](\S*\d\S*)", name)
    return [f"{both[1]} {both[3]}", f"{both[2]} {both[3]}"] if both else [re.sub(r"(?<=[a-z])(?=\d)", " ", name)]


def _keys(links: Iterable[str | None]) -> set[str]:
    return {canonical_link(main_page(link)) for link in map(web_link, links) if link}


def _rule_keys(subject: Subject) -> set[str]:
    return {key for key in map(name_key, subject.rule_names) if len(key) >= _SHORTEST_NAME}


def _stems(text: str) -> set[str]:
    """Equal for "label", "labels" and "labelling"."""
    return {word.removesuffix("s")[:5] for word in re.findall(r"[a-z0-9]+", text.lower())}
