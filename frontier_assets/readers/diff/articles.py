"""Cuts a law, a standard or a notice into the parts that are compared: articles, table rows or paragraphs."""

import re
from dataclasses import dataclass
from enum import Enum, auto
from itertools import takewhile

from frontier_assets.text.meaning import canonical
from frontier_assets.text.numerals import NUMERAL, read_number


@dataclass(frozen=True, slots=True)
class Article:
    label: str | None  # 第二十条, 5.1.2, 第三章, 二、 or Article 20; None for a paragraph outside any article
    text: str  # without the label
    is_row: bool = False  # of a table; its label is its serial number, if it has one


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
_RUN_IN = re.compile(rf"(?<=[。；])\s*(?=第{NUMERAL}{{1,8}}条\s)")
_ROW = re.compile(r"(\d{1,5}) \| |(?=.* \| )")
_FEWEST_PROVISIONS = 3


def starts_article(line: str) -> bool:
    return any(heading.match(line) for heading in _HEADINGS.values())


def split_articles(text: str) -> list[Article]:
    parts: list[tuple[str | None, list[str]]] = []
    inside: _Kind | None = None
    rows: set[int] = set()
    for written in _RUN_IN.sub("\n", text).splitlines():
        titled = _MARKDOWN_HEADING.match(written)
        if not (line := written[titled.end() if titled else 0 :].replace("**", "").strip()):
            continue
        if row := _ROW.match(line):
            rows.add(len(parts))
            parts.append((row[1], [line[row.end() :]]))
            inside = None
            continue
        is_signed = inside and parts[-1][1][-1].endswith("。") and _SIGNING_OFF.match(line)
        if titled or is_signed or _ANNEX.match(line) or _EXPLANATION.match(line):
            inside = None
        if (heading := _heading(line, inside)) and not _is_citation(line, heading[1], parts):
            kind, label = heading
            parts.append((label if label.isascii() else canonical(label), [line[len(label) :].strip()]))
            inside = None if kind is _Kind.DIVISION else kind
        elif inside:
            parts[-1][1].append(line)
        else:
            parts.append((None, [line]))
    return [Article(label, "\n".join(filter(None, lines)), at in rows) for at, (label, lines) in enumerate(parts)]


def enacting_text(text: str) -> str:
    """The numbered provisions, without a notice before them or an explanation after. Empty if there are none."""
    articles = split_articles(text)
    start = next((index for index, one in enumerate(articles) if (one.label or "").startswith("第")), 0)
    kept = takewhile(lambda one: one.label or not _EXPLANATION.match(one.text), articles[start:])
    provisions = [f"{one.label} {one.text}" for one in kept if one.label and not one.is_row]
    return "\n".join(provisions) if len(provisions) >= _FEWEST_PROVISIONS else ""


def _heading(line: str, inside: _Kind | None) -> tuple[_Kind, str] | None:
    for kind, pattern in _HEADINGS.items():
        # Within a 条, other numbers are its own items.
        if inside is _Kind.ARTICLE and kind in {_Kind.CLAUSE, _Kind.POINT}:
            break
        if found := pattern.match(line):
            return kind, found[0]
    return None


def _is_citation(line: str, label: str, parts: list[tuple[str | None, list[str]]]) -> bool:
    """Wrapping can put 第九条 at the start of a line, and a real article can open with 和解 or 规定."""
    rest = line[len(label) :]
    if "条" not in label or rest[:1].isspace():
        return False
    last = next((earlier for earlier, _ in reversed(parts) if earlier and "条" in earlier), None)
    follows = _number(label) == (_number(last) + 1 if last else 1)
    mid_sentence = bool(last and parts[-1][0] == last and parts[-1][1][-1][-1:].isalpha())
    if re.match(_REFERENCE, rest):
        return mid_sentence or not follows or not re.match("[和规]", rest)
    return mid_sentence and not follows


def _number(label: str) -> int:
    return read_number("".join(re.findall(NUMERAL, label.partition("条")[0])))
