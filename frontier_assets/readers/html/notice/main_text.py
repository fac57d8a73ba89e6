"""Which of the boxes after a title are the notice.

The box with the most prose is the core, and all of it counts. Its neighbours count if they read like part of a
notice. Beyond the title's own box, or after navigation, only what a notice alone would say counts.
"""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property

from frontier_assets.readers.html import boilerplate, page_regions
from frontier_assets.readers.html.notice.body import (
    BodyBuilder,
    is_related,
    lists_own_files,
    only_links_elsewhere,
    pictures,
)
from frontier_assets.readers.html.notice.file_links import Attachment
from frontier_assets.readers.html.notice.outline import Box, Line, LinkedLine, line_text
from frontier_assets.text.meaning import canonical

# In characters of prose.
_SENTENCE_WEIGHT = 20
_PICTURE_WEIGHT = 40
_LONGEST_ASIDE = 200
_SITE_BOX_WEIGHT = 0.05
_TRUST_FARTHER_OFF = 0.4


def find_main_text(page: Box, previous: str = "") -> BodyBuilder:
    """`previous` is the body that the page held last time, whose lines are kept if in doubt."""
    search = _Search(previous)
    search.read_around(_heaviest(page, 1.0)[1])
    found = search.builder
    if not (found.lines or found.attachments or found.images) and page.holds_title:
        _read_first_links(page, found)
    return found


def find_labelled_files(page: Box) -> list[Attachment]:
    """The files that are called attachments, wherever on the page they stand."""
    found: list[Attachment] = []
    is_labelled = False
    for line in page.lines():
        files = line.files if isinstance(line, LinkedLine) else ()
        is_labelled = page_regions.heads_files(line_text(line)) or (is_labelled and bool(files))
        if is_labelled:
            found += files
    return found


def _read_first_links(page: Box, builder: BodyBuilder) -> None:
    """A standing page may be nothing but links, straight under its title."""
    innermost = [box for box in page.boxes() if box.holds_title][-1]
    for item in innermost.items:
        box = item if isinstance(item, Box) else Box(items=[item])
        if is_related(box) or (box.is_site_box and box.is_menu):
            return
        if any(only_links_elsewhere(line) and not boilerplate.is_boilerplate(line_text(line)) for line in box.lines()):
            builder.add_box(box if box is item else innermost)
            return


def _heaviest(box: Box, trust: float) -> tuple[float, list[Box]]:
    """The weight of the core, and the boxes that lead to it."""
    if box.is_site_box or is_related(box) or _is_teaser(box):
        # A wrapper may be called anything, but one that holds a whole notice is long.
        if sum(len(line_text(line)) for line in box.lines() if isinstance(line, str)) < _LONGEST_ASIDE:
            return 0, [Box()]
        trust *= _SITE_BOX_WEIGHT
    best: tuple[float, list[Box]] = (0, [])
    texts = []
    for item in box.items:
        if isinstance(item, str):
            texts.append(item)
        elif isinstance(item, LinkedLine):
            texts.append(item.text if item.files else item.unlinked)
        else:
            inner = _heaviest(item, trust)
            best = inner if inner[0] > best[0] else best
            if item.holds_title and inner[0] >= _PICTURE_WEIGHT * trust:
                trust *= _TRUST_FARTHER_OFF
    weight = _weight(box, texts) * trust
    if weight and weight >= best[0] and len(texts) < 5:
        is_footer = any(map(_is_footer, texts)) and not any(text.endswith("。") for text in texts)
        texts = [
            text for text in texts if not (is_footer or boilerplate.is_byline(text) or page_regions.is_footer(text))
        ]
        weight = _weight(box, texts) * trust
    return (weight, [box]) if weight >= best[0] else (best[0], [box, *best[1]])


def _is_teaser(box: Box) -> bool:
    first = box.items[0] if 1 < len(box.items) < 4 and not box.holds_title else ""
    return isinstance(first, LinkedLine) and only_links_elsewhere(first)


def _weight(box: Box, texts: list[str]) -> int:
    text = "".join(texts)
    return len(text) + _SENTENCE_WEIGHT * text.count("。") + (_PICTURE_WEIGHT * len(pictures(box)) if box.images else 0)


def _prose(lines: Sequence[Line]) -> list[str]:
    texts = (line_text(line) for line in lines if isinstance(line, str) or not line.is_bare)
    return [text for text in texts if not boilerplate.is_boilerplate(text)]


def _is_footer(line: Line) -> bool:
    text = line_text(line)
    return (
        not text.endswith(("。", "；"))
        and page_regions.is_footer(text)
        and not page_regions.is_surely_notice_text(text)
    )


def _ends_notice(box: Box) -> bool:
    lines = box.lines()
    has_menu = any(inner.is_menu for inner in box.boxes()) or sum(map(only_links_elsewhere, lines)) > 1
    return has_menu or is_related(box) or any(map(_is_footer, lines))


def _is_mostly_links(lines: list[Line], prose: list[str]) -> bool:
    """Whether a box is links to other pages, perhaps with a heading and a line about each."""
    links = sum(map(only_links_elsewhere, lines))
    return bool(links) and (links * 2 >= len(prose) or only_links_elsewhere(lines[0]))


def _is_picture(box: Box) -> bool:
    return not box.lines() and any(map(pictures, box.boxes()))


def _has_boxed_paragraphs(box: Box) -> bool:
    """Some editors wrap each paragraph in a box of its own."""
    paragraphs = (item.lines() for item in box.items if isinstance(item, Box) and not box.holds_title)
    return sum(len(lines) == 1 and line_text(lines[0]).endswith("。") for lines in paragraphs) > 2


def _is_sure(text: str) -> bool:
    return (text.endswith("。") or text.startswith("第")) and page_regions.is_surely_notice_text(text)


class _Search:
    def __init__(self, previous: str):
        self.previous = previous
        self.builder = BodyBuilder()
        self.past_end = False  # navigation or a footer has come since the last text
        self.in_footer = False

    def read_around(self, path: list[Box]) -> None:
        """Reads the core, which ends the path, and what belongs with it in each box on the way there."""
        box, *inward = path
        core = inward[0] if inward else None
        is_far = bool(core and core.holds_title)
        has_prose = not core or self._has_own_prose(box) or _has_boxed_paragraphs(box)
        if has_prose and not box.holds_title:
            self.builder.add_box(box)
            return
        # A stray closing tag spills the rest of a notice into a far box, as loose paragraphs.
        keeps_lines = (has_prose and (not is_far or len(box.items) > 3)) or (len(inward) == 1 and not box.holds_title)
        if keeps_lines and not is_far:
            self.builder.images += pictures(box)
        families = set() if is_far else self._families(box, core)
        for item in box.items:
            if item is core:
                self.past_end = self.in_footer = False
                self.read_around(inward)
            elif isinstance(item, Box):
                self._consider(item, families, is_far and not keeps_lines)
            elif keeps_lines and not (is_far and self.past_end) and not self._is_in_footer(item):
                self.builder.add_line(item)
            else:
                self._consider(Box(items=[item]), families, is_far)

    def _is_in_footer(self, line: Line) -> bool:
        self.in_footer = _is_footer(line) or (self.in_footer and not _is_sure(line_text(line)))
        return self.in_footer

    def _consider(self, box: Box, families: set[str], is_far: bool) -> None:
        if box.holds_title:
            if self._belongs(box):
                self.read_around(_heaviest(box, 1.0)[1])
            self.builder.add_files(box)
        elif self._is_taken_whole(box, families, is_far or self.past_end):
            self.builder.add_box(box)
        else:
            self._take_what_is_sure(box, is_far)
            self.past_end = self.past_end or _ends_notice(box)

    def _is_taken_whole(self, box: Box, families: set[str], is_doubtful: bool) -> bool:
        if not is_doubtful:
            return self._belongs(box) or self._is_of_family(box, families)
        texts = list(map(line_text, box.lines()))
        return any(map(_is_sure, texts)) and self._belongs(box) and not any(map(page_regions.is_footer, texts[:20]))

    def _has_own_prose(self, box: Box) -> bool:
        lines = (item for item in box.items if not isinstance(item, Box))
        return any(boilerplate.reads_as_notice_text(text) for line in lines for text in _prose([line]))

    def _families(self, box: Box, core: Box | None) -> set[str]:
        """The names that several boxes of text share, as when each paragraph is a `div`."""
        boxes = [item for item in box.items if isinstance(item, Box) and not item.holds_title]
        if len(boxes) < 2:
            return set()
        shared, texts = Counter(item.names for item in boxes), Counter[str]()
        for item in boxes:
            is_open = shared[item.names] > 1 and texts[item.names] < 2
            if is_open and (item is core or self._belongs(item) or _is_picture(item)):
                texts[item.names] += 1
        return {names for names, count in texts.items() if count > 1}

    def _is_of_family(self, box: Box, families: set[str]) -> bool:
        return box.names in families and not box.is_site_box and not _ends_notice(box)

    def _belongs(self, box: Box) -> bool:
        if box.is_site_box or is_related(box):
            return False
        lines = box.lines()
        prose = _prose(lines)
        if not prose or _is_mostly_links(lines, prose):
            return False
        is_table = len(prose) > 1 and any(inner.is_table for inner in box.boxes())
        return (is_table or any(map(self._is_text, prose))) and not (len(prose) < 8 and any(map(_is_footer, prose)))

    def _is_text(self, line: str) -> bool:
        return boilerplate.reads_as_notice_text(line) or self._was_text(line)

    def _was_text(self, line: str) -> bool:
        # A bare date says too little: the byline may show the signature's.
        return bool(self.previous) and canonical(line) in self._previous_lines and not boilerplate.is_filler(line)

    @cached_property
    def _previous_lines(self) -> frozenset[str]:
        return frozenset(canonical(self.previous.replace("\n", "¶")).split("¶"))  # one pass, not one a line

    def _take_what_is_sure(self, box: Box, is_far: bool) -> None:
        """From a box that does not belong: files that it calls attachments, and what was text last time."""
        lines = box.lines()
        if any(isinstance(line, LinkedLine) and line.files for line in lines):
            is_near = not (is_far or box.is_site_box or is_related(box))
            if is_near or page_regions.is_named_file_list(box.names) or lists_own_files(box):
                self.builder.add_files(box)
        if self.previous and not any(map(only_links_elsewhere, lines)):
            for line in lines:
                if self._was_text(line_text(line)):
                    self.builder.add_line(line)
