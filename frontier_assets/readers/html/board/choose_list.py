"""Which of the lists on a page is the board, and whether the board's place is empty beside the site's other lists."""

import re
from enum import IntEnum, auto
from functools import cached_property
from itertools import islice, takewhile
from urllib.parse import urlsplit

from msgspec import Struct
from selectolax.lexbor import LexborNode

from frontier_assets.model import Cause, SourceError
from frontier_assets.readers.html import markup, words
from frontier_assets.readers.html.board.rows import Candidate, find_lists
from frontier_assets.readers.html.links import Links

_NUMBERS = re.compile(r"[0-9a-f]{8,}|\d+")
_PINNED = ("置顶", "top", "zd", "pinned", "stick")
_FEW, _FULL_PAGE = 3, 10  # rows
_MOST_LISTS = 200
_NEAR = 4  # levels of markup


class Gap(IntEnum):
    """Why a place for a list has no rows. A later reason is stronger evidence that the place is the board's."""

    BARE = auto()
    NAMED = auto()  # it has an id, by which a script in another file may fill it
    SAYS_EMPTY = auto()
    SCRIPT = auto()


class _List(Struct, frozen=True, eq=False, dict=True):
    members: list[Candidate]

    @cached_property
    def boxes(self) -> list[LexborNode]:
        """The elements around the rows, innermost first."""
        first = self.members[0]
        return list(markup.ancestors(first.element if self.members[1:] else first.node))

    @cached_property
    def is_dated(self) -> bool:
        return self.is_most(sum(member.is_dated for member in self.members))

    @cached_property
    def documents(self) -> int:
        """How many rows are titled like an official document."""
        return sum(len(one.row.title) > 7 and bool(words.DOCUMENT.search(one.row.title)) for one in self.members)

    @cached_property
    def pattern(self) -> str:
        """What the addresses of one board's notices share."""
        return _NUMBERS.sub("0", urlsplit(self.members[-1].row.url).path)

    @cached_property
    def headings(self) -> list[str]:
        return [text for box in (self.members[0].node, *self.boxes[:3]) if (text := _heading(box))]

    def is_most(self, count: int) -> bool:
        """Whether that many rows are at least half of the list."""
        return count * 2 >= len(self.members)


class Page:
    """A board's page. `scripts` is the text of its scripts, and None if it has none."""

    def __init__(self, root: LexborNode, url: str, window_title: str, scripts: str | None):
        self._root, self._window_title, self._scripts = root, window_title, scripts
        self._folder = urlsplit(url).path.rpartition("/")[0] + "/"
        self._text = root.text(separator=" ")
        self._is_paged, self._sentences = words.is_pager(self._text), self._text.count("。")
        self._pagers: dict[int, bool] = {}

    def rows(self, links: Links) -> list[Candidate]:
        """The board's rows, in the page's order. Raises SourceError for a home page."""
        lists = self._possible_boards(find_lists([self._root], links, self._is_aside))
        kept = [found for found in self._ranked_boards(lists) if not any(map(self._is_aside, found.boxes))]
        if not kept and not self._gaps:
            # A dated list of documents is the board whatever its box is called, if nothing else could have been.
            lists = self._possible_boards(find_lists([self._root], links))
            kept = [one for one in self._ranked_boards(lists) if one.is_dated and one.is_most(one.documents)]
        if not kept:
            return []
        main = max(kept, key=lambda found: self._weight(found, kept)) if kept[1:] else kept[0]
        is_own = self._is_in_folder(main) or self._is_headed(main)
        if not is_own and any(self._gap_is_the_board(boxes, gap, main) for boxes, gap in self._gaps):
            return []
        if not self._is_paged and not self._breadcrumb and self._is_home_page(kept):
            raise SourceError(Cause.RESTRUCTURED, "a home page stands in place of the list")
        parts = [found for found in lists if found is main or (found in kept and _continues(found, main))]
        members = (one for part in parts for one in part.members)
        return [one for one in members if one.is_dated or not main.is_dated or len(one.row.title) > 9]  # not a label

    def gap(self) -> Gap | None:
        """Why the page has no rows, as far as it shows."""
        return max((gap for _, gap in self._gaps), default=None)

    def _possible_boards(self, groups: list[list[Candidate]]) -> list[_List]:
        lists = (_List(rows) for group in groups if (rows := list(filter(self._may_be_row, group))))
        return list(filter(self._looks_like_board, lists))

    def _ranked_boards(self, lists: list[_List]) -> list[_List]:
        """The longest lists first, without those under a heading such as 相关链接 that is not the column's name."""
        ranked = sorted(lists, key=lambda found: -len(found.members))[:_MOST_LISTS]
        return [one for one in ranked if not any(map(words.heads_aside, one.headings)) or self._is_headed(one)]

    def _may_be_row(self, found: Candidate) -> bool:
        title, beside = found.row.title, words.squeezed(found.beside)
        if beside.startswith(("上一", "下一", "附件")) or words.is_footer(title + beside[:30]):
            return False
        return found.is_dated or found.rank > 5 or len(title) > 9

    def _looks_like_board(self, found: _List) -> bool:
        if len(found.members) < _FEW and all(map(self._is_part_of_article, found.members)):
            return False
        is_long = len(found.members) > 4 and found.is_most(sum(len(one.row.title) > 9 for one in found.members))
        return found.is_dated or found.is_most(found.documents) or (self._is_paged and is_long)

    def _is_part_of_article(self, found: Candidate) -> bool:
        """An article links to its source, its attachments and other pages, with dates near by."""
        own = found.beside.count("。")
        is_row = found.is_dated and found.node.tag != "p" and not markup.FILE_NAME.search(found.row.url)
        return own > 2 or (self._sentences > own + 2 and not is_row)

    def _weight(self, found: _List, lists: list[_List]) -> int:
        """Its rows and documents, times 4 if it is dated, and times 4 for each sign that it is the page's own."""
        rivals = (other for other in lists if other.members[1:] and other.pattern != found.pattern)
        own = _unshared(found.boxes, [box for other in rivals for box in other.boxes])[:_NEAR]
        signs = any(map(self._is_main_column, own)) + self._is_headed(found) + self._is_in_folder(found)
        is_other = not signs and any(map(_heading, own[:-1]))  # it has a box and a heading of its own
        return (len(found.members) + 3 * found.documents) << 2 * (signs + found.is_dated + (not is_other))

    def _is_in_folder(self, found: _List) -> bool:
        return self._folder != "/" and found.is_most(sum(self._folder in one.row.url for one in found.members))

    def _is_headed(self, found: _List) -> bool:
        """Whether its nearest heading is the name of the page's column, as the title or the breadcrumb gives it."""
        return any(map(self._names_column, found.headings[:1]))

    def _names_column(self, heading: str) -> bool:
        trail = self._breadcrumb[0].text() if self._breadcrumb else ""
        return len(heading) > 1 and (heading in self._window_title or heading in words.squeezed(trail))

    def _has_pager(self, box: LexborNode) -> bool:
        if self._is_paged and box.mem_id not in self._pagers:
            self._pagers[box.mem_id] = words.is_pager(box.text())
        return self._pagers.get(box.mem_id, False)

    def _is_main_column(self, box: LexborNode) -> bool:
        """Whether a box holds the pager or the breadcrumb, as the page's main column does."""
        return self._has_pager(box) or any(box.mem_id == node.mem_id for node in self._breadcrumb)

    def _is_aside(self, box: LexborNode) -> bool:
        names = markup.names(box)
        return box.tag != "body" and (words.is_aside_name(names) or "header" in names) and not self._is_main_column(box)

    @cached_property
    def _breadcrumb(self) -> list[LexborNode]:
        """The breadcrumb and the elements around it."""
        for node in self._root.css(':lexbor-contains("位置"),:lexbor-contains("首页")')[:20]:
            for near in (node, node.parent or node):
                if words.NAVIGATION.match(words.squeezed(near.text())):
                    return [near, *markup.ancestors(near)]
        return []

    @cached_property
    def _gaps(self) -> list[tuple[list[LexborNode], Gap]]:
        """The places where a list could stand, outside the site's own boxes, each with the elements around it."""
        has_words = words.NOTHING.search(words.squeezed(self._text)) or words.LOADING.search(self._text)
        nodes = self._root.css("ul,table,tbody,div,main,section" + ",p,td,li" * bool(has_words))[:5000]
        found = islice(((node, gap) for node in nodes if (gap := self._gap_in(node))), _MOST_LISTS)
        places = (([node, *markup.ancestors(node)], gap) for node, gap in found)
        return [(boxes, gap) for boxes, gap in places if not any(map(self._is_aside, boxes))]

    def _gap_in(self, node: LexborNode) -> Gap | None:
        if next(islice(node.iter(), 2, None), None) or len(text := words.squeezed(node.text())) > 40:
            return None
        if self._scripts is not None and words.LOADING.search(text):
            return Gap.SCRIPT
        if words.NOTHING.search(text):
            is_template = self._scripts is not None and self._root.css_first("[v-for]")
            return Gap.SCRIPT if is_template or self._is_filled_by_script(node) else Gap.SAYS_EMPTY
        if text or node.css_first("img,li,td,input,a,iframe") or "pag" in (names := markup.names(node)):
            return None
        is_list = node.tag in ("ul", "table", "tbody") and (node.parent or node).tag != "li"  # not a submenu
        if not is_list and ("clear" in names or not words.LIST_NAME.search(names.partition(" ")[2])):
            return None
        if self._is_filled_by_script(node):
            return Gap.SCRIPT
        return Gap.NAMED if node.id and self._scripts is not None else Gap.BARE

    def _is_filled_by_script(self, node: LexborNode) -> bool:
        names = [*(f".{name}" for name in node.attrs.sget("class").split()[:5]), *([node.id] if node.id else [])]
        return any(name + quote in (self._scripts or "") for name in names for quote in "'\"")

    def _gap_is_the_board(self, around: list[LexborNode], gap: Gap, main: _List) -> bool:
        """Whether an empty place is the board's, and the list beside it is only a sidebar."""
        own_list, own_gap = _unshared(main.boxes, around), _unshared(around, main.boxes)
        is_near = min(len(own_gap), len(own_list)) <= _NEAR or (gap is Gap.SCRIPT and not main.is_dated)
        if not own_list or not is_near or any(map(self._is_main_column, own_list)):
            return False
        is_main_column = any(map(self._is_main_column, own_gap)) or any(map(self._names_column, map(_heading, own_gap)))
        if not is_main_column and gap < Gap.SAYS_EMPTY and any(map(_heading, own_gap[:-1])):
            return False  # it is a side box's, with a heading of its own
        if any(map(self._has_pager, own_gap)) or any(map(_heading, own_list[:-1])):
            return True
        if any(map(self._has_pager, main.boxes[:_NEAR])) or len(main.members) > _FULL_PAGE:
            return False
        is_like_board = len(main.members) == _FULL_PAGE or (main.is_dated and main.is_most(main.documents))
        return gap is not Gap.BARE or is_main_column or not is_like_board

    def _is_home_page(self, lists: list[_List]) -> bool:
        """A home page has several columns, from different parts of the site or each with a link to more."""
        columns = [found for found in lists if len(found.members) > 1]
        folders = {found.pattern.partition("0")[0].rpartition("/")[0] for found in columns}
        has_more = self._text.count("更多") + self._text.lower().count("more") > 1
        is_titled = self._window_title.startswith(("首页", "网站首页", "欢迎"))
        return is_titled or (len(columns) > 1 and has_more) or len(folders) > 2


def _unshared(boxes: list[LexborNode], others: list[LexborNode]) -> list[LexborNode]:
    """The innermost boxes, up to the first that is one of `others`."""
    shared = {box.mem_id for box in others}
    return list(takewhile(lambda box: box.mem_id not in shared, boxes))


def _heading(box: LexborNode) -> str:
    """The short text just before a box, unless it only labels a table's columns."""
    for before in islice(markup.siblings(box, "prev"), _NEAR):
        if text := before.text().strip():
            is_list = before.is_element_node and before.css_first("ul")
            return words.squeezed(text) if len(text) < 16 and not is_list and words.unknown_part(text) else ""
    return ""


def _continues(found: _List, main: _List) -> bool:
    """Whether a list holds more of the board: pinned rows, or a part that is like it in most ways."""
    own = _unshared(found.boxes, main.boxes[:_NEAR])
    if len(own) >= _NEAR + (len(found.members) == 1) or len(own) == len(found.boxes):
        return False
    described = " ".join([*map(markup.names, own), *(box.text()[:50] for box in own[-1:])])
    paths = [[markup.names(box).rpartition(" ")[0] for box in one.boxes] for one in (found, main)]
    likeness = (paths[0] == paths[1]) + (found.pattern == main.pattern) + (len(own) < 2 or len(found.members) < _FEW)
    return any(word in described for word in _PINNED) or (found.is_dated == main.is_dated and likeness > 1)
