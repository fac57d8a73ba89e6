"""Removes what depends on a page's layout: watermarks, running heads, page and line numbers, and contents."""

import re
from collections import Counter
from itertools import pairwise
from statistics import median

from frontier_assets.readers.documents.layout.page import SENTENCE_ENDS, Page, Span, joined, lines_of

_MARGIN = 0.15  # of the page's height, at the top and at the bottom
_EDGE = 0.08  # the same, for a line that no other page repeats
WATERMARK_SCALE = 1.8  # times the size of the text, at the least
_PAGE_OF = r"第?\d+页?[/,，]?共\d+页|共\d+页[/,，]?第\d+页|第\d+页|page\d+(?:of\d+)?|[-—–－]+\d+[-—–－]+"
_PAGE_NUMBER = re.compile(rf"{_PAGE_OF}|\d+/\d+|[IVX]{{1,5}}|[Ⅰ-ⅻ]", re.I)
_NUMBER_IN_HEADER = re.compile(_PAGE_OF, re.I)
_TIME_STAMP = re.compile(r"\d[-/.月]\d\d?[日 T,]+\d\d?:\d\d")
_CONTENTS_ENTRY = re.compile(r"(?:[.·…．] ?){6} ?(?:\d+|[IVXⅠ-Ⅻ]+)$")


def clear_watermarks(pages: list[Page]) -> None:
    """Large words that stand on most pages, and are printed over smaller ones on at least one."""
    usual = median([span.size for page in pages for span in page.spans] or [0])
    large = [(span, page) for page in pages for span in page.spans if span.size > WATERMARK_SCALE * usual]
    times = Counter(text for text, _ in {(span.text, span.page) for span, _ in large if len(span.text) > 1})
    marks: set[tuple[str, float]] = set()
    for span, page in large:
        if times[span.text] > len(pages) / 2 and any(_covers(span, other) for other in page.spans):
            marks.add((span.text, span.size))
    for page in pages if marks else ():
        page.drop(span for span in page.spans if (span.text, span.size) in marks)


def _covers(large: Span, small: Span) -> bool:
    across = min(large.right, small.right) - max(large.left, small.left)
    is_within = large.baseline < small.baseline + 0.35 * small.size < large.baseline + 0.7 * large.size
    return large.size > WATERMARK_SCALE * small.size and is_within and across > 1.5 * small.size


def clear_margins(pages: list[Page]) -> None:
    lines = [{joined(line): line for line in lines_of(page.spans)} for page in pages]
    # Odd and even pages may have different headers, and front matter none.
    repeats = Counter(
        key for page, own in zip(pages, lines, strict=True) for key in set(map(_key, _outermost(page, own, 2)))
    )
    for page, own in zip(pages, lines, strict=True):
        repeated = [line for line in _outermost(page, own, 2) if repeats[_key(line)] >= max(2, len(pages) / 3)]
        body = [line for line in own if line not in repeated]
        # A table repeats its header and its cells too, but close to its other rows.
        heads = [
            line
            for line in repeated
            if not line.text.endswith(SENTENCE_ENDS) and _is_apart(line, body, 3.5 if len(own[line]) > 2 else 2)
        ]
        lone = [
            line
            for line in _outermost(page, own, 1)
            if (_is_page_number(line) and _is_apart(line, body, 0.7)) or _is_lone_header(line, page, body)
        ]
        contents = [line for line in own if _CONTENTS_ENTRY.search(line.text)]
        page.drop(span for line in heads + lone + contents for span in own[line])
        page.drop(_line_numbers(page))


def _outermost(page: Page, lines: dict[Span, list[Span]], depth: int) -> list[Span]:
    upward = sorted(lines, key=lambda line: line.baseline)
    bottom = [line for line in upward[:depth] if 0 < line.baseline < _MARGIN * page.height]
    return bottom + [line for line in upward[-depth:] if line.baseline > (1 - _MARGIN) * page.height]


def _key(line: Span) -> tuple[str, int]:
    """Equal for one header on two pages."""
    own_number = rf"{line.page}(?: ?/ ?\d+)?"
    words = re.sub(f"^{own_number} | {own_number}$", "", line.text).replace(" ", "")
    return _NUMBER_IN_HEADER.sub("", words), round(line.baseline / 4)


def _is_apart(line: Span, others: list[Span], sizes: float) -> bool:
    distances = (abs(line.baseline - other.baseline) for other in others if not _is_page_number(other))
    return all(distance > sizes * line.size for distance in distances)


def _is_page_number(line: Span) -> bool:
    if line.packed.isdecimal():
        return len(line.packed) < 5 and int(line.packed) <= line.page
    return bool(_PAGE_NUMBER.fullmatch(line.packed))


def _is_lone_header(line: Span, page: Page, body: list[Span]) -> bool:
    """Set apart at the very edge, with no second page to repeat on: a header in small type, or a time of printing."""
    others = [other for other in body if other is not line]
    if not others or _EDGE < line.baseline / page.height < 1 - _EDGE or not _is_apart(line, others, 2.5):
        return False
    is_small = line.size < 0.95 * median(other.size for other in others)
    return (is_small and line.baseline > page.height / 2) or bool(_TIME_STAMP.search(line.text))


def _line_numbers(page: Page) -> list[Span]:
    """Numbers beside all the text that count its lines. A list's or a table's count items, and pass over lines."""
    is_number = {span: span.text.isdecimal() and len(span.text) < 6 for span in page.spans}
    if not (words := [span for span in page.spans if not is_number[span]]):
        return []
    left, right = min(span.left for span in words), max(span.right for span in words)
    for side in ([s for s in page.spans if s.right < left], [s for s in page.spans if s.left > right]):
        numbers, beside = sorted(side, key=lambda span: -span.baseline), set(side)
        if len(numbers) < 2 or not all(is_number[span] for span in numbers):
            continue
        lines = lines_of(sorted((s for s in page.spans if s not in beside), key=lambda span: -span.baseline))
        has_cells = sum(len(line) > 2 for line in lines) > len(lines) / 2
        if has_cells or not any(line[-1].text.endswith((*SENTENCE_ENDS, ".")) for line in lines):
            continue
        places = [next((at for at, line in enumerate(lines) if line[0].is_level_with(n)), None) for n in numbers]
        # Empty lines may be counted, so the count may run ahead of the lines, but never behind.
        counted = [(int(number.text), at) for number, at in zip(numbers, places, strict=True) if at is not None]
        counts_lines = len(counted) > 1 and all(b - a >= j - i > 0 for (a, i), (b, j) in pairwise(counted))
        step = max(int(b.text) - int(a.text) for a, b in pairwise(numbers))
        if counts_lines and counted[0][1] < step and len(lines) - counted[-1][1] <= step:
            return numbers
    return []
