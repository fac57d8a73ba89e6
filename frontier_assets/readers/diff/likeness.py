"""How alike the parts of two texts are, by the pairs of characters that they share."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise
from math import fsum, sqrt

_LONGEST_HEADING = 12  # characters
_RAREST_BIGRAMS = 24
_SHORTLIST = 4


@dataclass(frozen=True)
class Part:
    """An article or paragraph, in the form that is compared."""

    label: str | None
    key: str  # the canonical text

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
