"""Bytes to text. The encoding is told from the bytes, since charset labels are often wrong."""

from resiliparse.parse.encoding import bytes_to_str, detect_encoding


def decode(data: bytes) -> str:
    """For feeds and files, which are nearly always UTF-8, and may hold too little but ASCII and emoji to detect it."""
    text = bytes_to_str(data, "utf-8", errors="replace", fallback_encodings=())
    if not (spoilt := text.count("\ufffd") - data.count("\ufffd".encode())):
        return text
    # The detector rules out UTF-8 at one bad byte. Text in another charset is spoilt all over.
    intact = len(text) - len(text.encode("ascii", "ignore")) - spoilt
    return text if intact > 4 * (spoilt - 1) else decode_page(data)


def decode_page(data: bytes) -> str:
    """For regulators' pages: dense Chinese, often in GBK, with titles that the site cuts off within a character."""
    return bytes_to_str(data, _encoding(data), errors="replace", fallback_encodings=())


def _encoding(data: bytes) -> str:
    return str(detect_encoding(data, max_len=0))
