"""Bytes to text."""

import logging

from bs4.dammit import UnicodeDammit

# It warns of every stray byte.
logging.getLogger("bs4.dammit").setLevel(logging.ERROR)


class _Decoder(UnicodeDammit):
    # What these labels mean to a browser.
    CHARSET_ALIASES = {"gb2312": "gb18030", "gbk": "gb18030", "iso-8859-1": "cp1252"}  # noqa: RUF012


def decode(data: bytes, _content_type: str = "") -> str:
    """A page's charset labels are often wrong, so its bytes decide. A bad byte becomes U+FFFD."""
    return _Decoder(data, exclude_encodings=["windows-1252"]).unicode_markup or ""  # which would fit any bytes
