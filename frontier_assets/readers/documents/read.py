"""Reads an attached file, of whatever format."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial

from frontier_assets.readers.blocks import Block, text_of
from frontier_assets.readers.documents.archive import MAX_DEPTH, Allowance, read_zip
from frontier_assets.readers.documents.docx import read_docx, read_word_xml
from frontier_assets.readers.documents.formats import format_of
from frontier_assets.readers.documents.ofd import read_ofd
from frontier_assets.readers.documents.office import read_doc, read_rtf, read_workbook
from frontier_assets.readers.documents.pdf import read_pdf
from frontier_assets.readers.documents.unreadable import SCANNED, Part, Unreadable, UnreadableError, UnreadPart
from frontier_assets.readers.documents.web import read_html, read_mht, read_text
from frontier_assets.workers import FILE, LimitError, bounded

_MAX_CHARACTERS = 5_000_000
_READERS: dict[str, Callable[[bytes], Iterable[Part]]] = {
    "pdf": read_pdf,
    "ofd": read_ofd,
    "doc": read_doc,
    "rtf": read_rtf,
    "xml": read_word_xml,
    "xls": read_workbook,
    "xlsx": read_workbook,
    "html": read_html,
    "mht": read_mht,
    "text": read_text,
}
_NO_READER = {"image": Unreadable.IMAGE, "rar": Unreadable.ARCHIVE, "7z": Unreadable.ARCHIVE}


@dataclass(frozen=True, slots=True)
class Document:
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
    name, inner = format_of(data), partial(_parts, allowance=allowance, depth=depth + 1)
    containers: dict[str, Callable[[bytes], Iterable[Part]]] = {
        "zip": partial(read_zip, read_inner=inner, allowance=allowance),
        "docx": partial(read_docx, read_inner=inner, allowance=allowance),
    }
    if depth > MAX_DEPTH:
        raise UnreadableError(Unreadable.BEYOND_ARCHIVE_LIMITS)
    if not (reader := (_READERS | containers).get(name)):
        raise UnreadableError(_NO_READER.get(name, Unreadable.UNSUPPORTED))
    try:
        parts = list(reader(data))
    except (UnreadableError, MemoryError):
        raise
    except Exception:  # each library has many ways to say so
        raise UnreadableError(Unreadable.DAMAGED) from None
    if all(isinstance(part, UnreadPart) for part in parts):
        raise UnreadableError(Unreadable.EMPTY)
    return parts
