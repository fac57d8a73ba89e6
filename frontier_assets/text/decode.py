"""Bytes to text. The encoding is told from the bytes, since charset labels are often wrong."""

from resiliparse.parse.encoding import bytes_to_str, detect_encoding


def decode(data: bytes) -> str:
    """For feeds and files, which are nearly always UTF-8, and may hold too little but ASCII and emoji to detect it."""
    return bytes_to_str(data, "utf-8", errors="replace", fallback_encodings=map(_encoding, [data]))


def decode_page(data: bytes) -> str:
    """For regulators' pages: dense Chinese, often in GBK, with titles that the site cuts off within a character."""
    return bytes_to_str(data, _encoding(data), errors="replace", fallback_encodings=())


def _encoding(data: bytes) -> str:
    return str(detect_encoding(data, max_len=0))
