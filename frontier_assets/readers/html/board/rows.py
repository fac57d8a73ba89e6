"""Each link on a page that could be a row of a board, with the dates that stand beside it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import chain, islice, repeat

from selectolax.lexbor import LexborNode

from frontier_assets.readers.html import page_regions
from frontier_assets.readers.html.board.row_links import Links
from frontier_assets.readers.html.board.row_titles import row_title, shown_text
from frontier_assets.readers.html.markup import ancestors
from frontier_assets.readers.html.notice.headline import labelled_day, names_document
from frontier_assets.readers.html.records import Row

LINKS = "a,[onclick],[data-href],[data-url]"
_LONGEST_LABEL = 9
_LONGEST_ROW = 1000  # characters
# Dates drawn as calendar leaves, or run together.
_YEAR, _MONTH, _DAY = r"(?P<year>20\d\d)", r"(?P<month>[01]\d)", r"(?P<day>[0-3]?\d)"
_ODD_DAYS = [
    re.compile(rf"(?<![\w./-]){form}(?![\w./:-])", re.ASCII)
    for form in (
        f"{_DAY} {_YEAR}[-./]{_MONTH}",
        f"{_MONTH}[-./]{_DAY} {_YEAR}",
        f"{_YEAR}[-./]{_MONTH} {_DAY}",
        f"{_YEAR} {_MONTH}[-./]{_DAY}",
        f"{_YEAR}{_MONTH}{_DAY}",
    )
]
_DATE_COLUMN = re.compile("(?:发布|公开|截[止至]|结束)(?:日期|时间)")
_YEARLESS = re.compile(r"(?<![\d.-])(?:[01]\d[-/.][0-3]\d(?![\d.])|\d\d?月\d\d?日)")


@dataclass(frozen=True, slots=True)
class Candidate:
    row: Row
    element: LexborNode  # the largest element that holds this title and no other
    beside: str  # the row's text without its title

    @property
    def is_dated(self) -> bool:
        return bool(self.row.published or self.row.deadline or _YEARLESS.search(self.beside))


def candidates(nodes: list[LexborNode], links: Links, menus: Sequence[LexborNode] = ()) -> Iterator[Candidate]:
    """`menus` are elements whose links were left out of `nodes`: no row may contain one."""
    titled = [(node, title, url) for node in nodes if (title := row_title(node)) and (url := links.address(node))]
    titled = [found for found in titled if not _is_secondary(*found[:2])]
    # By element: the one address inside it, or None for several.
    urls: dict[int, str | None] = {outer.mem_id: None for menu in menus for outer in ancestors(menu)}
    for node, _, url in titled:
        for outer in ancestors(node):
            if outer.mem_id in urls and urls[outer.mem_id] in (None, url):
                break
            urls[outer.mem_id] = None if outer.mem_id in urls else url
    for node, title, url in titled:
        element = node
        for outer in ancestors(node):
            if urls.get(outer.mem_id) is None or outer.tag in ("body", "tbody") or _is_article(outer, element):
                break
            is_dated = outer.tag in ("li", "tr", "ul") and _is_dated(outer, title)
            if outer.tag == "ul" and not is_dated:
                break
            element = outer
            if is_dated:
                break
        yield _candidate(node, title, url, element)


def has_dates(text: str) -> bool:
    return bool(re.search(r"20\d\d", text) or _YEARLESS.search(text))


def _is_dated(element: LexborNode, title: str) -> bool:
    return bool(page_regions.find_day(_without(element.text(separator=" "), title)))


def _is_article(outer: LexborNode, inner: LexborNode) -> bool:
    text = outer.text()
    return len(text) > _LONGEST_ROW or (inner.tag in ("p", "span", "font") and text.count("。") > 2)


def _is_secondary(link: LexborNode, title: str) -> bool:
    """Beside its title, a row may link to its column, its issuer or a commentary."""
    is_short = len(title) <= _LONGEST_LABEL
    if not is_short and names_document(title) and not page_regions.is_commentary(title):
        return False
    for row in islice(ancestors(link), 3):
        if next(islice(row.iter(), 8, None), None) or len(others := row.css("a")) > (
            5 if row.tag in ("li", "tr") else 3
        ):
            return False
        if len(others) > 1:
            is_dated = bool(page_regions.find_day(row.text(separator=" ")))
            is_row = (is_short or is_dated) if row.tag in ("li", "tr") else is_short and _has_one_date(row, others)
            return is_row and _rank(max((other.text().strip() for other in others), key=_rank)) > _rank(
                link.text().strip()
            )
    return False


def _has_one_date(row: LexborNode, links: list[LexborNode]) -> bool:
    in_titles = sum(len(re.findall(page_regions.DAY, link.text())) for link in links)
    return len(re.findall(page_regions.DAY, row.text(separator=" "))) - in_titles == 1


def _rank(title: str) -> tuple[bool, int]:
    return len(title) > _LONGEST_LABEL and names_document(title) and not page_regions.is_commentary(title), len(title)


def _candidate(link: LexborNode, title: str, url: str, element: LexborNode) -> Candidate:
    text = " ".join(_row_text(element).split())
    beside = _without(text, title if title in text else shown_text(link))
    deadline = page_regions.CLOSING_DAY.search(beside)
    rest = beside.replace(deadline[0], " ") if deadline else beside
    rest = " ".join(part for part in rest.split() if "。" not in part and "，" not in part)  # a summary has dates too
    published = labelled_day(rest) or page_regions.find_day(rest) or _odd_day(rest)
    row = Row(title, url, published, page_regions.find_day(deadline[0]) if deadline else None)
    return Candidate(row, element, beside)


def _without(text: str, title: str) -> str:
    """Dates in a title are not the row's."""
    if title in text:
        return text.replace(title, " ", 1)
    return page_regions.without_spaces(text).replace(page_regions.without_spaces(title), " ", 1)


def _odd_day(text: str) -> date | None:
    found = next(filter(None, (form.search(text) for form in _ODD_DAYS)), None)
    return page_regions.find_day(found.expand(r"\g<year>-\g<month>-\g<day>")) if found else None


def _labelled_cells(row: LexborNode) -> str:
    """A table row's text, each date after the heading of its column."""
    table = next((outer for outer in ancestors(row) if outer.tag == "table"), row)
    headings = [page_regions.without_spaces(cell.text()) for cell in (table.css_first("tr") or row).iter()]
    labels = chain((text if _DATE_COLUMN.fullmatch(text) else "" for text in headings), repeat(""))
    return " ".join(f"{label} {cell.text(separator=' ')}" for label, cell in zip(labels, row.iter(), strict=False))


def _row_text(element: LexborNode) -> str:
    """With no element to a row, its text runs from one line break to the next."""
    text = _labelled_cells(element) if element.tag == "tr" else element.text(separator=" ")
    if element.tag not in ("a", "span", "font", "b", "dt"):
        return text
    return " ".join([*reversed(_run(element, "prev")), text, *_run(element, "next")])


def _run(element: LexborNode, direction: str) -> list[str]:
    texts: list[str] = []
    node = getattr(element, direction)
    while node is not None and len(texts) < 8 and node.tag not in ("br", "a", "hr", "li", "p", "ul", "div", "dt"):
        if node.tag == "dd" and direction == "prev":
            break
        texts.append(node.text())
        node = getattr(node, direction)
    return texts
