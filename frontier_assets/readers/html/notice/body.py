"""The text, files and pictures of boxes that belong to a notice, less the boilerplate that sites put among them."""

import re
from dataclasses import dataclass, field

from selectolax.lexbor import LexborNode

from frontier_assets.readers.html import boilerplate, page_regions
from frontier_assets.readers.html.notice.file_links import Attachment, only_names_files, without_figures
from frontier_assets.readers.html.notice.headline import names_document
from frontier_assets.readers.html.notice.outline import Box, Line, LinkedLine, line_text

_ICON = re.compile(r"icon|logo|qr_?code|ewm|erweima|二维码|btn|button|banner|share|print|\.gif|^data:", re.I)
_NAMES_MATERIAL = re.compile("批|名单|目录|附[件录]|说明|草案|稿|标准|规范|法》?$|表$|[@/]")
_LOOSE_HEADING = re.compile(r"\W*.{0,4}(?:推荐|热[门点]|[还也在]看|栏目|新闻|文章|动态|资讯|要闻).{0,4}")
_INTRODUCES_LIST = re.compile("(?:如下|下列|以下|包括|详见).{0,20}[:：]$")
_SHORTEST_HEADLINE = 8


@dataclass(slots=True)
class BodyBuilder:
    """Collects the lines, files and pictures of the boxes that it is given."""

    lines: list[str] = field(default_factory=list)
    attachments: list[Attachment] = field(default_factory=list)
    images: list[LexborNode] = field(default_factory=list)
    _under_related: bool = False  # the last line was a heading such as 相关链接, or a link under one
    _credits: list[str] = field(default_factory=list)  # they are text if a sentence follows
    _links: range = range(0)  # the places in `lines` of the latest run of bare links

    def text(self) -> list[str]:
        self._end_links()
        return self.lines

    def add_box(self, box: Box) -> None:
        if box.images:
            self.images += pictures(box)
        if box.is_table:
            self._add_table(box)
            return
        for item in box.items:
            if isinstance(item, str):
                self._add_text(item)
            elif isinstance(item, LinkedLine):
                self.add_line(item)
            elif item.is_site_box or is_related(item):
                self._add_aside(item)
            else:
                self.add_box(item)

    def add_files(self, box: Box) -> None:
        for item in box.items:
            if isinstance(item, LinkedLine):
                self.attachments += item.files
            elif isinstance(item, Box) and (not item.is_site_box or lists_own_files(item)):
                self.add_files(item)

    def add_line(self, line: Line) -> None:
        if isinstance(line, str):
            self._add_text(line)
        elif line.files:
            self.attachments += line.files
            if not only_names_files(line.text, line.unlinked, line.files):
                self._add_text(without_figures(line.text))
        elif page_regions.heads_related_links(line.text) and "。" not in line.unlinked:
            self._under_related = True
        elif not line.is_bare:
            self._add_text(line.text)
        elif not (self._under_related or boilerplate.is_filler(line.text) or page_regions.is_commentary(line.text)):
            self._add_link(line.text)

    def _add_link(self, text: str) -> None:
        if self._links.stop != len(self.lines):
            self._end_links()
        start = self._links.start if self._links else len(self.lines)
        self._add_text(text)
        self._links = range(start, len(self.lines))

    def _end_links(self) -> None:
        """Drops a run of headlines: a notice links to documents, and a site to its news."""
        run, self._links = self._links, range(0)
        if len(run) > 1 and 2 * sum(_is_headline(self.lines[at]) for at in run) > len(run):
            before = self.lines[run.start - 1] if run.start else ""
            is_headed = bool(_LOOSE_HEADING.fullmatch(before))
            if is_headed or not _INTRODUCES_LIST.search(before):
                del self.lines[run.start - is_headed : run.stop]

    def _add_text(self, text: str) -> None:
        if boilerplate.is_plain_sentence(text):
            self._under_related = False
            if self._credits:
                self.lines += self._credits
                self._credits = []
            self.lines.append(text)
            return
        self._under_related = len(text) < 12 and page_regions.heads_related_links(text)
        if not (self._under_related or boilerplate.is_boilerplate(text)):
            self._add_fields(_without_tail(text))
        elif self.lines and self.lines[-1].endswith(("。", "；", "：")) and boilerplate.is_credit_or_clause(text):
            self._credits.append(text)

    def _add_fields(self, text: str) -> None:
        if kept := boilerplate.without_live_fields(text):
            self.lines.append(kept)

    def _add_aside(self, box: Box) -> None:
        """Authors name boxes freely: a `comment` may hold a note to a clause."""
        lines = box.lines()
        if lists_own_files(box):
            self.add_files(box)
        if box.is_site_box and not is_related(box) and not any(map(only_links_elsewhere, lines)):
            for text in map(line_text, lines):
                if text.endswith("。") and page_regions.is_surely_notice_text(text):
                    self._add_text(text)

    def _add_table(self, table: Box) -> None:
        # A cell may well say 下载次数, so a table is boilerplate as a whole or not at all.
        lines = table.lines()
        rows = list(map(line_text, lines))
        if all(map(boilerplate.is_boilerplate, rows)) or page_regions.is_catalogue(rows) or _only_lists_files(lines):
            self.add_files(table)
            return
        for item in table.items:
            if isinstance(item, Box):
                self.add_box(item)
            elif isinstance(item, str):
                self._add_fields(item)
            else:
                self.add_line(item)


def _without_tail(text: str) -> str:
    """Drops a stamp or counter that shares a line with the last sentence."""
    bracket = 0 if page_regions.is_surely_notice_text(text) else max(map(text.rfind, "(（[【"))
    for start in (text.rfind("。") + 1, bracket):
        if start > 0 and boilerplate.is_boilerplate(text[start:]):
            return text[:start].rstrip()
    return text


def pictures(box: Box) -> list[LexborNode]:
    return [image for image in box.images if not _is_icon(image)]


def only_links_elsewhere(line: Line) -> bool:
    """Whether a line is only a link to another page."""
    return isinstance(line, LinkedLine) and line.is_bare and not line.files and not boilerplate.is_filler(line.text)


def is_related(box: Box) -> bool:
    """Whether a box holds links under a heading such as 相关阅读, or visitors' comments."""
    first: Line | Box = box
    while isinstance(first, Box) and first.items and not first.holds_title:
        first = first.items[0]
    if isinstance(first, Box):
        return False
    if not page_regions.heads_related_links(line_text(first)):
        return page_regions.heads_comments(line_text(first))
    return any(isinstance(line, LinkedLine) for line in box.lines()[:4]) or any(inner.is_menu for inner in box.boxes())


def _is_icon(image: LexborNode) -> bool:
    attributes = image.attrs
    width = attributes.sget("width").removesuffix("px")
    described = " ".join(attributes.sget(name)[:300] for name in ("data-src", "src", "class", "id", "alt"))
    return (width.isdecimal() and len(width) < 3) or bool(_ICON.search(described))


def lists_own_files(box: Box) -> bool:
    """Whether a box calls its files attachments, or holds nothing else under a heading such as 相关文档."""
    lines = box.lines()
    if any(page_regions.heads_files(line_text(line)) for line in lines):
        return True
    return is_related(box) and all(isinstance(line, LinkedLine) and line.files for line in lines[1:])


def _is_headline(text: str) -> bool:
    return len(text) >= _SHORTEST_HEADLINE and not (names_document(text) or _NAMES_MATERIAL.search(text))


def _only_lists_files(rows: list[Line]) -> bool:
    """Whether all under a table's heading are files."""
    return len(rows) > 1 and all(
        isinstance(row, LinkedLine) and row.files and only_names_files(row.text, row.unlinked, row.files)
        for row in rows[1:]
    )
