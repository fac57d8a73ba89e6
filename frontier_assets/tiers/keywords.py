"""Finds words in text: Latin ones whole, Chinese ones anywhere."""

import re
import string
import unicodedata
from collections.abc import Callable, Iterable
from functools import cache
from typing import Generic, TypeVar

from ahocorasick_rs import BytesAhoCorasick, Implementation

T = TypeVar("T")

LETTER = "A-Za-zÀ-ÖØ-öø-ɏ"
_WIDE_OR_HIDDEN = re.compile("[\uff01-\uff5e\u2010-\u2013\u00ad\u200b-\u200d\u2060\ufeff]")
_PART = re.compile(rf"[{LETTER}]+|\d+|\S")
# Typesetters and PDF readers leave spaces and line ends between Chinese characters; a blank line does divide them.
_STRAY_SPACE = r"[^\S\n]*(?:\n[^\S\n]*)?"
_WORDS_ONLY = bytes(
    ord(chr(byte).lower() if chr(byte) in string.ascii_letters + string.digits else " ") for byte in range(256)
)
_compiled = cache(re.compile)  # on first use: most of a roster's names never occur in one run


def fold(text: str) -> str:
    """Narrow full-width letters, make every hyphen "-", and drop invisible characters."""
    return text if text.isascii() else _WIDE_OR_HIDDEN.sub(_narrow, text)


def _narrow(match: re.Match[str]) -> str:
    kind = unicodedata.category(match[0])
    return "" if kind == "Cf" else "-" if kind == "Pd" else unicodedata.normalize("NFKC", match[0])


def is_acronym(word: str) -> bool:
    """True of RL and MoE, but not of DeepSeek."""
    capitals = sum(map(str.isupper, word))
    return capitals >= 2 and capitals * 2 >= len(word)


def phrase(word: str, by_case: Callable[[str], bool] = is_acronym) -> str:
    """A pattern for `word` from the start of a word, with hyphens and spaces alike. The caller says how it ends."""
    terms = ["".join(_spell(term, by_case)) for term in re.split(r"[\s-]+", word) if term]
    return (rf"(?<![{LETTER}\d])" if _is_latin(word[0]) else "") + r"[\s-]*".join(terms)


def _spell(term: str, by_case: Callable[[str], bool]) -> Iterable[str]:
    previous = ""
    for part in _PART.findall(term):
        if previous and (_is_wide(previous[-1]) or _is_wide(part[0])):
            yield _STRAY_SPACE
        yield f"(?i:{part})" if _is_latin(part[0]) and not by_case(part) else re.escape(part)
        previous = part


def _is_latin(character: str) -> bool:
    return character.isalnum() and character <= "ɏ"


def _is_wide(character: str) -> bool:
    return unicodedata.east_asian_width(character) == "W"


def keyword_pattern(word: str) -> str:
    """The whole word, or its plural. A number may follow, as in GPT4."""
    if word[-1].isdigit():
        return phrase(word) + r"(?!\d)"
    if not _is_latin(word[-1]):
        return phrase(word)
    if re.search("[a-z][^aeiou]y$", word):
        return phrase(word[:-1]) + f"(?i:y|ies)(?![{LETTER}])"
    plural = "es" if word.endswith(("s", "x", "z", "ch", "sh")) else "s"
    return phrase(word) + (f"{plural}?" if word[-1].isupper() else f"(?i:{plural})?") + f"(?![{LETTER}])"


def _openings(word: str) -> tuple[str, ...]:
    """How a Latin word or phrase can begin in a text whose other characters have all become spaces."""
    if not (parts := re.match("([a-z0-9]+)(?:[ -]([a-z0-9]{1,2}))?", word, re.ASCII | re.IGNORECASE)):
        return ()
    first = parts[1].lower()
    if following := (parts[2] or "").lower():
        return f"{first}{following}", f"{first} {following}", f"{first}  "
    return (first.removesuffix("y") or "y",)  # the plural may end in "ies"


class Scanner(Generic[T]):
    """Matches many patterns in one pass. A term is its label, the folded word, and a pattern that starts with it.

    An automaton finds where a Latin word may begin, so that a pattern is tried there and nowhere else.
    """

    def __init__(self, terms: Iterable[tuple[T, str, str]]) -> None:
        by_opening: dict[bytes, list[tuple[T, str]]] = {}
        self._others: list[tuple[T, str, re.Pattern[str]]] = []
        for label, word, pattern in terms:
            for opening in (openings := _openings(word)):
                by_opening.setdefault(f" {opening}".encode(), []).append((label, pattern))
            if not openings:
                self._others.append((label, word[0] if word[0].lower() == word[0].upper() else "", re.compile(pattern)))
        self._latin = list(by_opening.values())
        self._openings = BytesAhoCorasick(by_opening, implementation=Implementation.DFA)

    def scan(self, folded: str) -> list[tuple[T, re.Match[str]]]:
        others = ((label, pattern) for label, first, pattern in self._others if first in folded)
        return self._scan_latin(folded) + [
            (label, hit) for label, pattern in others for hit in pattern.finditer(folded)
        ]

    def labels_in(self, folded: str) -> set[T]:
        """Those of `scan`, without seeking every occurrence."""
        others = {label for label, first, pattern in self._others if first in folded and pattern.search(folded)}
        return others.union(label for label, _ in self._scan_latin(folded))

    def _scan_latin(self, folded: str) -> list[tuple[T, re.Match[str]]]:
        if not self._latin:
            return []
        # One byte a character, and one space in front: a hit's offset is its word's offset in the text.
        words = b" " + folded.encode("ascii", "replace").translate(_WORDS_ONLY)
        return [
            (label, match)
            for index, start, _ in self._openings.find_matches_as_indexes(words, True)
            for label, pattern in self._latin[index]
            if (match := _compiled(pattern).match(folded, start))
        ]


def searchable(words: Iterable[str]) -> dict[str, str]:
    """Each configured word with its folded form, less those with nothing to look for."""
    return {word: folded for word in words if (folded := fold(word).strip().strip("- "))}


class Keywords:
    def __init__(self, words: Iterable[str]) -> None:
        self._words = searchable(words)
        self._scanner = Scanner((word, folded, keyword_pattern(folded)) for word, folded in self._words.items())

    def find(self, text: str) -> tuple[str, ...]:
        """The keywords that occur in `text`, as configured and in that order."""
        found = self._scanner.labels_in(fold(text))
        return tuple(word for word in self._words if word in found) if found else ()
