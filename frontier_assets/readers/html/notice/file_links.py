"""Which links on a page lead to files, and what the files are called."""

import re
from collections.abc import Iterable
from urllib.parse import parse_qs, unquote, urlsplit

from selectolax.lexbor import LexborNode

from frontier_assets.readers.html import boilerplate
from frontier_assets.readers.html.records import Attachment
from frontier_assets.text.links import is_walled, web_link
from frontier_assets.text.plain import one_line

__all__ = ["Attachment"]

_EXTENSION = r"\.(?:pdf|docx?|wps|ofd|rtf|txt|xlsx?|et|csv|pptx?|zip|rar|7z)(?![\w/])"
FILE_NAME = re.compile(_EXTENSION, re.I | re.ASCII)
_FILE_ADDRESS = re.compile(
    rf"{_EXTENSION}|down(?:load)?_?(?:file|attach)|file_?down|get_?(?:file|attach)"
    r"|[?&](?:file|attach(?:ment)?)_?(?:id|path|name|url)="
    r"|/(?:down(?:load)?|attach(?:ment)?s?)(?:\.\w+)?(?:\?|/(?![^?]{0,200}\.s?html?\b).)",
    re.ASCII,
)
_FILE_WORDS = ("pdf", "doc", "wps", "ofd", "xls", "zip", "rar", "down", "file", "attach")
_QUOTED_PATH = re.compile(r"""["']([^"'\s/]*/[^"']+)["']""")
_ADDRESS_ATTRIBUTES = ("fileurl", "href", "src", "data", "data-url", "data-src")
_LABEL = re.compile(
    r"^[\s·•|]*(?:(?:相关)?附 ?(?:[件录表] ?(?:下载)? ?[\d一二三四五六七八九十]* ?[:：.．、]?|[:：]) ?)?"
    r"(?:[(（]?\d\d? ?[.．、)）|](?!\d\D) ?)?"
)
_BRACKETED = re.compile(r" ?[(（\[【]([^()（）\[\]【】]{1,60})[)）\]】]")
_SIZE = re.compile(r"(?i:\d ?(?:[KMG]i?B?|B|字节))[)）\]】,，]")
_FIGURES = re.compile(r"(?i:\d ?(?:[KMG]i?B?|B|字节)(?![a-z]))|下载|浏览|点击")


def attachments_in(
    links: Iterable[LexborNode], base: str, line: str = "", unlinked: str = "", *, every_link: bool = False
) -> list[Attachment]:
    """The files among a line's anchors and embedded viewers. `unlinked` is the line's text outside them."""
    found = []
    for link in links:
        address = _address(link)
        if (every_link or _is_file(link, address, line)) and (url := web_link(address, base)) and not is_walled(url):
            url = _behind_viewer(url)
            found.append(Attachment(_name(link, unlinked, url), url))
    return found


def is_web_page(address: str) -> bool:
    return address.endswith((".html", ".htm", ".shtml"))


def mentions_files(links: Iterable[LexborNode]) -> bool:
    """A quick test that errs towards yes."""
    addresses = " ".join([link.attrs.sget("href") for link in links]).lower()
    return any(word in addresses for word in _FILE_WORDS)


def only_names_files(text: str, unlinked: str, files: Iterable[Attachment]) -> bool:
    """Whether a line says nothing else, as in "附件1：<link>（23 KB）" or "草案.pdf <link>下载</link>"."""
    rest = without_figures(unlinked)
    for file in files:
        rest = rest.replace(file.name, "")
    is_sentence = text.endswith("。") and bool(rest.strip("。 ")) and "附件" not in rest
    return not is_sentence and boilerplate.is_filler(_unlabelled(rest).replace("附件", ""))


def without_figures(text: str) -> str:
    """Drops the sizes and download counts in brackets that follow a file's name."""
    return _BRACKETED.sub(
        lambda part: "" if _FIGURES.search(part[1]) and boilerplate.is_filler(part[1]) else part[0], text
    )


def _address(link: LexborNode) -> str:
    attributes = link.attributes
    for name in _ADDRESS_ATTRIBUTES:
        if (value := attributes.get(name)) and not value.startswith(("#", "javascript:")):
            return value
    scripted = _QUOTED_PATH.search(f"{attributes.get('onclick')} {attributes.get('href')}"[:1000])
    return scripted[1] if scripted else ""


def _is_file(link: LexborNode, address: str, line: str) -> bool:
    if not address:
        return False
    if _FILE_ADDRESS.search(address[:2000].lower()) or "download" in link.attrs or "pdf" in link.attrs.sget("type"):
        return True
    if link.tag != "a" or address.endswith("/"):
        return False
    if line.startswith("附件"):
        return True
    return not is_web_page(address) and bool(FILE_NAME.search(link.text()) or (len(line) < 80 and _SIZE.search(line)))


def _behind_viewer(url: str) -> str:
    parts = urlsplit(url)
    if parts.query and re.search("view|pdfjs", parts.path, re.I):
        query = parse_qs(parts.query)
        for shown in (*query.get("file", ()), *query.get("url", ()), *query.get("src", ())):
            if "/" in shown or FILE_NAME.search(shown):
                return web_link(shown, url) or url
    return url.partition("#")[0]


def _name(link: LexborNode, unlinked: str, url: str) -> str:
    shown = one_line(link.text()) if link.tag == "a" else ""
    for words in (shown, link.attrs.sget("title"), unlinked):
        name = _unlabelled(without_figures(one_line(words[:300])))
        if (extension := FILE_NAME.search(name)) and boilerplate.is_filler(name[extension.end() :]):
            name = name[: extension.end()]
        if not boilerplate.is_filler(name) and (words is not unlinked or not re.search("[，。]", name)):
            return name
    parts = urlsplit(url)
    return one_line(parse_qs(parts.query).get("fText", [unquote(parts.path.rpartition("/")[2])])[0]) or shown


def _unlabelled(text: str) -> str:
    return _LABEL.sub("", text, count=1).strip()
