"""Which of the lists on a page is the board, and whether the board's place is empty beside the site's other lists."""

import re
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from itertools import islice, takewhile
from urllib.parse import urlsplit

from selectolax.lexbor import LexborNode

from frontier_assets.model import Cause, SourceError
from frontier_assets.readers.html import markup, words
from frontier_assets.readers.html.board.rows import Candidate

_NUMBERS = re.compile(r"[0-9a-f]{8,}|\d+")
_PINNED = ("置顶", "top", "zd", "pinned", "stick")
_FEW, _FULL_PAGE = 3, 10  # rows
_MOST_LISTS = 200
_NEAR = 4  # levels of markup


class Gap(Enum):
    """Why a place for a list has no rows."""

    BARE = auto()
    NAMED = auto()  # it has an id, by which a script in another file may fill it
    SAYS_EMPTY = auto()
    SCRIPT = auto()


@dataclass(frozen=True, eq=False)
class _List:
    members: list[Candidate]

    def most(self, count: int) -> bool:
        return count * 2 >= len(self.members)

    @cached_property
    def boxes(self) -> list[LexborNode]:
        """The elements around the rows, innermost first, within the body."""
        first = self.members[0]
        return [
            node for node in markup.ancestors(first.element if self.members[1:] else first.node) if node.tag != "body"
        ]

    @cached_property
    def is_dated(self) -> bool:
        return self.most(sum(member.is_dated for member in self.members))

    @cached_property
    def documents(self) -> int:
        return sum(
            len(member.row.title) > 7 and bool(words.DOCUMENT.search(member.row.title)) for member in self.members
        )

    @property
    def weight(self) -> float:
        return (len(self.members) + 3 * self.documents) * (4 if self.is_dated else 1)

    @cached_property
    def pattern(self) -> str:
        """What the addresses of one board's notices share."""
        return _NUMBERS.sub("0", urlsplit(self.members[-1].row.url).path)


class Page:
    """A board's page. `scripts` is the text of its scripts, and None if it has none."""

    def __init__(self, root: LexborNode, url: str, window_title: str, scripts: str | None):
        self._root, self._window_title, self._scripts = root, window_title, scripts
        self._folder = urlsplit(url).path.rpartition("/")[0]
        self._text = root.text(separator=" ")
        self._is_paged = words.is_pager(self._text)
        self._marks: dict[int, tuple[bool, bool]] = {}

    def rows(self, groups: list[list[Candidate]]) -> list[Candidate]:
        lists = [_List(rows) for group in groups if (rows := list(filter(_may_be_row, group)))]
        lists = list(filter(self._looks_like_board, lists))
        ranked = sorted(lists, key=lambda found: -found.weight)[:_MOST_LISTS]
        unheaded = [found for found in ranked if not self._is_headed_aside(found)]
        kept = [found for found in unheaded if not any(map(self._is_aside, found.boxes))]
        # A dated list of documents is the board whatever its box is called, if nothing else could have been.
        kept = kept or [one for one in unheaded if one.is_dated and one.most(one.documents) and not self._gaps]
        if not kept:
            return []
        main = max(kept, key=lambda one: one.weight * 3 ** (self._has_pager(one, kept) + self._has_own_heading(one)))
        if not self._has_pager(main, kept) and any(self._outranks(node, gap, main) for node, gap in self._gaps):
            return []
        if not self._is_paged and not self._breadcrumb and self._is_home_page(kept, main):
            raise SourceError(Cause.RESTRUCTURED, "a home page stands in place of the list")
        parts = [found for found in lists if found is main or (found in kept and _continues(found, main))]
        # In a dated list, a link with no date is a row only if it is titled like one.
        return [
            one for part in parts for one in part.members if one.is_dated or not part.is_dated or len(one.row.title) > 9
        ]

    def gap(self) -> Gap | None:
        """Why the page has no rows, as far as it shows."""
        return max((gap for _, gap in self._gaps), key=lambda gap: gap.value, default=None)

    def _looks_like_board(self, found: _List) -> bool:
        if len(found.members) < _FEW and all(map(self._is_part_of_article, found.members)):
            return False
        is_long = len(found.members) > 4 and found.most(sum(len(member.row.title) > 9 for member in found.members))
        return found.is_dated or found.most(found.documents) or (self._is_paged and is_long)

    def _is_part_of_article(self, found: Candidate) -> bool:
        """An article links to its source, its attachments and other pages, with dates near by."""
        own = found.beside.count("。")
        if self._sentences > own + 2 and (found.node.tag == "p" or not (found.row.published or found.row.deadline)):
            return True
        is_file = self._sentences > own + 2 and markup.FILE_NAME.search(found.row.url)
        return bool(is_file) or own > 2 or ("来源" in found.beside and len(found.row.title) < 12)

    @cached_property
    def _sentences(self) -> int:
        return self._text.count("。")

    def _mark(self, box: LexborNode) -> tuple[bool, bool]:
        """Whether a box holds a pager, and whether it holds the breadcrumb."""
        if box.mem_id not in self._marks:
            self._marks[box.mem_id] = words.is_pager(box.text()), box.mem_id in self._breadcrumb
        return self._marks[box.mem_id]

    def _is_aside(self, box: LexborNode) -> bool:
        return words.is_aside_name(markup.names(box)) and not any(self._mark(box))

    def _is_headed_aside(self, found: _List) -> bool:
        for box in (found.members[0].node, *found.boxes[:3]):
            heading = _heading(box)
            if (
                words.heads_aside(heading)
                and heading not in self._window_title
                and not any(self._mark(box.parent or box))
            ):
                return True
        return False

    def _has_own_heading(self, found: _List) -> bool:
        return any(self._is_own(_heading(box)) for box in (found.members[0].node, *found.boxes[:2]))

    def _is_own(self, heading: str) -> bool:
        return len(heading) > 1 and heading in self._window_title

    def _has_pager(self, found: _List, lists: list[_List]) -> bool:
        """Whether the list shares a box with a pager and with no other list of any size."""
        for box in found.boxes[:_NEAR]:
            if self._mark(box)[0]:
                others = (other for other in lists if other is not found and len(other.members) > 1)
                return not any(
                    box.mem_id in {node.mem_id for node in other.boxes} and other.pattern != found.pattern
                    for other in others
                )
        return False

    @cached_property
    def _breadcrumb(self) -> set[int]:
        """The breadcrumb and the elements around it."""
        for node in self._root.css(':lexbor-contains("位置"),:lexbor-contains("首页")')[:20]:
            for near in (node, node.parent or node):
                if words.NAVIGATION.match(words.squeezed(near.text())):
                    return {near.mem_id, *(outer.mem_id for outer in markup.ancestors(near))}
        return set()

    @cached_property
    def _gaps(self) -> list[tuple[LexborNode, Gap]]:
        """The places where a list could stand, outside the site's own boxes."""
        found = []
        says_nothing = words.NOTHING.search(words.squeezed(self._text))
        is_template = self._scripts is not None and (
            words.LOADING.search(self._text) or self._root.css_first("[v-for]")
        )
        for node in self._root.css("ul,table,div,main,section,p,td,li")[:5000]:
            if next(islice(node.iter(), 2, None), None) or len(text := words.squeezed(node.text())) > 40:
                continue
            if says_nothing and words.NOTHING.search(text):
                gap = Gap.SCRIPT if is_template or self._is_filled_by_script(node) else Gap.SAYS_EMPTY
            elif is_template and words.LOADING.search(text):
                gap = Gap.SCRIPT
            elif text or node.css_first("img,li,td,input,a,iframe") or "pag" in (names := markup.names(node)):
                continue
            elif node.tag in ("ul", "table") or (
                node.tag not in ("p", "td", "li")
                and words.LIST_NAME.search(names.partition(" ")[2] + " ")
                and "clear" not in names
            ):
                gap = (
                    Gap.SCRIPT
                    if self._is_filled_by_script(node)
                    else Gap.NAMED
                    if node.id and self._scripts is not None
                    else Gap.BARE
                )
            else:
                continue
            around = [node, *markup.ancestors(node)][:-1]
            is_in_menu = any(box.tag in ("li", "form") and node.tag == "ul" for box in around[1:3])
            if not is_in_menu and not any(self._is_aside(box) or "head" in markup.names(box) for box in around):
                found.append((node, gap))
            if len(found) == _MOST_LISTS:
                break
        return found

    def _is_filled_by_script(self, node: LexborNode) -> bool:
        if self._scripts is None:
            return False
        names = [*(f".{name}" for name in node.attrs.sget("class").split()[:5]), *([node.id] if node.id else [])]
        return "pag" not in "".join(names) and any(name + quote in self._scripts for name in names for quote in "'\"")

    def _outranks(self, node: LexborNode, gap: Gap, main: _List) -> bool:
        """Whether an empty place is the board's, and the list with no pager beside it is only a sidebar."""
        around_gap = [node, *markup.ancestors(node)]
        around_list = [*main.boxes, self._root]
        shared = {box.mem_id for box in around_gap} & {box.mem_id for box in around_list}
        own_gap, own_list = ([box for box in boxes if box.mem_id not in shared] for boxes in (around_gap, around_list))
        if not own_list or min(len(own_gap), len(own_list)) > _NEAR:
            return False
        marks_gap, marks_list = (
            any(box.mem_id in self._breadcrumb or self._is_own(_heading(box)) for box in boxes)
            for boxes in (own_gap, own_list)
        )
        is_own_folder = len(self._folder) > 1 and main.most(
            sum(f"{self._folder}/" in one.row.url for one in main.members)
        )
        if marks_list or is_own_folder or len(main.members) > _FULL_PAGE + 2 * marks_gap:
            return False
        return gap is not Gap.BARE or marks_gap or (len(main.members) < _FULL_PAGE and not main.most(main.documents))

    def _is_home_page(self, lists: list[_List], main: _List) -> bool:
        """A home page has several columns of like weight, from different parts of the site."""
        if self._window_title.startswith(("首页", "网站首页", "欢迎")):
            return True
        columns = [found for found in lists if len(found.members) > 1 and found.weight * 4 > main.weight]
        folders = {found.pattern.partition("0")[0].rpartition("/")[0] for found in columns}
        is_only_site_name = words.is_site_name(self._window_title) and not set("-_|") & set(self._window_title)
        has_more = self._text.count("更多") + self._text.lower().count("more") > 1
        return (len(columns) > 1 and has_more) or len(folders) > (1 if is_only_site_name else 2)


def _heading(box: LexborNode) -> str:
    before = box.prev
    for _ in range(_NEAR):
        if before is None or (text := before.text().strip()):
            break
        before = before.prev
    return (
        words.squeezed(text)
        if before is not None and len(text) < 16 and not (before.is_element_node and before.css_first("ul"))
        else ""
    )


def _may_be_row(found: Candidate) -> bool:
    title, beside = found.row.title, words.squeezed(found.beside)
    if beside.startswith(("上一", "下一", "附件")) or words.is_footer(title + beside[:30]):
        return False
    around = found.element.text().replace(title, "") if found.element.tag == "p" and found.row.published else beside
    if "。" in around and found.element.tag in ("p", "a") and not found.element.css_first("h2,h3,h4,h5,div,a p"):
        return False  # a link in a sentence
    path = urlsplit(found.row.url).path.rpartition("/")[2]
    is_column = "?" not in found.row.url and (not path or path.startswith(("index", "list", "default")))
    return found.is_dated or len(title) > (9 if is_column else 5)


def _continues(found: _List, main: _List) -> bool:
    """Whether a list holds more of the board: a further part, or pinned rows."""
    around_main = {node.mem_id for node in main.boxes[:_NEAR]}
    own = list(takewhile(lambda node: node.mem_id not in around_main, found.boxes))
    if len(own) >= _NEAR + (len(found.members) == 1) or (len(own) == len(found.boxes) and len(own) > 1):
        return False
    is_alike = found.is_dated == main.is_dated and found.pattern == main.pattern
    paths = [[markup.names(node).rpartition(" ")[0] for node in one.boxes] for one in (found, main)]
    if paths[0] == paths[1]:
        return is_alike or (len(own) < 2 and (found.is_dated == main.is_dated or found.most(found.documents)))
    described = " ".join([*map(markup.names, own), *(node.text() for node in own[-1:])]).lower()
    if any(word in described for word in _PINNED):
        return found.is_dated or found.most(found.documents)
    return is_alike and (not own or (found.most(found.documents) and (len(own) < 2 or len(found.members) < _FEW)))
