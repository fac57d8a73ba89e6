"""A page as a run of lines in nested boxes, so that spans, fonts and `<br>` no longer matter."""

from collections.abc import Iterator, Sequence

from msgspec import Struct
from selectolax.lexbor import LexborNode

from frontier_assets.readers.html import markup, words
from frontier_assets.readers.html.links import Links, is_web_page, only_names_files, without_figures
from frontier_assets.readers.html.records import Attachment, Picture, Skip, Unread

HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6", "ucaptitle"}
_BREAKS = {"p", "li", "dt", "dd", "caption", "figcaption", "pre", "br", "hr", "thead", "tbody", "tfoot", "small"}
_BOXES = HEADINGS | {"div", "section", "article", "main", "aside", "nav", "header", "footer", "form", "center", "dl"}
_BOXES |= {"blockquote", "figure", "fieldset", "details", "address", "ul", "ol", "table", "td", "th", "ucapcontent"}
_PLAYERS = {"iframe", "embed", "object", "video", "audio"}
_NEVER_TEXT = {"noscript", "template", "select", "textarea", "button", "desc", "xml", "title", "rt", "marquee"}
_BLOCKS = _BREAKS | _BOXES | {"tr"}
_STRUCTURAL = _BLOCKS | _PLAYERS | _NEVER_TEXT | {"a", "img"}
_MORE_THAN_TEXT = "p :not(span,strong,font,b,i,em,u)"  # as `p:has(:not(…))`, Lexbor would miss some
_MEDIA = (".mp4", ".mp3", ".flv", ".swf", ".m3u8", "video", "player.")
_DRAFT = ("征求意见稿）》", "草案）》", "征求意见稿》", "草案》")
_DEEPEST = 120
_SHORTEST_MENU = 150  # characters
_LONGEST_BUTTONS = 20
_LONGEST_CELL, _LONGEST_FORM = 8, 25  # lines


class Frame(Struct, frozen=True):
    url: str


Embedded = Attachment | Picture | Frame | Unread


class Box(Struct, eq=False):
    """An element that groups the lines from `start` up to `end`."""

    names: str  # its tag, class and id
    parent: "Box | None"
    start: int
    end: int = 0
    is_aside: bool = False  # its name, or a form in it, marks it as the site's

    def holds(self, at: int) -> bool:
        return self.start <= at < self.end

    def outwards(self) -> "Iterator[Box]":
        box: Box | None = self
        while box:
            yield box
            box = box.parent


class Line(Struct, eq=False):
    """A paragraph, or a row of a table."""

    text: str  # empty where there is only a picture, a frame or a list of files
    box: Box
    links: int = 0  # how many lead to other pages
    unlinked: str = ""  # the text outside them
    cells: tuple[str, ...] = ()  # of a table's row
    embedded: Sequence[Embedded] = ()
    is_labelled: bool = False  # its files are called attachments, or offered as the page's download

    @property
    def is_link(self) -> bool:
        """Whether it is only links to other pages, with at most bullets and dates."""
        return bool(self.links) and not words.unknown_part(self.unlinked)

    @property
    def files(self) -> list[Attachment]:
        return [found for found in self.embedded if isinstance(found, Attachment)]


class Outline(Struct, frozen=True):
    lines: list[Line]
    boxes: list[Box]  # those with lines, inner before outer


def outline(nodes: Sequence[LexborNode], links: Links, titles: Sequence[str] = ()) -> Outline:
    """The lines of the given elements. A menu is skipped unless it shows one of the `titles`."""
    reader = _Reader(links, [title[:8] for title in titles if title])
    root = Box("", None, 0)
    for node in nodes:
        for found in node.css(_MORE_THAN_TEXT):
            while found.mem_id not in reader.mixed and (parent := found.parent) is not None:
                reader.mixed.add(found.mem_id)
                found = parent
        reader.read(node.first_child, root, 0)
        reader.end_line(root)
    root.end = len(reader.lines)
    return Outline(reader.lines, [*reader.boxes, root])


class _Reader:
    def __init__(self, links: Links, titles: list[str]):
        self.links, self.titles = links, titles
        self.lines: list[Line] = []
        self.boxes: list[Box] = []
        self.mixed: set[int] = set()  # paragraphs with more than styled text; one call reads any other
        self.pieces: list[str] = []  # of the line being read
        self.anchors: dict[int, LexborNode] = {}  # by the place of their text in `pieces`
        self.embedded: list[Embedded] = []
        self.last_field = -1  # where the last field for a visitor's comments stands
        self.under_files = False  # the last line was a heading such as 附件：, or a file under one

    def read(self, node: LexborNode | None, box: Box, depth: int) -> None:
        while node is not None:
            tag = node.tag
            if tag == "-text":
                if (text := node.text_content or "") and (self.pieces or not text.isspace()):
                    self.pieces.append(text)
            elif tag == "p" and node.mem_id not in self.mixed:
                if self.pieces or self.embedded:
                    self.end_line(box)
                self._add_text(node.text(), box)
            elif depth > _DEEPEST:
                self.pieces.append(node.text())
            elif tag in _STRUCTURAL:
                self._read_structure(node, tag, box, depth + 1)
            else:
                self.read(node.first_child, box, depth + 1)
            node = node.next

    def _read_structure(self, node: LexborNode, tag: str, box: Box, depth: int) -> None:
        if tag in _BLOCKS:
            self._read_block(node, tag, box, depth)
        elif tag == "a":
            if is_link := "href" in node.attrs or "onclick" in node.attrs:
                self.anchors[len(self.pieces)] = node
                self.pieces.append(node.text())
            if not (is_link and self.pieces[-1].strip()):
                self.read(node.first_child, box, depth)
        elif tag == "textarea" and "readonly" in node.attrs and "。" in node.text():
            self._read_block(node, "pre", box, depth)
        elif tag == "textarea":
            self.last_field = len(self.lines)
        elif tag not in _NEVER_TEXT and (found := self._embedded(node, tag)):
            self.embedded.append(found)

    def _read_block(self, node: LexborNode, tag: str, box: Box, depth: int) -> None:
        self.end_line(box)
        if tag in _BOXES:
            self._read_box(node, tag, box, depth)
        elif tag == "tr":
            self._read_row(node, box, depth)
        elif tag == "pre" and next(node.iter(), None) is None:
            for text in node.text().splitlines():
                self._add_text(text, box)
        else:
            self.read(node.first_child, box, depth)
            self.end_line(box)

    def _embedded(self, node: LexborNode, tag: str) -> Embedded | None:
        if tag == "img":
            if url := self.links.picture(node):
                return Picture(url)
            is_inline = (address := node.attrs.sget("src")).startswith("data:") and len(address) > 10_000
            return Unread(Skip.PICTURE) if is_inline else None
        if file := self.links.file(node):
            return file
        url = self.links.frame(node)
        if tag in ("video", "audio") or (url and any(mark in url for mark in _MEDIA)):
            return Unread(Skip.MEDIA, url or "")
        return Frame(url) if url else None

    def _read_box(self, node: LexborNode, tag: str, parent: Box, depth: int) -> None:
        names, field_before = markup.names(node), self.last_field
        box = Box(names, parent, len(self.lines), is_aside=words.is_aside_name(names))
        if box.is_aside and self._is_menu(node):
            self.lines.append(Line("", box, links=1))
        elif tag == "ol":
            self._read_numbered(node, box, depth)
        else:
            if "pdf" in names and (file := self.links.file(node)):
                self.embedded.append(file)
            self.read(node.first_child, box, depth)
        self.end_line(box)
        box.end = len(self.lines)
        if self.last_field != field_before and box.end - box.start < _LONGEST_FORM:
            above = self.lines[box.start : self.last_field]  # it is a form for comments, unless text comes first
            box.is_aside |= not any(line.embedded or "。" in line.text for line in above)
        if box.end > box.start:
            self.boxes.append(box)

    def _is_menu(self, node: LexborNode) -> bool:
        """Whether a box is long and shows no sign of a notice. Such menus are most of many pages, and are skipped."""
        text = node.text(strip=True)
        is_wanted = any(mark in text for mark in ("。", "附件", "下载", "发布时间", *self.titles))
        return len(text) > _SHORTEST_MENU and not is_wanted and not node.css_first("h1")

    def _read_numbered(self, node: LexborNode, box: Box, depth: int) -> None:
        """Items get the numbers that a browser draws, as if they had been typed."""
        number, style = _integer(node.attrs.sget("start"), 1), node.attrs.sget("style") + node.attrs.sget("type")
        for child in node.iter(include_text=True):
            first = len(self.lines)
            if (tag := child.tag or "") not in _STRUCTURAL:
                self.pieces.append(child.text() or "")
                continue
            self._read_structure(child, tag, box, depth + 1)
            if tag == "li":
                number = _integer(child.attrs.sget("value"), number)
                for line in self.lines[first : first + 1]:
                    if line.text and not (line.is_link or "none" in style or words.NUMBERED.match(line.text)):
                        line.text = f"{_item_label(number, style)}. {line.text}"
                number += 1

    def _read_row(self, node: LexborNode, table: Box, depth: int) -> None:
        """A row of data becomes one line. A row that only lays the page out stays as boxes."""
        start, first_box, cells = len(self.lines), len(self.boxes), []
        for cell in node.iter():
            first = len(self.lines)
            if cell.tag in ("td", "th"):
                self._read_box(cell, "td", table, depth + 1)
                cells.append(self.lines[first:])
        filled = [cell for cell in cells if any(line.text or line.files for line in cell)]
        is_layout = any(box.is_aside or box.names.startswith(("table", "h1")) for box in self.boxes[first_box:])
        if len(filled) < 2 or is_layout:
            return
        longest, follows_row = max(map(len, filled)), start > table.start and bool(self.lines[start - 1].cells)
        signs_of_data = follows_row + (len(filled) > 2)  # the longer its cells, the more of these a row needs
        if longest > 2 and signs_of_data < (2 if longest > _LONGEST_CELL else 1):
            return
        lines = self.lines[start:]
        texts = tuple(
            "\n".join(line.text or "".join(file.name for file in line.files) for line in cell) for cell in cells
        )
        unlinked = " ".join(line.unlinked if line.links else line.text for line in lines)
        row = Line(" | ".join(" ".join(text.split()) for text in texts).strip(), table, cells=texts, unlinked=unlinked)
        row.links, row.embedded = sum(line.links for line in lines), [one for line in lines for one in line.embedded]
        if row.files and only_names_files(unlinked, row.files):
            row.text, row.cells = "", ()
        self.lines[start:], self.boxes[first_box:] = [row], []

    def end_line(self, box: Box) -> None:
        if self.anchors:
            self._add_linked(box)
        elif self.pieces:
            self._add_text("".join(self.pieces), box)
        if self.embedded:
            self.lines.append(Line("", box, embedded=self.embedded))
            self.embedded = []
        self.pieces = []

    def _add_text(self, text: str, box: Box) -> None:
        if text := " ".join(text.replace("\u200b", "").replace("\ufeff", "").split()):
            self.lines.append(Line(text, box))
            self.under_files = len(text) < 10 and bool(words.FILES.match(words.squeezed(text)))

    def _add_linked(self, box: Box) -> None:
        anchors, self.anchors = self.anchors, {}
        text = " ".join("".join(self.pieces).split())
        unlinked = " ".join(" ".join(piece for at, piece in enumerate(self.pieces) if at not in anchors).split())
        is_called_file = text.startswith("附件")
        is_listed = self.under_files and bool(text) and "。" not in unlinked
        is_listed = is_listed and not (words.is_site_line(text) or words.COMMENTARY.search(text))
        files, links, beside = [], 0, unlinked[:300]
        for anchor in anchors.values():
            address = anchor.attrs.sget("href")
            is_labelled = is_called_file or (is_listed and (not is_web_page(address) or text[:1].isdecimal()))
            is_labelled = is_labelled or ("。" in unlinked and anchor.text().endswith(_DRAFT))
            if file := self.links.file(anchor, beside, is_labelled=is_labelled):
                files.append(file)
            elif not address.startswith(("javascript:", "#", "mailto:")) and address:
                links += 1
            elif markup.FILE_NAME.search(name := anchor.text()):
                self.embedded.append(Unread(Skip.FILE, " ".join(name.split())))
        self.under_files = bool(files) and (is_called_file or is_listed)
        if files:
            is_sentence = text.endswith("。") and beside.strip("。 ") and not is_called_file
            is_list = not is_sentence and only_names_files(beside, files)
            self.lines.append(Line("" if is_list else without_figures(text), box, embedded=files))
            self.lines[-1].is_labelled = self.under_files or ("下" in text and not words.unknown_part(text))
        elif text:
            is_button = not (links or unlinked or "。" in text or "@" in text) and len(text) < _LONGEST_BUTTONS
            holder = Box("button", box, len(self.lines), len(self.lines) + 1, is_aside=True) if is_button else box
            self.boxes += [holder] * is_button
            self.lines.append(Line(text, holder, links, unlinked))


def _item_label(number: int, style: str) -> str:
    if (style in ("a", "A") or "alpha" in style) and 0 < number <= 26:
        return chr(ord("A" if style == "A" or "upper" in style else "a") + number - 1)
    return str(number)


def _integer(text: str, default: int) -> int:
    return int(text) if text.isdecimal() and len(text) < 7 else default
