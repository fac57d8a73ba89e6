"""Bytes to text."""

import logging
import re

import cchardet
from bs4.dammit import UnicodeDammit

# It warns of every stray byte.
logging.getLogger("bs4.dammit").setLevel(logging.ERROR)


class _Decoder(UnicodeDammit):
    # Read labels as browsers do.
    CHARSET_ALIASES = {"gb2312": "gb18030", "gbk": "gb18030", "iso-8859-1": "cp1252"}  # noqa: RUF012


def decode(data: bytes, content_type: str = "") -> str:
    """Labels are often wrong, so the bytes outrank them. A bad byte becomes U+FFFD."""
    decoder = _Decoder(
        data,
        known_definite_encodings=[cchardet.detect(data)["encoding"] or "utf-8"],
        user_encodings=re.findall(r"charset=[\"']?([\w-]+)", content_type, re.I),
        exclude_encodings=["windows-1252"],  # the last resort, which fits any bytes
        is_html=True,
    )
    return decoder.unicode_markup or ""
