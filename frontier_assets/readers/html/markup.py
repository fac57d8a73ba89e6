"""A page as a tree of what a visitor would see."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Literal

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode, SelectolaxError

from frontier_assets.model import Cause, SourceError
from frontier_assets.readers.html import dates, words
from frontier_assets.text.links import web_link
from frontier_assets.text.meaning import canonical
from frontier_assets.text.nesting import is_tangled
from frontier_assets.text.numerals import LOWERED, RAISED

FILE_NAME = re.compile(r"\.(?:pdf|docx?|wps|ofd|rtf|txt|xlsx?|et|csv|pptx?|zip|rar|7z)(?![\w/])", re.I | re.ASCII)
_MOST_STYLE_RULES = 100
_LONGEST_HIDDEN = 200  # characters: a style sheet that hides more than this leaves it to a script to show
_MOST_TAGS = 400_000
_DEEPEST = 3_000
_FARTHEST_ANCESTOR = 100
_MENU = re.compile(r"<li(?:[^>]{0,200}+>\s*+<a[^>]{0,400}+>[^<]{0,12}+</a>\s*+</li>\s*+<li){3,}+")
_MAYBE_HIDDEN = "[style]:is([style*=none i],[style*=hidden i],[style*='size:0'],[style*='size: 0']),[hidden]"
_MAYBE_HIDDEN += ",[class]:is([class*=hid],.sr-only,.d-none)"
_SHOWN_WHEN_WIDE = ("-block", ":block", "-flex", ":flex", "-grid", ":grid", "-inline", ":inline", "-table")
_STYLE_RULE = re.compile(r"@[^{};]*+\{(?:[^{}]*+\{[^{}]*+\})*+[^{}]*+\}|([^{};/]*+)\{([^{}]*+)\}|[^{};/@]++")
_SCRIPT_STRING = re.compile(r"""(?<!\\)(['"])((?:\\.|(?!\1).)*+)\1""")
_LOADED_FILE = re.compile(r"""\.load\(["']([^"'<>\s]+\.s?html?)["']|["'](?=[^"'<>\s]*/)([^"'<>\s]+\.pdf)["']""")
_NO_SIZE = re.compile(r"font-size: ?0(?:p[xt])?(?:;|$)")
_HIDING_STYLE = re.compile(r"(?<![\w-])(?:display\s*:\s*none|visibility\s*:\s*hidden|width: ?0; ?height: ?0;)", re.I)
_HIDING_CLASSES = frozenset({"hide", "hidden", "sr-only", "visually-hidden", "d-none"})
_MASKED_RAISED_OR_STRUCK = (
    "[data-cfemail],sup,sub,del,s,strike,span[style]:is([style*='align:su' i],[style*='align: su' i])"
)


def parse(html: str) -> LexborHTMLParser:
    if not html or html.isspace():
        raise SourceError(Cause.EMPTY, "the reply is empty")
    data = html.encode(errors="replace")
    if len(data) > _MOST_TAGS and data.count(b"<") > _MOST_TAGS:
        raise SourceError(Cause.TOO_LARGE, f"the page has more than {_MOST_TAGS:,} tags")
    if is_tangled(html, _DEEPEST):
        raise SourceError(Cause.MALFORMED, f"the page nests more than {_DEEPEST:,} elements deep, or is as tangled")
    return LexborHTMLParser(data, options=LexborDocumentOptions.WO_EVENTS)


def without_menus_above(title: str, html: str) -> str:
    """The markup without the menu items above the title. They are most of many pages, and need not be parsed."""
    start = html.find("<body")
    end = html.find(title[:6], start) if start >= 0 else -1
    return html[:start] + _MENU.sub("<li", html[start:end]) + html[end:] if end > start else html


def visible_body(tree: LexborHTMLParser) -> LexborNode:
    """Puts in what simple scripts write, removes what is hidden, and spells out what is masked, raised or struck."""
    if (body := tree.body) is None:  # a set of frames
        return tree.css_first("frameset") or tree.create_node("body")
    sheets = " ".join(node.text() for node in tree.tags("style"))
    for node in (*tree.tags("script"), *tree.tags("iframe")):
        written = _markup_written_by(node.text()) if node.tag == "script" else node.attrs.sget("srcdoc")
        if written and not is_tangled(written, _DEEPEST):
            holder = tree.create_node("span")
            holder.inner_html = written
            node.insert_before(holder)
    tree.strip_tags(["script", "style"], recursive=True)
    for node in _hidden_by_sheets(body, sheets) if sheets else ():
        node.attrs["hidden"] = ""
    for node in _innermost_first(body, _MAYBE_HIDDEN):
        if node.tag != "body" and _is_hidden(node) and not _is_folded_text(node):
            node.decompose()
    for node in _innermost_first(body, _MASKED_RAISED_OR_STRUCK):
        if "data-cfemail" in node.attrs:
            node.replace_with(_decoded_address(node.attrs.sget("data-cfemail")) or node.text())
        elif text := canonical(node.text()):
            node.replace_with(_as_plain_text(node, text))
    return body


def _markup_written_by(script: str) -> str:
    """The text, rows, file links, player or pager that a script draws from plain strings, or the page that it loads."""
    if "createPage" in script and "function" not in script:
        return "<p>下一页</p>"
    if not ("document.write" in script or ".pdf" in script or ".load(" in script):
        return ""
    strings = [text.replace("\\", "") for _, text in _SCRIPT_STRING.findall(script[:200_000])]
    links = [text for text in strings if "<a " in text and "a>" in text]
    written = [text for text in links if FILE_NAME.search(text) or dates.DAY.search(text)]
    written += [text for text in strings if "。</p>" in text and "document.write" in script]
    shown = _LOADED_FILE.search(script)
    return "".join(dict.fromkeys(written)) or (f'<embed src="{shown[1] or shown[2]}">' if shown else "")


def _hidden_by_sheets(body: LexborNode, sheets: str) -> list[LexborNode]:
    """What the page's own style sheets hide at every width, and no other rule shows."""
    hidden: dict[int, LexborNode] = {}
    shown: set[int] = set()
    rules = [
        (name, style) for name, style in _STYLE_RULE.findall(sheets) if "display" in style or "visibility" in style
    ]
    for name, style in rules[:_MOST_STYLE_RULES] if _HIDING_STYLE.search(sheets) else ():
        with suppress(SelectolaxError):
            nodes = {node.mem_id: node for node in body.css(name.strip())}
            if _HIDING_STYLE.search(style):
                hidden |= nodes
            else:
                shown |= nodes.keys()
    kept = (node for key, node in hidden.items() if key not in shown and "display" not in node.attrs.sget("style"))
    return [node for node in kept if len(node.text(strip=True)) < _LONGEST_HIDDEN and not node.css_first("h1")]


def _decoded_address(code: str) -> str:
    """Cloudflare hides a mail address from robots: its first byte is the key to the others."""
    try:
        key, *masked = bytes.fromhex(code)
    except ValueError:
        return ""
    return bytes(byte ^ key for byte in masked).decode(errors="replace")


def _innermost_first(body: LexborNode, selector: str) -> Iterable[LexborNode]:
    """The matches in reverse order, so that no element is touched after one around it has been removed."""
    return reversed({node.mem_id: node for node in body.css(selector)}.values())


def _as_plain_text(node: LexborNode, text: str) -> str:
    """Struck text as ~~text~~, and raised or lowered text as ² or ^(text)."""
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
        or bool(_NO_SIZE.search(attributes.sget("style")) and not next(node.iter(), None))  # a child may set its own
        or not (_HIDING_CLASSES.isdisjoint(classes.split()) or any(mark in classes for mark in _SHOWN_WHEN_WIDE))
    )


def _is_folded_text(node: LexborNode) -> bool:
    """Whether it holds clauses, which a tab or a "read more" button hides only until a script runs."""
    return sum(map(words.is_article, node.text(separator="\n", strip=True).split("\n"))) > 1


def select(root: LexborHTMLParser | LexborNode, selector: str | None) -> list[LexborNode]:
    """What a user's selector matches."""
    try:
        return root.css(selector) if selector else []
    except SelectolaxError:
        raise SourceError(Cause.EXTRACTION, f"{selector!r} is not a CSS selector") from None


def attributes_of(html: str, selector: str) -> list[dict[str, str | None]]:
    """The attributes of each match, as plain records that a worker can hand back."""
    return [node.attributes for node in parse(html).css(selector)]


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


def siblings(node: LexborNode, direction: Literal["prev", "next"]) -> Iterator[LexborNode]:
    while (sibling := getattr(node, direction)) is not None:
        yield (node := sibling)


def names(node: LexborNode) -> str:
    """An element's tag, class and id."""
    return f"{node.tag} {node.attrs.sget('class')} {node.id or ''}".lower()
