"""Finds the lists of filings in a page or document by their columns, and reads their rows."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum

from msgspec import Struct

from frontier_assets.filings.meaning import kind_of, province_of
from frontier_assets.filings.records import Filing, Series, Status
from frontier_assets.readers.blocks import Block, Paragraph
from frontier_assets.readers.filing_numbers import ALGORITHM_NUMBER, GENERATIVE_NUMBER
from frontier_assets.text.meaning import canonical
from frontier_assets.text.numerals import NUMERAL, day_of, read_number
from frontier_assets.text.plain import counted, one_line, shorten


class Column(StrEnum):
    """Each with the headings that it goes by."""

    SERIAL = "序号?|编号|No\\.?"
    NUMBER = ".*(?:备案|登记|上线)编?号码?"
    COMPANY = ".*(?:主体|单位|企业|公司|机构)(?:名称|全称)?|(?:服务)?提供者(?:名称)?"
    NAME = "(?:.*(?:算法|模型|服务|功能).*|应用)?名称|大?模型|算法|服务"
    PROVINCE = "属地|所在地区?|(?:所[在属])?省[份市]?|地区"
    KIND = "(?:算法)?类[别型]"
    ROLE = ".*角色"
    PRODUCTS = "(?:应用|关联)?产品(?:名称)?"
    PURPOSE = "(?:主要)?用途|应用场景"
    DEVICES = "适用场景"
    FILED = ".*(?:备案|登记|上线)(?:时间|日期)"
    CANCELLED = "(?:注销|撤销)(?:时间|日期)"
    REMARK = "备注|说明|(?:备案)?状态|变更(?:情况|内容)"


_ESSENTIAL = {Column.NUMBER, Column.COMPANY}
_HEADING = re.compile("备案|登记|注销")
_LONGEST_HEADING = 60
_MONTH = re.compile(rf"({NUMERAL}{{4}})年(?:{NUMERAL}{{1,2}}月?[至到~—–-]+)?({NUMERAL}{{1,2}})月")
_SERIAL = re.compile(r"\d{1,6}")
_DAY = re.compile(r"(20\d\d)[-/.年]?(\d\d?)[-/.月]?(\d\d?)")
# The whole of a clause, because a remark may also say that one product was cancelled.
_CANCELLED = re.compile(
    r"(?:^|[,;。:(])[\d年月日./-]*[该本]?(?:算法|服务|模型|备案|编号)*(?:已经?于?|于)?[\d年月日./-]*(?:申请|主动)?"
    r"[注撤]销(?:算法|备案|编号)*(?:$|[,;。()])"
)
_WRAP = re.compile(r"(?<![A-Za-z0-9,.])\s*\n\s*|\s*\n\s*(?![A-Za-z0-9])")
# CAC mistypes some numbers. Among rows with proper ones, these are filings too.
_MISTYPED_NUMBER = re.compile(r"\D{0,4}备\D?\d{15,}号?|[A-Za-z]{2}.*\d{6}.*")
_NAMED = 3  # how many faults of one kind a message names

Cells = dict[Column, str]


class FilingList(Struct, frozen=True):
    """One table. Its filings do not yet have a batch, a lab or an item."""

    filings: Sequence[Filing]
    month: str | None  # that its heading names
    cancels: bool
    first_serial: int | None  # None unless it is numbered on from the batch before
    unread: Sequence[str]  # a few words of each row that could not be read
    problems: Sequence[str]


class _Table(Struct):
    """The rows under one heading, though pages may break them."""

    columns: Sequence[Column | None]
    headings: Sequence[str]
    number_heading: str
    rows: list[list[str]] = []

    def cells(self, row: Sequence[str]) -> Cells:
        return {column: text for column, text in zip(self.columns, row, strict=False) if column}

    def continues_in(self, rows: Sequence[Sequence[str]]) -> bool:
        """Whether a table with no header is more of this one."""
        fitting = [row for row in rows if len(row) == len(self.columns)]
        return any(_is_number(canonical(cell)) for row in rows for cell in row) or len(fitting) == len(rows) == 1

    def add(self, row: Sequence[str], *, starts_page: bool) -> None:
        if starts_page and self.rows and len(row) == len(self.rows[-1]) and self._is_one_row(self.rows[-1], row):
            self.rows[-1] = [f"{upper}\n{lower}".strip() for upper, lower in zip(self.rows[-1], row, strict=True)]
        else:
            self.rows.append(list(row))

    def _is_one_row(self, upper: Sequence[str], lower: Sequence[str]) -> bool:
        halves = (self.cells(upper), self.cells(lower))
        if Column.SERIAL in self.columns and any(self.cells(row).get(Column.SERIAL) for row in (*self.rows[:2], lower)):
            return not all(half.get(Column.SERIAL) for half in halves)
        return not all(_is_number(canonical(half.get(Column.NUMBER, ""))) for half in halves)


def read_lists(blocks: Iterable[Block], name: str = "") -> list[FilingList]:
    """`name` is the file's. Other registries have the same columns, so a table must also hold a filing's number."""
    return [found for table in _tables(blocks) if (found := _read(table, canonical(name))).filings]


def month_in(text: str) -> str | None:
    """The last month named, as 2025-10 for 2025年9月至10月."""
    months = [(read_number(year), read_number(month)) for year, month in _MONTH.findall(canonical(text))]
    return next((f"{year}-{month:02}" for year, month in reversed(months) if year > 2000 and 0 < month < 13), None)


def _tables(blocks: Iterable[Block]) -> list[_Table]:
    tables: list[_Table] = []
    headings: list[str] = []
    current: _Table | None = None
    for block in blocks:
        # A table that a reader could not keep whole comes as lines, with bars between the cells.
        cells = [re.split(r"\s*\|\s*", block.text)] if isinstance(block, Paragraph) else block.rows
        rows = [row for row in cells if any(row)]
        is_more, starts_page = bool(current and current.continues_in(rows)), True
        for row in rows:
            texts = set(filter(None, row))
            # A title or a note, perhaps in one cell across the table.
            if len(texts) == 1 and (len(row) == 1 or row[0]) and not _is_number(text := canonical(min(texts))):
                if len(text) <= _LONGEST_HEADING and not text.isdecimal():
                    headings.append(text)
            elif columns := _header(row):
                if not current or columns != current.columns or _opens_a_list(headings, current):
                    current = _Table(columns, headings, canonical(row[columns.index(Column.NUMBER)]))
                    tables.append(current)
                headings, is_more = [], True
            elif current and is_more:
                if _opens_a_list(headings, current):
                    current = _Table(current.columns, headings, "")
                    tables.append(current)
                current.add(row, starts_page=starts_page)
                headings, starts_page = [], False
    return tables


def _opens_a_list(headings: Sequence[str], current: _Table) -> bool:
    """A page's number or a repeated title does not."""
    return any(_HEADING.search(text) and text not in current.headings and text[0] != "注" for text in headings)


def _header(row: Sequence[str]) -> list[Column | None] | None:
    if not any("号" in cell and len(cell) < 20 for cell in row):
        return None
    if not any(re.fullmatch(Column.NUMBER, _label(cell)) for cell in row if "号" in cell):
        return None
    columns: list[Column | None] = []
    for label in map(_label, row):
        columns.append(next((one for one in Column if one not in columns and re.fullmatch(one, label)), None))
    return columns if set(columns) > _ESSENTIAL else None


def _label(cell: str) -> str:
    return re.sub(r"\(.*\)|[*:]", "", canonical(cell))


def _read(table: _Table, name: str) -> FilingList:
    rows = [table.cells(row) for row in table.rows]
    heading = next((text for text in reversed(table.headings) if _HEADING.search(text)), name)
    cancels = Column.CANCELLED in table.columns or bool(re.search("注销[^和及、]*$", heading) and "变更" not in heading)
    numbers = [canonical(cells.get(Column.NUMBER, "")) for cells in rows]
    generative = _generative_series(f"{heading} {table.number_heading}", numbers)
    valid = set(filter(_is_number, numbers))
    valid |= set(filter(_MISTYPED_NUMBER.fullmatch, numbers if 2 * len(valid) > len(numbers) else ()))
    filings, unread = [], []
    for printed, cells, number in zip(table.rows, rows, numbers, strict=True):
        fits = not any(printed[len(table.columns) :])
        if fits and number in valid and (cells.get(Column.NAME) or cells.get(Column.COMPANY)):
            series = _algorithm_series(cells, heading) if not number[0].isascii() else generative
            filings.append(_filing(number, series, cells, cancels))
        else:
            unread.append(shorten(" ".join(printed), 50))
    serials = [int(found[0]) for cells in rows if (found := _SERIAL.search(canonical(cells.get(Column.SERIAL, ""))))]
    problems = [*_unread(unread), *_misnumbered(serials, from_one=not any(one.series.is_generative for one in filings))]
    month = next(filter(None, map(month_in, (heading, *reversed(table.headings[-2:]), name))), None)
    numbered_on = serials and not cancels and Column.DEVICES not in table.columns
    return FilingList(filings, month, cancels, min(serials) if numbered_on else None, unread, problems)


def _is_number(text: str) -> bool:
    return bool(ALGORITHM_NUMBER.fullmatch(text) or GENERATIVE_NUMBER.fullmatch(text))


def _algorithm_series(cells: Cells, heading: str) -> Series:
    said = canonical(cells.get(Column.ROLE, "") + cells.get(Column.KIND, ""))
    is_deep = said.endswith("者") if said.strip("-—/") else "深度合成" in heading
    return Series.DEEP_SYNTHESIS if is_deep else Series.ALGORITHM


def _generative_series(heading: str, numbers: Sequence[str]) -> Series:
    """By the heading, since a few numbers have the wrong form. But a notice's title says 备案 for both."""
    marks = [bool(found["registered"]) for found in map(GENERATIVE_NUMBER.fullmatch, numbers) if found]
    names_both = re.search("备案[和及与、/]已?登记|已备案.*已登记", heading)
    says_registered = re.search("登记|上线编号", heading) and not names_both
    is_registered = says_registered or sum(marks) > len(marks) * (0.9 if "已备案" in heading else 0.5)
    return Series.GENERATIVE_REGISTERED if is_registered else Series.GENERATIVE_FILED


def _filing(number: str, series: Series, cells: Cells, cancels: bool) -> Filing:
    said = {column: one_line(_WRAP.sub("", text)) for column, text in cells.items() if text.strip("-—–/无 \n")}
    cancelled_on = _day(said.get(Column.CANCELLED, ""))
    is_cancelled = cancels or _CANCELLED.search(canonical(said.get(Column.REMARK, "")))
    printed = [canonical(said.get(column, "")) for column in (Column.KIND, Column.ROLE)]
    return Filing(
        number=number,
        series=series,
        name=said.get(Column.NAME) or said.get(Column.PRODUCTS, ""),
        company=said.get(Column.COMPANY, ""),
        province=province_of(number, canonical(said.get(Column.PROVINCE, ""))),
        kind=next((text for text in printed if text.endswith("类")), kind_of(number)),
        role=next((text for text in printed if text.endswith("者")), None),
        products=said.get(Column.PRODUCTS) or said.get(Column.DEVICES),
        purpose=said.get(Column.PURPOSE),
        filed_on=_day(said.get(Column.FILED, "")),
        status=Status.CANCELLED if is_cancelled else Status.ACTIVE,
        cancelled_on=cancelled_on,
        remark=said.get(Column.REMARK),
    )


def _day(text: str) -> str | None:
    found = _DAY.match(canonical(text))
    return day.isoformat() if found and (day := day_of(*found.groups())) else None


def _unread(rows: Sequence[str]) -> Iterator[str]:
    if rows:
        yield f"{counted(len(rows), 'row')} could not be read: {'; '.join(rows)}"


def _misnumbered(serials: Sequence[int], *, from_one: bool) -> Iterator[str]:
    """Rows may be out of order, but each number should be there once."""
    if not serials:
        return
    times = Counter(serials)
    missing = [serial for serial in range(1 if from_one else min(serials), max(serials)) if serial not in times]
    repeated = [serial for serial, count in times.items() if count > 1]
    for faults, verb in ((missing, "skips"), (repeated, "repeats")):
        if faults:
            more = f" and {len(faults) - _NAMED:,} more" if len(faults) > _NAMED else ""
            yield f"its numbering {verb} {', '.join(map(str, faults[:_NAMED]))}{more}"
