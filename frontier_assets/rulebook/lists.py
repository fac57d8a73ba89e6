"""Notices that act on several rules: approvals of standards, and decisions that amend or repeal."""

import re
from collections.abc import Iterator
from datetime import date
from itertools import takewhile
from typing import NamedTuple

from frontier_assets.readers.rule_names import QUOTED, official_name
from frontier_assets.rulebook.formulas import DAY, STANDARD_NUMBER, days_in, standard_number
from frontier_assets.rulebook.records import Role
from frontier_assets.text.meaning import canonical
from frontier_assets.text.plain import has_chinese

_NAME_CELL = re.compile(r"(?=(?:.*?[\u4e00-\u9fff]){4})[^。；，]{4,120}")
_NOT_A_NAME = re.compile(r"(?:公司|研究[院所]|大学|中心|委员会|日期|名称|标准号|编号|[局部])$|^(?:部分)?代替|实施$")
_NUMBERED = re.compile(r"\|?(?:[一二三四五六七八九十]+、|\(?[\d一二三四五六七八九十]+[).、|])")
_CITED = re.compile(r"(?:根据|依据|按照|依照|落实|适用|执行|参照)(?:《[^《》]*》(?:\([^()]*\))?[、和及]?)+")
_NEW_WORDING = re.compile('(?:修改为|改为|增加[^"。]{0,20}):?"[^"]*"')
_ONLY_A_PART = re.compile(r"(?:\([^()]*\))?(?:中|的?第|的?附件|的?有关|与|同本)")
_BARE_NAME = re.compile(r"\|?([^|。,:《]{2,60}(?:办法|规定|条例|细则|规范|规则)(?:\(试行\))?)(?:[(|]|$)")
_ENDS = re.compile("(?<!不)(?:废止|失效|停止执行)")


class Standard(NamedTuple):
    name: str
    number: str | None
    effective_on: date | None


def standards(text: str) -> Iterator[Standard]:
    """Those that a text lists with their numbers, in sentences or in a table."""
    unquoted = []
    for line in text.splitlines():
        if "《" in line:
            for sentence in re.split("[。；;]", line):
                yield from _in_sentence(sentence)
        elif "|" in line:
            yield from _in_row(_cells(line))
        else:
            unquoted += _cells(line)
    # A table that lost its rows, as in a PDF: a number that a name follows starts the next.
    starts = [at for at, cell in enumerate(unquoted[:-1]) if STANDARD_NUMBER.match(cell) and _is_name(unquoted[at + 1])]
    for start, end in zip(starts, [*starts[1:], len(unquoted)], strict=False):
        number, name, *rest = unquoted[start:end]
        rest = [cell for cell in rest if not STANDARD_NUMBER.match(cell) and not re.match("实施日期|[自于]$", cell)]
        # Only in a table, whose dates are in figures, does a name run on over the next lines.
        wrapped = next((at for at, cell in enumerate(rest[:3]) if re.fullmatch(r"\d{4}[-/.][\d/.-]+", cell)), 0)
        if not any(_NOT_A_NAME.search(cell) for cell in rest[:wrapped]):
            name += "".join(cell for cell in rest[:wrapped] if has_chinese(cell))
        yield from _in_row([number, name, *takewhile(re.compile(DAY).fullmatch, rest[wrapped:])])


def repealed_by_clause(text: str) -> Iterator[str]:
    """The rules that a sentence such as …《X》同时废止 ends as a whole."""
    for sentence in _NEW_WORDING.sub("", canonical(text)).split("。"):
        if ends := list(_ENDS.finditer(QUOTED.sub(lambda name: "_" * len(name[0]), sentence))):
            follows = re.match("下列|以下|:|《", sentence[ends[-1].end() :])
            yield from _whole_rules(sentence if follows else sentence[: ends[-1].start()])


def decided(text: str, default: Role | None) -> Iterator[tuple[Role, str]]:
    """The rules that a decision lists. Each heading says what happens to those below it."""
    role = default
    for line in map(canonical, text.splitlines()):
        line = _NEW_WORDING.sub("修改", line)
        words = QUOTED.sub("", line)
        ends, amends = bool(_ENDS.search(words)), bool(re.search("修改|修订|删去|删除", words))
        said = Role.REPEAL if ends and not amends else Role.AMENDMENT if amends and not ends else None
        keeps = re.search("继续有效|保留|现行有效", words)
        names = list(_whole_rules(line) if (said or role) is Role.REPEAL else _named(line)) or _unquoted(line)
        if not names:
            role = None if keeps and not said else said or role
        elif not keeps and (said or _NUMBERED.match(line) or line.startswith("《")) and (applied := said or role):
            yield from ((applied, name) for name in (names if applied is Role.REPEAL else names[:1]))


def _named(text: str) -> list[str]:
    return [official_name(found) for found in QUOTED.findall(_CITED.sub("", text))]


def _whole_rules(text: str) -> Iterator[str]:
    text = _CITED.sub("", text)
    return (official_name(found[1]) for found in QUOTED.finditer(text) if not _ONLY_A_PART.match(text, found.end()))


def _unquoted(line: str) -> list[str]:
    """A list's entry that is a bare name."""
    entry = _NUMBERED.match(line)
    found = entry and _BARE_NAME.match(line, entry.end())
    return [official_name(found[1])] if found and not re.match("[对将]|废止|修改", found[1]) else []


def _in_sentence(sentence: str) -> Iterator[Standard]:
    quotes = list(QUOTED.finditer(sentence))
    taken = 0  # a number belongs to one name
    for quote, end in zip(quotes, [*(one.start() for one in quotes[1:]), len(sentence)], strict=False):
        name, before = quote[1], sentence[taken : quote.start()]
        leading = [one for one in STANDARD_NUMBER.finditer(before) if not before[one.end() :].strip(" |")]
        trailing = STANDARD_NUMBER.search(sentence, quote.end(), end)
        taken = quote.end()
        if number := STANDARD_NUMBER.search(name):
            name = name.replace(number[0], "")
        elif leading:
            number = leading[0]
        elif trailing and re.fullmatch(r"[\s(（|，,]*(?:标准[编]?号[为:：]?)?\s*", sentence[taken : trailing.start()]):
            number, taken = trailing, trailing.end()
        if number and not re.search("代替|替代|根据|依据|按照", before[-24:].rpartition("，")[2]):
            after = canonical(sentence[quote.end() : end])
            days = days_in(after) if "|" in after or re.search("实施|施行", after) else []
            yield Standard(official_name(name), standard_number(number), max(days, default=None))


def _cells(line: str) -> list[str]:
    marked = re.sub(DAY, r"|\g<0>|", STANDARD_NUMBER.sub(r"|\g<0>|", line))
    return [cell.strip() for cell in re.split(r"[|\t，；。]|[（(](?=实施|代替)", marked) if cell.strip()]


def _is_name(cell: str) -> bool:
    return bool(_NAME_CELL.fullmatch(cell)) and not _NOT_A_NAME.search(cell) and not re.fullmatch(DAY, cell)


def _in_row(cells: list[str]) -> Iterator[Standard]:
    """The first number is its own, and any other is one that it replaces. It is published before it applies."""
    number = next(filter(None, map(STANDARD_NUMBER.match, cells)), None)
    if number and (name := next(filter(_is_name, cells), None)):
        days = [day for cell in cells if re.fullmatch(DAY, canonical(cell)) for day in days_in(canonical(cell))]
        yield Standard(official_name(name), standard_number(number), max(days, default=None))
