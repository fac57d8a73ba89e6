"""What a text says, without how it was typed. This is what gets hashed."""

import re
import unicodedata

_INVISIBLE = [
    *range(0x20),
    *range(0x7F, 0xA0),
    0xAD,
    0x34F,
    0x180E,
    *range(0x200B, 0x2010),
    *range(0x202A, 0x202F),
    *range(0x2060, 0x206A),
    *range(0xFE00, 0xFE10),
    0xFEFF,
]
# Width and look-alike forms only. NFKC throughout would turn 10²⁵ into 1025 and ① into 1.
_FORMS = [*range(0x2F00, 0x2FD6), *range(0xF900, 0xFB00), *range(0xFE50, 0xFE6C), *range(0xFF01, 0xFFEF)]
_PLAIN = (
    dict.fromkeys(map(chr, _INVISIBLE), "")
    | {chr(code): unicodedata.normalize("NFKC", chr(code)) for code in _FORMS}
    | dict(zip("“”‘’・―", "\"\"''·—", strict=True))
)
_VARIANT = re.compile(f"[{re.escape(''.join(_PLAIN))}]")
_COMMONEST = "，；：（）"


def canonical(text: str) -> str:
    """The text without spacing, line breaks, invisible characters or character width."""
    text = "".join(text.split())
    for mark in _COMMONEST:  # several times faster than leaving them to the pattern
        text = text.replace(mark, _PLAIN[mark])
    return _VARIANT.sub(lambda found: _PLAIN[found[0]], text)
