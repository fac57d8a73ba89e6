"""Reads RSS and Atom: strictly and within limits, with no entity ever expanded, and repaired when it must be.

Feeds borrow each other's elements, so one mapping serves every dialect.
"""

import base64
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache
from html import escape
from html.entities import html5
from urllib.parse import urljoin

from lxml import etree
from lxml.etree import _Element as Element
from msgspec.structs import replace

from frontier_assets.model import Cause, SourceError
from frontier_assets.sources.feeds.parse.damaged import read_damaged
from frontier_assets.sources.feeds.parse.records import Feed, FeedEntry, check_count, without_html
from frontier_assets.text.links import web_link
from frontier_assets.text.markdown import text_as_html

# A part of each namespace's address, because publishers misspell the rest.
_PREFIXES = {
    "w3.org/2005/atom": "atom:",
    "purl.org/atom/ns": "atom:",
    "purl.org/dc/": "dc:",
    "modules/content": "content:",
    "itunes.com": "itunes:",
    "yahoo.com/mrss": "media:",
    "prismstandard.org": "prism:",
    "purl.org/rss/1.0/modules": "other:",
    "purl.org/rss/": "",
    "netscape.com": "",
    "userland.com": "",
    "harvard.edu": "",
}
_DIALECTS = {
    "http://www.w3.org/2005/Atom": "Atom 1.0",
    "http://purl.org/atom/ns#": "Atom 0.3",
    "http://my.netscape.com/rdf/simple/0.9/": "RSS 0.90",
    "http://purl.org/rss/1.0/": "RSS 1.0",
}
_CHANNEL_TAGS = ("{*}channel", "{*}Channel", "{*}CHANNEL")
_ITEM_TAGS = ("{*}item", "{*}entry", "{*}Item", "{*}ITEM")
_RDF_ABOUT = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}about"
_ESCAPED_CDATA = re.compile(r"<!\[CDATA\[(.*)\]\]>", re.S)
_TAG_PREFIX = re.compile(r"(</?)[\w.-]+:")

_PUBLISHED = ("pubdate", "atom:published", "atom:issued", "published", "dc:date", "dc:issued", "atom:created")
_PUBLISHED_RARELY = ("dc:created", "prism:publicationdate", "prism:coverdate", "date")
_UPDATED = ("atom:updated", "atom:modified", "dc:modified", "updated", "lastbuilddate")
_SUMMARY = ("description", "atom:summary", "summary", "dc:description", "media:description", "itunes:summary")
_CONTENT = ("content:encoded", "atom:content", "content", "fulltext", "body")
MAX_TAGS = 1_000_000

_ROOT = re.compile(
    r"<!--.*?(?:-->|\Z)|<(?P<name>(?:\w{1,20}:)?(?:rss|feed|rdf)|channel|entry|html|body)(?![\w:-])", re.I | re.S
)
_PROLOG = re.compile(r"\s*(?:<[?!]|\Z)")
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


def read_xml(text: str) -> Feed[str]:
    """Read the document as it is, or else repaired, or else with feedparser. The notes say which."""
    start = next((match for match in _ROOT.finditer(text) if match["name"]), None)
    if start is None or start["name"].lower() in {"html", "body"}:
        is_page = start or text[:15].lower() == "<!doctype html>"
        raise SourceError(Cause.NOT_A_FEED, "a web page came instead of a feed" if is_page else "the reply is no feed")
    prolog, document = text[: start.start()], text[start.start() :]
    # Old feeds declare HTML's own entities, such as nbsp. Any other is refused.
    if any(f"{name};" not in html5 for name in _DECLARED_ENTITY.findall(prolog)):
        raise SourceError(Cause.MALFORMED, "the document declares XML entities, which are never expanded")
    notes = [] if _PROLOG.match(prolog) else ["repaired: text before the feed"]
    if (root := _parse_strictly(document)) is not None:
        return _feed(root, notes)

    document, repairs = _repair(document)
    notes += [f"repaired: {name}" for name in repairs]
    whole, end, after = document.rpartition(f"</{start['name']}>")
    if end and after.strip():
        document = whole + end
        notes.append("repaired: text after the feed")
    if (root := _parse_strictly(document)) is not None:
        return _feed(root, notes)

    cut_off = not end and not document.rstrip().endswith("</channel>")
    return replace(read_damaged(document), notes=[*notes, "ill-formed XML"], cut_off=cut_off)


def _parse_strictly(text: str) -> Element | None:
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


def _repair(text: str) -> tuple[str, list[str]]:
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


class _Fields:
    """An element's children by name, whatever their letter case and whichever prefix the feed chose."""

    def __init__(self, parent: Element, own_prefix: str) -> None:
        self._by_name: dict[str, list[Element]] = {}
        self._add(parent, str(parent.tag), own_prefix)

    def _add(self, parent: Element, owner: str, own_prefix: str) -> None:
        for child in parent:
            name = _name(str(child.tag), owner, own_prefix)
            self._by_name.setdefault(name, []).append(child)
            if name == "media:group":
                self._add(child, owner, own_prefix)

    def all(self, *names: str) -> list[Element]:
        found = []
        for name in names:
            if name in self._by_name:
                found += self._by_name[name]
        return found

    def text(self, *names: str) -> str | None:
        return next(filter(None, map(_text, self.all(*names))), None)


@lru_cache(maxsize=2048)
def _name(tag: str, owner: str, own_prefix: str) -> str:
    namespace, _, local = tag.lower().rpartition("}")
    if namespace in {"", owner.lower().rpartition("}")[0]}:
        return own_prefix + local
    return next((prefix for part, prefix in _PREFIXES.items() if part in namespace), "other:") + local


def _feed(root: Element, notes: list[str]) -> Feed[str]:
    is_atom = etree.QName(root).localname.lower() in {"feed", "entry"}
    prefix = "atom:" if is_atom else ""
    channels = list(root.iterchildren(*_CHANNEL_TAGS)) or [root]
    channel = channels[0]
    # RSS 1.0 puts its items beside the channel, and a few feeds wrap theirs in an element of their own.
    items = [item for one in channels for item in one.iterchildren(*_ITEM_TAGS)] or list(root.iter(*_ITEM_TAGS))
    check_count(items)
    head = _Fields(channel, prefix)
    author = _author(head) if is_atom else None
    declared = _declared(root, channel)
    return Feed(
        dialect=_dialect(declared, is_atom, items),
        dialect_declared=declared,
        title=_title(head),
        link=_link(head),
        entries=[_entry(item, author) for item in items],
        notes=notes,
    )


def _declared(root: Element, channel: Element) -> str | None:
    if known := _DIALECTS.get(etree.QName(channel).namespace or ""):
        return known
    version = root.get("version", "").strip()[:10]
    return f"{'Atom' if channel is root else 'RSS'} {version}" if version else None


def _dialect(declared: str | None, is_atom: bool, items: list[Element]) -> str:
    """What the entries are, which is not always what the root says."""
    if items and etree.QName(items[0]).localname == "entry":
        return declared if is_atom and declared == "Atom 0.3" else "Atom 1.0"
    if declared in {"RSS 0.90", "RSS 1.0"}:
        return declared
    if declared in {"RSS 0.91", "RSS 0.92"} and not any(item.find("guid") is not None for item in items):
        return declared
    return "RSS 2.0"


def _entry(item: Element, feed_author: str | None) -> FeedEntry[str]:
    fields = _Fields(item, "atom:" if str(item.tag).endswith("entry") else "")
    identifier = fields.text("guid", "atom:id") or item.get(_RDF_ABOUT) or fields.text("id")
    is_permalink = all(guid.get("isPermaLink", "").lower() != "false" for guid in fields.all("guid"))
    categories = (tag.get("term") or _text(tag) for tag in fields.all("category", "atom:category", "dc:subject"))
    return FeedEntry(
        id=identifier,
        title=_title(fields),
        link=_link(fields) or (web_link(identifier) if is_permalink else None),
        author=_author(fields) or feed_author,
        published=fields.text(*_PUBLISHED, *_PUBLISHED_RARELY),
        updated=fields.text(*_UPDATED),
        summary=next(filter(None, map(_html, fields.all(*_SUMMARY))), ""),
        content=next(filter(None, map(_html, fields.all(*_CONTENT))), ""),
        categories=tuple(map(without_html, categories)),
        enclosure=next(filter(None, _enclosures(fields)), None),
    )


def _text(element: Element) -> str:
    text = ("".join(element.itertext()) if len(element) else element.text or "").strip()
    # Some generators write the CDATA marks themselves, and their XML library then escapes them.
    return wrapped[1].strip() if (wrapped := _ESCAPED_CDATA.fullmatch(text)) else text


def _is_plain(element: Element) -> bool:
    """Atom says whether a field is HTML. RSS does not."""
    tag = str(element.tag)
    default = "text" if "2005/Atom" in tag or "/mrss" in tag else ""
    return element.get("type", default) in {"text", "plain", "text/plain"}


def _title(fields: _Fields) -> str:
    for element in fields.all("title", "atom:title", "dc:title", "media:title", "itunes:title"):
        if text := _text(element):
            return text if _is_plain(element) or element.get("type") == "xhtml" else without_html(text)
    return ""


def _html(element: Element) -> str:
    if len(element):
        markup = "".join(etree.tostring(child, encoding="unicode", method="html") for child in element)
        return escape(element.text or "", quote=False) + _TAG_PREFIX.sub(r"\1", markup).replace("</br>", "")
    text = _text(element)
    kind = element.get("type", "")
    if "/" in kind and not kind.startswith("text/") and not kind.endswith("xml"):
        return ""  # a picture or a sound
    if element.get("mode") == "base64":
        try:
            text = base64.b64decode(text).decode(errors="replace")
        except ValueError:
            return ""
    # Many feeds leave out type="html".
    return text_as_html(text) if _is_plain(element) and (kind or "</" not in text) else text


def _link(fields: _Fields) -> str | None:
    if link := fields.text("link"):
        return link
    pages = [link for link in fields.all("link", "atom:link") if link.get("rel", "alternate") in {"alternate", ""}]
    pages.sort(key=lambda link: "html" not in link.get("type", "html"))
    return next(filter(None, map(_href, pages)), None)


def _href(link: Element) -> str:
    href = (link.get("href") or link.text or "").strip()
    if href and not href.startswith(("http://", "https://")) and (base := link.base):
        with suppress(ValueError):
            return urljoin(base, href)
    return href


def _author(fields: _Fields) -> str | None:
    for name in ("dc:creator", "atom:author", "author", "itunes:author"):
        names = [person.findtext("{*}name") or _text(person) for person in fields.all(name)]
        if names := [name.strip() for name in names if name.strip()]:
            return without_html(", ".join(dict.fromkeys(names)))
    return None


def _enclosures(fields: _Fields) -> Iterator[str | None]:
    yield from (enclosure.get("url") for enclosure in fields.all("enclosure"))
    yield from (_href(link) for link in fields.all("atom:link") if link.get("rel") == "enclosure")
    yield from (media.get("url") for media in fields.all("media:content"))
