"""HTML to Markdown that holds no raw HTML and only web and mail links, and plain text to Markdown and back."""

import re
from collections.abc import Sequence
from html import escape, unescape
from urllib.parse import quote

from frontier_assets.text.nesting import is_tangled
from frontier_assets.text.plain import HTML_TAG, one_line, printable

_MARKUP = re.compile(r"[<&\[\]\\`#>~|\n\r]|^[-+*=\d]")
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
    from frontier_assets.text.converter import convert_html  # slow to import, and most commands convert nothing

    return convert_html(html, base_url)


def all_to_markdown(piece: tuple[Sequence[str], str | None]) -> list[str]:
    """Several texts, with the address at which their links start."""
    texts, base_url = piece
    return [to_markdown(text, base_url) for text in texts]


def flattened(html: str) -> str:
    """The text alone, as Markdown. Its cost grows only with its length."""
    return to_markdown(_without_tags(html))


def _without_tags(html: str) -> str:
    return text_as_html(unescape(HTML_TAG.sub(" ", html)))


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
