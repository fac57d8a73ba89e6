"""What is drawn on a PDF's pages, and where. The only module that calls PDFium."""

import ctypes
import threading
from typing import Any

import pypdfium2
from pypdfium2 import raw

from frontier_assets.readers.documents.unreadable import Unreadable, UnreadableError

_PDFIUM = threading.Lock()  # it is not thread-safe
_MAX_PAGES = 1000
_MAX_CHARACTERS = 3_000_000
_HYPHEN_AT_LINE_END = {2: "-", 0xFFFE: "-"}
_RAISED = dict(zip("0123456789+-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻", strict=True))


def _widen_lone_characters(page: Any) -> None:
    """PDFium skips text with no width, as a lone character has when its font is neither embedded nor installed."""
    for text in page.get_objects([raw.FPDF_PAGEOBJ_TEXT]):
        left, _, right, _ = text.get_bounds()
        if left == right:
            raw.FPDFTextObj_SetTextRenderMode(text, raw.FPDF_TEXTRENDERMODE_STROKE)
            raw.FPDFPageObj_SetStrokeWidth(text, 1)
            text.transform(pypdfium2.PdfMatrix())  # measures it again, now with its outline


class _Characters:
    def __init__(self, page: Any):
        _widen_lone_characters(page)
        self._page = page.get_textpage()
        codes = (raw.FPDFText_GetUnicode(self._page, index) for index in range(self._page.count_chars()))
        self.text = [_HYPHEN_AT_LINE_END.get(code) or chr(code) for code in codes]

    def position(self, index: int) -> tuple[float, float, float, float] | None:
        """The left and right edges, the baseline, and the size of the type. None for a slanting watermark."""
        x, y, matrix = ctypes.c_double(), ctypes.c_double(), raw.FS_MATRIX()
        raw.FPDFText_GetCharOrigin(self._page, index, x, y)
        raw.FPDFText_GetMatrix(self._page, index, matrix)
        size = raw.FPDFText_GetFontSize(self._page, index) * abs(complex(matrix.c, matrix.d))
        direction = complex(matrix.a, matrix.b)
        if min(abs(matrix.a), abs(matrix.b)) > 0.15 * abs(direction):
            return None
        if abs(matrix.b) > abs(matrix.a):  # a page turned on its side
            origin = complex(x.value, y.value) * abs(direction) / direction
            return origin.real, origin.real + size, origin.imag, size
        return x.value, self._page.get_charbox(index, loose=True)[2], y.value, size

    def lines(self) -> list[list[Any]]:
        """Each as text, left, right, baseline and size. PDFium's own line ends fall after exponents too."""
        lines: list[list[Any]] = []
        space = ""
        for index, character in enumerate(self.text):
            if character.isspace():
                space = " "
                continue
            if not (position := self.position(index)):
                continue
            left, right, baseline, size = position
            if lines and abs(baseline - lines[-1][3]) < 0.7 * max(size, lines[-1][4]):
                line = lines[-1]
                if character in _RAISED and size < 0.85 * line[4] and baseline - line[3] > 0.2 * line[4]:
                    line[0] += _RAISED[character]
                else:
                    line[0] += space + character
                    if size > line[4]:
                        line[3:] = baseline, size
                line[2] = max(line[2], right)
            else:
                lines.append([character, left, right, baseline, size])
            space = ""
        return lines


def read_pages(data: bytes) -> list[dict[str, Any]]:
    with _PDFIUM:
        try:
            document = pypdfium2.PdfDocument(data)
        except pypdfium2.PdfiumError as error:
            locked = error.err_code in {raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY}
            raise UnreadableError(Unreadable.ENCRYPTED if locked else Unreadable.DAMAGED) from None
        with document:
            if len(document) > _MAX_PAGES:
                raise UnreadableError(Unreadable.TOO_MANY_PAGES)
            pages, count = [], 0
            for page in document:
                characters = _Characters(page)
                if (count := count + len(characters.text)) > _MAX_CHARACTERS:
                    raise UnreadableError(Unreadable.TOO_MUCH_TEXT)
                has_image = any(page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))
                pages.append({"height": page.get_height(), "has_image": has_image, "lines": characters.lines()})
                page.close()
            return pages
