"""OFD (GB/T 33190), the fixed-layout format of China's official documents."""

from collections.abc import Iterator
from io import BytesIO
from zipfile import ZipFile

import ofdkit

from frontier_assets.readers.documents.archive import unread_pictures
from frontier_assets.readers.documents.layout.flow import blocks_of
from frontier_assets.readers.documents.layout.page import Page, Span
from frontier_assets.readers.documents.unreadable import Part, Unreadable, UnreadableError, UnreadPart

_POINTS = 72 / 25.4  # in a millimetre
_PICTURES = (".png", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff", ".gif", ".jb2")


def read_ofd(data: bytes) -> Iterator[Part]:
    try:
        with ofdkit.open(data) as document:
            pages = [_page(number, page) for number, page in enumerate(document.pages, 1)]
    except ofdkit.OFDLimitError:
        raise UnreadableError(Unreadable.TOO_MUCH_TEXT) from None
    if not any(page.spans for page in pages):
        raise UnreadableError(Unreadable.SCAN)
    # The library does not say which picture is on which page, so the pictures' own digests show a change.
    blank = [UnreadPart(f"page {page.number}", Unreadable.EMPTY, "") for page in pages if not page.spans]
    archive = ZipFile(BytesIO(data))
    yield from (*blocks_of(pages), *blank)
    yield from unread_pictures(archive, sorted(name for name in archive.namelist() if name.lower().endswith(_PICTURES)))


def _page(number: int, source: ofdkit.Page) -> Page:
    """Writers place each word, or each character, on its own."""
    spans: list[Span] = []
    for run in source.runs:
        left, right, baseline, size = (n * _POINTS for n in (run.x, run.x + run.width, source.height - run.y, run.size))
        span = Span(run.text, left, right, baseline, size, number)
        if spans and span.is_level_with(last := spans[-1]) and last.left <= left < last.right + 0.45 * size:
            spans[-1] = last._replace(text=last.text + span.text, right=right)
        else:
            spans.append(span)
    shown = [span._replace(text=text) for span in spans if (text := " ".join(span.text.split()))]
    return Page(number, source.height * _POINTS, shown)
