"""XML from outside: parsed strictly and within limits, with no entity ever expanded, and repaired when it must be."""

import re
from collections.abc import Callable
from html.entities import html5

from lxml import etree
from lxml.etree import _Element as Element

from frontier_assets.model import Cause, SourceError

MAX_TAGS = 1_000_000

_DECLARED_ENTITY = re.compile(r"<!ENTITY\s+([^\s%]+)")
_KEPT_AS_IS = re.compile(r"(<!\[CDATA\[.*?(?:\]\]>|\Z)|<!--.*?(?:-->|\Z))", re.S)
_CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_XML_ENTITIES = {"amp;", "lt;", "gt;", "quot;", "apos;"}


def _html_entity(match: re.Match[str]) -> str:
    if match[1] in _XML_ENTITIES or match[1] not in html5:
        return match[0]
    return "".join(f"&#{ord(character)};" for character in html5[match[1]])


def _allowed_reference(match: re.Match[str]) -> str:
    code = int(match[1], 16) if match[1] else int(match[2])
    allowed = code in {0x9, 0xA, 0xD} or 0x20 <= code < 0xD800 or 0xE000 <= code < 0xFFFE or 0xFFFF < code < 0x110000
    return match[0] if allowed else ""


_REPAIRS: list[tuple[str, re.Pattern[str], str | Callable[[re.Match[str]], str]]] = [
    ("HTML entities", re.compile(r"&(\w+;)"), _html_entity),
    ("bare &", re.compile(r"&(?!(?:amp|lt|gt|quot|apos|#[0-9]{1,8}|#x[0-9a-fA-F]{1,8});)"), "&amp;"),
    ("forbidden character references", re.compile(r"&#(?:x([0-9a-fA-F]+)|([0-9]+));"), _allowed_reference),
    ("bare <", re.compile(r"<(?![A-Za-z_/!?]|\Z)"), "&lt;"),
]


def refuse_entities(prolog: str) -> None:
    """Old feeds declare HTML's own entities, such as nbsp. Any other is refused."""
    if any(f"{name};" not in html5 for name in _DECLARED_ENTITY.findall(prolog)):
        raise SourceError(Cause.MALFORMED, "the document declares XML entities, which are never expanded")


def parse_strictly(text: str) -> Element | None:
    """The root of `text`, which starts at its root element, or None if it is not well-formed."""
    data = text.encode(errors="replace")
    if data.count(b"<") > MAX_TAGS:
        raise SourceError(Cause.TOO_LARGE, f"the document has more than {MAX_TAGS:,} tags")
    parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True, collect_ids=False)
    try:
        return etree.fromstring(data, parser)
    except etree.XMLSyntaxError as error:
        if "Excessive depth" in str(error):
            raise SourceError(Cause.TOO_LARGE, "the document is nested more than 256 deep") from None
        return None


def repair(text: str) -> tuple[str, list[str]]:
    """Mend the usual slips, and name those found. CDATA loses only characters that XML cannot hold."""
    text, controls = _CONTROL.subn("", text)
    made = ["control characters"] if controls else []
    parts = _KEPT_AS_IS.split(text)
    for name, pattern, replacement in _REPAIRS:
        mended = [pattern.sub(replacement, part) for part in parts[::2]]
        if mended != parts[::2]:
            parts[::2] = mended
            made.append(name)
    return "".join(parts), made
