"""Which lines of a page are the notice, and how sure that is of each.

The box with the most prose after the title is the main box. Boxes beside it join if they read like a notice.
A sure line is one that only a notice would have. Everything from the first to the last is kept, and only the lines
outside them are judged by their words.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import groupby

from frontier_assets.readers.html import words
from frontier_assets.readers.html.notice.headline import TITLE_LINES, Title, is_byline
from frontier_assets.readers.html.notice.lines import Box, Line, Outline
from frontier_assets.readers.html.records import Attachment, Role
from frontier_assets.text.meaning import canonical

_SIGNING_DATE = re.compile(r"[\d〇○O零一二三四五六七八九]{4}年.{1,2}月.{1,3}日", re.I)
_DOCUMENT_NUMBER = re.compile(r"〔\d{4}〕|第 ?\d+ ?号")
_NOT_A_DATE_LINE = re.compile(rf"[，。]|星期|{words.DOCUMENT.pattern}|{words.FOOTER.pattern}")
# Weights, in characters of prose.
_SENTENCE, _PICTURE, _FILE, _LONGEST_ASIDE = 20, 40, 10, 200
_TRUST_ASIDE, _TRUST_FARTHER_OFF = 0.05, 0.4
# In lines.
_NEAR, _LONGEST_RECORD = 6, 40
_SHORTEST_HEADLINE = 8  # characters


class Body:
    """The notice among a page's lines. `roles` maps the index of each of its lines to that line's role.

    `previous` is the body last stored. With `whole`, a selector chose the lines, so all are in the main box.
    """

    def __init__(self, page: Outline, title: Title | None, name: str, previous: str = "", *, whole: bool = False):
        self.lines, self._boxes, self._previous = page.lines, page.boxes, previous
        self._name = canonical(name)
        self._title = title.start if title else -1
        self._after_title = title.end if title else 0
        self._is_prose = [_is_long_sentence(line.text) for line in self.lines]
        asides = self._find_asides()
        self._owners = self._find_owners()
        self._aside = {at for box in asides for at in range(box.start, box.end)}
        main = page.boxes[-1] if whole else self._find_main_box()
        asides = [box for box in asides if not (main and box.start <= main.start and main.end <= box.end)]
        self._aside = {at for box in asides for at in range(box.start, box.end)}
        self.roles: dict[int, Role] = {}
        self.span = self._article = range(self._after_title, self._after_title)
        if main:
            inner = self._widened(main)
            around = next((box for box in main.outwards() if box.holds(self._title)), main.parent or main)
            self._article = range(around.start, around.end)
            self.span = self._with_neighbours(inner, main)
            self._assign_roles(inner)

    def _find_asides(self) -> list[Box]:
        """Boxes that are the site's by their name, their heading, or what they hold."""
        lines, found = self.lines, []
        fields, footers, sentences = [0], [0], [0]  # running counts, so that no box is read twice
        for line, is_prose in zip(lines, self._is_prose, strict=True):
            is_field = not (is_prose or line.is_link) and words.is_field(line.text)
            is_footer = not is_prose and words.is_footer(line.text)
            fields.append(fields[-1] + is_field)
            footers.append(footers[-1] + is_footer)
            sentences.append(sentences[-1] + ("。" in line.text and not (is_footer or is_field)))
        for box in self._boxes[:-1]:
            first, size, labels = lines[box.start], box.end - box.start, fields[box.end] - fields[box.start]
            has_no_sentence = sentences[box.end] == sentences[box.start]
            # The record over a document: its index number, issuer, date and so on.
            if has_no_sentence and labels > 1 and size <= min(3 * labels, _LONGEST_RECORD):
                end = fields.index(fields[box.end], box.start)  # after its last label
                found.append(Box(box.names, box, box.start, min(end + lines[end - 1].text.endswith("："), box.end)))
            is_footer = has_no_sentence and footers[box.end] > footers[box.start]
            is_headed = size > 1 and words.heads_aside(first.text)
            is_teaser = 1 < size < 4 and first.is_link and not has_no_sentence and not words.is_site_line(first.text)
            if not box.holds(self._title) and (box.is_aside or is_headed or is_teaser or is_footer):
                found.append(box)
        return found

    def _find_owners(self) -> list[Box]:
        """The box whose text each line is. Some editors wrap every paragraph in a box, which then does not count."""
        wrappers = {box.start: box for box in self._boxes[:-1] if box.end - box.start == 1}
        alike = Counter((box.parent, box.names) for box in wrappers.values())
        owners = [line.box for line in self.lines]
        for at, box in wrappers.items():
            is_own = len(box.names.split()) > 1 and alike[box.parent, box.names] == 1
            owners[at] = box if is_own else box.parent or box
        return owners

    def _find_main_box(self) -> Box | None:
        """The box with the most prose, counting for less what is in an aside, above the title or far below it."""
        weights, raw = defaultdict[Box, float](float), defaultdict[Box, float](float)
        around = self.lines[self._title].box if self._title >= 0 else self._boxes[-1]
        trust, gathered = 1.0, 0.0
        for at, line in enumerate(self.lines):
            while at >= around.end and around.parent:  # the farther from the title, past other text, the less likely
                around, trust, gathered = around.parent, trust * (_TRUST_FARTHER_OFF if gathered >= _PICTURE else 1), 0
            weight = self._weight(at, line)
            if at in self._aside or at < self._after_title:
                raw[owner := self._owners[at]] += weight * ("。" in line.text or at >= self._after_title)
                weight = raw[owner] * _TRUST_ASIDE - weights[owner] if raw[owner] > _LONGEST_ASIDE else 0
            gathered += weight
            weights[self._owners[at]] += weight * trust if weight > 0 else 0
        return max((box for box in weights if weights[box]), key=weights.__getitem__, default=None)

    def _weight(self, at: int, line: Line) -> float:
        if not self._is_prose[at]:
            if line.is_link:  # a standing page may be nothing but links
                return 0.1 * (at - self._after_title < _NEAR and not words.is_site_line(line.text))
            if not line.text:
                return _FILE if line.files else _PICTURE * len(line.embedded)
            if self._is_byline(at) or words.is_footer(line.text) or words.heads_aside(line.text):
                return 0
        return len(line.unlinked if line.links else line.text) + _SENTENCE * line.text.count("。")

    def _is_byline(self, at: int) -> bool:
        return is_byline(self.lines[at].text) and not (self.lines[at].cells and self._is_sure(at))

    def _is_sure(self, at: int) -> bool:
        """Whether a line reads as a notice's own: a sentence, a clause, a deadline, a contact or a row of data."""
        line = self.lines[at]
        if at in self._aside or line.is_link:
            return words.is_article(line.text) and (not line.links or line.text.endswith("。"))
        if self._is_prose[at] or _is_summary(line.text):
            return self._is_prose[at]
        if line.cells:  # a table of data is the notice's, unlike a row of counters
            is_table = sum(bool(one.cells) and one.box is line.box for one in self.lines[max(at - 1, 0) : at + 2]) > 1
            has_counter = any(words.is_site_line(text) for text in (*pairs(line.cells), *line.cells) if "：" in text)
            if has_counter or (is_table and words.unknown_part(line.text)):
                return not has_counter
        reads_as_text = "。" in line.text or line.text.endswith("；") or words.is_operative(line.text)
        return reads_as_text and not (words.is_site_line(line.text) or words.is_footer(line.text))

    def _widened(self, main: Box) -> range:
        """The main box's lines, and those of each box around it that carries its text on."""
        inner = main
        for box in main.outwards():
            span = range(max(box.start, self._after_title), box.end)
            beside = [at for at in (inner.start - 1, inner.end) if at in span]
            holders = [self.lines[at].box.parent if self.lines[at].cells else self._owners[at] for at in beside]
            own = (at for at in span if self._owners[at] is box and not (inner.holds(at) or self._is_byline(at)))
            is_captioned = inner.names.startswith(("table", "ul", "ol")) and not box.holds(self._title)
            if box in holders and (is_captioned or any(map(self._is_sure, own))):
                inner = box
        has_preamble = main.parent and any(self._is_prose[main.start : max(self._title, 0)])
        is_whole = has_preamble or inner.end <= self._after_title
        return range(inner.start if is_whole else max(inner.start, self._after_title), inner.end)

    def _with_neighbours(self, inner: range, main: Box) -> range:
        """Adds the boxes beside it that read like a notice. Past navigation, that takes an operative sentence."""
        around = set(main.outwards())
        start, stop, is_doubtful = inner.start, inner.stop, False
        for unit in self._units(max(self._after_title, self._article.start), inner.start, around):
            texts = [self.lines[at].text for at in unit[:_NEAR] if not (at in self._aside or self.lines[at].links)]
            has_number = any(_DOCUMENT_NUMBER.search(text) and not is_byline(text) for text in texts)
            if has_number or self._belongs(unit, inner):
                start = min(start, unit.start)
        for unit in self._units(inner.stop, len(self.lines), around):
            lines = self.lines[unit.start : unit.stop]
            # An issuer and a date may each have a box of their own.
            signed = [_is_signed(line.text) for line in self.lines[stop - 1 : stop + 2]] if unit.start == stop else []
            is_signed = sum(signed) > 1 and signed[1] and stop < inner.stop + 2
            if is_signed or self._belongs(unit, inner, is_doubtful=is_doubtful or unit.start not in self._article):
                stop = unit.stop
            elif any(line.is_link and not words.is_site_line(line.text) for line in lines):
                is_doubtful = True
            elif any(words.is_footer(line.text) for line in lines):
                break
        return range(start, stop)

    def _units(self, start: int, stop: int, around: set[Box]) -> Iterator[range]:
        """Cuts lines into the largest boxes that do not hold the main box or the title, and single lines."""
        while (at := start) < stop:
            ends = (box.end for box in self.lines[at].box.outwards() if box not in around and box.start >= at)
            start = min(max(ends, default=at + 1), stop)
            yield range(at, start)

    def _belongs(self, unit: range, inner: range, *, is_doubtful: bool = False) -> bool:
        """Whether lines beside the main box are the notice's too. If doubtful, it takes an operative sentence."""
        lines = [self.lines[at] for at in unit if at not in self._aside]
        if 2 * sum(line.is_link for line in lines) >= len(lines):
            return False
        own = (at for at in unit if self._is_sure(at) and not self._title_length(at))
        sure = [self.lines[at].text for at in own if at > inner.start or not self._is_byline(at)]
        sure = [text for text in sure if "您" not in text or words.is_operative(text)]  # a site talks to its visitor
        if sure and len(unit) * 2 > len(inner) and set(sure) <= {self.lines[at].text for at in inner}:
            return False  # a second copy, for phones
        # A bare date says too little: the byline may show the signature's.
        worded = (canonical(line.text) for line in lines if words.unknown_part(line.text))
        if self._previous and not self._previous_lines.isdisjoint(worded):
            return True
        clauses = (text for text in sure if text.endswith("。") or text.startswith("第"))
        return any(map(words.is_operative, clauses)) if is_doubtful else bool(sure)

    @cached_property
    def _previous_lines(self) -> frozenset[str]:
        return frozenset(canonical(self._previous.replace("\n", "¶")).split("¶"))  # one pass, not one a line

    def _assign_roles(self, inner: range) -> None:
        above = self._lines_above_text()
        sure = [at for at in self.span if at not in above and self._is_sure(at)]
        if sure:
            ending = range(sure[-1] + 1, min(sure[-1] + 1 + _LONGEST_RECORD, self.span.stop))
            signed = (at for at in ending if _is_signed(self.lines[at].text) and at not in self._aside)
            sure += [at for at in signed if not self._is_site(at - 1) or self._heads_files(at - 1)]
        core, sure_set = _between(sure), set(sure)
        # Between two boxes that both belong, a counter is still a counter, unless clauses stand on both sides of it.
        kept = _between([at for at in sure if at in inner])
        clauses = _between([at for at in sure if words.NUMBERED.match(self.lines[at].text)]) if kept != core else kept
        site, in_footer = above | self._link_boxes(core), False
        for at in self.span:
            if at in kept or at in clauses:
                self.roles[at] = Role.CORE
                continue
            in_footer = at >= core.stop and (in_footer or words.is_footer(self.lines[at].text))
            is_site = at in site or in_footer or (at not in sure_set and self._is_site(at))
            self.roles[at] = Role.SITE if is_site else Role.CORE if at in core else Role.EDGE

    def _is_site(self, at: int) -> bool:
        line = self.lines[at]
        if at in self._aside or words.is_site_line(line.text) or words.heads_aside(line.text):
            return True
        if line.is_link:
            return line.links > 2 or not words.unknown_part(line.text) or bool(words.COMMENTARY.search(line.text))
        return self._heads_files(at) or _is_summary(line.text)

    def _heads_files(self, at: int) -> bool:
        """Whether a line is only the heading of a list of files, such as 附件下载 or 序号 | 文件名称."""
        line, below = self.lines[at], self.lines[at + 1 : min(at + 2, self.span.stop)]
        text = words.squeezed(line.text).rstrip(":：").replace("|", "")
        is_heading = words.FILES.fullmatch(text) or (len(text) > 1 and text.isalpha() and not words.unknown_part(text))
        return bool(is_heading) and not any(one.text and one.box is line.box for one in below)

    def _lines_above_text(self) -> set[int]:
        """The bylines and copies of the title that open the body. Other designs put them outside it."""
        found: set[int] = set()
        at = self.span.start
        while at < min(self.span.stop, self.span.start + _LONGEST_RECORD):
            length = 1 if self._is_byline(at) else self._title_length(at)
            if not length and (self._is_sure(at) or at - max(found, default=self.span.start) > TITLE_LINES):
                break
            found.update(range(at, at + length))
            at += length or 1
        return found

    def _title_length(self, at: int) -> int:
        """How many lines from here spell the title, if they do."""
        name = self._name
        for count, line in enumerate(self.lines[at : at + TITLE_LINES], 1):
            if not 0 < len(line.text) <= 2 * len(self._name) or not name.startswith(part := canonical(line.text)):
                break
            if not (name := name.removeprefix(part)):
                return count
        return 0

    def _link_boxes(self, core: range) -> set[int]:
        """Runs of links to the site's news, with their headings. A notice links to documents."""
        found: set[int] = set()
        edges = (at for at in self.span if at not in core)
        for is_link, group in groupby(edges, lambda at: self.lines[at].is_link):
            run = list(group)
            before = self.lines[run[0] - 1].text if run[0] > self.span.start else ""
            news = sum(_is_headline(self.lines[at].text) and not self._is_site(at) for at in run) if is_link else 0
            if is_link and (words.heads_aside(before) or words.heads_aside(self.lines[run[0]].text)):
                found.update(run)
            elif 2 * news > len(run) > 1 and not before.endswith(("：", ":")):
                found.update(run, [run[0] - 1] * (len(before) < _SHORTEST_HEADLINE and run[0] > core.stop))
        return found

    def files(self) -> dict[int, list[Attachment]]:
        """The files in or near the text, and those that the page calls attachments wherever they stand."""
        near = range(max(self._title, 0) - _NEAR, max(self.span.stop + _NEAR, self._article.stop))
        found = {}
        for at, line in enumerate(self.lines):
            if line.embedded and (files := line.files):
                is_named = any(words.FILES_NAME.search(box.names) for box in (line.box, line.box.parent) if box)
                is_near = at in near and (at not in self._aside or self._is_all_files(line.box))
                if is_named or is_near or line.is_labelled or self.roles.get(at) is Role.CORE:
                    found[at] = files
        return found

    def _is_all_files(self, box: Box) -> bool:
        """Whether an aside has nothing but files and buttons under its heading."""
        lines = self.lines[box.start : min(box.end, box.start + _LONGEST_RECORD)]
        return all(line.files or words.heads_aside(line.text) or words.is_site_line(line.text) for line in lines)

    def byline(self) -> str:
        """The lines around the title that say when the notice was put up."""
        first = next((at for at, role in self.roles.items() if role is Role.CORE), self.span.start + _NEAR)
        start = self._after_title if self._title >= 0 else max(first - _NEAR, 0)
        below = self.lines[start : min(first, start + _LONGEST_RECORD)]
        near = [*below, *self.lines[max(self._title - 1, 0) : self._after_title]]
        return " ".join(line.text for line in near if is_byline(line.text) and not words.NAVIGATION.match(line.text))

    def margins(self) -> str:
        """The short lines just above the title and around the text, where a date may stand with no label."""
        near = range(max(min(self._title, self.span.start) - _NEAR, 0), min(self.span.stop + 2, len(self.lines)))
        lines = (self.lines[at] for at in near if self.roles.get(at) is not Role.CORE and at not in self._aside)
        return " ".join(line.text for line in lines if not (line.links or _NOT_A_DATE_LINE.search(line.text)))


def pairs(cells: tuple[str, ...]) -> list[str]:
    """The cells of a row, read as labels with short values."""
    fields = zip(cells[::2], cells[1::2], strict=False)
    return [f"{label}：{value}" for label, value in fields if value[:1].isdecimal() or "状态" in label]


def _between(places: list[int]) -> range:
    return range(places[0], places[-1] + 1) if places else range(0)


def _is_long_sentence(text: str) -> bool:
    """Such a line is prose, and needs no further test."""
    return len(text) > 40 and text[-1] == "。" and not _is_summary(text)


def _is_summary(text: str) -> bool:
    return bool(words.SUMMARY.match(text[:8].lower()))


def _is_signed(text: str) -> bool:
    return bool(_SIGNING_DATE.fullmatch(line := words.squeezed(text)) or words.ISSUER.match(line))


def _is_headline(text: str) -> bool:
    return len(text) >= _SHORTEST_HEADLINE and not (words.DOCUMENT.search(text) or words.MATERIAL.search(text))
