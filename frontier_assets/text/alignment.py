"""Decides which articles of two texts are the same article, by their words and then by their places."""

import re
from bisect import bisect_left
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise
from os.path import commonprefix

from rapidfuzz import fuzz, process
from rapidfuzz.distance import Indel

from frontier_assets.text.numerals import NUMERAL

Pair = tuple[int, int]

_CITATION = re.compile(f"第{NUMERAL}+条")

# Shares of character pairs in common. Neighbouring articles of one law share about a fifth.
_NEARLY_THE_SAME = 0.85
_ALIKE_ANYWHERE = 0.55
_ALIKE_IN_PLACE = 0.3
_ABSORBED = 0.6
_ABSORBED_AND_NEW = 0.35
_HEADING = 12  # characters
_SHORTLIST = 4
_NEIGHBOURS = 8


@dataclass(frozen=True)
class Part:
    label: str | None
    key: str  # the canonical text

    @cached_property
    def pairs(self) -> frozenset[str]:
        return frozenset(map("".join, pairwise(f"^{self.key}$")))

    @cached_property
    def citations(self) -> frozenset[str]:
        return frozenset(_CITATION.findall(self.key))

    @property
    def whole(self) -> str:
        return (self.label or "") + self.key


@dataclass(frozen=True, slots=True)
class Alignment:
    pairs: list[Pair]  # an index occurs more than once in a merge or a split
    removed: list[int]
    added: list[int]


def align(old: Sequence[Part], new: Sequence[Part]) -> Alignment:
    """Parts that were only broken into lines differently appear nowhere in the result."""
    aligner = _Aligner(old, new)
    aligner.pair_identical()
    aligner.pair_alike(_NEARLY_THE_SAME, anywhere=False)
    aligner.pair_alike(_ALIKE_ANYWHERE, anywhere=True)
    aligner.pair_alike(_ALIKE_IN_PLACE, anywhere=False)
    aligner.pair_absorbed()
    aligner.pair_rewritten()
    aligner.pair_by_citation()
    return Alignment(aligner.pairs, sorted(aligner.free_old), sorted(aligner.free_new))


def in_order(pairs: Sequence[Pair]) -> list[Pair]:
    """The longest chain of pairs that rises on both sides. The rest have moved."""
    ends: list[int] = []
    last: list[Pair] = []
    before: dict[Pair, Pair | None] = {}
    for pair in sorted(pairs, key=lambda pair: (pair[0], -pair[1])):
        length = bisect_left(ends, pair[1])
        before[pair] = last[length - 1] if length else None
        ends[length : length + 1], last[length : length + 1] = [pair[1]], [pair]
    chain, link = [], last[-1] if last else None
    while link:
        chain.append(link)
        link = before[link]
    return chain[::-1]


class _Aligner:
    def __init__(self, old: Sequence[Part], new: Sequence[Part]):
        self.old, self.new = old, new
        self.free_old, self.free_new = set(range(len(old))), set(range(len(new)))
        self.pairs: list[Pair] = []

    def pair_identical(self) -> None:
        for block in Indel.opcodes([part.key for part in self.old], [part.key for part in self.new]):
            if block.tag == "equal":
                for offset in range(block.src_end - block.src_start):
                    self._pair(block.src_start + offset, block.dest_start + offset)
        for olds, news in list(self._gaps()):
            for step in (1, -1):
                self._drop_rewrapped(
                    [i for i in olds if i in self.free_old], [j for j in news if j in self.free_new], step
                )
        waiting: dict[str, deque[int]] = defaultdict(deque)
        for j in sorted(self.free_new):
            waiting[self.new[j].key].append(j)
        for i in sorted(self.free_old):
            if same := waiting[self.old[i].key]:
                self._pair(i, same.popleft())

    def pair_alike(self, threshold: float, *, anywhere: bool) -> None:
        """Pair the most alike first. Being in place, and keeping the number, settle close calls."""
        in_place = set(self._neighbours())
        scored = []
        for i, j in in_place.union(self._shortlist() if anywhere else ()):
            old, new = self.old[i], self.new[j]
            if (likeness := _likeness(old, new)) >= threshold:
                scored.append((-likeness - 0.1 * ((i, j) in in_place) - 0.02 * (old.label == new.label), i, j))
        for _, i, j in sorted(scored):
            if i in self.free_old and j in self.free_new:
                self._pair(i, j)

    def pair_absorbed(self) -> None:
        """Merges and splits: an article left over whose words turn up in another article's changes."""
        changed = [(i, j) for i, j in self.pairs if self.old[i].key != self.new[j].key]
        for i, j in _absorbed(self.old, self.new, self.free_old, changed):
            self._pair(i, j)
        for j, i in _absorbed(self.new, self.old, self.free_new, [(j, i) for i, j in changed]):
            self._pair(i, j)

    def pair_by_citation(self) -> None:
        """A merge that rewords: the provisions that a lost article cited are now cited by a changed one."""
        renumbered = {self.old[i].label: self.new[j].label for i, j in self.pairs}

        def cited(i: int) -> set[str | None]:
            return {renumbered.get(label) for label in self.old[i].citations} - {None}

        gained = [(j, self.new[j].citations - cited(i)) for i, j in self.pairs if self.old[i].key != self.new[j].key]
        for i in sorted(self.free_old):
            wanted = cited(i)
            count, j = max(((len(wanted & fresh), j) for j, fresh in gained), default=(0, 0))
            if count > len(wanted) / 2:
                self._pair(i, j)

    def pair_rewritten(self) -> None:
        """What has the same number in the same place, or is the only paragraph there, was rewritten."""
        for olds, news in list(self._gaps()):
            by_label = {self.new[j].label: j for j in news}
            for i in olds:
                if (label := self.old[i].label) in by_label and (label or len(olds) == len(news) == 1):
                    self._pair(i, by_label.pop(label))

    def _pair(self, i: int, j: int) -> None:
        self.pairs.append((i, j))
        self.free_old.discard(i)
        self.free_new.discard(j)

    def _gaps(self) -> Iterator[tuple[list[int], list[int]]]:
        """The unpaired parts on each side, between one pair and the next."""
        for (i0, j0), (i1, j1) in pairwise([(-1, -1), *in_order(self.pairs), (len(self.old), len(self.new))]):
            olds = [i for i in range(i0 + 1, i1) if i in self.free_old]
            news = [j for j in range(j0 + 1, j1) if j in self.free_new]
            if olds and news:
                yield olds, news

    def _neighbours(self) -> Iterator[Pair]:
        for olds, news in self._gaps():
            for position, i in enumerate(olds):
                middle = position * len(news) // len(olds)
                yield from ((i, j) for j in news[max(0, middle - _NEIGHBOURS) : middle + _NEIGHBOURS + 1])

    def _shortlist(self) -> Iterator[Pair]:
        # Openings are enough to find candidates, and keep the cost of each comparison flat.
        choices = {j: self.new[j].key[:256] for j in sorted(self.free_new)}
        for i in self.free_old:
            best = process.extract(self.old[i].key[:256], choices, scorer=fuzz.ratio, limit=_SHORTLIST, score_cutoff=35)
            yield from ((i, j) for _, _, j in best)

    def _drop_rewrapped(self, olds: list[int], news: list[int], step: int) -> None:
        """Forget the parts at one end of a gap that spell the same text on both sides."""
        old_texts = [self.old[i].whole[::step] for i in olds[::step]]
        new_texts = [self.new[j].whole[::step] for j in news[::step]]
        same = len(commonprefix(["".join(old_texts), "".join(new_texts)]))  # noqa: RUF071
        old_ends, new_ends = list(accumulate(map(len, old_texts))), list(accumulate(map(len, new_texts)))
        if end := max((end for end in set(old_ends) & set(new_ends) if end <= same), default=0):
            self.free_old -= set(olds[::step][: old_ends.index(end) + 1])
            self.free_new -= set(news[::step][: new_ends.index(end) + 1])


def _likeness(old: Part, new: Part) -> float:
    """A heading is never an earlier or later form of an article, though its words may all be in it."""
    shorter, longer = sorted((len(old.key), len(new.key)))
    return 0.0 if shorter < _HEADING and longer > 4 * _HEADING else shared(old, new)


def shared(old: Part, new: Part) -> float:
    """Between the share of both and the share of the shorter, so that a text may grow and still be itself."""
    common = len(old.pairs & new.pairs)
    return common / (len(old.pairs) + len(new.pairs)) + common / min(len(old.pairs), len(new.pairs)) / 2


def _absorbed(side: Sequence[Part], other: Sequence[Part], free: set[int], changed: list[Pair]) -> list[Pair]:
    gained = [(host, other[host].pairs - side[partner].pairs) for partner, host in changed]
    found = []
    for index in sorted(free):
        pairs = side[index].pairs
        share, host = max(((len(pairs & fresh) / len(pairs), host) for host, fresh in gained), default=(0.0, 0))
        if len(pairs) > 10 and share >= _ABSORBED_AND_NEW and len(pairs & other[host].pairs) >= _ABSORBED * len(pairs):
            found.append((index, host))
    return found
