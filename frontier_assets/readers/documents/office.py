"""Word's older formats and workbooks, through libraries."""

import re
from collections.abc import Iterator
from datetime import datetime, time
from io import BytesIO
from zipfile import ZipFile

import office_oxide
from python_calamine import CalamineWorkbook, PasswordError
from striprtf.striprtf import rtf_to_text

from frontier_assets.model import sha256
from frontier_assets.readers.blocks import Paragraph, paragraphs_of, table_of
from frontier_assets.readers.documents.archive import unread_pictures
from frontier_assets.readers.documents.unreadable import (
    Part,
    Unreadable,
    UnreadableError,
    UnreadPart,
    numbered_pictures,
)
from frontier_assets.readers.documents.web import html_parts
from frontier_assets.text.plain import join_surrogates

_RTF_PICTURE = re.compile(r"\\pict\b.{0,2000}?([0-9a-fA-F\s]{100,})", re.S)


def read_doc(data: bytes) -> Iterator[Part]:
    """WPS writes its .wps files in this format too."""
    try:
        document = office_oxide.Document.from_bytes(data, "doc")
    except office_oxide.OfficeOxideError as error:
        locked = "encrypt" in str(error).lower() or "EncryptedPackage".encode("utf-16-le") in data
        raise UnreadableError(Unreadable.ENCRYPTED if locked else Unreadable.OLD_OFFICE) from None
    html = re.sub("(?s)<header>.*?</header>", "", document.to_html())
    yield from (part for part in html_parts(html) if not isinstance(part, UnreadPart))
    pictures = dict.fromkeys(re.findall(r"\(data:image/[^)]+", document.to_markdown_with_images()))
    yield from numbered_pictures(map(sha256, pictures))


def read_rtf(data: bytes) -> Iterator[Part]:
    source = data.decode("latin-1")  # RTF is ASCII, and names the code page of its escapes
    source = re.sub(r"[\x80-\xff]", lambda byte: f"\\'{ord(byte[0]):02x}", source)
    text = join_surrogates(rtf_to_text(source, errors="replace"))  # type: ignore[no-untyped-call]
    rows: list[list[str]] = []
    for line in [*text.splitlines(), ""]:
        if line.endswith("|"):  # as the library ends each cell
            rows.append(line.split("|")[:-1])
        else:
            yield from table_of(rows)
            yield from paragraphs_of(line)
            rows = []
    pictures = dict.fromkeys("".join(digits.split()) for digits in _RTF_PICTURE.findall(source))
    yield from numbered_pictures(map(sha256, pictures))


def read_workbook(data: bytes) -> Iterator[Part]:
    """Each sheet that holds anything: its name, and then its cells' values."""
    try:
        workbook = CalamineWorkbook.from_filelike(BytesIO(data))
    except PasswordError:
        raise UnreadableError(Unreadable.ENCRYPTED) from None
    for name in workbook.sheet_names:
        rows = [cells for row in workbook.get_sheet_by_name(name).to_python() if any(cells := list(map(_shown, row)))]
        if rows:
            yield Paragraph(name)
            yield from table_of(rows)
    if data.startswith(b"PK"):
        archive = ZipFile(BytesIO(data))
        yield from unread_pictures(archive, [path for path in archive.namelist() if re.match("xl/media/.", path)])


def _shown(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.15g}"  # all the digits that Excel keeps
    if isinstance(value, datetime) and value.time() == time():
        return str(value.date())
    return str(value).strip()
