"""Why an attached file has no text, and whether OCR is there to read it."""

from collections.abc import Iterable
from enum import StrEnum
from importlib.util import find_spec

from msgspec import Struct

from frontier_assets.readers.blocks import Block
from frontier_assets.text.plain import install_command


class Unreadable(StrEnum):
    """Each value completes "it is …". Stored versions hold the values, so add to them and never reword one."""

    WEB_PAGE = "a web page, not a file"
    OLD_OFFICE = "a .doc, .wps or encrypted Office file"
    ARCHIVE = "an archive"
    IMAGE = "an image"
    UNSUPPORTED = "in a format that is not read"
    BEYOND_ARCHIVE_LIMITS = "beyond the 200 files, 100 MB or 3 levels that are read of a zip"
    EMPTY = "empty, or only pictures"
    SCAN = "a scan, with no text"
    UNMAPPED_FONTS = "set in fonts that hide its text"
    ENCRYPTED = "encrypted"
    TOO_MANY_PAGES = "longer than 1,000 pages"
    TOO_MUCH_TEXT = "too large to read"
    DAMAGED = "damaged"
    READER_STOPPED = "damaged, or too large to read"
    # The file's bytes were never fetched.
    TOO_MANY_FILES = "beyond the first 60 files"
    TOO_LARGE_TO_FETCH = "larger than 30 MB"
    NOT_AVAILABLE = "not available"
    # Only stored versions say these.
    ARCHIVE_OR_WORKBOOK = "an archive or workbook"
    UNKNOWN_FORMAT = "neither PDF nor DOCX"

    @property
    def may_be_bad_download(self) -> bool:
        return self in {Unreadable.DAMAGED, Unreadable.READER_STOPPED}


SCANNED = frozenset({Unreadable.SCAN, Unreadable.IMAGE, Unreadable.EMPTY})  # the reasons that OCR can remove
OCR_MARK = "(recognised by OCR; may hold errors)"
OCR_ADVICE = f"To read scans, run {install_command('ocr')}."


def has_ocr() -> bool:
    return all(map(find_spec, ("rapidocr", "onnxruntime")))


class UnreadPart(Struct, frozen=True):
    """A picture, page or member whose words are missing from its file's text."""

    name: str  # such as "page 3", "picture 1" or a member's path
    reason: Unreadable
    digest: str  # of its own contents, so that it stays the same when the file is packed again
    page: int | None = None  # of a PDF, if the whole page is unread

    def __str__(self) -> str:
        return f"{self.name} is {self.reason}"


def numbered_pictures(digests: Iterable[str]) -> list[UnreadPart]:
    return [UnreadPart(f"picture {number}", Unreadable.IMAGE, digest) for number, digest in enumerate(digests, 1)]


Part = Block | UnreadPart  # what the reader of a format yields


class UnreadableError(Exception):
    """Raised by the reader of a format when a file has no text that can be trusted."""

    def __init__(self, reason: Unreadable):
        super().__init__(reason)
        self.reason = reason
