"""Reads what is drawn on a PDF's pages, and where. The only module that calls PDFium."""

import ctypes
import re
import threading
from bisect import bisect
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from itertools import pairwise
from typing import Any

import pypdfium2
from msgspec import Struct
from msgspec.structs import astuple
from pypdfium2 import raw

from frontier_assets.model import sha256
from frontier_assets.readers.documents.layout.flow import blocks_of
from frontier_assets.readers.documents.layout.margins import WATERMARK_SCALE
from frontier_assets.readers.documents.layout.page import Page, Rule, Span
from frontier_assets.readers.documents.unreadable import Part, Unreadable, UnreadableError, UnreadPart
from frontier_assets.text.meaning import without_radicals
from frontier_assets.text.numerals import RAISED
from frontier_assets.text.plain import join_surrogates

_PDFIUM = threading.Lock()  # it is not thread-safe
_MAX_PAGES = 1000
_MAX_CHARACTERS = 3_000_000
_MAX_RULES = 20_000  # on one page; more are a drawing
_CHARACTERS_ON_A_SCAN = 20  # a stamp or a watermark
_SHAPES_ON_A_SCAN = 500  # points of the outlines that its characters were turned into
_SMALLEST_PICTURE = 0.05  # of the page; emblems and seals are smaller
_THICKEST_RULE = 3
_HYPHEN_AT_LINE_END = {2: "-", 0xFFFE: "-"}
_EXPONENTS = {character: character.translate(RAISED) for character in "0123456789+-−"}
_UNMAPPED = re.compile("[\x00-\x1f\ud800-\udfff\ue000-\uf8ff\ufffd]")


def read_pdf(data: bytes) -> Iterator[Part]:
    pages, count = [], 0
    unread: dict[str, UnreadPart] = {}  # a watermark is one picture, on however many pages
    with _opened(data) as document:
        total = len(document)
        for number, source in enumerate(document, 1):
            page, parts = _read_page(source, number)
            source.close()
            if (count := count + sum(len(span.text) for span in page.spans)) > _MAX_CHARACTERS:
                raise UnreadableError(Unreadable.TOO_MUCH_TEXT)
            pages.append(page)
            unread |= {part.digest: part for part in parts if part.digest not in unread}
    text = "".join(span.text for page in pages for span in page.spans)
    if not text or sum(part.reason is Unreadable.SCAN for part in unread.values()) > total / 2:
        raise UnreadableError(Unreadable.SCAN)
    if len(_UNMAPPED.findall(text)) > len(text) / 5:
        raise UnreadableError(Unreadable.UNMAPPED_FONTS)
    yield from blocks_of(pages)
    yield from unread.values()


def scanned_pages(data: bytes) -> list[int]:
    with _opened(data) as document:
        parts = (part for number, source in enumerate(document, 1) for part in _read_page(source, number)[1])
        return [part.page for part in parts if part.page]


def draw_page(data: bytes, number: int, longest_side: int) -> Any:
    """A page as a PIL image of that many pixels."""
    with _opened(data) as document:
        page = document[number - 1]
        return page.render(scale=longest_side / max(page.get_size())).to_pil().copy()


@contextmanager
def _opened(data: bytes) -> Iterator[Any]:
    with _PDFIUM:
        try:
            document = pypdfium2.PdfDocument(data)
        except pypdfium2.PdfiumError as error:
            locked = error.err_code in {raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY}
            raise UnreadableError(Unreadable.ENCRYPTED if locked else Unreadable.DAMAGED) from None
        with document:
            if len(document) > _MAX_PAGES:
                raise UnreadableError(Unreadable.TOO_MANY_PAGES)
            yield document


class _Glyph(Struct, frozen=True, gc=False):
    """A character, placed as if its line ran from left to right."""

    text: str
    space: str  # before it: typed, guessed by PDFium, or none
    left: float
    right: float
    baseline: float
    size: float
    turn: complex  # what its place on the page was multiplied by


def _read_page(source: Any, number: int) -> tuple[Page, list[UnreadPart]]:
    shapes: list[list[complex]] = []
    pictures, points = [], 0
    for drawn in source.get_objects():
        if drawn.type == raw.FPDF_PAGEOBJ_TEXT:
            _widen_if_lone(drawn)
        elif drawn.type == raw.FPDF_PAGEOBJ_PATH:
            points += raw.FPDFPath_CountSegments(drawn)
            shapes += _lines_drawn(drawn) if len(shapes) < _MAX_RULES else []
        elif drawn.type == raw.FPDF_PAGEOBJ_IMAGE:
            pictures.append(drawn)
    glyphs = list(_glyphs(source.get_textpage()))
    # A wide table is often set on its side.
    turn = Counter(glyph.turn for glyph in glyphs).most_common(1)[0][0] if glyphs else 1
    left, bottom, right, top = source.get_bbox()
    low, high = sorted((corner * turn).imag for corner in (complex(left, bottom), complex(right, top)))
    page = Page(number, high - low, [])
    for a, b in (pair for shape in shapes for pair in pairwise(point * turn - low * 1j for point in shape)):
        if abs(a.imag - b.imag) < 1 < abs(a.real - b.real):
            page.horizontals.append(Rule(a.imag, *sorted((a.real, b.real))))
        elif abs(a.real - b.real) < 1 < abs(a.imag - b.imag):
            page.verticals.append(Rule(a.real, *sorted((a.imag, b.imag))))
    page.spans = [
        Span(_repaired(line.text), line.left, line.right, line.baseline - low, line.size, number)
        for line in _runs(glyphs, sorted({rule.at for rule in page.verticals}))
        if line.text.strip("\x00 ")
    ]
    if len(glyphs) < _CHARACTERS_ON_A_SCAN and (pictures or points > _SHAPES_ON_A_SCAN):
        digest = sha256(" ".join([str(points), *map(_digest, pictures)]))
        return page, [UnreadPart(f"page {number}", Unreadable.SCAN, digest, number)]
    large = (picture for picture in pictures if _area(picture) > _SMALLEST_PICTURE * (right - left) * (top - bottom))
    return page, [UnreadPart(f"a picture on page {number}", Unreadable.IMAGE, _digest(one)) for one in large]


def _digest(picture: Any) -> str:
    return sha256(bytes(picture.get_data()))


def _area(picture: Any) -> float:
    matrix = _matrix(picture)
    return float(abs(matrix.a * matrix.d - matrix.b * matrix.c))


def _matrix(drawn: Any) -> Any:
    """From an object's own space to the page's, through the forms that hold it."""
    matrix = drawn.get_matrix()
    return matrix.multiply(_matrix(drawn.container)) if drawn.container else matrix


def _lines_drawn(path: Any) -> list[list[complex]]:
    """The straight strokes of a path, and its thin filled boxes, each as a series of points."""
    matrix, x, y = _matrix(path), ctypes.c_float(), ctypes.c_float()
    shapes: list[list[complex]] = []
    for index in range(raw.FPDFPath_CountSegments(path)):
        segment = raw.FPDFPath_GetPathSegment(path, index)
        if (kind := raw.FPDFPathSegment_GetType(segment)) == raw.FPDF_SEGMENT_BEZIERTO:
            return []
        if kind == raw.FPDF_SEGMENT_MOVETO or not shapes:
            shapes.append([])
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        shapes[-1].append(complex(*matrix.on_point(x.value, y.value)))
    filled, stroked = ctypes.c_int(), ctypes.c_int()
    raw.FPDFPath_GetDrawMode(path, filled, stroked)
    return [shape for shape in shapes if stroked.value or _is_thin(shape)]


def _is_thin(shape: list[complex]) -> bool:
    axes = [point.real for point in shape], [point.imag for point in shape]
    return any(max(axis) - min(axis) < _THICKEST_RULE for axis in axes)


def _widen_if_lone(text: Any) -> None:
    """PDFium skips text with no width, as a lone character has when its font is neither embedded nor installed."""
    left, _, right, _ = text.get_bounds()
    if left == right:
        raw.FPDFTextObj_SetTextRenderMode(text, raw.FPDF_TEXTRENDERMODE_STROKE)
        raw.FPDFPageObj_SetStrokeWidth(text, 1)
        text.transform(pypdfium2.PdfMatrix())  # measures it again, now with its outline


def _glyphs(page: Any) -> Iterator[_Glyph]:
    """All but those of a slanting watermark."""
    x, y, matrix, box, space = ctypes.c_double(), ctypes.c_double(), raw.FS_MATRIX(), raw.FS_RECTF(), ""
    text = page.raw
    for index in range(page.count_chars()):
        code = raw.FPDFText_GetUnicode(text, index)
        if (character := _HYPHEN_AT_LINE_END.get(code) or chr(code)).isspace():
            space = space if space == "typed" else "guessed" if raw.FPDFText_IsGenerated(text, index) else "typed"
            continue
        raw.FPDFText_GetMatrix(text, index, matrix)
        if not (turn := _turn(matrix.a, matrix.b)):
            continue
        raw.FPDFText_GetCharOrigin(text, index, x, y)
        raw.FPDFText_GetLooseCharBox(text, index, box)
        size = raw.FPDFText_GetFontSize(text, index) * abs(complex(matrix.c, matrix.d))
        origin = complex(x.value, y.value) * turn
        right = max((complex(box.left, box.bottom) * turn).real, (complex(box.right, box.top) * turn).real)
        yield _Glyph(character, space, origin.real, right, origin.imag, size, turn)
        space = ""


@lru_cache
def _turn(across: float, up: float) -> complex:
    """What turns a line of this direction to run from left to right, or 0 if it slants."""
    length = abs(complex(across, up))
    if not length or min(abs(across), abs(up)) > 0.15 * length:
        return 0
    return complex(round(across / length), -round(up / length))


def _runs(glyphs: list[_Glyph], borders: list[float]) -> Iterator[_Glyph]:
    """Glyphs joined up to a line's end, a wide gap or a cell's border. PDFium's own lines end after exponents too."""
    if not glyphs:
        return
    text, _, start, end, level, height, turn = astuple(glyphs[0])
    for character, space, left, right, baseline, size, _ in map(astuple, glyphs[1:]):
        smaller, em = (size, height) if size < height else (height, size)
        is_near = start - em < left < end + (0.9 if space == "typed" else 0.45) * em
        crosses_border = left > end + 0.1 * em and bisect(borders, end) != bisect(borders, left)
        is_overprint = em > WATERMARK_SCALE * smaller and left < end - em / 2
        if abs(baseline - level) >= 0.7 * em or not is_near or crosses_border or is_overprint:
            yield _Glyph(text, "", start, end, level, height, turn)
            text, start, end, level, height = character, left, right, baseline, size
        elif character in _EXPONENTS and size < 0.85 * height and baseline - level > 0.2 * height:
            text += _EXPONENTS[character]
        else:
            # On a page of narrow columns PDFium may take the text for vertical, and guess a break after every glyph.
            is_spaced = space == "typed" or (space and left > end + 0.1 * em)
            text += " " + character if is_spaced else character
            if size > height:
                level, height = baseline, size
        if right > end:
            end = right
    yield _Glyph(text, "", start, end, level, height, turn)


def _repaired(text: str) -> str:
    """PDFium gives a character beyond the basic plane as two halves, and fonts map some to radicals."""
    return without_radicals(join_surrogates(text.replace("\x00", "")))
