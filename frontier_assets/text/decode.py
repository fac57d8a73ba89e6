"""Bytes to text."""

import logging
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from bs4.dammit import UnicodeDammit

# It warns of every stray byte.
logging.getLogger("bs4.dammit").setLevel(logging.ERROR)

# Each label is read as its superset.
_SUPERSETS = {"ascii": "utf-8", "gb2312": "gb18030", "gbk": "gb18030", "iso-8859-1": "cp1252"}


def decode(data: bytes) -> str:
    """Charset labels are often wrong, so valid UTF-8 outranks them. A bad byte becomes U+FFFD."""
    # "ascii" is the one name that is never forced on damaged bytes, and windows-1252 would fit any.
    return _decoder()(data, user_encodings=["ascii"], exclude_encodings=["windows-1252"]).unicode_markup or ""


@cache
def _decoder() -> "type[UnicodeDammit]":
    from bs4.dammit import UnicodeDammit  # slow to import, and most polls parse nothing

    class Decoder(UnicodeDammit):
        CHARSET_ALIASES = _SUPERSETS

    return Decoder
