"""Turns pages into paragraphs and tables that do not depend on where lines and pages happen to end."""

from collections.abc import Iterator
from itertools import groupby
from statistics import median_high

from frontier_assets.readers.blocks import Block, Paragraph
from frontier_assets.readers.diff.articles import starts_article
from frontier_assets.readers.documents.layout.margins import clear_margins, clear_watermarks
from frontier_assets.readers.documents.layout.page import SENTENCE_ENDS, Page, Span, joined, lines_of
from frontier_assets.readers.documents.layout.tables import Grid, find_unruled, take_ruled

_NARROWEST = 0.35  # of the page's height: no full line ends sooner, even on a page of short ones


def blocks_of(pages: list[Page]) -> Iterator[Block]:
    clear_watermarks(pages)
    ruled = [take_ruled(page) for page in pages]
    clear_margins(pages)
    margins = _margins(pages)
    for is_text, run in groupby(_in_order(pages, ruled), lambda part: isinstance(part, Span)):
        parts = list(run)
        spans = [part for part in parts if isinstance(part, Span)]
        for _, group in groupby(find_unruled(spans) if is_text else parts, type):
            alike = list(group)
            yield from (part.table for part in alike if isinstance(part, Grid))
            yield from map(Paragraph, _paragraphs([part for part in alike if isinstance(part, Span)], margins))


def _in_order(pages: list[Page], ruled: list[list[Grid]]) -> list[Span | Grid]:
    """Each ruled table stands below the text that is above it, or continues the one that ended the last page."""
    parts: list[Span | Grid] = []
    for page, grids in zip(pages, ruled, strict=True):
        spans = page.spans
        for grid in grids:
            parts += [span for span in spans if span.baseline > grid.top]
            spans = [span for span in spans if span.baseline <= grid.top]
            last = parts[-1] if parts and grid is grids[0] else None
            if not (isinstance(last, Grid) and last.continue_with(grid.rows)):
                parts.append(grid)
        parts += spans
    return parts


def _margins(pages: list[Page]) -> dict[int, tuple[float, float]]:
    """Where full lines begin and end on each page."""
    widest = [max((span.right for span in page.spans), default=0) for page in pages]
    usual = median_high(widest or [0])
    return {
        page.number: (min((span.left for span in page.spans), default=0), max(own, usual, _NARROWEST * page.height))
        for page, own in zip(pages, widest, strict=True)
    }


def _paragraphs(spans: list[Span], margins: dict[int, tuple[float, float]]) -> Iterator[str]:
    paragraph, ran_to_margin = "", False
    for line in map(joined, lines_of(spans)):
        left, right = margins[line.page]
        opens = starts_article(line.text) or line.left > left + line.size
        if paragraph and (not ran_to_margin or (opens and paragraph.endswith(SENTENCE_ENDS))):
            yield paragraph
            paragraph = ""
        between_words = paragraph[-1:].isascii() and line.text[0].isascii() and paragraph[-1:] not in "-/"
        paragraph += " " + line.text if between_words else line.text
        ran_to_margin = line.right > right - 2.5 * line.size
    if paragraph:
        yield paragraph
