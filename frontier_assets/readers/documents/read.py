"""The text of an attached file, whose format is told from its bytes: links and headers do not say."""

import io
import re
import zipfile
from dataclasses import dataclass
from typing import Literal

from frontier_assets.readers.documents.docx import docx_text
from frontier_assets.readers.documents.pdf import pdf_text
from frontier_assets.readers.documents.unreadable import Unreadable, UnreadableError

Format = Literal["pdf", "docx", "html", "doc", "zip", "image", "other"]

_SIGNATURES: dict[Format, re.Pattern[bytes]] = {
    "zip": re.compile(rb"PK\x03\x04|PK\x05\x06|Rar!|7z\xbc\xaf"),
    "doc": re.compile(rb"\xd0\xcf\x11\xe0|\{\\rtf"),
    "image": re.compile(rb"\x89PNG|\xff\xd8\xff|GIF8|II\*\x00|MM\x00\*|RIFF....WEBP", re.S),
    "html": re.compile(
        rb"(?:\xef\xbb\xbf)?\s*(?:<\?xml[^>]*>\s*)?<(?:!--|(?:!doctype\s+html|html|head|body|meta|title|script|div|h\d|p)\b)",
        re.I,
    ),
    "pdf": re.compile(rb".{0,1024}%PDF-", re.S),
}
_NO_READER: dict[Format, Unreadable] = {
    "html": Unreadable.WEB_PAGE,
    "doc": Unreadable.OLD_OFFICE,
    "zip": Unreadable.ARCHIVE_OR_WORKBOOK,
    "image": Unreadable.IMAGE,
    "other": Unreadable.UNKNOWN_FORMAT,
}


@dataclass(frozen=True, slots=True)
class Document:
    format: Format
    text: str = ""  # one paragraph or table row to a line
    unreadable: Unreadable | None = None


def format_of(data: bytes) -> Format:
    if data.startswith(b"PK") and b"word/document" in data:
        return "docx"
    return next((name for name, signature in _SIGNATURES.items() if signature.match(data)), "other")


def read_document(data: bytes) -> Document:
    """Never raises: a file that cannot be read says why."""
    found = format_of(data)
    try:
        if found == "pdf":
            return Document(found, pdf_text(data))
        if found == "docx":
            return Document(found, docx_text(zipfile.ZipFile(io.BytesIO(data))))
    except UnreadableError as error:
        return Document(found, unreadable=error.reason)
    except Exception:  # zipfile, zlib and lxml each have many ways to say so
        return Document(found, unreadable=Unreadable.DAMAGED)
    return Document(found, unreadable=_NO_READER[found])
