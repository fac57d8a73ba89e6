"""Which of the boxes after a title are the notice, and which of their lines are its text.

The box with the most prose is the core, and all in it counts unless it is known furniture. Its neighbours count only
if they read like part of a notice, and more is asked of them the farther off they stand.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from selectolax.lexbor import LexborNode

from frontier_assets.text import chrome
from frontier_assets.text.file_links import Attachment, attachments_in, only_lists_files, without_figures
from frontier_assets.text.meaning import canonical
from frontier_assets.text.outline import Box, Line, LinkedLine, text_of

_SENTENCE_WEIGHT = 20
_PICTURE_WEIGHT = 40
_ICON = re.compile(r"icon|logo|qr_?code|ewm|erweima|二维码|btn|button|banner|share|print|\.gif|^data:", re.I)
_FILE_LIST = re.compile("file|attach|fujian|fj|annex|appendix|accessor")


@dataclass(slots=True)
class MainText:
    lines: list[str] = field(default_factory=list)
    attachments: list[Attachment] = field(default_factory=list)
    images: list[LexborNode] = field(default_factory=list)


@dataclass
class Evidence:
    """What other readings say about a doubtful line."""

    previous: str
    siblings: Sequence[str]

    @cached_property
    def _before(self) -> frozenset[str]:
        return frozenset(map(canonical, self.previous.splitlines()))

    @cached_property
    def _on_siblings(self) -> Counter[str]:
        return Counter(line for body in self.siblings for line in set(map(canonical, body.splitlines())))

    def was_text(self, line: str) -> bool:
        return bool(self.previous) and canonical(line) in self._before

    def is_template(self, line: str) -> bool:
        # Consultations share whole clauses, so repetition alone proves nothing.
        return bool(self.siblings) and not chrome.is_surely_notice_text(line) and self._on_siblings[canonical(line)] > 1


def find_main_text(page: Box, base: str, evidence: Evidence) -> MainText:
    _, path = _heaviest(page, 1.0)
    reader = _Reader(base, evidence)
    reader.read_around(path)
    return reader.found


def whole_text(boxes: Sequence[Box], base: str) -> MainText:
    """The text of boxes that are known to be the body."""
    reader = _Reader(base, Evidence("", ()))
    for box in boxes:
        reader.read(box)
    return reader.found


def _heaviest(box: Box, trust: float) -> tuple[float, list[Box]]:
    """The weight of the core, and the boxes that lead to it."""
    if box.is_chrome or _is_related(box):
        trust *= 0.05
    best: tuple[float, list[Box]] = (0, [])
    texts, near = [], trust
    for item in box.items:
        if isinstance(item, str):
            texts.append(item)
        elif isinstance(item, LinkedLine):
            texts.append(item.unlinked)
        else:
            inner = _heaviest(item, trust)
            best = inner if inner[0] > best[0] else best
            if item.holds_title and inner[0] >= _PICTURE_WEIGHT * near:
                trust *= 0.4  # there was already something to read nearer the title
    if len(texts) < 5:
        texts = [text for text in texts if not chrome.is_filler(text) and not chrome.is_footer(text)]
    own = "".join(texts)
    weight = (len(own) + _SENTENCE_WEIGHT * own.count("。") + _PICTURE_WEIGHT * len(_pictures(box))) * trust
    return (weight, [box]) if weight >= best[0] else (best[0], [box, *best[1]])


def _pictures(box: Box) -> list[LexborNode]:
    return [image for image in box.images if not _is_icon(image)]


def _is_icon(image: LexborNode) -> bool:
    attributes = image.attrs
    width = attributes.sget("width").removesuffix("px")
    described = " ".join(attributes.sget(name)[:300] for name in ("src", "class", "id", "alt"))
    return (width.isdecimal() and len(width) < 3) or bool(_ICON.search(described))


def _is_related(box: Box) -> bool:
    """Whether a box opens with a heading such as 相关阅读."""
    first: Line | Box = box
    while isinstance(first, Box) and first.items and not first.holds_title:
        first = first.items[0]
    return not isinstance(first, Box) and chrome.heads_related_links(text_of(first))


def _is_bare_link(line: Line) -> bool:
    return isinstance(line, LinkedLine) and chrome.is_filler(line.unlinked)


def _prose(lines: list[Line]) -> Iterator[str]:
    return (text for line in lines if not _is_bare_link(line) and not chrome.is_furniture(text := text_of(line)))


class _Reader:
    def __init__(self, base: str, evidence: Evidence):
        self.base, self.evidence = base, evidence
        self.found = MainText()
        self.in_related = False  # under a heading such as 相关链接
        self.past_end = False  # navigation or a footer has come since the core

    def read_around(self, path: list[Box]) -> None:
        """Reads the core, which ends the path, and what belongs with it in each box on the way there."""
        box, *inward = path
        if not box.holds_title and (not inward or self._has_own_prose(box)):
            self.read(box)
            return
        core = inward[0] if inward else None
        at = box.items.index(core) if core else 0
        is_far = bool(core and core.holds_title)
        keeps_own = not is_far and (not core or self._has_own_prose(box))
        families = self._families(box, core) if not is_far else set()
        for item in box.items[:at]:
            self._consider(item, keeps_own, families, is_far)
        self.past_end = False
        if core:
            self.read_around(inward)
        for item in box.items[at + bool(core) :]:
            self._consider(item, keeps_own, families, is_far or self.past_end)

    def read(self, box: Box) -> None:
        """Takes all that is not furniture."""
        self.found.images += _pictures(box)
        if box.is_grid:
            self._read_grid(box)
            return
        for item in box.items:
            if not isinstance(item, Box):
                self._take(item)
            elif item.is_chrome or _is_related(item):
                self._take_if_sure(item)
                self.in_related = _is_related(item) and len(item.lines()) == 1
            else:
                self.read(item)

    def _read_grid(self, grid: Box) -> None:
        # A cell may well say 下载次数, so a table is furniture as a whole or not at all.
        rows = list(map(text_of, grid.lines()))
        if sum(map(chrome.is_furniture, rows)) * 2 >= len(rows) or self._lists_only_files(grid):
            self._take_files(grid)
            return
        for item in grid.items:
            if isinstance(item, Box):
                self.read(item)
            elif isinstance(item, str):
                self.found.lines.append(item)
            else:
                self._take(item)

    def _lists_only_files(self, grid: Box) -> bool:
        rows = grid.lines()[1:]
        return bool(rows) and all(
            isinstance(row, LinkedLine) and self._files(row) and only_lists_files(row) for row in rows
        )

    def _has_own_prose(self, box: Box) -> bool:
        lines = [item for item in box.items if not isinstance(item, Box)]
        return any(chrome.reads_as_notice_text(text) for text in _prose(lines))

    def _families(self, box: Box, core: Box | None) -> set[str]:
        """The names that several boxes of text share, as when each paragraph is a `div`."""
        boxes = [item for item in box.items if isinstance(item, Box) and not item.holds_title]
        shared = Counter(item.names for item in boxes)
        texts = Counter(
            item.names for item in boxes if shared[item.names] > 1 and (item is core or self._belongs(item))
        )
        return {names for names, count in texts.items() if count > 1}

    def _belongs(self, box: Box) -> bool:
        if box.is_chrome or _is_related(box):
            return False
        lines = box.lines()
        links = sum(
            _is_bare_link(line) and not self._files(line) and not chrome.is_filler(text_of(line)) for line in lines
        )
        prose = list(_prose(lines))
        if links and (links >= len(prose) or _is_bare_link(lines[0])):
            return False
        if any(inner.is_grid for inner in box.boxes()):
            return len(prose) * 2 > len(lines) > 1 and not any(map(chrome.is_footer, prose))
        return any(map(self._is_text, prose)) and not (len(prose) < 8 and any(map(chrome.is_footer, prose)))

    def _is_text(self, line: str) -> bool:
        return self.evidence.was_text(line) or (
            chrome.reads_as_notice_text(line) and not self.evidence.is_template(line)
        )

    def _consider(self, item: Line | Box, keeps_own: bool, families: set[str], is_far: bool) -> None:
        if isinstance(item, Box) and item.holds_title:
            self.read_around([item])
        elif not isinstance(item, Box):
            if keeps_own and not self.past_end and not (self.found.lines and self._is_footer(item)):
                self._take(item)
            elif is_far or not self._belongs(Box(items=[item])):
                self._take_if_sure(Box(items=[item]), takes_files=not is_far)
                self.past_end |= self._is_footer(item)
            else:
                self._take(item)
        elif not is_far and (self._belongs(item) or self._is_of_family(item, families)):
            self.read(item)
        else:
            self._take_if_sure(item, takes_files=not is_far and not item.is_chrome)
            self.past_end |= self._ends_notice(item)

    def _is_of_family(self, box: Box, families: set[str]) -> bool:
        if box.names not in families or box.is_chrome or _is_related(box):
            return False
        lines = box.lines()
        return not any(map(self._is_footer, lines)) and (len(lines) == 1 or not any(map(_is_bare_link, lines)))

    def _is_footer(self, line: Line) -> bool:
        text = text_of(line)
        return not text.endswith(("。", "；")) and not chrome.is_surely_notice_text(text) and chrome.is_footer(text)

    def _ends_notice(self, box: Box) -> bool:
        lines = box.lines()
        links = [line for line in lines if _is_bare_link(line) and not chrome.is_filler(text_of(line))]
        return _is_related(box) or any(map(self._is_footer, lines)) or sum(not self._files(link) for link in links) > 1

    def _take_if_sure(self, box: Box, *, takes_files: bool = False) -> None:
        """From a box that does not seem to belong, takes only what a notice alone would say."""
        lines = box.lines()
        texts = list(map(text_of, lines))
        is_related = _is_related(box)
        says_files = _FILE_LIST.search(box.names) or any("附件" in text[:6] for text in texts)
        if says_files or (takes_files and not is_related):
            self._take_files(box)
        if is_related or (not says_files and any(map(_is_bare_link, lines))):
            return
        for text in _prose(lines):
            is_sure = chrome.is_surely_notice_text(text) and text.endswith("。") and not box.is_chrome
            if self.evidence.was_text(text) or (is_sure and not any(map(chrome.is_footer, texts))):
                self.found.lines.append(text)

    def _take_files(self, box: Box) -> None:
        for item in box.items:
            if not isinstance(item, Box):
                self.found.attachments += self._files(item)
            elif not item.is_chrome or any("附件" in text_of(line) for line in item.lines()):
                self._take_files(item)

    def _files(self, line: Line) -> list[Attachment]:
        return attachments_in(line, self.base) if isinstance(line, LinkedLine) else []

    def _take(self, line: Line) -> None:
        if isinstance(line, str):
            if len(line) > 45 and line[-1] in "。；":
                self.found.lines.append(line)
                self.in_related = False
            else:
                self._take_text(line)
        elif files := self._files(line):
            self.found.attachments += files
            if not only_lists_files(line):
                self._take_text(without_figures(line.text))
        elif chrome.heads_related_links(line.text) and "。" not in line.unlinked:
            self.in_related = True
        elif not (_is_bare_link(line) and (self.in_related or chrome.is_filler(line.text))):
            self._take_text(line.text)

    def _take_text(self, text: str) -> None:
        self.in_related = len(text) < 12 and chrome.heads_related_links(text)
        if self.in_related or chrome.is_furniture(text):
            return
        sentences, stop, tail = text.rpartition("。")
        self.found.lines.append(sentences + stop if stop and tail and chrome.is_furniture(tail) else text)
