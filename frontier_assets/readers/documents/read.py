"""Reads an attached file. Its format is told from its bytes, because links and headers do not say."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from frontier_assets.readers.blocks import Block, text_of
from frontier_assets.readers.documents.docx import read_docx
from frontier_assets.readers.documents.pdf import read_pdf
from frontier_assets.readers.documents.unreadable import Part, Unreadable, UnreadableError, UnreadPart
from frontier_assets.workers import FILE, LimitError, bounded

_HTML_TAG = rb"<(?:!--|(?:!doctype\s+html|html|head|body|meta|title|script|div|h\d|p)\b)"

# For each format: how its bytes begin, and its reader or why it has none. The first that matches is taken.
FORMATS: dict[str, tuple[bytes, Callable[[bytes], Iterable[Part]] | Unreadable]] = {
    "docx": (rb"PK.*word/document", read_docx),
    "zip": (rb"PK\x03\x04|PK\x05\x06|Rar!|7z\xbc\xaf", Unreadable.ARCHIVE_OR_WORKBOOK),
    "doc": (rb"\xd0\xcf\x11\xe0|\{\\rtf", Unreadable.OLD_OFFICE),
    "image": (rb"\x89PNG|\xff\xd8\xff|GIF8|II\*\x00|MM\x00\*|RIFF....WEBP", Unreadable.IMAGE),
    "html": (rb"(?i)(?:\xef\xbb\xbf)?\s*(?:<\?xml[^>]*>\s*)?" + _HTML_TAG, Unreadable.WEB_PAGE),
    "pdf": (rb".{0,1024}%PDF-", read_pdf),
    "other": (rb"", Unreadable.UNKNOWN_FORMAT),
}


@dataclass(frozen=True, slots=True)
class Document:
    """A file's contents, or the reason why they could not be read."""

    format: str  # a key of FORMATS
    blocks: Sequence[Block] = ()
    unreadable: Unreadable | None = None
    unread: tuple[UnreadPart, ...] = ()  # what `blocks` leaves out of a file that was read

    @property
    def text(self) -> str:
        return text_of(self.blocks)


def format_of(data: bytes) -> str:
    return next(name for name, (signature, _) in FORMATS.items() if re.match(signature, data, re.S))


def read_document(data: bytes) -> Document:
    """A file that cannot be read says why. A small one can cost any time or memory, so a worker reads it."""
    try:
        return bounded(_read, FILE)(data)
    except LimitError:
        return Document(format_of(data), unreadable=Unreadable.READER_STOPPED)


def _read(data: bytes) -> Document:
    name = format_of(data)
    _, reader = FORMATS[name]
    try:
        if isinstance(reader, Unreadable):
            return Document(name, unreadable=reader)
        parts = list(reader(data))
        blocks = [part for part in parts if not isinstance(part, UnreadPart)]
        return Document(name, blocks, unread=tuple(part for part in parts if isinstance(part, UnreadPart)))
    except UnreadableError as error:
        return Document(name, unreadable=error.reason)
    except MemoryError:
        raise
    except Exception:  # zipfile, zlib and lxml each have many ways to say so
        return Document(name, unreadable=Unreadable.DAMAGED)
