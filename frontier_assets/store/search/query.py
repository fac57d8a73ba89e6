"""Reads what the user typed as a query. Anything that is not one of the few operators is a word, so nothing fails."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import chain

from msgspec import Struct
from msgspec.structs import replace

from frontier_assets.store.search.terms import BREAK, HAN, STOPS, SYMBOLS, fold, searchable

MAX_TERMS = 200
SHORTEST_PREFIX = 3
LONGEST_TO_SPLIT = 16

_PIECE = re.compile(r"""(-?)(?:["“”＂「『]([^"“”＂」』]*)["“”＂」』]|([^\s"“”＂「『，、；]+))""")
_TERM = re.compile(rf"(?:[^\W_]|[\u0300-\u036f])+|{BREAK}")
_CHINESE = re.compile(f"[{HAN}]")
_AS_WRITTEN = {name: re.escape(symbol.lower()) for symbol, name in SYMBOLS.items()}
_IRREGULAR = (
    *({"child", "children"}, {"corpus", "corpora"}, {"criterion", "criteria"}, {"matrix", "matrices"}),
    *({"index", "indexes", "indices"}, {"appendix", "appendixes", "appendices"}, {"phenomenon", "phenomena"}),
    *({"man", "men"}, {"woman", "women"}, {"person", "persons", "people"}, {"life", "lives"}),
    *({"new"}, {"news"}, {"it"}, {"its"}, {"a"}, {"as"}, {"is"}, {"us"}),
)
# A singular's ending and its plural's. A spelling that is no word costs nothing, since no text holds it.
_ENDINGS = (("(?<!s)", "s"), ("(?<=[sxzho])", "es"), ("(?<![aeiou])y", "ies"), ("sis", "ses"))


class Phrase(Struct, frozen=True, dict=True):
    """Index terms that must stand together. A Chinese word, or GPT-4, is a phrase too."""

    terms: tuple[str, ...]
    prefix: bool = False

    @cached_property
    def endings(self) -> list[str]:
        return [self.terms[-1]] if self.prefix else number_forms(self.terms[-1])

    @property
    def match(self) -> str:
        """In FTS5's syntax. Terms hold only letters and digits, so none can end the quotes."""
        spellings = [" ".join((*self.terms[:-1], ending)) for ending in self.endings]
        # English titles are indexed as they are written, with no space in Qwen3.
        spellings += [re.sub("(?<=[a-z]) (?=[0-9])", "", spelling) for spelling in spellings]
        return _either(f'"{spelling}"{"*" * self.prefix}' for spelling in dict.fromkeys(spellings))

    def spans(self, lowered: str) -> list[tuple[int, int]]:
        """Where it stands in text that has been through `comparable`."""
        # A look-behind in the pattern would stop the regex engine from skipping ahead to its first letters.
        return [hit.span() for hit in self._pattern.finditer(lowered) if not _inside_word(lowered, hit.start())]

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        *first, last = self.terms
        pattern = ""
        for term, following in zip(first, self.terms[1:], strict=True):
            if term != BREAK:
                gap = rf"[^\w{STOPS}]*" if _CHINESE.match(term) and following != BREAK else r"[\W_]*?"
                pattern += _AS_WRITTEN.get(term, term) + ("[\\W_]+" if term.isdigit() and following.isdigit() else gap)
        pattern += _AS_WRITTEN.get(last) or f"(?:{'|'.join(self.endings)})"
        if self.prefix:
            return re.compile(pattern + "[a-z]*")
        if last.isascii() and last not in _AS_WRITTEN:
            pattern += "(?![a-z0-9])" if last[-1].isdigit() else "(?![a-z])"
        return re.compile(pattern)


Choice = tuple[Phrase, ...]  # any one of them will do


class Query(Struct, frozen=True, dict=True):
    wanted: tuple[Choice, ...]
    unwanted: tuple[Phrase, ...] = ()
    exact: bool = False  # it has quotes or an operator, so it asks for these words and not for their meaning
    split: bool = False  # a long Chinese word may be found as two parts

    @property
    def match(self) -> str:
        wanted = " AND ".join(_either(map(self._match, choice)) for choice in self.wanted)
        return f"({wanted}) NOT {_either(phrase.match for phrase in self.unwanted)}" if self.unwanted else wanted

    @cached_property
    def phrases(self) -> list[Phrase]:
        """All that is worth marking in a text."""
        whole = [phrase for choice in self.wanted for phrase in choice]
        return whole + [part for phrase in whole if self.split for parts in _splits(phrase) for part in parts]

    @property
    def term_count(self) -> int:
        return sum(len(phrase.terms) for phrase in (*self.phrases, *self.unwanted))

    @cached_property
    def in_order(self) -> Phrase:
        """The wanted words, standing together as they were typed."""
        return Phrase(tuple(term for choice in self.wanted for term in choice[0].terms))

    def loosened(self) -> "Query | None":
        """Chinese is typed without spaces, so 人工智能标识 may mean 人工智能 and 标识."""
        return replace(self, split=True) if not self.exact and any(map(_splits, self.phrases)) else None

    def translated(self, glossary: Iterable[tuple[str, str]]) -> "Query":
        """An English word or phrase also stands for each Chinese word whose English holds it."""
        english = [(chinese, _one_spelling(comparable(text))) for chinese, text in glossary]

        def translations(phrase: Phrase) -> Iterator[Phrase]:
            spelled = replace(phrase, terms=tuple(map(_one_spelling, phrase.terms)))
            found = [chinese for chinese, text in english if not phrase.prefix and spelled.spans(text)]
            shortest = (word for word in found if not any(other != word and other in word for other in found))
            return filter(None, (_phrase_of(word) for word in shortest))

        wanted = (dict.fromkeys((*choice, *chain.from_iterable(map(translations, choice)))) for choice in self.wanted)
        return replace(self, wanted=tuple(map(tuple, wanted)))

    def _match(self, phrase: Phrase) -> str:
        splits = _splits(phrase) if self.split else []
        return _either([phrase.match, *(f"({left.match} AND {right.match})" for left, right in splits)])


def parse_query(text: str) -> Query:
    pieces = [
        (piece, phrase) for piece in _PIECE.finditer(fold(text)) if (phrase := _phrase_of(piece[2] or piece[3] or ""))
    ]
    only_unwanted = all(piece[1] for piece, _ in pieces)
    wanted: list[Choice] = []
    unwanted: list[Phrase] = []
    exact, operator = False, None
    for position, (piece, phrase) in enumerate(pieces[:MAX_TERMS], 1):
        if piece[0] in {"AND", "OR", "NOT"} and wanted and operator in {None, "AND"} and position < len(pieces):
            exact, operator = True, piece[0]
            continue
        if operator == "NOT" or (piece[1] and not only_unwanted):
            unwanted.append(phrase)
        elif operator == "OR":
            wanted[-1] += (phrase,)
        else:
            wanted.append((phrase,))
        exact, operator = exact or piece[2] is not None or phrase.prefix, None
    return Query(tuple(dict.fromkeys(wanted)), tuple(unwanted), exact or bool(unwanted))


def comparable(text: str) -> str:
    return fold(text).replace("İ", "i").lower()  # the one capital whose lower case is longer


def _one_spelling(english: str) -> str:
    """Equal for labelling and labeling, and for organisation and organization."""
    return english.replace("ll", "l").replace("iz", "is")


def _phrase_of(typed: str) -> Phrase | None:
    terms = _TERM.findall(comparable(searchable(typed)).strip(f" \n{BREAK}"))[:MAX_TERMS]
    while terms and terms[-1] == BREAK:
        terms.pop()
    if not terms:
        return None
    return Phrase(tuple(terms), prefix=len(terms[-1]) >= SHORTEST_PREFIX and typed.lower().endswith(f"{terms[-1]}*"))


def _splits(phrase: Phrase) -> list[tuple[Phrase, Phrase]]:
    terms = phrase.terms
    if len(terms) > LONGEST_TO_SPLIT or BREAK in terms:
        return []
    halves = (
        (terms[:cut], terms[cut:]) for cut in range(1, len(terms)) if _CHINESE.search(terms[cut - 1] + terms[cut])
    )
    return [(Phrase(left), Phrase(right)) for left, right in halves if min(len("".join(left)), len("".join(right))) > 1]


def _inside_word(text: str, position: int) -> bool:
    pair = text[max(position - 1, 0) : position + 1]
    return position > 0 and pair.isascii() and pair.isalnum() and not (pair[0].isalpha() and pair[1].isdigit())


def _either(matches: Iterable[str]) -> str:
    return f"({' OR '.join(matches)})"


def number_forms(word: str) -> list[str]:
    """The singular and plural of a word in lower case."""
    if irregular := next((forms for forms in _IRREGULAR if word in forms), None):
        return sorted(irregular)
    forms = {word}
    if len(word) > 1 and word.isascii() and word.isalpha():
        for singular, plural in _ENDINGS:
            forms.add(re.sub(f"{singular}$", plural, word))
            stem = word.removesuffix(plural) + singular.rpartition(")")[2]
            if len(stem) > 1 and re.sub(f"{singular}$", plural, stem) == word:
                forms.add(stem)
    return sorted(forms)
