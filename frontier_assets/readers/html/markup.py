"""A page as a tree of what a visitor would see."""

import re
from collections.abc import Iterable, Iterator
from typing import Literal

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode, SelectolaxError

from frontier_assets.model import Cause, SourceError
from frontier_assets.text.links import web_link
from frontier_assets.text.meaning import canonical
from frontier_assets.text.nesting import is_tangled
from frontier_assets.text.numerals import LOWERED, RAISED

_MOST_TAGS = 400_000
_DEEPEST = 3_000
_FARTHEST_ANCESTOR = 100
_MENU = re.compile(r"<li(?:[^>]{0,200}+>\s*+<a[^>]{0,400}+>[^<]{0,12}+</a>\s*+</li>\s*+<li){3,}+")
_MAYBE_HIDDEN = "[style]:is([style*=none i],[style*=hidden i]),[class]:is([class*=hid],.sr-only,.d-none),[hidden]"
_SHOWN_WHEN_WIDE = re.compile(r"\b(?:sm|md|lg|xl)[-:](?:block|flex|grid|inline|table)")
_CLAUSE = re.compile("第[一二三四五六七八九十百零\\d]+条\\s")
_SCRIPT = re.compile(r"<script\b[^<>]*+>((?:[^<]++|<(?!/?script))*+)</script>", re.I)
_STRING = re.compile(r"""(?<!\\)(['"])((?:\\.|(?!\1).)*+)\1""")
_HIDING_STYLE = re.compile(r"(?<![\w-])(?:display\s*:\s*none|visibility\s*:\s*hidden|width: ?0; ?height: ?0;)", re.I)
_HIDING_CLASSES = frozenset({"hide", "hidden", "sr-only", "visually-hidden", "d-none"})
_SET_APART = "sup,sub,del,s,strike,span[style]:is([style*='align:su' i],[style*='align: su' i])"


def parse(html: str) -> LexborHTMLParser:
    if not html or html.isspace():
        raise SourceError(Cause.EMPTY, "the reply is empty")
    data = html.encode(errors="replace")
    if data.count(b"<") > _MOST_TAGS:
        raise SourceError(Cause.TOO_LARGE, f"the page has more than {_MOST_TAGS:,} tags")
    if is_tangled(html, _DEEPEST):
        raise SourceError(Cause.MALFORMED, f"the page nests more than {_DEEPEST:,} elements deep, or is as tangled")
    return LexborHTMLParser(data, options=LexborDocumentOptions.WO_EVENTS)


def without_menus_above(title: str, html: str) -> str:
    """Menus are most of the elements on many pages, and those above the title need not even be parsed."""
    start = html.find("<body")
    end = html.find(title[:6], start) if start >= 0 else -1
    return html[:start] + _MENU.sub("<li", html[start:end]) + html[end:] if end > start else html


def with_written_links(html: str, wanted: re.Pattern[str]) -> str:
    """Replaces each script that writes out links with those links, if they match the given pattern."""

    def written(script: re.Match[str]) -> str:
        strings = _STRING.findall(script[1]) if "document.write" in script[1] else []
        links = (text.replace("\\", "") for _, text in strings if "<a " in text and "a>" in text)
        return "".join(filter(wanted.search, links)) or script[0]

    return _SCRIPT.sub(written, html) if "document.write" in html else html


def visible_body(tree: LexborHTMLParser) -> LexborNode:
    """Removes what is not shown, and spells out what is raised, lowered or struck through."""
    if (body := tree.body) is None:
        raise SourceError(Cause.RESTRUCTURED, "the page is a set of frames")
    tree.strip_tags(["script", "style"], recursive=True)
    for node in _innermost_first(body, _MAYBE_HIDDEN):
        if node.tag != "body" and _is_hidden(node) and not _is_folded_text(node):
            node.decompose()
    for node in _innermost_first(body, _SET_APART):
        if text := canonical(node.text()):
            node.replace_with(_spelled_out(node, text))
    return body


def _innermost_first(body: LexborNode, selector: str) -> Iterable[LexborNode]:
    """In this order, no element is touched after one around it has been removed."""
    return reversed({node.mem_id: node for node in body.css(selector)}.values())


def _spelled_out(node: LexborNode, text: str) -> str:
    if node.tag not in ("sup", "sub", "span"):
        return f"~~{text}~~"
    is_raised = node.tag == "sup" or "super" in node.attrs.sget("style").lower()
    forms = RAISED if is_raised else LOWERED
    if all(ord(character) in forms for character in text):
        return text.translate(forms)
    return f"^({text})" if is_raised else f"_({text})"


def _is_hidden(node: LexborNode) -> bool:
    attributes = node.attrs
    classes = attributes.sget("class")
    return (
        "hidden" in attributes
        or bool(_HIDING_STYLE.search(attributes.sget("style")))
        or not (_HIDING_CLASSES.isdisjoint(classes.split()) or _SHOWN_WHEN_WIDE.search(classes))
    )


def _is_folded_text(node: LexborNode) -> bool:
    """Clauses behind a tab or a "read more" button are hidden only until a script runs."""
    return len(_CLAUSE.findall(node.text())) > 1


def select(root: LexborHTMLParser | LexborNode, selector: str | None) -> list[LexborNode]:
    """What a user's selector matches."""
    try:
        return root.css(selector) if selector else []
    except SelectolaxError:
        raise SourceError(Cause.EXTRACTION, f"{selector!r} is not a CSS selector") from None


def base_url(tree: LexborHTMLParser, url: str) -> str:
    bases = (node.attrs.sget("href") for node in (tree.head.iter() if tree.head else ()) if node.tag == "base")
    return web_link(next(filter(None, bases), None), url) or url


def page_title(tree: LexborHTMLParser) -> str:
    title = tree.tags("title")
    return " ".join(title[0].text().split()) if title else ""


def ancestors(node: LexborNode) -> Iterator[LexborNode]:
    """From the parent up to `body`."""
    for _ in range(_FARTHEST_ANCESTOR):
        if node.tag == "body" or (parent := node.parent) is None:
            return
        yield (node := parent)


def beside(node: LexborNode, direction: Literal["prev", "next"]) -> LexborNode | None:
    """The nearest sibling that has text."""
    sibling: LexborNode | None = getattr(node, direction)
    while sibling is not None and not sibling.text().strip():
        sibling = getattr(sibling, direction)
    return sibling


def names(node: LexborNode) -> str:
    """An element's tag, class and id."""
    return f"{node.tag} {node.attrs.sget('class')} {node.id or ''}".lower()
