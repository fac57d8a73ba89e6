"""Each link on a page that could be a row of a board, with the dates that stand beside it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from itertools import islice

from selectolax.lexbor import LexborNode

from frontier_assets.text import chrome
from frontier_assets.text.headline import names_document
from frontier_assets.text.markup import ancestors
from frontier_assets.text.plain import one_line
from frontier_assets.text.row_links import Links

LINKS = "a,[onclick],[data-href],[data-url]"
_SHORTEST_TITLE = 4
_LONGEST_LABEL = 9
_LONGEST_ROW = 1000  # characters
_CUT = re.compile(r"(?:\.{2,}|…+)$")
_DATE_AT_END = re.compile(rf"^\W*{chrome.DAY}日?[\])）】]?\s+|(?:\s+|[\[(（【]){chrome.DAY}日?[\])）】]?$")
_DEADLINE = re.compile(
    rf"(?:(?:(?<!已)截[止至](?:日期|时间)?|结束(?:日期|时间))[\s:：为于]*|(?<=[\d日])\s*(?:至|到|[~～—–]+|\s-\s|--?(?=20))\s*){chrome.DAY}"
)
_SPLIT_DAY = re.compile(
    r"(?<![\d-])(\d\d?)\s+(20\d\d[-./]\d\d)(?![-./\d])|(?<![\d-])(\d\d[-./]\d\d)\s+(20\d\d)(?![-./\d])"
)
_YEARLESS = re.compile(r"(?<![\d.-])(?:[01]\d[-/.][0-3]\d(?![\d.])|\d\d?月\d\d?日)")
_NOT_A_TITLE = re.compile(
    r"\W*(?:(?:查看|点击|阅读|了解|加载)(?:更多|详情|全文|详细|下载|查看)|[上下]一[篇条页]|more|我要.{2,4}\W*$|附件)",
    re.I,
)


@dataclass(frozen=True, slots=True)
class Row:
    title: str
    url: str
    published: date | None = None
    deadline: date | None = None


@dataclass(frozen=True, slots=True)
class Candidate:
    row: Row
    element: LexborNode  # the largest element that holds this title and no other
    beside: str  # the row's text without its title

    @property
    def is_dated(self) -> bool:
        return bool(self.row.published or self.row.deadline or _YEARLESS.search(self.beside))


def candidates(nodes: list[LexborNode], links: Links) -> Iterator[Candidate]:
    titled = [(node, title, url) for node in nodes if (title := _title(node)) and (url := links.address(node))]
    titled = [found for found in titled if not _is_secondary(*found[:2])]
    urls: dict[int, str | None] = {}  # by element: the one address inside it, or None for several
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


def _is_dated(element: LexborNode, title: str) -> bool:
    return bool(chrome.find_day(_without(element.text(separator=" "), title)))


def _is_article(outer: LexborNode, inner: LexborNode) -> bool:
    text = outer.text()
    return len(text) > _LONGEST_ROW or (inner.tag in ("p", "span", "font") and text.count("。") > 2)


def _is_secondary(link: LexborNode, title: str) -> bool:
    """Beside its title, a row may link to its column, its issuer or a commentary."""
    is_short = len(title) <= _LONGEST_LABEL
    if not is_short and names_document(title) and not chrome.is_commentary(title):
        return False
    for row in islice(ancestors(link), 3):
        if next(islice(row.iter(), 8, None), None) or len(others := row.css("a")) > 3:
            return False
        if len(others) > 1:
            is_dated = bool(chrome.find_day(row.text(separator=" ")))
            is_row = (is_short or is_dated) if row.tag in ("li", "tr") else is_short and _has_one_date(row, others)
            return is_row and _rank(max((other.text().strip() for other in others), key=_rank)) > _rank(
                link.text().strip()
            )
    return False


def _has_one_date(row: LexborNode, links: list[LexborNode]) -> bool:
    in_titles = sum(len(re.findall(chrome.DAY, link.text())) for link in links)
    return len(re.findall(chrome.DAY, row.text(separator=" "))) - in_titles == 1


def _rank(title: str) -> tuple[bool, int]:
    return len(title) > _LONGEST_LABEL and names_document(title) and not chrome.is_commentary(title), len(title)


def _candidate(link: LexborNode, title: str, url: str, element: LexborNode) -> Candidate:
    text = " ".join(_row_text(element).split())
    beside = _without(text, _shown(link))
    deadline = _DEADLINE.search(beside)
    rest = _SPLIT_DAY.sub(_joined_day, beside.replace(deadline[0], " ") if deadline else beside)
    rest = " ".join(part for part in rest.split() if "。" not in part and "，" not in part)  # a summary has dates too
    row = Row(title, url, chrome.find_day(rest), chrome.find_day(deadline[0]) if deadline else None)
    return Candidate(row, element, beside)


def _without(text: str, title: str) -> str:
    """Dates in a title are not the row's."""
    if title in text:
        return text.replace(title, " ", 1)
    return chrome.squeezed(text).replace(chrome.squeezed(title), " ", 1)


def _joined_day(found: re.Match[str]) -> str:
    """A date drawn as a calendar leaf, the day above the month."""
    return f"{found[2]}-{found[1]}" if found[1] else f"{found[4]}-{found[3]}"


def _row_text(element: LexborNode) -> str:
    """With no element to a row, its text runs from one line break to the next."""
    text = element.text(separator=" ")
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


def _shown(link: LexborNode) -> str:
    """A link may wrap its whole row; then the title is its heading or its longest part."""
    text = link.text()
    if next(link.iter(), None):
        parts = [part for part in link.css("h1,h2,h3,h4,h5,h6,[class*=tit i]") if part.mem_id != link.mem_id]
        if parts:
            text = parts[0].text()
        elif chrome.find_day(link.text(separator=" ")):
            texts = link.text(separator="\0").split("\0")
            text = "".join(part for part in texts if not _is_beside_title(part))
    return _DATE_AT_END.sub("", chrome.without_status(text)).strip()


def _is_beside_title(part: str) -> bool:
    return chrome.is_furniture(part) or bool(chrome.find_day(part) and chrome.is_filler(_DEADLINE.sub("", part)))


def _title(link: LexborNode) -> str:
    if link.tag != "a" and link.css_first("a[href]:not([href^=javascript],[href^='#'])"):
        return ""
    tooltip = re.sub(r"^\w{0,2}标\s*题[:：]([^\n]*).*", r"\1", link.attrs.sget("title"), flags=re.S)
    shown, stated = _shown(link), chrome.without_status(tooltip)
    title = stated if stated and (_CUT.search(shown) or stated.startswith(shown[:6])) and shown else shown
    if stated.startswith(shown) and not _CUT.search(shown) and chrome.is_filler(stated[len(shown) :]):
        title = shown
    is_title = len(title) >= _SHORTEST_TITLE and not _NOT_A_TITLE.match(title) and not chrome.is_filler(title)
    return one_line(title) if is_title else ""
