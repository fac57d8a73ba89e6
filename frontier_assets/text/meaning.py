"""What a text says, without how it was typed. This is what gets hashed."""

import re

_BLANK = "\\s\x00-\x1f\x7f-\x9f\xad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufe00-\ufe0f\ufeff"
_BLANKS = re.compile(f"[{_BLANK}]+")
# Not NFKC, which would turn 10²⁵ into 1025 and ① into 1.
_PLAIN = {chr(code): chr(code - 0xFEE0) for code in range(0xFF01, 0xFF5F)}
_VARIANT = re.compile(f"[{re.escape(''.join(_PLAIN))}]")


def canonical(text: str) -> str:
    """The text without spacing, line breaks, invisible characters or character width."""
    return _VARIANT.sub(lambda found: _PLAIN[found[0]], _BLANKS.sub("", text))
