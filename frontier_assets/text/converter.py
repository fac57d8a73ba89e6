"""The libraries that clean HTML and convert it to Markdown. Call them through `markdown.to_markdown`."""

import re
from dataclasses import asdict, replace
from html import unescape
from typing import Any

import html_to_markdown
import nh3
from html_to_markdown import ConversionError, ConversionOptions, convert

from frontier_assets.text.links import web_link

_CLEANING: dict[str, Any] = {
    "clean_content_tags": {"script", "style", "title", "template", "iframe", "noembed", "noframes", "svg"},
    "tags": nh3.ALLOWED_TAGS | {"section", "main", "address", "tfoot"},
    "attributes": {
        "a": {"href"},
        "img": {"src", "alt"},
        "ol": {"start"},
        "td": {"colspan", "rowspan"},
        "th": {"colspan", "rowspan"},
    },
    "url_schemes": {"http", "https", "mailto"},
    "link_rel": None,
}
_CLEANER = nh3.Cleaner(**_CLEANING)
_NAMED = ConversionOptions(extract_metadata=False, compact_tables=True, highlight_style="none", sup_symbol="^")
# Given by name, each choice would be looked up in its enum at every call, which takes as long as converting a post.
_OPTIONS = replace(
    _NAMED,
    **{
        option: enum(value)
        for option, value in asdict(_NAMED).items()
        if isinstance(value, str) and (enum := getattr(html_to_markdown, option.title().replace("_", ""), None))
    },
)
_RELATIVE_LINK = re.compile(r'="(?:(?<=href=")|(?<=src="))(?!https?://)')
_IMAGE_WITHOUT_ADDRESS = re.compile(r'<img(?: alt="[^"]*")?>')
# Macs get version 3 of the converter, as 4 has no wheels for most of them. It would let text pass for links and tags.
_CONVERTER_ESCAPES = not html_to_markdown.__version__.startswith("3.")
# So these marks pass through it as noncharacters, and are escaped afterwards.
_STAND_INS = {mark: chr(0xFDD0 + place) for place, mark in enumerate(("\\", "[", "]", "`", "&lt;", "<"))}
_ESCAPED = {ord(stand_in): f"\\{unescape(mark)}" for mark, stand_in in _STAND_INS.items()}
_MARK = re.compile(r"[\\\[\]`<]|&lt;")
_TEXT_OR_ALT = re.compile(r'<(?:[^">]|(?<! alt=)"[^"]*")*+(?:"(?P<alt>[^"]*)"(?:[^">]|"[^"]*")*+)?>|(?P<text>[^<]+)')


def convert_html(html: str, base_url: str | None) -> str:
    html = _IMAGE_WITHOUT_ADDRESS.sub("", _clean(html, base_url))
    try:
        return _convert(html)
    except ConversionError:
        return _convert(nh3.clean(html, tags=set()))


def _clean(html: str, base_url: str | None) -> str:
    html = _CLEANER.clean(html)
    if not _RELATIVE_LINK.search(html):
        return html
    base_url = web_link(base_url)
    try:
        return nh3.clean(html, **_CLEANING, url_relative=("rewrite_with_base", base_url) if base_url else "deny")
    except ValueError:  # no link can start at that address
        return _clean(html, None)


def _convert(html: str) -> str:
    if _CONVERTER_ESCAPES:
        return (convert(html, _OPTIONS).content or "").strip()
    return (convert(_TEXT_OR_ALT.sub(_with_stand_ins, html), _OPTIONS).content or "").strip().translate(_ESCAPED)


def _with_stand_ins(found: re.Match[str]) -> str:
    if not found.lastgroup:
        return found[0]
    start, end = found.span(found.lastgroup)
    text = _MARK.sub(lambda mark: _STAND_INS[mark[0]], found[found.lastgroup])
    return found.string[found.start() : start] + text + found.string[end : found.end()]
