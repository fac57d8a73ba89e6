"""Markup reduced to lines of text in nested boxes, so that spans, fonts and `<br>` no longer matter."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice

from selectolax.lexbor import LexborNode

from frontier_assets.text import chrome
from frontier_assets.text.markup import ancestors, names
from frontier_assets.text.meaning import canonical

_PARAGRAPHS = frozenset({"p", "h1", "h2", "h3", "h4", "h5", "h6", "li", "dt", "dd", "caption", "figcaption", "pre"})
_BREAKS = _PARAGRAPHS | {"br", "hr", "thead", "tbody", "tfoot"}
_BOXES = frozenset(
    {"div", "section", "article", "main", "aside", "nav", "header", "footer", "form", "center", "blockquote"}
    | {"figure", "fieldset", "details", "address", "ul", "ol", "dl", "table", "tr", "td", "th", "ucapcontent"}
)
_EMBEDS = frozenset({"iframe", "embed", "object"})
_STRUCK = frozenset({"del", "s", "strike"})
_STRUCTURAL = _BREAKS | _BOXES | _EMBEDS | _STRUCK | {"a", "img", "sup", "sub"}
_STRUCTURE_IN_TEXT = ":is(p,span,font,b,strong,i,em,u)>:not(span,font,b,strong,i,em,u)"
_SHIFTED = "span[style*='vertical-align:su' i],span[style*='vertical-align: su' i]"
_RAISED = dict(zip("0123456789+-−=()ni", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾ⁿⁱ", strict=True))
_LOWERED = dict(zip("0123456789+-−=()", "₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎", strict=True))
_MAY_HOLD_NOTICE = re.compile("。|附件")
_DEEPEST = 120
_LONGEST_CELL = 8  # lines


@dataclass(frozen=True, slots=True)
class Link:
    text: str
    node: LexborNode  # an anchor, or an embedded viewer


@dataclass(frozen=True, slots=True)
class LinkedLine:
    text: str
    unlinked: str  # the text outside the links
    links: tuple[Link, ...]


Line = str | LinkedLine


@dataclass(slots=True, eq=False)
class Box:
    names: str = ""
    items: "list[Line | Box]" = field(default_factory=list)
    images: list[LexborNode] = field(default_factory=list)
    is_chrome: bool = False
    holds_title: bool = False
    is_grid: bool = False  # its lines are the rows of a table

    def lines(self) -> list[Line]:
        found: list[Line] = []
        for item in self.items:
            if isinstance(item, Box):
                found += item.lines()
            else:
                found.append(item)
        return found

    def boxes(self) -> "Iterator[Box]":
        yield self
        for item in self.items:
            if isinstance(item, Box):
                yield from item.boxes()


def text_of(line: Line) -> str:
    return line if isinstance(line, str) else line.text


def outline(root: LexborNode) -> Box:
    return _Walk(root).box(root, 0)


def outline_after(title: LexborNode, body: LexborNode) -> Box:
    """All that follows the title. Each box that holds the title is the first item of the next."""
    walk, node, inner = _Walk(body), title, None
    for parent in islice(ancestors(title), _DEEPEST):
        box = Box(names(parent), [inner] if inner else [], holds_title=True)
        walk.fill(box, node.next, 0)
        if len(box.items) > bool(inner) or box.images:
            inner = box
        node = parent
    return inner or Box()


class _Walk:
    def __init__(self, root: LexborNode):
        self.pieces: list[str] = []
        self.links: list[Link] = []
        self.linked: set[int] = set()  # which pieces are the text of a link
        self.shifted = {node.mem_id for node in root.css(_SHIFTED)}
        # Any other paragraph or span is read by one call into C.
        self.composite = set(self.shifted)
        for node in root.css(f"{_STRUCTURE_IN_TEXT},{_SHIFTED}"):
            parent = node.parent
            while parent is not None and (key := parent.mem_id) not in self.composite:
                self.composite.add(key)
                parent = parent.parent

    def box(self, node: LexborNode, depth: int) -> Box:
        box = Box(names(node))
        box.is_chrome = chrome.is_named_chrome(box.names)
        if box.is_chrome and depth and not _MAY_HOLD_NOTICE.search(text := node.text()):
            box.items.append(" ".join(text.split()))
        else:
            self.fill(box, node.first_child, depth + 1)
        return box

    def fill(self, box: Box, first: LexborNode | None, depth: int) -> None:
        self._read(box, first, depth)
        self._end_line(box)

    def _read(self, box: Box, node: LexborNode | None, depth: int) -> None:
        while node is not None:
            tag = node.tag or ""
            if tag == "-text":
                self.pieces.append(node.text_content or "")
            elif tag == "p" and node.mem_id not in self.composite:
                if self.pieces:
                    self._end_line(box)
                if line := " ".join(node.text().split()):
                    box.items.append(line)
            elif depth > _DEEPEST:
                self.pieces.append(node.text())
            elif tag in _STRUCTURAL:
                self._read_structure(box, node, tag, depth + 1)
            elif node.mem_id in self.shifted:
                self.pieces.append(_shifted(node.text(), raised="super" in node.attrs.sget("style").lower()))
            elif tag == "span" and node.mem_id not in self.composite:
                self.pieces.append(node.text())
            else:
                self._read(box, node.first_child, depth + 1)
            node = node.next

    def _read_structure(self, box: Box, node: LexborNode, tag: str, depth: int) -> None:
        if tag in _BREAKS:
            self._end_line(box)
            self.fill(box, node.first_child, depth)
        elif tag in _BOXES:
            self._end_line(box)
            _add(box, self.box(node, depth), tag)
        elif tag == "a" and ("href" in node.attrs or "onclick" in node.attrs):
            self._add_link(node.text(), node)
        elif tag in _EMBEDS:
            self._add_link("", node)
        elif tag == "img":
            box.images.append(node)
        elif tag in ("sup", "sub"):
            self.pieces.append(_shifted(node.text(), raised=tag == "sup"))
        elif tag in _STRUCK:
            self.pieces.append(f"~~{text}~~" if (text := node.text().strip()) else "")
        else:
            self._read(box, node.first_child, depth)

    def _add_link(self, text: str, node: LexborNode) -> None:
        self.linked.add(len(self.pieces))
        self.pieces.append(text)
        self.links.append(Link(" ".join(text.split()), node))

    def _end_line(self, box: Box) -> None:
        if not self.pieces:
            return
        text = " ".join("".join(self.pieces).split())
        if self.links:
            unlinked = " ".join(piece for at, piece in enumerate(self.pieces) if at not in self.linked)
            box.items.append(LinkedLine(text, " ".join(unlinked.split()), tuple(self.links)))
            self.links, self.linked = [], set()
        elif text:
            box.items.append(text)
        self.pieces = []


def _add(parent: Box, box: Box, tag: str) -> None:
    if tag == "tr" and (row := _as_row(box)):
        parent.items.append(row)
        parent.is_grid = True
    elif box.items or box.images or tag in ("td", "th"):
        parent.items.append(box)


def _as_row(row: Box) -> Line | None:
    """A row of data as one line; None if the row only lays the page out."""
    boxes = [item for item in row.items if isinstance(item, Box)]
    cells = [box.lines() for box in boxes]
    if sum(map(bool, cells)) < 2 or max(map(len, cells)) > _LONGEST_CELL:
        return None
    if any(inner.is_grid or inner.is_chrome for inner in row.boxes()):
        return None
    text = " | ".join(" ".join(map(text_of, cell)) for cell in cells).strip()
    lines = [line for cell in cells for line in cell]
    links = tuple(link for line in lines if isinstance(line, LinkedLine) for link in line.links)
    if not links:
        return text
    return LinkedLine(text, " ".join(line if isinstance(line, str) else line.unlinked for line in lines), links)


def _shifted(text: str, *, raised: bool) -> str:
    text, forms = canonical(text), _RAISED if raised else _LOWERED
    if all(character in forms for character in text):
        return "".join(forms[character] for character in text)
    return f"^({text})" if raised else f"_({text})"
