"""The files inside a zip, within limits on their size, number and depth."""

import re
import zlib
from collections.abc import Callable, Iterator
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from msgspec import Struct
from msgspec.structs import replace

from frontier_assets.model import sha256
from frontier_assets.readers.blocks import Paragraph
from frontier_assets.readers.documents.unreadable import (
    Part,
    Unreadable,
    UnreadableError,
    UnreadPart,
    numbered_pictures,
)
from frontier_assets.text.plain import one_line

MAX_DEPTH = 3
_MAX_MEMBER_BYTES = 30_000_000
_ENCRYPTED, _NAMED_IN_UTF8 = 0x1, 0x800
_CLUTTER = re.compile(r"(?:^|/)(?:__MACOSX/|\.DS_Store$|Thumbs\.db$|~\$)|/$")

ReadInner = Callable[[bytes], list[Part]]  # reads a file within a file, or raises UnreadableError


class Allowance(Struct):
    """What may still be unpacked. The zips inside a zip share it."""

    files: int = 200
    size: int = 100_000_000

    def unpack(self, archive: ZipFile, entry: ZipInfo) -> bytes:
        if self.files < 1 or entry.file_size > self.size:
            raise UnreadableError(Unreadable.BEYOND_ARCHIVE_LIMITS)
        self.files -= 1
        self.size -= min(entry.file_size, _MAX_MEMBER_BYTES)
        return unpack(archive, entry)


def unpack(archive: ZipFile, entry: ZipInfo) -> bytes:
    if entry.flag_bits & _ENCRYPTED:
        raise UnreadableError(Unreadable.ENCRYPTED)
    # Only these two methods inflate a little at a time.
    if entry.file_size > _MAX_MEMBER_BYTES or entry.compress_type not in {ZIP_STORED, ZIP_DEFLATED}:
        raise UnreadableError(Unreadable.TOO_MUCH_TEXT)
    try:
        with archive.open(entry) as member:
            return member.read(_MAX_MEMBER_BYTES)
    except (BadZipFile, EOFError, zlib.error):
        raise UnreadableError(Unreadable.DAMAGED) from None


def members(archive: ZipFile) -> list[tuple[str, ZipInfo]]:
    """By name, so that neither the order nor the time of packing matters."""
    named = ((_name(entry), entry) for entry in archive.infolist())
    return sorted((member for member in named if not _CLUTTER.search(member[0])), key=lambda member: member[0])


def _name(entry: ZipInfo) -> str:
    """Unless a flag says UTF-8, a name is in its maker's code page. It is too short to detect that from."""
    name = entry.filename
    if not entry.flag_bits & _NAMED_IN_UTF8 and name == entry.orig_filename:
        written = name.encode("cp437")
        try:
            name = written.decode()
        except UnicodeDecodeError:
            name = written.decode("gb18030", "replace")
    return one_line(name.replace("\\", "/"))


def read_zip(data: bytes, read_inner: ReadInner, allowance: Allowance) -> Iterator[Part]:
    """Each member's name, and then its contents."""
    archive, beyond = ZipFile(BytesIO(data)), []
    for name, entry in members(archive):
        digest = digest_of(entry)
        try:
            parts = read_inner(allowance.unpack(archive, entry))
        except UnreadableError as error:
            if error.reason is Unreadable.BEYOND_ARCHIVE_LIMITS:
                beyond.append(f"{name} {digest}")
                continue
            yield from (Paragraph(name), UnreadPart(name, error.reason, digest))
        else:
            yield Paragraph(name)
            yield from (replace(p, name=f"{p.name} of {name}") if isinstance(p, UnreadPart) else p for p in parts)
    if beyond:
        yield UnreadPart("the rest", Unreadable.BEYOND_ARCHIVE_LIMITS, sha256("\n".join(beyond)))


def unread_pictures(archive: ZipFile, paths: list[str]) -> list[UnreadPart]:
    return numbered_pictures(dict.fromkeys(digest_of(archive.getinfo(path)) for path in paths))


def digest_of(entry: ZipInfo) -> str:
    """Marks a member's contents without unpacking it."""
    return sha256(f"{entry.file_size} {entry.CRC}")
