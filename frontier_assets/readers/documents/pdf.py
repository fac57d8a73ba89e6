"""A PDF's paragraphs, without what depends on its layout: line wraps, page headers and page numbers."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import median, median_high
from typing import NamedTuple

from frontier_assets.readers.blocks import Block, Paragraph
from frontier_assets.readers.diff.articles import starts_article
from frontier_assets.readers.documents.pdf_pages import read_pages
from frontier_assets.readers.documents.unreadable import Unreadable, UnreadableError

_MARGIN = 0.15  # of the page's height, at the top and at the bottom
_NARROWEST = 0.35  # of the page's height: where short lines happen to end is no margin
_CHARACTERS_ON_A_SCAN = 20  # a stamp or a watermark

_SENTENCE_ENDS = tuple("。；：！？;:")
_PAGE_OF = r"第?\d+页?[/,，]?共\d+页|共\d+页[/,，]?第\d+页|第\d+页|page\d+(?:of\d+)?|[-—–－]+\d+[-—–－]+"
_PAGE_NUMBER = re.compile(rf"{_PAGE_OF}|\d+/\d+|[IVX]{{1,5}}|[Ⅰ-ⅻ]", re.I)
_NUMBER_IN_HEADER = re.compile(_PAGE_OF, re.I)
_CONTENTS_ENTRY = re.compile(r"(?:[.·…．] ?){6}(?:\d+|[IVXⅠ-Ⅻ]+)$")
_UNMAPPED = re.compile("[\x00-\x1f\ud800-\udfff\ue000-\uf8ff\ufffd]")


class _Line(NamedTuple):
    text: str
    left: float
    right: float
    baseline: float
    size: float

    @property
    def packed(self) -> str:
        return self.text.replace(" ", "")

    def header_key(self, page_number: int) -> tuple[str, int]:
        """Equal for one header on two pages."""
        words = self.text.removeprefix(f"{page_number} ").removesuffix(f" {page_number}").replace(" ", "")
        return _NUMBER_IN_HEADER.sub("", words), round(self.baseline / 4)


@dataclass
class _Page:
    height: float
    has_image: bool
    lines: list[_Line]

    def margin_lines(self, depth: int) -> list[_Line]:
        """The outermost lines that lie in the top and bottom margins."""
        upward = sorted(self.lines, key=lambda line: line.baseline)
        bottom = [line for line in upward[:depth] if 0 < line.baseline < _MARGIN * self.height]
        return bottom + [line for line in upward[-depth:] if line.baseline > (1 - _MARGIN) * self.height]

    def drop(self, unwanted: list[_Line]) -> None:
        self.lines = [line for line in self.lines if line not in unwanted]


def read_pdf(data: bytes) -> list[Block]:
    """Paragraphs only: the rows of a table are read as lines of text."""
    pages = _pages(data)
    _drop_headers_and_footers(pages)
    scans = sum(page.has_image and sum(len(line.text) for line in page.lines) < _CHARACTERS_ON_A_SCAN for page in pages)
    text = "\n".join(_paragraphs(pages))
    if not text or scans > len(pages) / 2:
        raise UnreadableError(Unreadable.SCAN)
    if len(_UNMAPPED.findall(text.replace("\n", ""))) > len(text) / 5:
        raise UnreadableError(Unreadable.UNMAPPED_FONTS)
    # PDFium gives a character beyond the basic plane as two halves.
    text = text.replace("\x00", "").encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return [Paragraph(line) for line in text.split("\n")]


def _pages(data: bytes) -> list[_Page]:
    return [
        _Page(page["height"], page["has_image"], [_Line(*line) for line in page["lines"]]) for page in read_pages(data)
    ]


def _drop_headers_and_footers(pages: list[_Page]) -> None:
    # Odd and even pages may have different headers, and front matter none.
    repeats = Counter(
        head
        for number, page in enumerate(pages, 1)
        for head in {line.header_key(number) for line in page.margin_lines(2)}
    )
    for number, page in enumerate(pages, 1):
        repeated = [line for line in page.margin_lines(2) if repeats[line.header_key(number)] >= max(2, len(pages) / 3)]
        heads = [line for line in repeated if not line.text.endswith(_SENTENCE_ENDS)]
        page.drop(heads + [line for line in page.margin_lines(1) if _is_header_or_footer(line, page, number)])
        page.drop([line for line in page.lines if _CONTENTS_ENTRY.search(line.text)])


def _is_header_or_footer(line: _Line, page: _Page, page_number: int) -> bool:
    return _is_page_number(line, page_number) or _is_lone_header(line, page)


def _is_page_number(line: _Line, page_number: int) -> bool:
    if line.packed.isdecimal():
        return len(line.packed) < 5 and int(line.packed) <= page_number
    return bool(_PAGE_NUMBER.fullmatch(line.packed))


def _is_lone_header(line: _Line, page: _Page) -> bool:
    """A header that has no second page to repeat on: small type, set apart at the very top."""
    below = [other for other in page.lines if other.baseline < line.baseline]
    return (
        bool(below)
        and line.baseline > 0.92 * page.height
        and line.size < 0.95 * median(other.size for other in below)
        and line.baseline - max(other.baseline for other in below) > 2.5 * line.size
    )


def _paragraphs(pages: list[_Page]) -> Iterator[str]:
    paragraph, ran_to_margin = "", False
    widest = [max((line.right for line in page.lines), default=0) for page in pages]
    usual = median_high(widest or [0])
    for page, own in zip(pages, widest, strict=True):
        left, right = min((line.left for line in page.lines), default=0), max(own, usual, _NARROWEST * page.height)
        for line in page.lines:
            ends_sentence = paragraph.endswith(_SENTENCE_ENDS)
            opens = starts_article(line.text) or line.left > left + line.size
            if paragraph and (not ran_to_margin or (ends_sentence and opens)):
                yield paragraph
                paragraph = ""
            between_words = paragraph[-1:].isascii() and line.text[0].isascii() and paragraph[-1:] not in "-/"
            paragraph += " " + line.text if between_words else line.text
            ran_to_margin = line.right > right - 2.5 * line.size
    if paragraph:
        yield paragraph
