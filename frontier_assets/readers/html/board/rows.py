"""Each link on a page that could be a row of a board, with the dates beside it, grouped into lists."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from itertools import chain, islice, repeat

from selectolax.lexbor import LexborNode

from frontier_assets.model import BEIJING
from frontier_assets.readers.html import dates, words
from frontier_assets.readers.html.links import Links
from frontier_assets.readers.html.markup import ancestors
from frontier_assets.readers.html.records import Row
from frontier_assets.text.plain import one_line

LINKS = "a,[onclick],[data-href],[data-url]"
_LONGEST_LABEL = 9  # characters
_LONGEST_ROW = 1000
_MOST_LINKS = 8  # in one row
_DEEPEST_ROW = 8
_BRACKETS = " []()（）【】"


@dataclass(frozen=True, slots=True)
class Candidate:
    row: Row
    node: LexborNode  # the smallest element that holds the row
    element: LexborNode  # the largest that holds no other row
    beside: str  # the row's text without its title

    @property
    def is_dated(self) -> bool:
        return bool(self.row.published or self.row.deadline or dates.YEARLESS.search(self.beside))


@dataclass(frozen=True, slots=True, eq=False)
class _Link:
    node: LexborNode
    title: str
    shown: str  # the title as the page shows it, perhaps cut short
    url: str

    @property
    def rank(self) -> tuple[bool, bool, int]:
        """Beside its title, a row may link to its column, its issuer or a commentary."""
        is_title = len(self.title) > _LONGEST_LABEL and not words.COMMENTARY.search(self.title)
        return is_title, is_title and bool(words.DOCUMENT.search(self.title)), len(self.title)


def find_lists(nodes: list[LexborNode], links: Links) -> list[list[Candidate]]:
    """The rows that the given links make, grouped by the element that holds them."""
    titled = [_Link(node, *title, url) for node in nodes if (title := _title(node)) and (url := links.target(node))]
    inside = defaultdict[int, list[_Link]](list)
    for link in titled:
        for outer in ancestors(link.node):
            inside[outer.mem_id].append(link)
    lists = defaultdict[tuple[int, str | None], list[tuple[_Link, LexborNode, LexborNode]]](list)
    for link in titled:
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
    if row.tag != "a" or (row.first_child and row.first_child.next and _days(row.text(separator=" "), [link])):
        return row
    for outer in islice(ancestors(row), _DEEPEST_ROW):
        own = inside[outer.mem_id]
        if (
            len(own) > _MOST_LINKS
            or outer.tag in ("body", "tbody")
            or len(text := outer.text(separator=" ").strip()) > 20 * _LONGEST_ROW
        ):
            break
        text = " ".join(text.split())
        days, is_item = _days(text, own), outer.tag in ("li", "tr")
        titles = len({one.url for one in own if one.rank[0]})
        is_alone = len({one.url for one in own}) == 1
        if len(text) > _LONGEST_ROW or not (
            is_alone or (is_item and (titles < 2 or days == 1)) or (days == titles == 1)
        ):
            break
        if days and outer.tag != "td":  # another cell may have the date that the column's heading means
            return outer
        row = outer if is_item or row.tag not in ("li", "tr") else row
    return row


def _days(text: str, own: list[_Link]) -> int:
    for link in own:
        text = _without(text, link.shown)
    return len(dates.DAY.findall(text)) or int(bool(dates.any_day(text) or dates.YEARLESS.search(text)))


def _candidates(members: list[tuple[_Link, LexborNode, LexborNode]], inside: dict[int, list[_Link]]) -> list[Candidate]:
    """Rows with no element of their own take the text that follows them, or precedes them, up to the next row."""
    rows = {element.mem_id for _, _, element in members}

    def loose_text(node: LexborNode | None, direction: str) -> str:
        texts = []
        for _ in range(12):
            node = getattr(node, direction)
            if node is None or node.mem_id in rows or node.tag == "hr" or len(inside.get(node.mem_id, ())) > 1:
                break
            texts.append(node.text(separator=" ")[:_LONGEST_ROW])
        return " ".join(texts[:: 1 if direction == "next" else -1])

    texts = [_without(" ".join(_text(row).split()), link.shown) for link, row, _ in members]
    if not any(dates.any_day(text) or dates.YEARLESS.search(text) for text in texts):
        is_after = dates.any_day(loose_text(members[-1][2], "next")) or not dates.any_day(
            loose_text(members[0][2], "prev")
        )
        loose = (loose_text(element, "next" if is_after else "prev") for _, _, element in members)
        more = [text if members[1:] or "。" not in text else "" for text in loose]  # a lone link may be an article's
        first = members[0][2]
        if members[1:] or first.tag in ("a", "dt") or len(inside[(first.parent or first).mem_id]) == 1:
            texts = [" ".join(f"{text} {rest}".split()) for text, rest in zip(texts, more, strict=True)]
    found = []
    for (link, row, element), beside in zip(members, texts, strict=True):
        stamps = " ".join(
            part for part in beside.split() if "。" not in part and "，" not in part
        )  # a summary has dates too
        published = (
            dates.labelled_day(stamps) or dates.unlabelled_day(stamps) or dates.labelled_day(stamps, words.WRITTEN)
        )
        found.append(Candidate(Row(link.title, link.url, published, dates.closing_day(beside)), row, element, beside))
    return found


def _text(row: LexborNode) -> str:
    """In a table, each date comes after the heading of its column."""
    if row.tag != "tr" or not row.parent or not row.parent.parent:
        return row.text(separator=" ")
    part = next(part for part in row.parent.parent.iter() if part.tag in ("thead", "tbody", "tfoot"))
    headings = (words.squeezed(cell.text()) for cell in next(part.iter(), row).iter())
    labels = chain((text if text.endswith(("日期", "时间")) and len(text) < 7 else "" for text in headings), repeat(""))
    return " ".join(f"{label} {cell.text(separator=' ')}" for label, cell in zip(labels, row.iter(), strict=False))


def _without(text: str, title: str) -> str:
    """Dates in a title are not the row's. Markup may have spaced the title out."""
    if title in text:
        return text.replace(title, " ", 1)
    places = [at for at, character in enumerate(text) if not character.isspace()]
    wanted = "".join(title.split())
    start = "".join(text.split()).find(wanted) if wanted else -1
    return f"{text[: places[start]]} {text[places[start + len(wanted) - 1] + 1 :]}" if start >= 0 else text


def _title(link: LexborNode) -> tuple[str, str] | None:
    """A link's whole title and the title as shown. None for a button."""
    if link.tag != "a" and link.css_first("a[href]:not([href^=javascript],[href^='#'])"):
        return None
    shown = _shown(link)
    if not words.BUTTON.sub("", words.squeezed(shown)).strip(_BRACKETS + ">»+."):
        shown = _unlinked_title(link)
    tooltip = link.attrs.sget("title").strip()
    if words.FIELD.match(tooltip.removeprefix("文章")):
        tooltip = tooltip.partition("\n")[0].partition("：")[2]
    stated, opening = words.without_status(tooltip), shown.rstrip(".…")
    is_fuller = opening != shown or (stated.startswith(shown) and words.unknown_part(stated[len(shown) :]))
    title = stated if shown and is_fuller and len(stated) >= len(opening) else shown
    is_title = len(title) > 1 and words.unknown_part(title) and not words.NAVIGATION.match(title)
    return (one_line(title), shown) if is_title else None


def _shown(link: LexborNode) -> str:
    """A link may wrap its whole row, with a label, a summary and a date."""
    text = words.without_status(_main_part(link) if next(link.iter(), None) else link.text())
    for day in dates.DAY.finditer(text):
        before, after = text[: day.start()], text[day.end() :].removeprefix("日")
        if not before.strip(_BRACKETS) and after.startswith(tuple(_BRACKETS)):
            return after.lstrip(" ])）】")
        if not after.strip(_BRACKETS) and before.endswith(tuple(_BRACKETS)) and "年" not in day[0]:
            return before.rstrip(" [(（【")
    return text


def _main_part(link: LexborNode) -> str:
    for part in link.css("h1,h2,h3,h4,h5,h6,[class*=tit i],p,td,div:not(:has(p,div))")[:50]:
        text = part.text().strip()
        is_marked = (part.tag or "").startswith("h") or "tit" in part.attrs.sget("class").lower()
        is_long = (
            len(text) > (3 if is_marked else _LONGEST_LABEL)
            and 2 * len(text) > is_marked * (part.tag == "span") * len(link.text().strip()) / 2
        )
        if part.mem_id != link.mem_id and is_long and not _is_stamp(text) and not dates.find_day(text[-10:]):
            return text
    parts = link.text(separator="\0").split("\0")
    labels = {label.text() for label in link.css(":is(span,em,i,b):is([class*=tag],[class*=label],[class*=num])")}
    is_dated = any(map(_is_stamp, parts))
    return "".join(
        part
        for part in parts
        if not (part in labels and len(part) <= _LONGEST_LABEL)
        and not (is_dated and (_is_stamp(part) or part.strip().isdecimal() or "。" in part or words.is_site_line(part)))
    )


def _is_stamp(text: str) -> bool:
    is_dated = dates.DAY.search(text) or dates.YEARLESS.search(text) or dates.any_day(f"01 {text.strip()}")
    return bool(is_dated) and not words.unknown_part(dates.CLOSING_DAY.sub("", text))


def _unlinked_title(link: LexborNode) -> str:
    """The title in a dated row whose only link is a button, or an empty one laid over it."""
    for row in islice(ancestors(link), 2):
        if next(islice(row.iter(), _MOST_LINKS, None), None):
            break
        if len(row.css("a")) == 1 and dates.find_day(text := row.text(separator="\0")):
            titles = (part for part in map(words.without_status, text.split("\0")) if "。" not in part)
            return next((title for title in titles if len(title) > _LONGEST_LABEL and words.DOCUMENT.search(title)), "")
    return ""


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
