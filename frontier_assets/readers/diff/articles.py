"""Cuts a law, a standard or a notice into the parts that are compared: articles, table rows or paragraphs."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from itertools import chain, islice, takewhile

from msgspec import Struct

from frontier_assets.text.meaning import canonical
from frontier_assets.text.numerals import NUMERAL, read_number


class Article(Struct, frozen=True):
    label: str | None  # 第二十条, 5.1.2, 第三章, 二、 or Article 20; None for a paragraph outside any article
    text: str  # without the label
    is_row: bool = False  # of a table; its label is its serial number, if it has one


class _OpenArticle(Struct):
    """An article whose lines are still being gathered."""

    label: str | None
    lines: list[str]
    is_row: bool = False

    def article(self) -> Article:
        return Article(self.label, "\n".join(filter(None, self.lines)), self.is_row)


class _Kind(Enum):
    ARTICLE = auto()  # 第二十条
    DIVISION = auto()  # 第三章: only its own line
    CLAUSE = auto()  # 5.1.2
    POINT = auto()  # 二、


_NUMBER = rf"(?:{NUMERAL}\s*){{1,8}}"
_REFERENCE = rf"规定|的|所[称列述规]|中的|第{_NUMBER}[款项]|[、，,。；至和或及]|修改为|改为"
_HEADINGS = {
    _Kind.ARTICLE: re.compile(
        rf"第\s*{_NUMBER}条(?:之[一二三四五六七八九十]+)?+|Article \d{{1,4}}(?=[.:]?(?:\s+[A-Z(\[]|$))"
    ),
    _Kind.DIVISION: re.compile(rf"第\s*{_NUMBER}(?:分?编|章|节)(?!{_REFERENCE})(?=[^。；]{{0,40}}$)"),
    _Kind.CLAUSE: re.compile(
        r"(?:[A-ZＡ-Ｚ]|\d{1,2})(?:[.．]\d{1,3}+)++(?!\s*(?:[%％‰|]|[倍万亿元米秒]|[KMGT]B))"
        r"|\d{1,2}(?=\s+[^\W\d][^。；;，,|]{1,30}$)(?!\s+[年月日个])"
        r"|附\s*录\s*[A-ZＡ-Ｚ](?=[^。；]{0,40}$)"
    ),
    _Kind.POINT: re.compile(r"[一二三四五六七八九十]{1,3}\s*、"),
}
_ANNEX = re.compile(r"附\s*[件表]\s*[\d一二三四五六七八九十]*\s*(?:[:：]|$)|参\s*考\s*文\s*献$")
_EXPLANATION = re.compile(r"(?:关于.{0,80}的|[^。，]{0,80}(?:起草|编制))说明$")
_SIGNING_OFF = re.compile(r"联系(?:人|电话|方式)[:：]|(?:\w{2,30}(?:办公[室厅]|委员会|[局部厅司处])|\w{4}年\w+日)$")
_MARKDOWN_HEADING = re.compile(r"#{1,6}\s+")
_RUN_IN = re.compile(rf"([。；])[^\S\n]*(?=第{NUMERAL}{{1,8}}条\s)")
_ROW = re.compile(r"(\d{1,5}) \| |(?=.* \| )")
_FEWEST_PROVISIONS = 3


def starts_article(line: str) -> bool:
    return any(heading.match(line) for heading in _HEADINGS.values())


def split_articles(text: str) -> list[Article]:
    return list(_articles(text))


def enacting_text(text: str) -> str:
    """The numbered provisions, without a notice before them or an explanation after. Empty if there are none."""
    provisions = [f"{one.label} {one.text}" for one in _provisions(text)]
    return "\n".join(provisions) if len(provisions) >= _FEWEST_PROVISIONS else ""


def has_provisions(text: str) -> bool:
    """Whether there is an `enacting_text`. It reads no further than it must."""
    return any(islice(_provisions(text), _FEWEST_PROVISIONS - 1, None))


def _provisions(text: str) -> Iterator[Article]:
    """From the first 第…条 or 第…章, or from the start if there is none."""
    articles, opening = _articles(text), []
    for one in articles:
        if (one.label or "").startswith("第"):
            opening = [one]
            break
        opening.append(one)
    kept = takewhile(lambda one: one.label or not _EXPLANATION.match(one.text), chain(opening, articles))
    return (one for one in kept if one.label and not one.is_row)


def _articles(text: str) -> Iterator[Article]:
    """Each as soon as the next begins."""
    parts: list[_OpenArticle] = []
    inside: _Kind | None = None
    for written in _RUN_IN.sub("\\1\n", text).splitlines():
        titled = _MARKDOWN_HEADING.match(written)
        if not (line := written[titled.end() if titled else 0 :].replace("**", "").strip()):
            continue
        is_signed = inside and parts[-1].lines[-1].endswith("。") and _SIGNING_OFF.match(line)
        if titled or is_signed or _ANNEX.match(line) or _EXPLANATION.match(line):
            inside = None
        if row := _ROW.match(line):
            part, inside = _OpenArticle(row[1], [line[row.end() :]], is_row=True), None
        elif (heading := _heading(line, inside)) and not _is_citation(line, heading[1], parts):
            kind, label = heading
            part = _OpenArticle(label if label.isascii() else canonical(label), [line[len(label) :].strip()])
            inside = None if kind is _Kind.DIVISION else kind
        elif inside:
            parts[-1].lines.append(line)
            continue
        else:
            part = _OpenArticle(None, [line])
        if parts:
            yield parts[-1].article()
        parts.append(part)
    if parts:
        yield parts[-1].article()


def _heading(line: str, inside: _Kind | None) -> tuple[_Kind, str] | None:
    for kind, pattern in _HEADINGS.items():
        # Within a 条, other numbers are its own items.
        if inside is _Kind.ARTICLE and kind in {_Kind.CLAUSE, _Kind.POINT}:
            break
        if found := pattern.match(line):
            return kind, found[0]
    return None


def _is_citation(line: str, label: str, parts: list[_OpenArticle]) -> bool:
    """Wrapping can put 第九条 at the start of a line, and a real article can open with 和解 or 规定."""
    rest = line[len(label) :]
    if "条" not in label or rest[:1].isspace():
        return False
    last = next((one.label for one in reversed(parts) if one.label and "条" in one.label), None)
    follows = _number(label) == (_number(last) + 1 if last else 1)
    mid_sentence = bool(last and parts[-1].label == last and parts[-1].lines[-1][-1:].isalpha())
    if re.match(_REFERENCE, rest):
        return mid_sentence or not follows or not re.match("[和规]", rest)
    return mid_sentence and not follows


def _number(label: str) -> int:
    return read_number("".join(re.findall(NUMERAL, label.partition("条")[0])))
