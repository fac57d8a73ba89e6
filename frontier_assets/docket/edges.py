"""Finds the lines that came, went or changed at the edges of a text, where a site's words meet the notice's.

An article or a deadline is never an edge, nor is anything between two clauses, so any difference there is a change.
"""

import re
from collections.abc import Iterator, Sequence
from enum import IntEnum, auto
from itertools import product
from typing import TypeVar

from msgspec import Struct
from msgspec.structs import replace
from rapidfuzz.distance import Indel

from frontier_assets.docket.content import Content, File
from frontier_assets.docket.identity import pair_files
from frontier_assets.model import sha256
from frontier_assets.text.meaning import canonical
from frontier_assets.text.numerals import NUMERAL

_CONTACT = r"(?:电话|传真|邮箱|信箱|地址|邮编|联系人)[:为]|\w@\w"
_LONGEST_EDGE = 100  # characters
_NEVER_EDGE = re.compile(rf"^第{NUMERAL}+[条章节]|\d日[\d:时]{{0,5}}之?前|截止(?:时间|日期).{{0,3}}\d+[-/.年月]")
_NUMBERED = re.compile(rf"^(?:[一二三四五六七八九十]+、|\({NUMERAL}{{1,3}}\)|\d\d?[.、])")
_FIRM = re.compile(
    rf"{_NEVER_EDGE.pattern}|{_NUMBERED.pattern}|{_CONTACT}"
    r"|(?:应当|不得|施行|》,).*[。;]$"  # a sentence that binds or cites
    r"|\|"  # a table's row
    rf"|^.{{{_LONGEST_EDGE}}}."
)
_LONG_SENTENCE = re.compile(r"^.{39,}[。;]$")
# A regulator may well say these on all its notices at once, and as their last line.
_ABOUT_THE_NOTICE = re.compile(
    r"^本(?:次|办法|规定|通知|公告|文件).*。"
    rf"|暂停(?!.*(?:服务|访问))|[终中]止|撤[回销]|期限|延[长期]|[少低高]于|超过|://|^\w{{0,4}}(?:{_CONTACT})"
)
_SURE_EDGES = 3  # at each end, the sure lines that evidence can still show to be the site's
_MOST_MOVES = 30  # more is a redesign or a rewrite, whose lines cannot be paired
_NUMBER = re.compile(r"\d+(?:[,.]\d+)*[万千kw]?")
_BARE_DATE = re.compile(r"0[-/年]0[-/月]0日?")
_LABEL = r"[^\s:：\d]{1,8}"
_FIELD = re.compile(rf"(?<!\S)({_LABEL})[:：]\s*(.*?)(?=\s+{_LABEL}[:：]|$)")
_NAMES_ANOTHER_PAGE = re.compile("[上下前后]一[篇条则页]|位置|相关|解读")

Text = TypeVar("Text", Content, File)


class Grade(IntEnum):
    """How much a line at the edge looks like the notice's own. The higher, the more it takes to show that it is not."""

    UNSURE = auto()  # outside the lines that the reader is sure of
    SHORT = auto()
    LONG = auto()  # a long sentence that neither binds nor cites
    FIRM = auto()  # a numbered line, duty, contact or row of a table, or a line further in than one


class Line(Struct, frozen=True):
    text: str
    grade: Grade = Grade.UNSURE
    is_above: bool = False
    file: int | None = None  # the attached web page that holds it; None for the body
    at: int = 0

    @property
    def shape(self) -> str:
        """Its words, whatever its numbers."""
        return _NUMBER.sub("0", canonical(self.text))

    @property
    def is_about_notice(self) -> bool:
        return bool(_ABOUT_THE_NOTICE.search(canonical(self.text)))

    @property
    def key(self) -> str:
        return sha256(self.shape)[:10]


class Move(Struct, frozen=True):
    """What happened at one place. `before` is None for a line that came, and `after` for one that went."""

    before: Line | None
    after: Line | None

    @property
    def lines(self) -> tuple[Line, ...]:
        return tuple(filter(None, (self.before, self.after)))

    @property
    def keys(self) -> frozenset[str]:
        return frozenset(line.key for line in self.lines)

    @property
    def grade(self) -> Grade:
        return max(line.grade for line in self.lines)

    @property
    def sure(self) -> bool:
        return self.grade > Grade.UNSURE

    @property
    def is_replacement(self) -> bool:
        return bool(self.before and self.after)

    @property
    def is_recount(self) -> bool:
        """Only a number moved. A bare date does not count, because it may be the notice's signature."""
        shapes = [line.shape for line in self.lines]
        return self.is_replacement and shapes[0] == shapes[1] and not _BARE_DATE.fullmatch(shapes[0])


def moves_between(old: Content, new: Content) -> list[Move]:
    """In the body, and in each attached web page."""
    moves = list(_moves(old, new, (None, None)))
    for before, after in pair_files(old.files, new.files) if any(file.is_page for file in new.files) else ():
        if before and after and after.is_page:
            moves += _moves(before, after, (old.files.index(before), new.files.index(after)))
    # A page that is followed though it is no consultation is there to be edited, at any poll.
    if old.consultation or new.consultation:
        return moves
    return [move for move in moves if move.grade < Grade.LONG and not all("。" in line.text for line in move.lines)]


def field_moves(old: Sequence[str], new: Sequence[str]) -> list[Move]:
    """The site's labelled fields, such as 来源：…, whose words changed. Their numbers are expected to move."""
    before, after = ({label: Line(f"{label}：{value}") for label, value in _fields(side)} for side in (old, new))
    pairs = ((before[label], line) for label, line in after.items() if label in before)
    return [Move(was, now) for was, now in pairs if was.shape != now.shape]


def edge_lines(content: Content) -> list[Line]:
    return _edges(_split(content), None)


def without(moves: Sequence[Move], old: Content, new: Content) -> tuple[Content, Content]:
    """Both readings, less the lines that these moves touch."""
    return _less(old, [move.before for move in moves]), _less(new, [move.after for move in moves])


def _fields(lines: Sequence[str]) -> list[tuple[str, str]]:
    return [field for line in lines for field in _FIELD.findall(line) if not _NAMES_ANOTHER_PAGE.search(field[0])]


def _split(part: Content | File) -> list[tuple[str, bool]]:
    """Each line, and whether it is sure."""
    text, unsure = part.body if isinstance(part, Content) else part.text, set(part.unsure)
    lines = [(line, at not in unsure or len(line) > _LONGEST_EDGE) for at, line in enumerate(text.split("\n")) if line]
    for at in range(len(lines) - 1, -1, -1) if unsure else ():
        if lines[at][1]:
            break
        lines[at] = (lines[at][0], bool(_ABOUT_THE_NOTICE.search(canonical(lines[at][0]))))
    if not (sure := [at for at, (_, is_sure) in enumerate(lines) if is_sure]):
        return lines
    # A count in brackets may share a line with the last sentence.
    sentences, stop, rest = lines[sure[-1]][0].rpartition("。")
    if stop and re.fullmatch(r"[(\[【]\D{1,12}\d[^。]{0,20}", canonical(rest)) and not _FIRM.search(canonical(rest)):
        lines[sure[-1] : sure[-1] + 1] = [(sentences + stop, True), (rest, False)]
    # A summary box repeats the text under it.
    opening = canonical(lines[sure[0]][0]).rstrip(".…")
    if len(opening) > 12 and any(opening[6:] in canonical(line) for line, _ in lines[sure[0] + 1 : sure[0] + 3]):
        lines[sure[0]] = (lines[sure[0]][0], bool(re.match(f"第{NUMERAL}|{NUMERAL}+[.、]|[(]", opening)))
    return lines


def _edges(lines: Sequence[tuple[str, bool]], file: int | None) -> list[Line]:
    sure = [at for at, (_, is_sure) in enumerate(lines) if is_sure]
    grades = {at: Grade.UNSURE for at, (_, is_sure) in enumerate(lines) if not is_sure}
    # In a text that is all prose, a long sentence is as firm as a line gets.
    long = Grade.LONG if any(_FIRM.search(canonical(lines[at][0])) for at in sure) else Grade.FIRM
    for inwards in (sure[:_SURE_EDGES], sure[::-1][:_SURE_EDGES]):
        grade = Grade.SHORT
        for at in inwards:
            if _NEVER_EDGE.search(words := canonical(lines[at][0])):
                break
            if grade > Grade.SHORT or _FIRM.search(words):
                grade = Grade.FIRM
            elif _LONG_SENTENCE.search(words):
                grade = long
            grades[at] = min(grade, grades.get(at, grade))
            if _NUMBERED.search(words):
                break
    middle = sure[(len(sure) - 1) // 2] if sure else 0
    return [Line(lines[at][0], grade, at < middle, file, at) for at, grade in sorted(grades.items())]


def _moves(old: Text, new: Text, files: tuple[int | None, int | None]) -> Iterator[Move]:
    sides = _split(old), _split(new)
    olds, news = ([canonical(text) for text, _ in side] for side in sides)
    went, came = (
        [line for line in _edges(side, file) if canonical(line.text) not in other]
        for side, file, other in zip(sides, files, (set(news), set(olds)), strict=True)
    )
    # Lines that were only joined or split are still there.
    old_text, new_text = "".join(olds), "".join(news)
    recounted = {line.shape for line in went} & {line.shape for line in came}
    went = [line for line in went if line.shape in recounted or canonical(line.text) not in new_text]
    came = [line for line in came if line.shape in recounted or canonical(line.text) not in old_text]
    pairs = product(went, came) if max(len(went), len(came)) <= _MOST_MOVES else ()
    for before, after in sorted(pairs, key=_likeness, reverse=True):
        if before in went and after in came and _is_same_place(before, after):
            went.remove(before)
            came.remove(after)
            yield Move(before, after)
    yield from (Move(line, None) for line in went)
    yield from (Move(None, line) for line in came)


def _is_same_place(before: Line, after: Line) -> bool:
    is_like = (before.grade is Grade.FIRM) == (after.grade is Grade.FIRM)
    return before.shape == after.shape or (is_like and before.is_above == after.is_above)


def _likeness(pair: tuple[Line, Line]) -> tuple[bool, bool, float, int]:
    """Among lines that are nothing alike, the outermost belong together."""
    before, after = pair
    outwards = (before.at + after.at) * (-1 if after.is_above else 1)
    starts = before.shape[:1000], after.shape[:1000]  # the cost grows with the square of the length
    similarity = Indel.normalized_similarity(*starts, score_cutoff=0.4)
    equally_sure = (before.grade is Grade.UNSURE) == (after.grade is Grade.UNSURE)
    return before.shape == after.shape, equally_sure, similarity, outwards


def _less(content: Content, lines: Sequence[Line | None]) -> Content:
    if not (dropped := {(line.file, line.at) for line in lines if line}):
        return content

    def rest(part: Content | File, file: int | None) -> str:
        return "\n".join(text for at, (text, _) in enumerate(_split(part)) if (file, at) not in dropped)

    touched = {file for file, _ in dropped}
    files = (replace(one, text=rest(one, at)) if at in touched else one for at, one in enumerate(content.files))
    return replace(content, body=rest(content, None), files=tuple(files))
