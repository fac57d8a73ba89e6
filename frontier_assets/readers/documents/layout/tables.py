"""Finds tables on pages: by their ruled lines, or else by cells that stand in columns."""

import re
from bisect import bisect
from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise
from typing import NamedTuple

from msgspec import Struct

from frontier_assets.readers.blocks import Table
from frontier_assets.readers.documents.layout.page import Page, Rule, Span, cell_text

_NEAR = 2.5  # points within which two lines are one
_LIST_MARK = re.compile(r"[(（]?\w{1,3}[)）.、]|[\d.]+|\W+|第.{1,6}")

Cell = list[Span]
Row = list[Cell]


class Grid(Struct):
    """A table's rows, with the spans of each cell."""

    rows: list[Row]
    top: float = 0

    def continue_with(self, rows: list[Row]) -> bool:
        """Add the rows from the next page, if they have these columns. A repeated header is left out."""
        if max(map(len, rows)) != max(map(len, self.rows)):
            return False
        for header in self.rows[:3]:
            if not rows or _texts(rows[0]) != _texts(header):
                break
            rows = rows[1:]
        if rows and _is_split(self.rows[-1], rows[0], self.rows[-20:-1] + rows[1:]):
            _extend(self.rows[-1], rows[0])
            rows = rows[1:]
        self.rows += rows
        return True

    @property
    def table(self) -> Table:
        return Table(tuple(map(_texts, self.rows)))


def _texts(row: Row) -> tuple[str, ...]:
    return tuple(map(cell_text, row))


def _extend(row: Row, rest: Row) -> None:
    for cell, more in zip(row, rest, strict=True):
        cell += more


def _is_split(last: Row, first: Row, others: list[Row]) -> bool:
    """Whether a page break cut one row in two: a half lacks the first column that every other row fills."""
    if len(last) != len(first):
        return False
    alike = [row for row in others if len(row) == len(last)]
    key = next((column for column in range(len(last)) if all(row[column] for row in alike)), None)
    return key is not None and not (last[key] and first[key])


class _Band(NamedTuple):
    """The strip between two horizontal lines, and where vertical ones cut it."""

    top: float
    bottom: float
    edges: list[float]


def take_ruled(page: Page) -> list[Grid]:
    """The page's ruled tables, from the top. Their spans leave the page."""
    horizontals, verticals = _merged(page.horizontals), _merged(page.verticals)
    grids = []
    for is_ruled, group in groupby(_bands(horizontals, verticals), lambda band: bool(band.edges)):
        bands = list(group)
        divided = [index for index, band in enumerate(bands) if len(band.edges) > 2]
        if is_ruled and divided:  # one column is a frame around ordinary text
            rows = _fill(bands[divided[0] : divided[-1] + 1], horizontals, page.spans)
            if any(sum(map(bool, row)) > 1 for row in rows) or (rows and len(divided) == 1 and len(rows[0]) > 2):
                page.drop(span for row in rows for cell in row for span in cell)
                grids.append(Grid(rows, bands[divided[0]].top))
    return grids


def _merged(rules: list[Rule]) -> list[Rule]:
    """Writers draw a line cell by cell, or as the two sides of a thin box."""
    places = _distinct(rule.at for rule in rules)
    merged: list[Rule] = []
    for rule in sorted(rule._replace(at=places[bisect(places, rule.at) - 1]) for rule in rules):
        if merged and merged[-1].at == rule.at and rule.start < merged[-1].end + _NEAR:
            merged[-1] = merged[-1]._replace(end=max(rule.end, merged[-1].end))
        else:
            merged.append(rule)
    return [rule for rule in merged if rule.end - rule.start > 3 * _NEAR]


def _distinct(values: Iterable[float]) -> list[float]:
    kept: list[float] = []
    for value in sorted(values):
        if not kept or value - kept[-1] > _NEAR:
            kept.append(value)
    return kept


def _crosses(rule: Rule, at: float) -> bool:
    return rule.start - _NEAR <= at <= rule.end + _NEAR


def _bands(horizontals: list[Rule], verticals: list[Rule]) -> Iterator[_Band]:
    # An underline meets no vertical line. A row that a page break cuts may have no horizontal one.
    borders = [h for h in horizontals if any(_crosses(h, v.at) and _crosses(v, h.at) for v in verticals)]
    levels = _distinct([*(h.at for h in borders), *(y for v in verticals for y in (v.start, v.end))])
    for top, bottom in pairwise(reversed(levels)):
        edges = [v.at for v in verticals if v.start < (top + bottom) / 2 < v.end]
        # A table may be open at its sides.
        around = [h for h in borders if min(abs(h.at - top), abs(h.at - bottom)) <= _NEAR] if edges else []
        sides = [min(h.start for h in around), max(h.end for h in around)] if around else []
        outer = [x for x in sides if not min(edges) - 3 * _NEAR < x < max(edges) + 3 * _NEAR]
        yield _Band(top, bottom, _distinct(edges + outer))


def _fill(bands: list[_Band], horizontals: list[Rule], spans: list[Span]) -> list[Row]:
    """A cell that runs through several rows has its text in the first."""
    rows: list[Row] = []
    above: dict[tuple[float, float], Cell] = {}
    for top, bottom, edges in bands:
        inside = [span for span in spans if bottom < span.baseline + 0.3 * span.size <= top]
        top_rules = [rule for rule in horizontals if abs(rule.at - top) <= _NEAR]
        row: Row = []
        cells = {}
        for left, right in pairwise(edges):
            cell: Cell = []
            row.append(cell)
            is_open = not any(_crosses(rule, (left + right) / 2) for rule in top_rules)
            cells[left, right] = owner = above.get((left, right), cell) if is_open else cell
            owner += [span for span in inside if left <= span.left + 0.3 * span.size < right]
        rows.append(row)
        above = cells
    return [row for row in rows if any(row)]


def find_unruled(spans: list[Span]) -> Iterator[Span | Grid]:
    """The spans in order, with those that form a table replaced by it. Tables may run across pages."""
    rows: list[Row] = []
    columns: list[tuple[float, float]] = []
    for row in _rows(spans):
        if rows and (wider := _widened(columns, row, rows)):
            rows.append(row)
            columns = wider
            continue
        yield from _as_table(rows, columns)
        rows, columns = [row], list(map(_extent, row))
    yield from _as_table(rows, columns)


def _extent(cell: Cell) -> tuple[float, float]:
    return min(span.left for span in cell), max(span.right for span in cell)


def _rows(spans: list[Span]) -> list[Row]:
    """Writers draw a row cell by cell, and a cell line by line. A line of prose comes out as a row of one cell."""
    rows: list[Row] = []
    for span in spans:
        row = rows[-1] if rows and rows[-1][-1][-1].page == span.page else None
        if row and span.left >= _extent(row[-1])[1] and _is_beside(span, row):
            row.append([span])
        elif row and len(row) > 1 and span.left > _extent(row[-2])[1] and _is_next_line(span, row[-1][-1]):
            row[-1].append(span)
        else:
            rows.append([[span]])
    whole: list[Row] = []
    for row in rows:  # only now can the upper lines of a first cell be told from prose
        while len(row) > 1 and whole and len(whole[-1]) == 1 and _is_in_first_cell(whole[-1][0][0], row):
            row[0].insert(0, whole.pop()[0][0])
        whole.append(row)
    return whole


def _is_beside(span: Span, row: Row) -> bool:
    return span.baseline > min(cell[-1].baseline for cell in row) - 0.7 * span.size


def _is_next_line(span: Span, above: Span) -> bool:
    is_under = span.left < above.right and above.left < span.right and abs(span.size - above.size) < 0.2 * span.size
    return is_under and span.page == above.page and 0 < above.baseline - span.baseline < 2 * span.size


def _is_in_first_cell(span: Span, row: Row) -> bool:
    """Whether the span is a line of the first cell, be the cells aligned at their tops or their middles."""
    top, bottom = max(cell[0].baseline for cell in row[1:]), min(cell[-1].baseline for cell in row[1:])
    overhang = max(0, bottom - row[0][-1].baseline)
    fits = span.right < _extent(row[1])[0] and span.baseline < top + overhang + 0.3 * span.size
    return fits and _is_next_line(row[0][0], span)


def _widened(columns: list[tuple[float, float]], row: Row, rows: list[Row]) -> list[tuple[float, float]] | None:
    """The columns with this row in them, or None if it does not belong."""
    first, last = row[0][0], min((cell[-1] for cell in rows[-1]), key=lambda span: span.baseline)
    if len(columns) < 2 or (first.page == last.page and not 0 < last.baseline - first.baseline < 8 * first.size):
        return None
    if len(row) == 1:  # the rest of a cell, or else prose
        at_top = first.page > last.page and abs(first.size - last.size) < 0.05 * first.size
        above = (cell[-1] for cell in rows[-1] if _extent(cell)[0] > columns[0][1])
        if not any(_is_next_line(first, span) or (at_top and _overlap(_extent([span]), first[1:3])) for span in above):
            return None
    wider = list(columns)
    for extent in map(_extent, row):
        met = [column for column in wider if _overlap(column, extent)]
        if len(met) > 1:
            return None
        left, right = met[0] if met else extent
        wider = sorted([*(c for c in wider if c not in met), (min(left, extent[0]), max(right, extent[1]))])
    return wider if len(wider) >= len(row) or len(rows) > 1 else None


def _overlap(one: tuple[float, float], other: tuple[float, float]) -> bool:
    return one[0] < other[1] and other[0] < one[1]


def _as_table(rows: list[Row], columns: list[tuple[float, float]]) -> Iterator[Span | Grid]:
    if not _is_table(rows, columns):
        yield from (span for row in rows for cell in row for span in cell)
        return
    grid, lefts = Grid([]), [left for left, _ in columns]
    for _, on_page in groupby(rows, lambda row: row[0][0].page):
        placed: list[Row] = []
        for row in on_page:
            cells: Row = [[] for _ in columns]
            for cell in row:
                cells[bisect(lefts, cell[0].left) - 1] += cell
            is_under_header = len(placed) == 1 and _texts(placed[0]) in map(_texts, grid.rows[:1])
            if placed and not cells[0] and not is_under_header and _wraps(cells, placed[-1]):
                _extend(placed[-1], cells)
            else:
                placed.append(cells)
        if not (grid.rows and grid.continue_with(placed)):
            grid.rows = placed
    yield grid


def _wraps(row: Row, above: Row) -> bool:
    """Whether these are further lines of the row above, from a writer that draws a row line by line."""
    pairs = [(cell, upper) for cell, upper in zip(row, above, strict=True) if cell]
    return all(upper and _is_next_line(cell[0], upper[-1]) for cell, upper in pairs)


def _is_table(rows: list[Row], columns: list[tuple[float, float]]) -> bool:
    """Spaced-out titles, numbered clauses and pages set in two columns line up too."""
    full = [row for row in rows if len(row) >= max(min(3, len(columns)), len(columns) / 2)]
    if len(columns) < 2 or len(full) < 2 or all(len(cell[0].text) == 1 for cell in full[0]):
        return False
    is_list = all(_LIST_MARK.fullmatch(row[0][0].text) for row in full)
    gaps = [(right[0] - left[1]) / full[0][0][0].size for left, right in pairwise(columns)]
    if len(columns) > 2:
        return not is_list or len(full) > 2
    return len(full) > 2 and not is_list and gaps[0] > 1.5
