"""Finds a glossary's words in Chinese text, and labels a title with them."""

import re
import unicodedata
from collections.abc import Mapping
from typing import NamedTuple

_MOST_ISSUERS = 3
_MOST_TOPICS = 4
_HAN = re.compile("[一-鿿]")


class Entry(NamedTuple):
    chinese: str
    english: str
    section: str
    rank: int  # its place in the glossary


def has_chinese(text: str) -> bool:
    return bool(_HAN.search(text))


class Vocabulary:
    """`sections` maps issuers, kinds, actions, topics and terms to their words. A word's first entry counts."""

    def __init__(self, *glossaries: Mapping[str, Mapping[str, str]]) -> None:
        self._entries: dict[str, Entry] = {}
        for glossary in glossaries:
            for section, words in glossary.items():
                for chinese, english in words.items():
                    self._entries.setdefault(_fold(chinese), Entry(chinese, english, section, len(self._entries)))
        self._pattern = re.compile("|".join(map(_pattern, sorted(self._entries, key=len, reverse=True))))

    def find(self, text: str) -> list[Entry]:
        """The longest entries in `text`, once each and in order."""
        found = (self._entries[word] for word in self._pattern.findall(_fold(text)))
        return [entry for entry in dict.fromkeys(found) if entry.english]

    def renderings(self, text: str) -> dict[str, str]:
        """How a translator is to render the words of `text`. Actions describe a title; they do not translate it."""
        return {entry.chinese: entry.english for entry in self.find(text) if entry.section != "actions"}

    def label(self, title: str) -> str | None:
        """Such as "CAC · interim measures, draft for comment · generative AI"."""
        if not has_chinese(title):
            return None
        found = self.find(title)

        def named(section: str, among: list[Entry]) -> list[str]:
            return list(dict.fromkeys(entry.english for entry in among if entry.section == section))

        # A title names several kinds (a notice about measures); the glossary lists the most telling first.
        ranked = sorted(found, key=lambda entry: entry.rank)
        issuers = named("issuers", found)
        parts = (
            issuers if len(issuers) <= _MOST_ISSUERS else [f"{', '.join(issuers[:_MOST_ISSUERS])} and others"],
            named("kinds", ranked)[:1] + named("actions", ranked)[:1],
            named("topics", found)[:_MOST_TOPICS],
        )
        return " · ".join(", ".join(part) for part in parts if part) or None


def _fold(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def _pattern(word: str) -> str:
    """A Latin word matches whole, so that AI is not found in "mail"."""
    return rf"(?<![a-z]){re.escape(word)}(?![a-z])" if word.isascii() else re.escape(word)
