"""Each link on a page that could be a row of a board, with the dates beside it, grouped into lists."""

import re
from collections import defaultdict
from collections.abc import Callable
from datetime import date, datetime, timedelta
from itertools import islice, takewhile, zip_longest
from typing import Literal

from msgspec import Struct
from selectolax.lexbor import LexborNode

from frontier_assets.model import BEIJING
from frontier_assets.readers.html import dates, words
from frontier_assets.readers.html.links import Links
from frontier_assets.readers.html.markup import ancestors, siblings
from frontier_assets.readers.html.records import Row
from frontier_assets.text.plain import one_line

_LINKS = "a,[onclick],[data-href],[data-url]"
_FULL_RANK = 10  # characters that make a text a title, since no label is as long
_LONGEST_ROW = 1000
_MOST_LINKS = 8  # in one row
_DEEPEST_ROW = 8
_BLOCKS = {"h1", "h2", "h3", "h4", "h5", "h6", "p", "div", "td", "li", "dt", "dd"}
_INDEX_PAGE = re.compile(r"\w+://[^/]*+(?!.*\d{4})[^?#]*/(?:(?:index|list|default)\.\w+)?")
_PROSE = re.compile(r"[，。]|\d日(?:[起前]|[^\W\d]{8})")
_NUMERIC_DAY = r"20\d\d[-/.]\d\d?[-/.]\d\d?"
_DAY_AT_EDGE = re.compile(rf"^\W?{_NUMERIC_DAY}[ \])）】]+|[ \[(（【]{{1,3}}{_NUMERIC_DAY}\W?$")


class Candidate(Struct, frozen=True):
    """A link that may be a row of the board."""

    row: Row
    node: LexborNode  # the smallest element that holds the row
    element: LexborNode  # the largest that holds no other row
    beside: str  # the row's text without its title
    rank: int  # how much its link is like a title

    @property
    def is_dated(self) -> bool:
        return bool(self.row.published or self.row.deadline or dates.YEARLESS.search(self.beside))


class _Link(Struct, frozen=True, eq=False):
    node: LexborNode
    title: str
    shown: str  # the title as the page shows it, perhaps cut short
    url: str
    rank: int  # as a row's title: beside it, a row may link to its column, its issuer or a commentary


def find_lists(
    roots: list[LexborNode], links: Links, is_unwanted: Callable[[LexborNode], bool] = lambda _: False
) -> list[list[Candidate]]:
    """The rows that the links in `roots` make, grouped by the element that holds them.

    An unwanted box, such as a menu, is read only until it has too many links to be part of a row, and gives no rows.
    """
    nodes = {node.mem_id: node for root in roots for node in root.css(_LINKS)}
    titled, skipped = list[_Link](), set[int]()
    inside = defaultdict[int, list[_Link]](list)
    for key, node in nodes.items():
        if key not in skipped and (link := _titled_link(node, links)):
            titled.append(link)
            for outer in ancestors(node):
                (own := inside[outer.mem_id]).append(link)
                if len(own) == _MOST_LINKS + 1 and is_unwanted(outer):
                    skipped.update(one.mem_id for one in outer.css(_LINKS))
    lists = defaultdict[tuple[int, str | None], list[tuple[_Link, LexborNode, LexborNode]]](list)
    for link in (one for one in titled if one.node.mem_id not in skipped):
        row = _row_element(link, inside)
        own = inside.get(row.mem_id, [link])
        if max(own, key=lambda one: one.rank) is link:
            wrappers = (outer for outer in ancestors(row) if len(inside[outer.mem_id]) == len(own))
            element = [row, *(outer for outer in islice(wrappers, 4) if outer.tag != "body")][-1]
            lists[(element.parent or element).mem_id, element.tag].append((link, row, element))
    return [_candidates(members, inside) for members in lists.values()]


def _row_element(link: _Link, inside: dict[int, list[_Link]]) -> LexborNode:
    """The smallest element around a link that has a date, or else the largest that has no other title."""
    row = link.node
    for outer in islice(ancestors(row), _DEEPEST_ROW):
        own = inside[outer.mem_id]
        if len(own) > _MOST_LINKS or outer.tag in ("body", "tbody"):
            break
        if len(text := " ".join(outer.text(separator=" ").split())) > _LONGEST_ROW:
            break
        for one in own:
            text = _without(text, one.shown)
        text = _without_prose(text)
        days, is_item = len(dates.DAY.findall(text)) or _has_day(text), outer.tag in ("li", "tr")
        titles, is_alone = len({one.url for one in own if one.rank == _FULL_RANK}), len({one.url for one in own}) == 1
        if not (is_alone or (is_item and (titles < 2 or days == 1)) or days == titles == 1):
            break
        if days and outer.tag != "td":  # another cell may have the date that the column's heading means
            return outer
        row = outer if is_item or row.tag not in ("li", "tr") else row
    return row


def _without_prose(text: str) -> str:
    """A row's text without its summary, which has dates too."""
    return " ".join(part for part in text.split() if not _PROSE.search(part))


def _has_day(text: str) -> bool:
    return bool(dates.any_day(text) or dates.YEARLESS.search(text))


def _candidates(members: list[tuple[_Link, LexborNode, LexborNode]], inside: dict[int, list[_Link]]) -> list[Candidate]:
    """One list's rows with their dates. A row with no element of its own takes the text up to its neighbour."""
    rows = {element.mem_id for _, _, element in members}

    def is_loose(node: LexborNode) -> bool:
        return node.mem_id not in rows and node.tag != "hr" and len(inside.get(node.mem_id, ())) < 2

    def loose_text(row: LexborNode, direction: Literal["prev", "next"]) -> str:
        nodes = takewhile(is_loose, islice(siblings(row, direction), 12))
        texts = [node.text(separator=" ")[:_LONGEST_ROW] for node in nodes]
        return " ".join(texts if direction == "next" else reversed(texts))

    labels = _column_labels(members[0][1])
    texts = [_without(" ".join(_text(row, labels).split()), link.shown) for link, row, _ in members]
    first, last = members[0][2], members[-1][2]
    # The text around a lone link among others may be an article's.
    is_run = members[1:] or first.tag in ("a", "dt") or len(inside[(first.parent or first).mem_id]) == 1
    if is_run and not any(map(_has_day, texts)):
        is_before = dates.any_day(loose_text(first, "prev")) and not dates.any_day(loose_text(last, "next"))
        loose = (loose_text(element, "prev" if is_before else "next") for _, _, element in members)
        more = [text if members[1:] or "。" not in text else "" for text in loose]
        texts = [" ".join(f"{text} {rest}".split()) for text, rest in zip(texts, more, strict=True)]
    found = []
    for (link, node, element), beside in zip(members, texts, strict=True):
        published = dates.stamped_day(stamps := _without_prose(beside)) or dates.labelled_day(stamps, words.WRITTEN)
        row = Row(link.title, link.url, published, dates.closing_day(beside))
        found.append(Candidate(row, node, element, beside, link.rank))
    return found


def _column_labels(row: LexborNode) -> list[str]:
    """The headings of a table's date columns, whatever elements it is made of."""
    holder = row.parent or row
    head = (holder.parent or holder).css_first("tr") if row.tag == "tr" else next(holder.iter(), None)
    headings = (words.squeezed(cell.text()) for cell in islice((head or row).iter(), 20))
    return [text if text.endswith(("日期", "时间")) and len(text) < 7 else "" for text in headings]


def _text(row: LexborNode, labels: list[str]) -> str:
    """In a table, each date comes after the heading of its column."""
    if not any(labels):
        return row.text(separator=" ")
    cells = (cell.text(separator=" ") for cell in row.iter())
    return " ".join(map(" ".join, zip_longest(labels, cells, fillvalue="")))


def _without(text: str, title: str) -> str:
    """The text without the title, whose dates are not the row's. Markup may have spaced the title out."""
    if title in text:
        return text.replace(title, " ", 1)
    places = [at for at, character in enumerate(text) if not character.isspace()]
    wanted = "".join(title.split())
    start = "".join(text.split()).find(wanted) if wanted else -1
    return f"{text[: places[start]]} {text[places[start + len(wanted) - 1] + 1 :]}" if start >= 0 else text


def _titled_link(node: LexborNode, links: Links) -> _Link | None:
    """A link with its title and address. None for a button, or a link that leads nowhere."""
    if node.tag != "a" and node.css_first("a[href]:not([href^=javascript],[href^='#'])"):
        return None
    shown = _shown(node)
    if not words.BUTTON.sub("", words.squeezed(shown)).strip("[]()（）【】>»+."):
        # The title stands beside a button, or under an empty link that is laid over its row.
        rows = (row for row in islice(ancestors(node), 2) if not next(islice(row.iter(), _MOST_LINKS, None), None))
        row = next((row for row in rows if len(row.css("a")) == 1 and dates.find_day(row.text(separator=" "))), None)
        shown = _shown(row) if row else ""
        shown = shown if words.DOCUMENT.search(shown) and "。" not in shown else ""
    tooltip = node.attrs.sget("title").strip()
    if words.FIELD.match(tooltip.removeprefix("文章")):
        tooltip = tooltip.partition("\n")[0].partition("：")[2]
    stated, opening = words.without_status(tooltip), shown.rstrip(".…")
    is_fuller = opening != shown or (stated.startswith(shown) and words.unknown_part(stated[len(shown) :]))
    title = stated if shown and is_fuller and len(stated) >= len(opening) else shown
    if len(title) < 2 or not words.unknown_part(title) or not (url := links.target(node)):
        return None
    return _Link(node, one_line(title), shown, url, _rank(title) // 2 if _INDEX_PAGE.fullmatch(url) else _rank(title))


def _rank(text: str) -> int:
    """How much a text is like a title, and not a label or a summary. Of equals, the first is the title."""
    return 1 if "。" in text else min(len(text.strip("[]【】")) + 4 * bool(words.DOCUMENT.search(text)), _FULL_RANK)


def _shown(link: LexborNode) -> str:
    """The title that a link shows. If it wraps its whole row, that is the first part that is no label or summary."""
    if not next(link.iter(), None):
        return _DAY_AT_EDGE.sub("", words.without_status(link.text()))
    # Elsewhere, a span may only colour a word of the title.
    is_row = any(map(_is_stamp, link.text(separator="\0").split("\0"))) or link.css_first("[class*=tag],[class*=label]")
    parts = map(words.without_status, _delimited_text(link, _BLOCKS | {"span"} if is_row else _BLOCKS).split("\0"))
    return max(parts, key=_rank)


def _delimited_text(node: LexborNode, tags: set[str], depth: int = 0) -> str:
    """An element's text, with a NUL at the edges of the given tags and in place of each date that stands alone."""
    if node.is_text_node or depth > _DEEPEST_ROW:
        return "\0" if _is_stamp(text := node.text()) else text
    text = "".join(_delimited_text(child, tags, depth + 1) for child in node.iter(include_text=True))
    return f"\0{text}\0" if node.tag in tags else text


def _is_stamp(text: str) -> bool:
    return len(text := text.strip()) > 3 and not words.unknown_part(text) and _has_day(f"01 {text}")  # or a month


def stated_deadlines(page: LexborNode, links: Links) -> dict[str, date]:
    """Deadlines that rows carry unseen, in epoch milliseconds, by the row's address."""
    found = {}
    for node in page.css("[class*=endtime i],[date-end]"):
        stamp = (node.attrs.sget("date-end") or node.text()).strip()
        is_moment = stamp.isdecimal() and len(stamp) == 13
        if is_moment and (link := node.parent and node.parent.css_first("a[href]")) and (url := links.target(link)):
            # Midnight ends the day before.
            found[url] = (datetime.fromtimestamp(int(stamp) / 1000, BEIJING) - timedelta(seconds=1)).date()
    return found
