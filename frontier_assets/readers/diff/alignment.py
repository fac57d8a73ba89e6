"""Decides which articles of two texts are the same article, by their words and then by their places."""

import re
from bisect import bisect_left
from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, pairwise, product
from os.path import commonprefix

from msgspec import Struct
from rapidfuzz.distance import Indel

from frontier_assets.readers.diff.likeness import Likeness, Part, matching_sentences
from frontier_assets.text.numerals import NUMERAL

Pair = tuple[int, int]

_CITATION = re.compile(f"第{NUMERAL}+条")

# Measures of `Likeness`, chosen on real laws and their revisions.
_NEARLY_THE_SAME = 0.8
_PLAINLY_ALIKE = 0.55
_ALIKE_ANYWHERE = 0.33
_ALIKE_IN_PLACE = 0.2
_ALIKE_AROUND_A_SENTENCE = 0.13
_ABSORBED = 0.5
_ABSORBED_AND_NEW = 0.3
_SHORTEST_ABSORBED = 10  # characters
_SHORTEST_IDENTIFIER = 6
_NEIGHBOURS = 8


class Alignment(Struct, frozen=True):
    pairs: list[Pair]  # an index occurs more than once in a merge or a split
    removed: list[int]
    added: list[int]


def align(old: Sequence[Part], new: Sequence[Part]) -> Alignment:
    """Parts that were only broken into lines differently appear nowhere in the result."""
    aligner = _Aligner(old, new)
    aligner.pair_identical()
    aligner.pair_rows()
    aligner.pair_in_place(_NEARLY_THE_SAME)
    aligner.pair_anywhere()
    aligner.pair_in_place(_ALIKE_IN_PLACE)
    aligner.pair_by_sentence()
    aligner.pair_absorbed()
    aligner.pair_displaced()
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


def regroupings(pairs: Sequence[Pair]) -> list[list[Pair]]:
    """The merges and splits: sets of pairs that are joined by the parts that they share."""
    by_old: defaultdict[int, set[Pair]] = defaultdict(set)
    by_new: defaultdict[int, set[Pair]] = defaultdict(set)
    for pair in pairs:
        by_old[pair[0]].add(pair)
        by_new[pair[1]].add(pair)
    groups = []
    for start in sorted(by_old):
        group, reached = set[Pair](), by_old.pop(start, set())
        while reached:
            group.add(pair := reached.pop())
            reached |= (by_old.pop(pair[0], set()) | by_new.pop(pair[1], set())) - group
        if len(group) > 1:
            groups.append(sorted(group))
    return groups


class _Aligner:
    def __init__(self, old: Sequence[Part], new: Sequence[Part]):
        self.old, self.new = old, new
        self.free_old, self.free_new = set(range(len(old))), set(range(len(new)))
        self.pairs: list[Pair] = []
        self.likeness = Likeness(old, new)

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

    def pair_rows(self) -> None:
        """Rows of a table that alone share a cell, such as a filing number."""
        olds, news = _unique_cells(self.old), _unique_cells(self.new)
        shared = Counter((i, news[cell]) for cell, i in olds.items() if cell in news)
        for (i, j), _ in shared.most_common():
            if i in self.free_old and j in self.free_new:
                self._pair(i, j)

    def pair_in_place(self, least: float) -> None:
        self._pair_best(self._scores(self._neighbours(), least))

    def pair_anywhere(self) -> None:
        """Pair moved parts. All penalty clauses look alike, so a weak match counts only if none is closer."""
        wanted = {i: self.old[i] for i in self.free_old if self.free_new}
        offered = {j: part.bigrams for j, part in enumerate(self.new) if wanted}
        scores = self._scores(self.likeness.shortlist(wanted, offered), _ALIKE_ANYWHERE)
        closest = {i: scores[i, j] for i, j in sorted(scores, key=scores.__getitem__)}
        moves = {(i, j): score for (i, j), score in scores.items() if score >= min(_PLAINLY_ALIKE, closest[i])}
        self._pair_best(moves | self._scores(self._neighbours(), _ALIKE_ANYWHERE))

    def pair_by_sentence(self) -> None:
        """Articles that hold the same sentence, however reworded the rest is. This finds most merges and splits."""
        shared: set[Pair] = set()
        inherited: Counter[int] = Counter()
        for i, j, length in matching_sentences(self.old, self.new):
            shared.add((i, j))
            inherited[j] += length
        # A new article that borrows one sentence from a surviving one is still an addition.
        mostly_new = {j for j in self.free_new if inherited[j] < len(self.new[j].key) / 3}
        found = [(i, j) for i, j in sorted(shared.difference(self.pairs)) if i in self.free_old or j not in mostly_new]
        for i, j in self._scores(found, _ALIKE_AROUND_A_SENTENCE):
            self._pair(i, j)

    def pair_displaced(self) -> None:
        """An article left over stands where a like one stood, which was paired with one that is further off."""
        for (i0, j0), (i1, j1) in self._anchors():
            if max(i1 - i0, j1 - j0) <= _NEIGHBOURS:
                between = product(range(i0 + 1, i1), range(j0 + 1, j1))
                scores = self._scores(between, _ALIKE_IN_PLACE)
                for i, j in sorted(scores, key=scores.__getitem__, reverse=True):
                    are_articles = all(part.label and not part.is_row for part in (self.old[i], self.new[j]))
                    if are_articles and (i in self.free_old or j in self.free_new):
                        self._pair(i, j)

    def pair_absorbed(self) -> None:
        """Merges and splits: an article left over whose words turn up in another article's changes."""
        changed = self._changed()
        for i, j in self._absorbed(self.old, self.new, self.free_old, changed):
            self._pair(i, j)
        for j, i in self._absorbed(self.new, self.old, self.free_new, [(j, i) for i, j in changed]):
            self._pair(i, j)

    def pair_by_citation(self) -> None:
        """A merge that rewords: the provisions that a lost article cited are now cited by a changed one."""
        renumbered = {self.old[i].label: self.new[j].label for i, j in self.pairs}

        def cited(i: int) -> set[str | None]:
            return {renumbered.get(label) for label in _CITATION.findall(self.old[i].key)} - {None}

        gained = [(j, {*_CITATION.findall(self.new[j].key)} - cited(i)) for i, j in self._changed()]
        for i in sorted(self.free_old):
            wanted = cited(i)
            count, j = max(((len(wanted & fresh), j) for j, fresh in gained), default=(0, 0))
            if count > len(wanted) / 2:
                self._pair(i, j)

    def pair_rewritten(self) -> None:
        """In a gap where nothing came or went, what keeps its number, or is the only paragraph, was rewritten."""
        for (i0, j0), (i1, j1) in self._anchors():
            olds, news = range(i0 + 1, i1), range(j0 + 1, j1)
            if len(olds) == len(news) and self.free_old.issuperset(olds) and self.free_new.issuperset(news):
                for i, j in zip(olds, news, strict=True):
                    if (label := self.old[i].label) == self.new[j].label and (label or len(olds) == 1):
                        self._pair(i, j)

    def _scores(self, pairs: Iterable[Pair], least: float) -> dict[Pair, float]:
        return {(i, j): score for i, j in pairs if (score := self.likeness.between(self.old[i], self.new[j])) >= least}

    def _pair_best(self, scores: dict[Pair, float]) -> None:
        """The most alike first. Being in place, and keeping the number, settle close calls."""
        in_place = set(self._neighbours())

        def merit(pair: Pair) -> float:
            return scores[pair] + 0.1 * (pair in in_place) + 0.02 * (self.old[pair[0]].label == self.new[pair[1]].label)

        for i, j in sorted(sorted(scores), key=merit, reverse=True):
            if i in self.free_old and j in self.free_new:
                self._pair(i, j)

    def _changed(self) -> list[Pair]:
        return [(i, j) for i, j in self.pairs if self.old[i].key != self.new[j].key]

    def _pair(self, i: int, j: int) -> None:
        self.pairs.append((i, j))
        self.free_old.discard(i)
        self.free_new.discard(j)

    def _anchors(self) -> Iterator[tuple[Pair, Pair]]:
        """Each pair that kept its order, with the next."""
        return pairwise([(-1, -1), *in_order(self.pairs), (len(self.old), len(self.new))])

    def _gaps(self) -> Iterator[tuple[list[int], list[int]]]:
        """The unpaired parts on each side, between one pair and the next."""
        for (i0, j0), (i1, j1) in self._anchors():
            olds = [i for i in range(i0 + 1, i1) if i in self.free_old]
            news = [j for j in range(j0 + 1, j1) if j in self.free_new]
            if olds and news:
                yield olds, news

    def _neighbours(self) -> Iterator[Pair]:
        for olds, news in self._gaps():
            for position, i in enumerate(olds):
                middle = position * len(news) // len(olds)
                yield from ((i, j) for j in news[max(0, middle - _NEIGHBOURS) : middle + _NEIGHBOURS + 1])

    def _absorbed(self, side: Sequence[Part], other: Sequence[Part], free: set[int], changed: list[Pair]) -> list[Pair]:
        lost = {i: side[i] for i in sorted(free) if len(side[i].key) >= _SHORTEST_ABSORBED and not side[i].is_row}
        gained = {host: other[host].bigrams - side[partner].bigrams for partner, host in changed if lost}
        shortlist = self.likeness.shortlist(lost, gained)
        hosts = {
            index: host  # the best comes last, and so stays
            for share, index, host in sorted((self.likeness.share(lost[i], gained[j]), i, j) for i, j in shortlist)
            if share >= _ABSORBED_AND_NEW and self.likeness.share(lost[index], other[host].bigrams) >= _ABSORBED
        }
        return sorted(hosts.items())

    def _drop_rewrapped(self, olds: list[int], news: list[int], step: int) -> None:
        """Forget the parts at one end of a gap that spell the same text on both sides."""
        old_texts = [_labelled_text(self.old[i])[::step] for i in olds[::step]]
        new_texts = [_labelled_text(self.new[j])[::step] for j in news[::step]]
        same = len(commonprefix(["".join(old_texts), "".join(new_texts)]))  # noqa: RUF071
        old_ends, new_ends = list(accumulate(map(len, old_texts))), list(accumulate(map(len, new_texts)))
        if end := max((end for end in set(old_ends) & set(new_ends) if end <= same), default=0):
            self.free_old -= set(olds[::step][: old_ends.index(end) + 1])
            self.free_new -= set(news[::step][: new_ends.index(end) + 1])


def _unique_cells(parts: Sequence[Part]) -> dict[str, int]:
    cells = [(cell, index) for index, part in enumerate(parts) if part.is_row for cell in part.key.split("|")]
    counts = Counter(cell for cell, _ in cells)
    return {cell: index for cell, index in cells if counts[cell] == 1 and len(cell) >= _SHORTEST_IDENTIFIER}


def _labelled_text(part: Part) -> str:
    return (part.label or "") + part.key
