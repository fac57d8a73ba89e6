"""Which links on a page lead to files, and what the files are called."""

import re
from dataclasses import dataclass
from urllib.parse import parse_qs, unquote, urlsplit

from frontier_assets.text import chrome
from frontier_assets.text.links import web_link
from frontier_assets.text.outline import Link, LinkedLine

_EXTENSION = r"\.(?:pdf|docx?|wps|ofd|rtf|txt|xlsx?|et|csv|pptx?|zip|rar|7z)(?![\w/])"
_FILE_NAME = re.compile(_EXTENSION, re.I | re.ASCII)
_FILE_ADDRESS = re.compile(
    rf"{_EXTENSION}|down(?:load)?_?(?:file|attach)|file_?down|get_?(?:file|attach)|[?&](?:file|attach(?:ment)?)_?(?:id|path|name|url)="
    r"|/(?:down(?:load)?|attach(?:ment)?s?)(?:\.\w+)?(?:\?|/(?!.*\.s?html?$).)",
    re.I | re.ASCII,
)
_PAGE = re.compile(r"\.s?html?$|/$")
_QUOTED_PATH = re.compile(r"""["']([^"'\s]*/[^"']+)["']""")
_ADDRESS_ATTRIBUTES = ("fileurl", "href", "src", "data", "data-url", "data-src")
_LABEL = re.compile(
    r"^[\s·•|]*(?:(?:相关)?附\s*[件录表]?\s*(?:下载)?\s*[\d一二三四五六七八九十]*\s*[:：.．、]?\s*)?(?:[(（]?\d\d?\s*[.．、)）|]\s*)?"
)
_BRACKETED = re.compile(r"\s*[(（\[【]([^()（）\[\]【】]{1,60})[)）\]】]")
_FIGURES = re.compile(r"(?i:\d\s*(?:[KMG]i?B?|B|字节)(?![a-z]))|下载|浏览|点击")


@dataclass(frozen=True, slots=True)
class Attachment:
    name: str
    url: str


def attachments_in(line: LinkedLine, base: str, *, every_link: bool = False) -> list[Attachment]:
    return [
        Attachment(_name(link, line, url), url)
        for link in line.links
        if (url := _address(link, base)) and (every_link or _is_file(link, line, url))
    ]


def only_lists_files(line: LinkedLine) -> bool:
    """Whether a line with a file in it says nothing else, as in "附件1：<link>（23 KB）"."""
    rest = _unlabelled(line.unlinked.replace("附件", ""))
    if chrome.is_filler(rest):
        return True
    return "。" not in rest and all(chrome.is_filler(link.text) for link in line.links) and len(rest) < 100


def without_figures(text: str) -> str:
    """Drops the sizes and download counts in brackets that follow a file's name."""
    return _BRACKETED.sub(lambda part: "" if _FIGURES.search(part[1]) and chrome.is_filler(part[1]) else part[0], text)


def _address(link: Link, base: str) -> str | None:
    attributes = link.node.attrs
    for name in _ADDRESS_ATTRIBUTES:
        if (value := attributes.sget(name)) and not value.startswith("#") and (url := web_link(value, base)):
            return _behind_viewer(url)
    scripted = _QUOTED_PATH.search((attributes.sget("onclick") + attributes.sget("href"))[:2000])
    return web_link(scripted[1], base) if scripted else None


def _behind_viewer(url: str) -> str:
    parts = urlsplit(url)
    if parts.query and re.search("view|pdfjs", parts.path, re.I):
        query = parse_qs(parts.query)
        for shown in (*query.get("file", ()), *query.get("url", ()), *query.get("src", ())):
            if "/" in shown or _FILE_NAME.search(shown):
                return web_link(shown, url) or url
    return url.partition("#")[0]


def _is_file(link: Link, line: LinkedLine, url: str) -> bool:
    attributes = link.node.attrs
    if _FILE_ADDRESS.search(url, url.find("/", 8)) or "download" in attributes or "pdf" in attributes.sget("type"):
        return True
    is_called_one = _FILE_NAME.search(link.text) or (link.text and line.text.startswith("附件"))
    return bool(is_called_one) and not _PAGE.search(url)


def _name(link: Link, line: LinkedLine, url: str) -> str:
    for words in (link.text, link.node.attrs.sget("title"), line.unlinked):
        name = _unlabelled(without_figures(words))
        if extension := _FILE_NAME.search(name):
            name = name if not chrome.is_filler(name[extension.end() :]) else name[: extension.end()]
        if not chrome.is_filler(name) and "。" not in name:
            return name
    parts = urlsplit(url)
    return parse_qs(parts.query).get("fText", [unquote(parts.path.rpartition("/")[2])])[0] or link.text


def _unlabelled(text: str) -> str:
    return _LABEL.sub("", text[:300], count=1).strip()
