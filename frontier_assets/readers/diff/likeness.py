"""How alike the parts of two texts are, by the pairs of characters that they share."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, pairwise
from math import fsum, sqrt

from msgspec import Struct

_LONGEST_HEADING = 12  # characters
_RAREST_BIGRAMS = 24
_SHORTLIST = 4
_SHORTEST_SENTENCE = 20  # characters; shorter ones are stock phrases
_SAME_SENTENCE = 0.25
_SENTENCE_END = re.compile(r"(?<=。)|(?<=[a-z]\.)(?=[A-Z])")


class Part(Struct, frozen=True, dict=True):
    """An article or paragraph, in the form that is compared."""

    label: str | None
    key: str  # the canonical text
    is_row: bool = False  # of a table, and so never merged or split

    @cached_property
    def bigrams(self) -> frozenset[str]:
        return frozenset(map("".join, pairwise(f"^{self.key}$")))


def overlap(old: str, new: str) -> float:
    """How alike two whole texts are, from 0 to 1. The shorter counts for more, so that a text may grow."""
    before, after = Part(None, old).bigrams, Part(None, new).bigrams
    common = len(before & after)
    return common / (len(before) + len(after)) + common / min(len(before), len(after)) / 2


class Likeness:
    """A bigram weighs less the more parts hold it, so that a law's stock phrases make no two articles alike."""

    def __init__(self, old: Sequence[Part], new: Sequence[Part]):
        self._sides = old, new
        self._totals: dict[Part, float] = {}

    def between(self, old: Part, new: Part) -> float:
        """The cosine, from 0 to 1. A heading never matches an article, though its words may all be in it."""
        shorter, longer = sorted((len(old.key), len(new.key)))
        if shorter < _LONGEST_HEADING and longer > 4 * _LONGEST_HEADING:
            return 0.0
        return self._weigh(old.bigrams & new.bigrams) / sqrt(self._total(old) * self._total(new))

    def share(self, part: Part, bigrams: frozenset[str]) -> float:
        """How much of the part is among these."""
        return self._weigh(part.bigrams & bigrams) / self._total(part)

    def shortlist(self, wanted: dict[int, Part], offered: dict[int, frozenset[str]]) -> Iterator[tuple[int, int]]:
        """For each part, the few in `offered` with most of its rarest bigrams. Trying them all would be quadratic."""
        holders: dict[str, list[int]] = defaultdict(list)
        for index, bigrams in offered.items():
            for bigram in bigrams:
                holders[bigram].append(index)
        for index, part in wanted.items():
            rarest = sorted(sorted(holders.keys() & part.bigrams), key=self._weights.__getitem__)[-_RAREST_BIGRAMS:]
            votes = Counter(chain.from_iterable(holders[bigram] for bigram in rarest))
            yield from ((index, holder) for holder, _ in votes.most_common(_SHORTLIST))

    @cached_property
    def _weights(self) -> dict[str, float]:
        old, new = (Counter(chain.from_iterable(part.bigrams for part in side)) for side in self._sides)
        return {bigram: 1 / sqrt(holders) for bigram, holders in (old | new).items()}

    def _weigh(self, bigrams: Iterable[str]) -> float:
        return fsum(map(self._weights.__getitem__, bigrams))  # the same in whatever order a set gives them

    def _total(self, part: Part) -> float:
        if part not in self._totals:
            self._totals[part] = self._weigh(part.bigrams)
        return self._totals[part]


def matching_sentences(old: Sequence[Part], new: Sequence[Part]) -> Iterator[tuple[int, int, int]]:
    """For two sentences of changed articles that are each other's closest: those articles, and the longer's length."""
    sides = _sentences(old), _sentences(new)
    likeness = Likeness(*([sentence for _, sentence in side] for side in sides))
    unchanged = {part.key for part in old} & {part.key for part in new}
    olds, news = (
        {number: sentence for number, (index, sentence) in enumerate(side) if parts[index].key not in unchanged}
        for side, parts in zip(sides, (old, new), strict=True)
    )
    if not (olds and news):
        return
    # Unchanged articles compete too: a stock sentence is as close to theirs.
    forth = likeness.shortlist(olds, {j: sentence.bigrams for j, (_, sentence) in enumerate(sides[1])})
    back = likeness.shortlist(news, {i: sentence.bigrams for i, (_, sentence) in enumerate(sides[0])})
    pairs = {*forth, *((i, j) for j, i in back)}
    scored = sorted((likeness.between(sides[0][i][1], sides[1][j][1]), i, j) for i, j in pairs)
    closest_new, closest_old = {i: j for _, i, j in scored}, {j: i for _, i, j in scored}  # the best comes last
    for score, i, j in scored:
        if score >= _SAME_SENTENCE and i in olds and j in news and (closest_old[j], closest_new[i]) == (i, j):
            yield sides[0][i][0], sides[1][j][0], max(len(olds[i].key), len(news[j].key))


def _sentences(parts: Sequence[Part]) -> list[tuple[int, Part]]:
    """Those of numbered articles, each with its article's index."""
    return [
        (index, Part(None, sentence))
        for index, part in enumerate(parts)
        for sentence in (_SENTENCE_END.split(part.key) if part.label and not part.is_row else ())
        if len(sentence) >= _SHORTEST_SENTENCE
    ]
