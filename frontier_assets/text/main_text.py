"""Which of the boxes after a title are the notice.

The box with the most prose is the core, and all of it counts. Its neighbours count if they read like part of a
notice. Beyond the title's own box, or after navigation, only what a notice alone would say counts.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from frontier_assets.text import chrome
from frontier_assets.text.meaning import canonical
from frontier_assets.text.outline import Box, Line, LinkedLine, text_of
from frontier_assets.text.transcript import Transcript, is_related, leads_away, pictures

# In characters of prose.
_SENTENCE_WEIGHT = 20
_PICTURE_WEIGHT = 40
_TRUST_IN_CHROME = 0.05
_TRUST_FARTHER_OFF = 0.4
_FILE_LIST_NAMES = ("file", "attach", "fujian", "fj", "annex", "appendix", "accessor")


@dataclass
class Evidence:
    """What other readings say about a doubtful line."""

    previous: str
    siblings: Sequence[str]

    @cached_property
    def _before(self) -> frozenset[str]:
        return frozenset(canonical(self.previous.replace("\n", "¶")).split("¶"))

    def was_text(self, line: str) -> bool:
        return bool(self.previous) and canonical(line) in self._before

    def is_template(self, line: str) -> bool:
        # Consultations share whole clauses, so repetition alone proves nothing.
        return sum(line in body for body in self.siblings) > 1 and not chrome.is_surely_notice_text(line)


def find_main_text(page: Box, evidence: Evidence) -> Transcript:
    search = _Search(evidence)
    search.read_around(_heaviest(page, 1.0)[1])
    return search.transcript


def _heaviest(box: Box, trust: float) -> tuple[float, list[Box]]:
    """The weight of the core, and the boxes that lead to it."""
    if box.is_chrome or is_related(box):
        trust *= _TRUST_IN_CHROME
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
    if weight >= best[0] and len(texts) < 5:
        weight = (
            _weight(box, [text for text in texts if not (chrome.is_byline(text) or chrome.is_footer(text))]) * trust
        )
    return (weight, [box]) if weight >= best[0] else (best[0], [box, *best[1]])


def _weight(box: Box, texts: list[str]) -> int:
    text = "".join(texts)
    return len(text) + _SENTENCE_WEIGHT * text.count("。") + (_PICTURE_WEIGHT * len(pictures(box)) if box.images else 0)


def _prose(lines: Sequence[Line]) -> list[str]:
    texts = (
        line if isinstance(line, str) else line.text for line in lines if isinstance(line, str) or not line.is_bare
    )
    return [text for text in texts if not chrome.is_furniture(text)]


def _is_footer(line: Line) -> bool:
    text = text_of(line)
    return not text.endswith(("。", "；")) and chrome.is_footer(text) and not chrome.is_surely_notice_text(text)


def _ends_notice(box: Box) -> bool:
    lines = box.lines()
    has_menu = any(inner.is_menu for inner in box.boxes()) or sum(map(leads_away, lines)) > 1
    return has_menu or is_related(box) or any(map(_is_footer, lines))


class _Search:
    def __init__(self, evidence: Evidence):
        self.evidence = evidence
        self.transcript = Transcript()
        self.past_end = False  # navigation or a footer has come since the core

    def read_around(self, path: list[Box]) -> None:
        """Reads the core, which ends the path, and what belongs with it in each box on the way there."""
        box, *inward = path
        core = inward[0] if inward else None
        is_far = bool(core and core.holds_title)
        has_prose = not core or (not is_far and self._has_own_prose(box))
        if has_prose and not box.holds_title:
            self.transcript.add_box(box)
            return
        keeps_lines = has_prose or (len(inward) == 1 and not box.holds_title)
        if keeps_lines:
            self.transcript.images += pictures(box)
        families = set() if is_far else self._families(box, core)
        before_core = bool(core)
        for item in box.items:
            if item is core:
                self.past_end = before_core = False
                self.read_around(inward)
            elif isinstance(item, Box):
                self._consider_box(item, families, is_far or (self.past_end and not before_core))
            else:
                self._consider_line(item, keeps_lines, is_far or (self.past_end and not keeps_lines))

    def _consider_line(self, line: Line, keeps_lines: bool, is_far: bool) -> None:
        if keeps_lines and not _is_footer(line):
            self.transcript.add_line(line)
        else:
            self._consider_box(Box(items=[line]), set(), is_far)

    def _consider_box(self, box: Box, families: set[str], is_far: bool) -> None:
        if box.holds_title:
            self.read_around(_heaviest(box, 1.0)[1] if self._belongs(box) else [Box()])
            self.transcript.add_files(box)
        elif not is_far and (self._belongs(box) or self._is_of_family(box, families)):
            self.transcript.add_box(box)
        else:
            self._take_what_is_sure(box, is_far)
            self.past_end = self.past_end or _ends_notice(box)

    def _has_own_prose(self, box: Box) -> bool:
        lines = (item for item in box.items if not isinstance(item, Box))
        return any(chrome.reads_as_notice_text(text) for line in lines for text in _prose([line]))

    def _families(self, box: Box, core: Box | None) -> set[str]:
        """The names that several boxes of text share, as when each paragraph is a `div`."""
        boxes = [item for item in box.items if isinstance(item, Box) and not item.holds_title]
        if len(boxes) < 3:
            return set()
        shared, texts = Counter(item.names for item in boxes), Counter[str]()
        for item in boxes:
            if shared[item.names] > 2 > texts[item.names] and (item is core or self._belongs(item)):
                texts[item.names] += 1
        return {names for names, count in texts.items() if count > 1}

    def _is_of_family(self, box: Box, families: set[str]) -> bool:
        return box.names in families and not box.is_chrome and not _ends_notice(box)

    def _belongs(self, box: Box) -> bool:
        if box.is_chrome or is_related(box):
            return False
        lines = box.lines()
        prose, links = _prose(lines), sum(map(leads_away, lines))
        if not prose or (links and (links >= len(prose) or leads_away(lines[0]))):
            return False
        is_table = len(prose) > 1 and any(inner.is_grid for inner in box.boxes())
        return (is_table or any(map(self._is_text, prose))) and not (len(prose) < 8 and any(map(_is_footer, prose)))

    def _is_text(self, line: str) -> bool:
        if chrome.reads_as_notice_text(line) and not self.evidence.is_template(line):
            return True
        return self.evidence.was_text(line)

    def _take_what_is_sure(self, box: Box, is_far: bool) -> None:
        if not (lines := box.lines()):
            return
        says_files = any(name in box.names for name in _FILE_LIST_NAMES) or any(
            "附件" in text_of(line)[:6] for line in lines
        )
        if says_files or not (is_far or box.is_chrome or is_related(box)):
            self.transcript.add_files(box)
        if box.is_chrome or is_related(box) or any(map(leads_away, lines)):
            return
        for line in lines:
            text = text_of(line)
            is_sure = text.endswith("。") and chrome.is_surely_notice_text(text)
            if (is_sure and not any(map(chrome.is_footer, map(text_of, lines[:20])))) or self.evidence.was_text(text):
                self.transcript.add_line(line)
