"""What is drawn on a page. Lengths are in points, and `y` grows upward."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from msgspec import Struct

SENTENCE_ENDS = tuple("。；：！？;:")


class Span(NamedTuple):
    """Text on one baseline with no wide gap in it."""

    text: str
    left: float
    right: float
    baseline: float
    size: float
    page: int

    @property
    def packed(self) -> str:
        return self.text.replace(" ", "")

    def is_level_with(self, other: "Span") -> bool:
        return self.page == other.page and abs(self.baseline - other.baseline) < 0.7 * max(self.size, other.size)


class Rule(NamedTuple):
    """A straight line, level or upright."""

    at: float
    start: float
    end: float


class Page(Struct):
    number: int
    height: float
    spans: list[Span]  # in the order of drawing, which is nearly always the order of reading
    horizontals: list[Rule] = []
    verticals: list[Rule] = []

    def drop(self, unwanted: Iterable[Span]) -> None:
        gone = set(unwanted)
        self.spans = [span for span in self.spans if span not in gone]


def lines_of(spans: Iterable[Span]) -> list[list[Span]]:
    """Consecutive spans that share a baseline."""
    lines: list[list[Span]] = []
    for span in spans:
        if lines and span.is_level_with(lines[-1][-1]):
            lines[-1].append(span)
        else:
            lines.append([span])
    return lines


def joined(line: Sequence[Span]) -> Span:
    return max(line, key=lambda span: span.size)._replace(
        text=" ".join(span.text for span in line),
        left=min(span.left for span in line),
        right=max(span.right for span in line),
    )


def cell_text(spans: Iterable[Span]) -> str:
    """A cell's lines, unwrapped. A narrow cell breaks numbers and codes anywhere, so only words get a space."""
    text = above = ""
    for line in (joined(line).text for line in lines_of(spans)):
        if above.endswith(("。", "；")):
            text += "\n"
        elif above and above[-1].isascii() and above[-1] not in "-/" and line[0].isascii():
            first_word = line.partition(" ")[0]
            are_words = above.isascii() and above.rstrip(",.").isalpha() and first_word.rstrip(",.").isalpha()
            text += " " if are_words or (above.isascii() and " " in above) else ""
        text += line
        above = line
    return text
