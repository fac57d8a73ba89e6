"""Chinese words and their English: the packaged glossary, and the user's own entries, which override it."""

import json
import re
import unicodedata
from collections.abc import Iterable, Mapping
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import yaml

from frontier_assets.settings.enrich import Glossary
from frontier_assets.text.plain import has_chinese

_MOST_ISSUERS = 3
_MOST_TOPICS = 4
_LABELLED = ("issuers", "kinds", "actions", "topics")
_TRANSLATED = ("issuers", "kinds", "topics", "terms")


class _Entry(NamedTuple):
    rank: int  # its place in the glossary
    chinese: str
    english: str


class Vocabulary:
    """Each glossary maps issuers, kinds, actions, topics and terms to their words. Earlier glossaries prevail."""

    def __init__(self, *glossaries: Mapping[str, Mapping[str, str]]) -> None:
        self._words: dict[str, dict[str, _Entry]] = {}  # by folded word, then by section
        listed = ((section, *pair) for one in glossaries for section, words in one.items() for pair in words.items())
        for rank, (section, chinese, english) in enumerate(listed):
            self._words.setdefault(_fold(chinese), {}).setdefault(section, _Entry(rank, chinese, english))
        self._label_words = self._pattern(_LABELLED)
        self._translated_words = self._pattern(_TRANSLATED)

    def _pattern(self, sections: Iterable[str]) -> re.Pattern[str]:
        words = sorted((word for word, found in self._words.items() if found.keys() & sections), key=len, reverse=True)
        # A Latin word matches whole, so that AI is not found in "mail".
        whole = (rf"(?<![a-z]){re.escape(word)}(?![a-z])" if word.isascii() else re.escape(word) for word in words)
        return re.compile("|".join(whole))

    def renderings(self, text: str) -> dict[str, str]:
        """How a translator is to render the words of `text`."""
        words = self._translated_words.findall(_fold(text))
        entries = (entry for section in _TRANSLATED for entry in self._in(section, words))
        return {entry.chinese: entry.english for entry in entries}

    def label(self, title: str) -> str | None:
        """Such as "CAC · interim measures, draft for comment · generative AI"."""
        if not has_chinese(title):
            return None
        # Some kinds are known by the end of a document's name, and a bare name has no bracket there.
        words = self._label_words.findall(_fold(title if "《" in title else f"{title.strip()}》"))
        issuers = _english(self._in("issuers", words))
        # A title names several kinds, as a notice about measures does; the glossary lists the most telling first.
        kind, action = (_english(sorted(self._in(section, words)))[:1] for section in ("kinds", "actions"))
        parts = (
            ", ".join(issuers[:_MOST_ISSUERS]) + (" and others" if issuers[_MOST_ISSUERS:] else ""),
            ", ".join(kind + action),
            ", ".join(self.topics(title)[:_MOST_TOPICS]),
        )
        return " · ".join(filter(None, parts)) or None

    def topics(self, title: str) -> list[str]:
        """Without "AI" beside "generative AI"."""
        topics = _english(self._in("topics", self._label_words.findall(_fold(title))))
        return [one for one in topics if not any(f" {one} " in f" {other} " for other in topics if other != one)]

    def _in(self, section: str, words: Iterable[str]) -> list[_Entry]:
        return [entry for word in words if (entry := self._words[word].get(section)) and entry.english]


def _english(entries: Iterable[_Entry]) -> list[str]:
    return list(dict.fromkeys(entry.english for entry in entries))


def _fold(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def vocabulary(own: Glossary) -> Vocabulary:
    return _load(own.model_dump_json())


def translations(own: Glossary) -> list[tuple[str, str]]:
    """Each Chinese word with its English, for search."""
    words = dict(pair for one in (_packaged(), own.model_dump()) for part in one.values() for pair in part.items())
    return [(chinese, english) for chinese, english in words.items() if english]


@lru_cache(maxsize=1)
def _load(own: str) -> Vocabulary:
    return Vocabulary(json.loads(own), _packaged())


def _packaged() -> dict[str, dict[str, str]]:
    words: dict[str, dict[str, str]] = yaml.load(
        Path(__file__).with_name("glossary.yaml").read_bytes(), yaml.CBaseLoader
    )
    return words
