"""Maps well-formed RSS and Atom to the record. Feeds borrow each other's elements, so one mapping serves all."""

import base64
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from html import escape
from urllib.parse import urljoin

from lxml import etree
from lxml.etree import _Element as Element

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
        return [element for name in names if name in self._by_name for element in self._by_name[name]]

    def text(self, *names: str) -> str | None:
        for element in self.all(*names):
            if text := _text(element):
                return text
        return None


@lru_cache(maxsize=2048)
def _name(tag: str, owner: str, own_prefix: str) -> str:
    namespace, _, local = tag.lower().rpartition("}")
    if namespace in {"", owner.lower().rpartition("}")[0]}:
        return own_prefix + local
    return next((prefix for part, prefix in _PREFIXES.items() if part in namespace), "other:") + local


def read_xml(root: Element) -> Feed[str]:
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
