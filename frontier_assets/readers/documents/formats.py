"""Tells a file's format from its bytes, because names, links and headers do not say."""

import re
from io import BytesIO
from zipfile import ZipFile

_OLE = rb"\xd0\xcf\x11\xe0"
_TEXT_START = rb"(?i)(?:\xef\xbb\xbf)?\s*"
_HTML_TAG = rb"<(?:!--|(?:!doctype\s+html|html|head|body|meta|title|script|style|table|div|h\d|p)\b)"

# The first that matches is taken.
_SIGNATURES = {
    "docx": rb"PK.*word/document",  # these two are reached only by a zip that does not open
    "zip": rb"PK\x03\x04|PK\x05\x06",
    "rar": rb"Rar!",
    "7z": rb"7z\xbc\xaf",
    "xls": _OLE + b"(?!.*" + "WordDocument".encode("utf-16-le") + b").*" + "Workbook".encode("utf-16-le"),
    "doc": _OLE,
    "rtf": rb"\{\\rtf",
    "image": rb"\x89PNG|\xff\xd8\xff|GIF8|II\*\x00|MM\x00\*|RIFF....WEBP|BM....\x00\x00\x00\x00",
    "html": _TEXT_START + rb"(?:<\?xml[^>]*>\s*)?" + _HTML_TAG,
    "xml": _TEXT_START + rb"<\?xml.{0,500}<(?:w:wordDocument|pkg:package)\b",
    "pdf": rb".{0,1024}%PDF-",
    "mht": _TEXT_START + rb"(?=[\w-]+:).{0,2000}content-type:\s*(?:multipart/related|text/html)",
    "text": rb"\xff\xfe|\xfe\xff|[^\x00-\x06]+\Z",
    "other": rb"",
}
_MAIN_PARTS = {"docx": r"word/document\d*\.xml", "xlsx": r"xl/workbook\.(?:xml|bin)", "ofd": r"(?i)/?OFD\.xml"}


def format_of(data: bytes) -> str:
    if data.startswith(b"PK") and (names := _names_in_zip(data)):
        return next((name for name, part in _MAIN_PARTS.items() if any(re.fullmatch(part, n) for n in names)), "zip")
    return next(name for name, signature in _SIGNATURES.items() if re.match(signature, data, re.S))


def _names_in_zip(data: bytes) -> list[str]:
    try:
        return ZipFile(BytesIO(data)).namelist()
    except Exception:  # zipfile has many ways to say that it is damaged
        return []
