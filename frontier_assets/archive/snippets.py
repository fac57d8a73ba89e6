"""The part of a text that best shows why it was found, with the query's words marked."""

from bisect import bisect_left
from typing import NamedTuple

from frontier_assets.store.search.query import Query, comparable
from frontier_assets.store.search.terms import fold
from frontier_assets.text.plain import one_line

SNIPPET_BYTES = 240  # about as much to read in Chinese as in English


class MarkedText(NamedTuple):
    text: str
    marks: list[tuple[int, int]]  # in order, and apart


def mark(query: Query, text: str) -> MarkedText:
    line = one_line(text)
    lowered = comparable(line)
    shown = line if len(lowered) == len(line) else fold(line)  # a ligature has become two letters
    marks: list[tuple[int, int]] = []
    for start, end in sorted(span for phrase in query.phrases for span in phrase.spans(lowered)):
        if marks and start <= marks[-1][1]:
            marks[-1] = (marks[-1][0], max(end, marks[-1][1]))
        else:
            marks.append((start, end))
    return MarkedText(shown, marks)


def snippet(query: Query, text: str) -> MarkedText:
    """The first window that holds the most different words of the query, or else the start."""
    line, marks = mark(query, text)
    width = SNIPPET_BYTES * len(line) // max(len(line.encode()), 1)
    lead = width // 4

    def variety(first: int) -> int:
        last = bisect_left(marks, (marks[first][0] + width - lead, 0))
        return len({line[start:end].lower() for start, end in marks[first:last]})

    anchor = marks[max(range(min(len(marks), 200)), key=variety)] if marks else (0, 0)
    start = max(0, min(anchor[0] - lead, len(line) - width))
    end = max(start + width, min(anchor[1], anchor[0] + width))
    if start and (space := line.find(" ", start, min(anchor[0], start + 15))) >= 0:
        start = space + 1
    if end < len(line) and (space := line.rfind(" ", max(anchor[1], end - 15), end)) >= 0:
        end = space
    before, after = "…" * (start > 0), "…" * (end < len(line))
    shift = len(before) - start
    inside = [(left + shift, min(right, end) + shift) for left, right in marks if start <= left < end]
    return MarkedText(before + line[start:end] + after, inside)
