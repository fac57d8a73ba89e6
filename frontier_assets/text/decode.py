"""Bytes to text."""

from typing import cast

from resiliparse.parse.encoding import bytes_to_str, detect_encoding


def decode(data: bytes) -> str:
    """The encoding is told from the bytes, since charset labels are often wrong. A bad byte becomes U+FFFD."""
    return bytes_to_str(data, cast(str, detect_encoding(data, max_len=0)), errors="replace", fallback_encodings=())
