"""Where a page's links lead, as a browser would follow them, and which of them are files."""

import re
from functools import cached_property
from string import punctuation
from urllib.parse import parse_qs, quote, unquote, urlsplit

from selectolax.lexbor import LexborHTMLParser, LexborNode

from frontier_assets.readers.html import dates, markup, words
from frontier_assets.readers.html.records import Attachment
from frontier_assets.text.links import is_walled, web_link
from frontier_assets.text.plain import one_line

_FILE_ADDRESS = re.compile(
    rf"{markup.FILE_NAME.pattern}|down(?:load)?_?(?:file|attach)|file_?down|get_?(?:file|attach)"
    r"|[?&](?:file|attach(?:ment)?)_?(?:id|path|name|url)="
    r"|/(?:down(?:load)?|attach(?:ment)?s?)(?:\.\w+)?(?:\?|/(?![^?]{0,200}\.s?html?\b).)",
    re.I | re.ASCII,
)
_ADDRESS_ATTRIBUTES = ("pdfsrc", "fileurl", "href", "data-href", "data-url", "data-src", "src", "data")
_LAZY_ATTRIBUTES = ("data-src", "data-original", "data-lazy-src", "data-echo", "lazy-src", "src")
_QUOTED_ADDRESS = re.compile(r"""["']([^\s<>"']*(?:/|\.(?:s?html?|jsp|aspx?|php|pdf|docx?))[^\s<>"']*)["']""")
_CALL = re.compile(r"""(\w{1,60})\(\s*["']?([\w-]+)""")
_REDIRECT = re.compile(
    r"""<meta[^<>]{0,100}content=["']?\d+ ?; ?url ?= ?'?([^"'>\s]+)"""
    r"""|location(?:(?:\.href)?\s*=\s*|\.(?:replace|assign)\(\s*)["']([^"'\s]+)["'](?!\s*\+)""",
    re.I,
)
_CHARSET = re.compile(r"""<meta[^<>]{0,100}charset=["']?(gb|big5)""", re.I)
_LABEL = re.compile(
    r"^[\s·•|]*(?:(?:相关)?附 ?(?:[件录表] ?(?:下载)? ?[\d一二三四五六七八九十]* ?[:：.．、]?|[:：]) ?)?"
    r"(?:[(（]?\d\d? ?[.．、)）|](?!\d\D) ?)?"
)
_FIGURES = re.compile(
    r" ?[(（\[【](?=[^()（）\[\]【】]{0,30}?(?:\d ?(?i:[KMG]i?B?|B|字节)\b|下载|浏览))[^()（）\[\]【】]{1,60}[)）\]】]"
)
_MOST_FUNCTIONS = 20


class Links:
    """The addresses on one page."""

    def __init__(self, html: str, tree: LexborHTMLParser, url: str):
        self.html, self.url, self.base = html, url, markup.base_url(tree, url)
        self._templates: dict[str, str] = {}

    def resolve(self, address: str) -> str | None:
        path, mark, query = address.partition("?")
        if not query.isascii() and self._charset:  # a browser sends a query in the page's own encoding
            query = quote(query, punctuation, self._charset, "replace")
        return web_link(path + mark + query, self.base)

    def target(self, link: LexborNode) -> str | None:
        """Where a link, frame or player leads, by an attribute or by a script."""
        attributes = link.attributes
        for name in _ADDRESS_ATTRIBUTES:
            value = (attributes.get(name) or "").strip()
            if value and (value[0] != "#" or value.startswith("#/")) and (url := self.resolve(value)):
                return url
        script = f"{attributes.get('onclick') or ''} {attributes.get('href') or ''}"[:500]
        if quoted := [found for found in _QUOTED_ADDRESS.findall(script) if not dates.DAY.fullmatch(found)]:
            return self.resolve(max(quoted, key=lambda found: ("/" in found, found.isascii())))  # not a file's name
        call = _CALL.search(script)
        return self.resolve(self._template(call[1]).format(call[2])) if call else None

    def picture(self, image: LexborNode) -> str | None:
        """A picture's address, or None for an icon. One that loads lazily has only a placeholder in `src`."""
        attributes = image.attrs
        address = next(filter(None, map(attributes.sget, _LAZY_ATTRIBUTES)), "")
        width = attributes.sget("width").removesuffix("px")
        described = " ".join([address[:300], *map(attributes.sget, ("class", "id", "alt"))]).lower()
        is_icon = (width.isdecimal() and len(width) < 3) or words.ICON_NAME.search(described)
        return None if is_icon else self.resolve(address)

    def file(self, link: LexborNode, beside: str = "", *, is_labelled: bool = False) -> Attachment | None:
        """The file that a link leads to, if any. A labelled link is a file whatever its address.

        `beside` is the text of the link's line outside links.
        """
        attributes, shown = link.attributes, link.text() if link.tag == "a" else ""
        is_called_file = "download" in attributes or "pdfsrc" in attributes or "pdf" in (attributes.get("type") or "")
        is_named = markup.FILE_NAME.search(shown) or _FIGURES.search(shown + beside)
        addresses = " ".join(filter(None, attributes.values()))[:2000]
        may_be_file = is_labelled or is_called_file or is_named or _FILE_ADDRESS.search(addresses)
        if not may_be_file or not (url := self.target(link)) or is_walled(url):
            return None
        after_host = url.partition("//")[2].partition("/")[2]
        is_file = is_called_file or _FILE_ADDRESS.search(f"/{after_host} ")
        if not is_file and (url.endswith("/") or not (is_labelled or (is_named and not is_web_page(url)))):
            return None
        url = _behind_viewer(url)
        return Attachment(_name(url, shown, attributes.get("title") or "", beside), url)

    def redirect(self) -> str | None:
        """Where a meta refresh or a script sends the visitor."""
        found = _REDIRECT.search(self.html)
        url = self.resolve((found[1] or found[2]).replace("&amp;", "&")) if found else None
        return url if url != self.url else None

    def frame(self, node: LexborNode) -> str | None:
        """A frame's address, or None if it holds a menu, a share button, a counter or the like."""
        url, height = self.target(node), node.attrs.sget("height").removesuffix("px")
        is_small = height.isdecimal() and len(height) < 3 and height != "0"  # a script sizes those that start at 0
        described = f"{markup.names(node)} {node.attrs.sget('name')} {urlsplit(url).path if url else ''}".lower()
        return None if is_small or words.is_aside_name(described) or url == self.url else url

    @cached_property
    def _charset(self) -> str | None:
        declared = _CHARSET.search(self.html, 0, 4000)
        return {"gb": "gb18030", "big5": "big5"}[declared[1].lower()] if declared else None

    def _template(self, function: str) -> str:
        """The address that a function such as `function show(id) { location = "/detail/" + id }` builds."""
        if function not in self._templates and len(self._templates) < _MOST_FUNCTIONS:
            found = re.search(
                rf"""function\s+{function}\s*\(\s*(\w+)[^}}]{{0,400}}?["']([^"'\s{{}}]{{0,200}}[/=_])["']\s*\+\s*\1\b"""
                r"""(?:\s*\+\s*["'](\.\w+))?""",
                self.html,
            )
            self._templates[function] = f"{found[2]}{{}}{found[3] or ''}" if found else ""
        return self._templates.get(function, "")


def is_web_page(address: str) -> bool:
    return address.endswith((".html", ".htm", ".shtml"))


def without_figures(text: str) -> str:
    """Drops the sizes and download counts in brackets that follow a file's name."""
    return _FIGURES.sub(lambda found: found[0] if words.unknown_part(found[0]) else "", text)


def only_names_files(unlinked: str, files: list[Attachment]) -> bool:
    """Whether a line's other text adds nothing, as in "附件1：<link>（23 KB）" or "草案.pdf <link>下载</link>"."""
    for file in files:
        unlinked = unlinked.replace(file.name, "")
    return not words.unknown_part(_LABEL.sub("", unlinked, count=1))


def _behind_viewer(url: str) -> str:
    parts = urlsplit(url)
    if "view" in parts.path.lower() or "pdfjs" in parts.path:
        query = parse_qs(parts.query)
        for shown in (*query.get("file", ()), *query.get("url", ()), *query.get("src", ())):
            if "/" in shown or markup.FILE_NAME.search(shown):
                return web_link(shown, url) or url
    return url.partition("#")[0]


def _name(url: str, shown: str, tooltip: str, beside: str) -> str:
    for text in (shown, tooltip, "" if "，" in beside or "。" in beside else beside):
        name = _LABEL.sub("", without_figures(one_line(text[:300])), count=1).strip()
        if (extension := markup.FILE_NAME.search(name)) and not words.unknown_part(name[extension.end() :]):
            name = name[: extension.end()]
        if words.unknown_part(name):
            return name
    parts = urlsplit(url)
    return one_line(parse_qs(parts.query).get("fText", [unquote(parts.path.rpartition("/")[2])])[0] or shown)
