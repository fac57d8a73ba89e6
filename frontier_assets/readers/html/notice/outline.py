"""Markup reduced to lines of text in nested boxes, so that spans, fonts and `<br>` no longer matter."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from selectolax.lexbor import LexborNode

from frontier_assets.readers.html import boilerplate, page_regions
from frontier_assets.readers.html.markup import ancestors, names
from frontier_assets.readers.html.notice.file_links import Attachment, attachments_in, mentions_files

_PARAGRAPHS = {"p", "h1", "h2", "h3", "h4", "h5", "h6", "li", "dt", "dd", "caption", "figcaption", "pre"}
_BREAKS = _PARAGRAPHS | {"br", "hr", "thead", "tbody", "tfoot"}
_BOXES = {"div", "section", "article", "main", "aside", "nav", "header", "footer", "form", "center", "blockquote"}
_BOXES |= {"figure", "fieldset", "details", "address", "ul", "ol", "dl", "table", "tr", "td", "th", "ucapcontent"}
_EMBEDS = {"iframe", "embed", "object"}
_NEVER_TEXT = {"noscript", "template", "select", "textarea", "button", "svg", "xml", "title", "rt", "video", "marquee"}
_STRUCTURAL = _BREAKS | _BOXES | _EMBEDS | _NEVER_TEXT | {"a", "img"}
_MORE_THAN_TEXT = ":not(p,span,strong,font,b,i,em,u)"
_DEEPEST = 120
_LONGEST_CELL = 8  # lines
_LONGEST_BYLINE = 150
_LONGEST_BUTTONS = 20
_MANY_LINKS = 5
_NOWHERE = re.compile("javascript:|#?$")


@dataclass(slots=True)
class LinkedLine:
    text: str
    unlinked: str  # the text outside the links
    files: Sequence[Attachment]
    is_bare: bool  # nothing but links, bullets and dates


Line = str | LinkedLine


@dataclass(slots=True, eq=False)
class Box:
    """An element that groups lines, such as a `div`, a list or a table."""

    names: str = ""  # its tag, class and id
    items: "list[Line | Box]" = field(default_factory=list)
    images: list[LexborNode] = field(default_factory=list)
    is_site_box: bool = False  # named as a menu, sidebar, footer or the like
    is_menu: bool = False  # a run of links, left unread
    is_table: bool = False  # its lines are the rows of a table
    holds_title: bool = False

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


def line_text(line: Line) -> str:
    return line if isinstance(line, str) else line.text


class Outliner:
    """Outlines the parts of one page, each only once."""

    def __init__(self, base: str):
        self._base = base
        self._done: dict[int, Box] = {}
        self._pieces: list[str] = []  # of the line being read
        self._links: dict[int, LexborNode] = {}  # by the place of their text in `_pieces`
        self._past_prose = False
        self._in_prose = False

    def whole(self, node: LexborNode) -> Box:
        box = self._done[node.mem_id] = Box(names(node))
        self._past_prose = False
        self._fill(box, node.first_child, 0)
        return box

    def after(self, title: LexborNode) -> Box:
        """All that follows the title. Each box that holds the title is the first item of the next."""
        self._past_prose = False
        node, inner = title, None
        for parent in ancestors(title):
            box = Box(names(parent), [inner] if inner else [], holds_title=True)
            self._fill(box, node.next, 0)
            if len(box.items) > bool(inner) or box.images:
                inner = box
            node = parent
        return inner or Box()

    def _box(self, node: LexborNode, depth: int) -> Box:
        if done := self._done.get(node.mem_id):
            self._past_prose = True
            return done
        box = Box(names(node))
        box.is_site_box = page_regions.is_named_site_box(box.names) or _is_comment_form(node)
        if not (box.is_site_box or (self._past_prose and not self._in_prose)) or not _skim(box, node):
            self._fill(box, node.first_child, depth + 1)
        return box

    def _fill(self, box: Box, first: LexborNode | None, depth: int) -> None:
        in_prose = self._in_prose
        self._read(box, first, depth)
        self._end_line(box)
        if box.holds_title or not in_prose:
            self._in_prose = False

    def _read(self, box: Box, node: LexborNode | None, depth: int) -> None:
        mixed = None  # the paragraphs here that hold more than styled text; one call reads any other
        while node is not None:
            tag = node.tag
            if tag == "-text":
                if (text := node.text_content or "") and (self._pieces or not text.isspace()):
                    self._pieces.append(text)
            elif tag == "p" and node.mem_id not in (mixed := _mixed_siblings(node) if mixed is None else mixed):
                if self._pieces:
                    self._end_line(box)
                self._add_line(box, " ".join(node.text().split()))
            elif depth > _DEEPEST:
                self._pieces.append(node.text())
            elif tag in _STRUCTURAL:
                self._read_structure(box, node, tag, depth + 1)
            else:
                self._read(box, node.first_child, depth + 1)
            node = node.next

    def _read_structure(self, box: Box, node: LexborNode, tag: str, depth: int) -> None:
        if tag == "pre" and next(node.iter(), None) is None:
            self._end_line(box)
            for line in node.text().splitlines():
                self._add_line(box, " ".join(line.split()))
        elif tag in _BREAKS:
            self._end_line(box)
            self._read(box, node.first_child, depth)
            self._end_line(box)
        elif tag in _BOXES:
            self._end_line(box)
            _add_box(box, self._box(node, depth), tag)
        elif tag == "img":
            box.images.append(node)
        elif tag in _EMBEDS or (tag == "a" and ("href" in node.attrs or "onclick" in node.attrs)):
            text = node.text() if tag == "a" else ""
            self._links[len(self._pieces)] = node
            self._pieces.append(text)
            if not text.strip():
                box.images += node.css("img")
        elif tag == "a":
            self._read(box, node.first_child, depth)

    def _end_line(self, box: Box) -> None:
        if not self._pieces:
            return
        pieces, links = self._pieces, self._links
        self._pieces, self._links = [], {}
        text = " ".join("".join(pieces).split())
        if not links:
            self._add_line(box, text)
            return
        unlinked = " ".join(" ".join(piece for at, piece in enumerate(pieces) if at not in links).split())
        files = attachments_in(links.values(), self._base, text, unlinked)
        if files or (text and not _is_control(text, unlinked, links.values())):
            box.items.append(LinkedLine(text, unlinked, files, not unlinked or boilerplate.is_filler(unlinked)))

    def _add_line(self, box: Box, text: str) -> None:
        if text:
            box.items.append(text)
            if not self._in_prose and text[-1] == "。":
                self._past_prose = True
                self._in_prose = not box.holds_title


def _is_control(text: str, unlinked: str, links: Iterable[LexborNode]) -> bool:
    """Buttons in any words, and links to the notice before or after."""
    if unlinked or len(text) > _LONGEST_BUTTONS or "。" in text:
        return page_regions.points_to_neighbour(unlinked)
    return all(_NOWHERE.match(link.attrs.sget("href")) for link in links)


def _is_comment_form(node: LexborNode) -> bool:
    """Other forms and tables wrap whole notices."""
    return node.tag in ("form", "table") and bool(node.css_first("textarea")) and node.text().count("。") < 2


def _mixed_siblings(paragraph: LexborNode) -> set[int]:
    holder = paragraph.parent or paragraph
    mixed = {holder.mem_id}
    for node in holder.css(_MORE_THAN_TEXT):
        while node.mem_id not in mixed and (parent := node.parent) is not None:
            mixed.add(node.mem_id)
            node = parent
    return mixed


def _skim(box: Box, node: LexborNode) -> bool:
    """Settles a menu, sidebar or box of links from its text alone. False if it has to be read."""
    text = node.text()
    if "。" in text or "附件" in text or "相关下载" in text:
        return False
    links = node.css("a")
    length = len(page_regions.without_spaces(text))
    if len(links) >= _MANY_LINKS:
        box.is_menu = box.is_site_box or sum(len(link.text()) for link in links) * 2 > length
    if not (box.is_site_box or box.is_menu) or (not box.is_site_box and mentions_files(links)):
        box.is_menu = False
        return False
    box.is_site_box = True
    if 0 < length < _LONGEST_BYLINE and not box.is_menu:
        box.items.append(" ".join(text.split()))
    return True


def _add_box(parent: Box, box: Box, tag: str) -> None:
    if tag == "tr" and (row := _as_row(box)):
        parent.items.append(row)
        parent.is_table = True
    elif box.items or box.images or box.is_menu or tag in ("td", "th"):
        parent.items.append(box)


def _as_row(row: Box) -> Line | None:
    """A row of data as one line; None if the row only lays the page out."""
    cells = [item.lines() for item in row.items if isinstance(item, Box)]
    if sum(map(bool, cells)) < 2 or max(map(len, cells)) > _LONGEST_CELL:
        return None
    if any(inner.is_table or inner.is_site_box for inner in row.boxes()):
        return None
    text = " | ".join(" ".join(map(line_text, cell)) for cell in cells).strip()
    lines = [line for cell in cells for line in cell]
    if not (linked := [line for line in lines if isinstance(line, LinkedLine)]):
        return text
    unlinked = " ".join(line if isinstance(line, str) else line.unlinked for line in lines)
    return LinkedLine(text, unlinked, [file for line in linked for file in line.files], boilerplate.is_filler(unlinked))
