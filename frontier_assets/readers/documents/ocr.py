"""Recognises the text of scanned pages and pictures, one at a time. It needs the extra `ocr`."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, partial
from io import BytesIO
from typing import Any
from zipfile import ZipFile

from frontier_assets.readers.blocks import text_of
from frontier_assets.readers.documents.archive import MAX_DEPTH, Allowance, members
from frontier_assets.readers.documents.formats import format_of
from frontier_assets.readers.documents.layout.flow import blocks_of
from frontier_assets.readers.documents.layout.page import Page, Span
from frontier_assets.readers.documents.unreadable import UnreadableError, has_ocr
from frontier_assets.workers import FILE, Limit, LimitError, bounded

_ONE_SCAN = Limit(seconds=180, megabytes=2500)
_PAGE_PIXELS = 1750  # the long side of A4 at 150 dpi
_SMALLEST_PIXELS = 200  # on the long side; icons are smaller
_FAILED = "[a page or picture could not be recognised]"

Scan = Callable[[], Any]  # draws it as a PIL image


def count_scans(data: bytes) -> int:
    try:
        return bounded(_count, FILE)(data)
    except LimitError:
        return 0


def recognise(data: bytes, index: int) -> str:
    """The text of one of the file's scans, counted from 0. One that fails says so, and need not be tried again."""
    try:
        return bounded(_recognise, _ONE_SCAN)(data, index)
    except LimitError:
        return _FAILED


def recognise_all(data: bytes) -> str:
    """For a command that is given one file and waits for it. Empty without the extra."""
    texts = (recognise(data, index) for index in range(count_scans(data) if has_ocr() else 0))
    return "\n".join(filter(None, texts))


def _count(data: bytes) -> int:
    return len(list(_scans(data, Allowance())))


def _recognise(data: bytes, index: int) -> str:
    engine = _engine()  # a broken installation raises, because it says nothing about the file
    try:
        lines = [line for strip in _strips(list(_scans(data, Allowance()))[index]()) for line in _read(engine, *strip)]
    except MemoryError:
        raise
    except Exception:  # each image library has many ways to say so
        return _FAILED
    height = max((-line.baseline for line in lines), default=0) * 1.1
    spans = [line._replace(baseline=height + line.baseline, page=index + 1) for line in lines]
    return text_of(blocks_of([Page(index + 1, height, spans)]))


def _scans(data: bytes, allowance: Allowance, depth: int = 0) -> Iterator[Scan]:
    from PIL import Image

    name = format_of(data)
    with suppress(UnreadableError, OSError, Image.DecompressionBombError):
        if name == "pdf":
            from frontier_assets.readers.documents import pdf  # slow to load, and only a worker needs it

            yield from (partial(pdf.draw_page, data, number, _PAGE_PIXELS) for number in pdf.scanned_pages(data))
        elif name == "image" and max((image := Image.open(BytesIO(data))).size) >= _SMALLEST_PIXELS:
            frames = getattr(image, "n_frames", 1) if image.format == "TIFF" else 1
            yield from (partial(_frame, image, number) for number in range(frames))
    if name in {"zip", "docx", "xlsx", "ofd"} and depth < MAX_DEPTH:
        with suppress(Exception):  # the file's reader has said what is wrong with it
            archive = ZipFile(BytesIO(data))
            # By length first, so that image2 comes before image10.
            for path, entry in sorted(members(archive), key=lambda member: len(member[0])):
                with suppress(UnreadableError):
                    if not path.endswith((".xml", ".rels")) and not path.startswith("docProps/"):
                        yield from _scans(allowance.unpack(archive, entry), allowance, depth + 1)


def _frame(image: Any, number: int) -> Any:
    """Upright, and on white where it is transparent."""
    from PIL import Image, ImageOps

    image.seek(number)
    upright: Any = ImageOps.exif_transpose(image)
    return Image.alpha_composite(Image.new("RGBA", upright.size, "white"), upright.convert("RGBA"))


def _strips(image: Any) -> Iterator[tuple[Any, int, range]]:
    """The engine shrinks a long picture past reading, so it gets overlapping strips, each with the rows it owns."""
    width, height = image.size
    step = height if height < 2 * max(width, 1000) else max(width, 1000)
    for start in range(0, height, step):
        top = max(0, start - step // 8)
        strip = image.crop((0, top, width, min(height, start + step + step // 8)))
        yield strip.convert("RGB"), top, range(start, start + step)


def _read(engine: Any, strip: Any, offset: int, own_rows: range) -> Iterator[Span]:
    """Baselines are measured from the picture's top, and so are negative."""
    found = engine(strip)
    for box, text in zip(found.boxes, found.txts, strict=True) if found.txts else ():
        (left, top), (right, bottom) = box.min(axis=0).tolist(), box.max(axis=0).tolist()
        if text.strip() and int(offset + (top + bottom) / 2) in own_rows:
            yield Span(text.strip(), left, right, -offset - bottom, 0.8 * float(box[3][1] - box[0][1]), 0)


@cache
def _engine() -> Any:
    from rapidocr import RapidOCR

    # One line at a time: in a batch, each is padded to the longest.
    return RapidOCR(params={"Global.log_level": "critical", "Rec.rec_batch_num": 1})
