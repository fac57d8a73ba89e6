"""Reads an attached file. Its format is told from its bytes, because links and headers do not say."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from frontier_assets.readers.blocks import Block, text_of
from frontier_assets.readers.documents.docx import read_docx
from frontier_assets.readers.documents.pdf import read_pdf
from frontier_assets.readers.documents.unreadable import Unreadable, UnreadableError, UnreadPart

_HTML_TAG = rb"<(?:!--|(?:!doctype\s+html|html|head|body|meta|title|script|div|h\d|p)\b)"

# For each format: how its bytes begin, and its reader or why it has none. The first that matches is taken.
FORMATS: dict[str, tuple[bytes, Callable[[bytes], list[Block]] | Unreadable]] = {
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
    """A file that cannot be read says why. A small file can cost any time or memory, so call this in a worker."""
    name = format_of(data)
    _, reader = FORMATS[name]
    try:
        return Document(name, unreadable=reader) if isinstance(reader, Unreadable) else Document(name, reader(data))
    except UnreadableError as error:
        return Document(name, unreadable=error.reason)
    except MemoryError:
        raise
    except Exception:  # zipfile, zlib and lxml each have many ways to say so
        return Document(name, unreadable=Unreadable.DAMAGED)
