"""HTML to Markdown that holds no raw HTML and only web and mail links, and plain text to Markdown and back."""

import re
from collections.abc import Sequence
from dataclasses import asdict, replace
from html import escape, unescape
from typing import Any
from urllib.parse import quote

import html_to_markdown
import nh3
from html_to_markdown import ConversionError, ConversionOptions, convert

from frontier_assets.text.links import web_link
from frontier_assets.text.nesting import is_tangled
from frontier_assets.text.plain import one_line, printable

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
_MARKUP = re.compile(r"[<&\[\]\\`#>~|\n\r]|^[-+*=\d]")
_RELATIVE_LINK = re.compile(r'="(?:(?<=href=")|(?<=src="))(?!https?://)')
_IMAGE_WITHOUT_ADDRESS = re.compile(r'<img(?: alt="[^"]*")?>')
_TAG = re.compile(r"</?[a-zA-Z][^<>]*>")
# Macs get version 3 of the converter, as 4 has no wheels for most of them. It would let text pass for links and tags.
_CONVERTER_ESCAPES = not html_to_markdown.__version__.startswith("3.")
# So these marks pass through it as noncharacters, and are escaped afterwards.
_STAND_INS = {mark: chr(0xFDD0 + place) for place, mark in enumerate(("\\", "[", "]", "`", "&lt;", "<"))}
_ESCAPED = {ord(stand_in): f"\\{unescape(mark)}" for mark, stand_in in _STAND_INS.items()}
_MARK = re.compile(r"[\\\[\]`<]|&lt;")
_TEXT_OR_ALT = re.compile(r'<(?:[^">]|(?<! alt=)"[^"]*")*+(?:"(?P<alt>[^"]*)"(?:[^">]|"[^"]*")*+)?>|(?P<text>[^<]+)')
_DEEPEST = 2000

_TARGET = r"\((?:<[^<>\n]*>|(?:\\.|[^\\()\n]|\([^()\n]*\))*+)\)"
_LABEL = r"\[((?:\\.|[^\\\[\]])*+)\]"
_IMAGE = re.compile(rf"!{_LABEL}{_TARGET}")
_LINK = re.compile(rf"\[(?<!\\\[){_LABEL[2:]}{_TARGET}")
_LINE_MARKS = re.compile(r"\n(?:(?:[ >]*(?:#{1,6}|[-*+]) )|(?:> ?)+|```.*|[-|: ]{3,}(?=\n|$))")
_INLINE_MARKS = re.compile(
    r"\\([!-/:-@\[-`{-~])|\*\*+|~~|`+|\*([^\s*][^*\n]*+)(?<![\s\\])\*(?!\d)|<(https?://[^<>\s]+)>"
)
_SYNTAX = re.compile(r"[\\`*\[\]<>|~$]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)|^[-+#=]")
_LIST_NUMBER = re.compile(r"^(\d+)([.)] )")


def to_markdown(html: str, base_url: str | None = None) -> str:
    """Convert any text. Relative links start at `base_url`, and are dropped without one."""
    html = printable(html).strip()
    if not _MARKUP.search(html):
        return html
    if is_tangled(html, _DEEPEST):
        html = _without_tags(html)
    html = _IMAGE_WITHOUT_ADDRESS.sub("", _clean(html, base_url))
    try:
        return _convert(html)
    except ConversionError:
        return _convert(nh3.clean(html, tags=set()))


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


def all_to_markdown(piece: tuple[Sequence[str], str | None]) -> list[str]:
    """Several texts, with the address at which their links start."""
    texts, base_url = piece
    return [to_markdown(text, base_url) for text in texts]


def flattened(html: str) -> str:
    """The text alone, as Markdown. Its cost grows only with its length."""
    return to_markdown(_without_tags(html))


def _without_tags(html: str) -> str:
    return text_as_html(unescape(_TAG.sub(" ", html)))


def text_as_html(text: str) -> str:
    """Plain text as the HTML that shows it."""
    return escape(text.strip(), quote=False).replace("\n", "<br>")


def to_plain(markdown: str) -> str:
    """The words alone, line for line: no images, link targets, emphasis or escapes."""
    text = _LINK.sub(r"\1", _IMAGE.sub("", markdown))
    text = _LINE_MARKS.sub("\n", f"\n{text}")
    return _INLINE_MARKS.sub(r"\1\2\3", text).replace("  \n", "\n").strip()


def escaped(text: str) -> str:
    """Plain text as one line of Markdown that shows it."""
    return _LIST_NUMBER.sub(r"\1\\\2", _SYNTAX.sub(r"\\\g<0>", one_line(text)))


def linked(text: str, url: str | None) -> str:
    return f"[{escaped(text)}]({_target(url)})" if url else escaped(text)


def bare_link(url: str) -> str:
    return f"<{_target(url)}>"


def _target(url: str) -> str:
    return re.sub(r"[\s()<>\\\"`]", lambda character: quote(character[0]), url)


def _clean(html: str, base_url: str | None) -> str:
    html = _CLEANER.clean(html)
    if not _RELATIVE_LINK.search(html):
        return html
    base_url = web_link(base_url)
    try:
        return nh3.clean(html, **_CLEANING, url_relative=("rewrite_with_base", base_url) if base_url else "deny")
    except ValueError:  # no link can start at that address
        return _clean(html, None)
