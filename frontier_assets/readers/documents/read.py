"""Reads an attached file, of whatever format."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pkgutil import resolve_name

from msgspec import Struct

from frontier_assets.readers.blocks import Block, text_of
from frontier_assets.readers.documents.archive import MAX_DEPTH, Allowance
from frontier_assets.readers.documents.formats import format_of
from frontier_assets.readers.documents.unreadable import SCANNED, Part, Unreadable, UnreadableError, UnreadPart
from frontier_assets.workers import FILE, LimitError, bounded

_MAX_CHARACTERS = 5_000_000
# Each format's module and function. It is imported on use, so only a worker that meets the format loads its library.
_READERS = {
    "pdf": "pdf:read_pdf",
    "ofd": "ofd:read_ofd",
    "doc": "office:read_doc",
    "docx": "docx:read_docx",
    "rtf": "office:read_rtf",
    "xml": "docx:read_word_xml",
    "xls": "office:read_workbook",
    "xlsx": "office:read_workbook",
    "html": "web:read_html",
    "mht": "web:read_mht",
    "text": "web:read_text",
    "zip": "archive:read_zip",
}
_CONTAINERS = {"zip", "docx"}  # their readers are given a way to read the files inside
_NO_READER = {"image": Unreadable.IMAGE, "rar": Unreadable.ARCHIVE, "7z": Unreadable.ARCHIVE}


class Document(Struct, frozen=True):
    """A file's contents, or the reason why they could not be read."""

    format: str  # as `format_of` names it
    blocks: Sequence[Block] = ()
    unreadable: Unreadable | None = None
    unread: tuple[UnreadPart, ...] = ()  # what `blocks` leaves out of a file that was read

    @property
    def text(self) -> str:
        return text_of(self.blocks)

    @property
    def has_scans(self) -> bool:
        """Whether OCR may find more."""
        return not SCANNED.isdisjoint([self.unreadable, *(part.reason for part in self.unread)])


def read_document(data: bytes) -> Document:
    """A file that cannot be read says why. A small one can cost any time or memory, so a worker reads it."""
    try:
        return bounded(_read, FILE)(data)
    except LimitError:
        return Document(format_of(data), unreadable=Unreadable.READER_STOPPED)


def _read(data: bytes) -> Document:
    name = format_of(data)
    try:
        parts = _parts(data, Allowance(), depth=0)
    except UnreadableError as error:
        return Document(name, unreadable=error.reason)
    blocks = [part for part in parts if not isinstance(part, UnreadPart)]
    if len(text_of(blocks)) > _MAX_CHARACTERS:
        return Document(name, unreadable=Unreadable.TOO_MUCH_TEXT)
    return Document(name, blocks, unread=tuple(part for part in parts if isinstance(part, UnreadPart)))


def _parts(data: bytes, allowance: Allowance, depth: int) -> list[Part]:
    name = format_of(data)
    if depth > MAX_DEPTH:
        raise UnreadableError(Unreadable.BEYOND_ARCHIVE_LIMITS)
    if name not in _READERS:
        raise UnreadableError(_NO_READER.get(name, Unreadable.UNSUPPORTED))
    reader: Callable[..., Iterable[Part]] = resolve_name(f"{__package__}.{_READERS[name]}")
    if name in _CONTAINERS:
        reader = partial(reader, read_inner=partial(_parts, allowance=allowance, depth=depth + 1), allowance=allowance)
    try:
        parts = list(reader(data))
    except (UnreadableError, MemoryError):
        raise
    except Exception:  # each library has many ways to say so
        raise UnreadableError(Unreadable.DAMAGED) from None
    if all(isinstance(part, UnreadPart) for part in parts):
        raise UnreadableError(Unreadable.EMPTY)
    return parts
