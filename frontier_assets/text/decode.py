"""Bytes to text."""

from charset_normalizer import from_bytes


def decode(data: bytes, content_type: str = "") -> str:
    return str(from_bytes(data).best() or "")
