"""What differs between two texts, article by article, with the changed characters marked."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, groupby
from os.path import commonprefix
from typing import Literal

from msgspec import Struct
from rapidfuzz.distance import Indel, Levenshtein

from frontier_assets.readers.diff.alignment import Pair, align, in_order, regroupings
from frontier_assets.readers.diff.articles import Article, split_articles
from frontier_assets.readers.diff.likeness import Part
from frontier_assets.text.meaning import canonical

Change = Literal["added", "removed", "changed", "renumbered"]

# A number or a Latin word changes as a whole; anything else, a character at a time.
_TOKEN = re.compile(r"\d+(?:[.．]\d+)*|[零一二三四五六七八九十百千]+|[A-Za-zＡ-Ｚａ-ｚ]+|.", re.S)
# Indel marks more naturally, but its memory grows with the product of the lengths.
_INDEL_CELLS = 100_000_000
_MOST_EDITS = 5000  # in longer texts than that; with more, they are marked whole
_token_key = lru_cache(maxsize=20_000)(canonical)


class Span(Struct, frozen=True):
    """A run of characters that all changed, or all stayed."""

    text: str
    changed: bool


class MarkedArticle(Struct, frozen=True):
    label: str | None
    spans: tuple[Span, ...]


class Regrouping(Struct, frozen=True, eq=False):
    """Articles that were merged or split, each once. Words that went to or came from any other are not marked."""

    old: tuple[MarkedArticle, ...]
    new: tuple[MarkedArticle, ...]

    @property
    def kind(self) -> Literal["merged", "split", "regrouped"]:
        return "merged" if len(self.new) == 1 else "split" if len(self.old) == 1 else "regrouped"


class Difference(Struct, frozen=True):
    """One article or paragraph that is not the same in both texts."""

    old: str | None  # the label in each text; None where the article is absent, and for a paragraph that has none
    new: str | None
    change: Change
    before: tuple[Span, ...]  # the text, without its label
    after: tuple[Span, ...]
    regrouping: Regrouping | None = None  # the merge or split that this pair is part of

    @property
    def heading(self) -> str:
        """Such as 第十条, or 第十条 → 第十二条; empty for a paragraph with no number."""
        return " → ".join(dict.fromkeys(filter(None, (self.old, self.new))))


def compare(old: str, new: str) -> list[Difference]:
    """In the order of the new text. Empty exactly when the canonical texts are equal.

    Each article of a merge or a split is `changed`, and names the article that it went to or came from.
    """
    if canonical(old) == canonical(new):
        return []
    return _by_article(split_articles(old), split_articles(new)) or [_by_line(old, new)]


def summarise(differences: Sequence[Difference]) -> str:
    """Such as "3 changed, 1 merged, 1 added, 12 renumbered". A merge or a split counts once."""
    counts = Counter[str](one.change for one in differences if not one.regrouping)
    counts.update(group.kind for group in {one.regrouping for one in differences} if group)
    order = ("changed", "merged", "split", "regrouped", "added", "removed", "renumbered")
    return ", ".join(f"{counts[change]:,} {change}" for change in order if counts[change]) or "no differences"


def _by_article(old: list[Article], new: list[Article]) -> list[Difference]:
    old_parts, new_parts = ([Part(one.label, canonical(one.text), one.is_row) for one in side] for side in (old, new))
    alignment = align(old_parts, new_parts)
    removed, added, unmoved = alignment.removed, alignment.added, dict(in_order(alignment.pairs))
    regrouped = dict(found for group in regroupings(alignment.pairs) for found in _regrouped(old, new, group))
    placed: list[tuple[tuple[int, int], Difference]] = []
    for i, j in alignment.pairs:
        labels = old[i].label, new[j].label
        if (i, j) in regrouped:
            placed.append(((j, i), regrouped[i, j]))
        elif old_parts[i].key != new_parts[j].key:
            placed.append(((j, i), Difference(*labels, "changed", *_mark(old[i].text, new[j].text))))
        elif labels[0] != labels[1]:
            texts = (Span(old[i].text, False),), (Span(new[j].text, False),)
            placed.append(((j, i), Difference(*labels, "renumbered", *texts)))
        elif not labels[0] and unmoved.get(i) != j:  # with no number to show it, a move is a removal and an addition
            removed.append(i)
            added.append(j)
    placed += [((j, len(old)), Difference(None, new[j].label, "added", (), (Span(new[j].text, True),))) for j in added]
    follows = list(accumulate((unmoved.get(i, -1) for i in range(len(old))), max))
    for i in removed:
        gone = Difference(old[i].label, None, "removed", (Span(old[i].text, True),), ())
        placed.append(((follows[i], len(old) + 1 + i), gone))
    return [difference for _, difference in sorted(placed, key=lambda one: one[0])]


def _regrouped(old: list[Article], new: list[Article], pairs: list[Pair]) -> Iterator[tuple[Pair, Difference]]:
    marked = {(i, j): _mark(old[i].text, new[j].text) for i, j in pairs}
    olds, news = (
        {
            index: MarkedArticle(
                side[index].label, _changed_in_all(spans[n] for pair, spans in marked.items() if pair[n] == index)
            )
            for index in sorted({pair[n] for pair in pairs})
        }
        for n, side in enumerate((old, new))
    )
    regrouping = Regrouping(tuple(olds.values()), tuple(news.values()))
    for i, j in pairs:
        yield (i, j), Difference(old[i].label, new[j].label, "changed", *marked[i, j], regrouping)


def _changed_in_all(markings: Iterable[tuple[Span, ...]]) -> tuple[Span, ...]:
    """Of one text, marked against several others."""
    columns = zip(*([(char, span.changed) for span in spans for char in span.text] for spans in markings), strict=True)
    return _runs((column[0][0], all(changed for _, changed in column)) for column in columns)


def _by_line(old: str, new: str) -> Difference:
    """For a change that no article shows, such as two articles swapping places along with their numbers."""
    old_lines, new_lines = old.splitlines(), new.splitlines()
    for _ in ("from the start", "from the end"):
        same = len(commonprefix([list(map(canonical, old_lines)), list(map(canonical, new_lines))]))  # noqa: RUF071
        old_lines, new_lines = old_lines[same:][::-1], new_lines[same:][::-1]
    return Difference(None, None, "changed", *_mark("\n".join(old_lines) or old, "\n".join(new_lines) or new))


def _mark(old: str, new: str) -> tuple[tuple[Span, ...], tuple[Span, ...]]:
    old_tokens, new_tokens = _TOKEN.findall(old), _TOKEN.findall(new)
    old_keys, new_keys = (list(filter(None, map(_token_key, tokens))) for tokens in (old_tokens, new_tokens))
    if old_keys == new_keys:  # the difference lies in what no token shows alone
        return (Span(old, True),), (Span(new, True),)
    if len(old_keys) * len(new_keys) < _INDEL_CELLS:
        blocks = Indel.opcodes(old_keys, new_keys).as_list()
    elif Levenshtein.distance(old_keys, new_keys, score_cutoff=_MOST_EDITS, score_hint=64) <= _MOST_EDITS:
        blocks = Levenshtein.opcodes(old_keys, new_keys, score_hint=64).as_list()  # time grows with the edits
    else:
        return (Span(old, True),), (Span(new, True),)
    old_marks, new_marks = [True] * len(old_keys), [True] * len(new_keys)
    for position, (tag, i0, i1, j0, j1) in enumerate(blocks):
        # One character in common amid changes is chance, and marking around it is hard to read.
        by_chance = i1 - i0 == 1 and len(old_keys[i0]) == 1 and 0 < position < len(blocks) - 1
        if tag == "equal" and not by_chance:
            old_marks[i0:i1] = new_marks[j0:j1] = [False] * (i1 - i0)
    old_marks, new_marks = _shift_to_sentences(old_keys, old_marks), _shift_to_sentences(new_keys, new_marks)
    return _spans(old_tokens, old_marks), _spans(new_tokens, new_marks)


def _shift_to_sentences(keys: list[str], marks: list[bool]) -> list[bool]:
    """Where a new sentence ends as the one before it does, mark that sentence and not the halves of two."""
    shifted, end = list(marks), 0
    for changed, run in groupby(marks):
        start, end = end, end + len(list(run))
        step = 0
        while changed and end + step < len(keys) and not marks[end + step] and keys[start + step] == keys[end + step]:
            step += 1
            if keys[end + step - 1] == "。" and start + step <= end:
                shifted[start : end + step] = [False] * step + [True] * (end - start)
                break
    return shifted


def _spans(tokens: list[str], marks: list[bool]) -> tuple[Span, ...]:
    """`marks` skips the tokens that mean nothing. Those are marked only between two marked ones."""
    marked, seen = [], 0
    for token in tokens:
        if _token_key(token):
            marked.append((token, marks[seen]))
            seen += 1
        else:
            marked.append((token, 0 < seen < len(marks) and marks[seen - 1] and marks[seen]))
    return _runs(marked)


def _runs(marked: Iterable[tuple[str, bool]]) -> tuple[Span, ...]:
    runs = groupby(marked, key=lambda one: one[1])
    return tuple(Span("".join(token for token, _ in run), changed) for changed, run in runs)
