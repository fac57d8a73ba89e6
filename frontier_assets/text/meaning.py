"""One form for texts that differ only in how they were typed. This is what gets hashed and compared."""

import re
import unicodedata

_INVISIBLE = r"\x00-\x1f\x7f-\x9f\xad\u034f\u180e\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufe00-\ufe0f\ufeff"
# Width and look-alike forms only. NFKC throughout would turn 10²⁵ into 1025 and ① into 1.
_FORMS = [*range(0x2F00, 0x2FD6), *range(0xF900, 0xFB00), *range(0xFE50, 0xFE6C), *range(0xFF01, 0xFFEF)]
_PLAIN = {chr(code): unicodedata.normalize("NFKC", chr(code)) for code in _FORMS}
_PLAIN.update(zip("“”‘’・―", "\"\"''·—", strict=True))
_VARIANT = re.compile(f"[{_INVISIBLE}{re.escape(''.join(_PLAIN))}]")
_COMMONEST = "，；：（）"


def canonical(text: str) -> str:
    """The text without spacing, line breaks, invisible characters or character width."""
    text = "".join(text.split())
    for mark in _COMMONEST:  # several times faster than leaving them to the pattern
        text = text.replace(mark, _PLAIN[mark])
    return _VARIANT.sub(lambda found: _PLAIN.get(found[0], ""), text)
