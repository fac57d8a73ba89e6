"""Which of the lists on a page are the board, and which are menus, sidebars or the columns of a home page."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, takewhile
from urllib.parse import urlsplit

from selectolax.lexbor import LexborNode

from frontier_assets.model import Cause, SourceError
from frontier_assets.readers.html import markup, page_regions
from frontier_assets.readers.html.board.row_links import Links
from frontier_assets.readers.html.board.rows import LINKS, Candidate, candidates, has_dates
from frontier_assets.readers.html.notice import headline
from frontier_assets.readers.html.notice.file_links import mentions_files

SAYS_NOTHING_LISTED = re.compile(
    r"(?:暂无|没有|无)(?:相关|任何|符合条件的)?(?:数据|内容|信息|记录|文章|结果|征集)|共\s*0\s*[条页]"
)
_PAGER = re.compile(r"[上下]一?页|[尾末]页|共\s*\d+\s*[页条]")
_BREADCRUMB = re.compile(r"位置\s*[:：]|首页\s*[>»›/]")
_MORE = re.compile(r"更多|more", re.I)
_COLUMN_PAGE = re.compile(r"(?:^/?|/(?:index|list|default)[\w-]*\.\w+|index_\d+\.\w+)$")
_COLUMNS = {"div", "section", "main", "article", "td", "ul", "table"}
_FEW = 3
_FULL_PAGE = 10  # rows
_PAGER_WEIGHT = 3
_PINNED = re.compile(r"置顶|\b(?:top|zd|pin(?:ned)?|stick[y]?)\b")


@dataclass(frozen=True)
class _List:
    """Links that stand together as the children of one element."""

    holder: LexborNode
    members: list[Candidate]

    def most(self, count: int) -> bool:
        return count * 2 >= len(self.members)

    @cached_property
    def is_dated(self) -> bool:
        return self.most(sum(member.is_dated for member in self.members))

    @cached_property
    def documents(self) -> int:
        return sum(len(member.row.title) > 7 and headline.names_document(member.row.title) for member in self.members)

    @property
    def weight(self) -> float:
        return (len(self.members) + 3 * self.documents) * (4 if self.is_dated else 1)

    @cached_property
    def boxes(self) -> list[LexborNode]:
        """The holder and the elements around it, within the body."""
        return [node for node in (self.holder, *markup.ancestors(self.holder)) if node.tag != "body"]

    @cached_property
    def path(self) -> list[str]:
        """Equal for the parts of a list that has been cut up."""
        return [markup.names(node).rpartition(" ")[0] for node in (self.holder, *markup.ancestors(self.holder))]


def find_rows(page: LexborNode, links: Links, window_title: str) -> list[Candidate]:
    text = page.text(separator=" ")
    is_paged = bool(_PAGER.search(text)) or "createPageHTML" in links.html
    lists = [found for found in _lists(page, links, is_paged) if _looks_like_board(found, text, is_paged)]
    lists = [found for found in lists if not _is_aside(found)] or list(filter(_fills_page, lists))
    lists = _under_own_heading(lists, page, window_title)
    if not lists:
        return []
    paged = _with_own_pager(lists)
    main = max(lists, key=lambda found: found.weight * (_PAGER_WEIGHT if found.holder.mem_id in paged else 1))
    if not main.most(main.documents) and (SAYS_NOTHING_LISTED.search(text) or (not is_paged and _is_beside_gap(main))):
        return []
    if not is_paged and not _BREADCRUMB.search(text) and _is_home_page(lists, main, text, window_title):
        raise SourceError(Cause.RESTRUCTURED, "a home page stands in place of the list")
    return [member for found in lists if found is main or _continues(found, main) for member in _rows_of(found)]


def _lists(page: LexborNode, links: Links, is_paged: bool) -> list[_List]:
    menus = [node for node in page.css("ul:not(:has(ul))") if _is_menu(node, is_paged)]
    skipped = {link.mem_id for menu in menus for link in menu.css(LINKS)}
    nodes = [link for link in page.css(LINKS) if link.mem_id not in skipped]
    grouped: defaultdict[int, list[Candidate]] = defaultdict(list)
    for found in filter(_may_be_row, candidates(nodes, links, menus)):
        grouped[(found.element.parent or page).mem_id].append(found)
    return [_List(members[0].element.parent or page, members) for members in grouped.values()]


def _is_menu(node: LexborNode, is_paged: bool) -> bool:
    """Whether these links are a menu: a long list with no dates and hardly a document."""
    titles = [link.text(strip=True) for link in node.css("a")]
    if len(titles) < 2 * _FEW or has_dates(node.text()):
        return False
    long = [title for title in titles if len(title) > 7]
    could_be_board = long if is_paged and not _is_named_aside(node) else filter(headline.names_document, long)
    return 4 * len(list(could_be_board)) < len(titles)


def _may_be_row(found: Candidate) -> bool:
    beside = page_regions.without_spaces(found.beside)
    if beside.startswith(("上一", "下一", "附件")) or page_regions.is_footer(found.row.title + beside[:30]):
        return False
    if "。" in beside and found.element.tag in ("p", "a") and not found.element.css_first("h2,h3,h4,h5,div"):
        return False  # a link in a sentence
    if found.is_dated:
        return True
    title, parts = found.row.title, urlsplit(found.row.url)
    is_column = not parts.query and _COLUMN_PAGE.search(parts.path) and not re.search(r"\d{4}", parts.path)
    return len(title) > (9 if is_column else 5)


def _looks_like_board(found: _List, text: str, is_paged: bool) -> bool:
    if len(found.members) < _FEW and all(_is_part_of_article(member, text) for member in found.members):
        return False
    if found.is_dated or found.most(found.documents):
        return True
    return (
        is_paged and len(found.members) > 4 and found.most(sum(len(member.row.title) > 9 for member in found.members))
    )


def _is_part_of_article(found: Candidate, text: str) -> bool:
    """An article links to its source, its attachments and other pages, with dates near by."""
    if not (found.row.published or found.row.deadline) and text.count("。") > found.beside.count("。") + 2:
        return True
    is_attachment = "附件" in text and mentions_files(found.element.css("a"))
    return is_attachment or "来源" in found.beside or found.beside.count("。") > 2 or len(found.row.title) < 5


def _is_aside(found: _List) -> bool:
    """Whether the list stands in something named or headed as a sidebar, which has no pager of its own."""
    is_headed = any(_has_related_heading(box) and _lacks_pager_and_breadcrumb(box) for box in found.boxes[:3])
    return is_headed or _is_named_aside(found.holder) or _has_related_heading(found.members[0].element)


def _is_named_aside(holder: LexborNode) -> bool:
    boxes = (node for node in (holder, *markup.ancestors(holder)) if node.tag != "body")
    return any(page_regions.is_named_site_box(markup.names(box)) and _lacks_pager_and_breadcrumb(box) for box in boxes)


def _lacks_pager_and_breadcrumb(box: LexborNode) -> bool:
    return not (_PAGER.search(text := box.text()) or _BREADCRUMB.search(text))


def _fills_page(found: _List) -> bool:
    """Whether a dated list of documents is the board whatever its box is called, for nothing else could have been."""
    if not (found.is_dated and found.most(found.documents)):
        return False
    if any(map(_has_related_heading, (found.members[0].element, *found.boxes[:3]))):
        return False
    others = (other for box in found.boxes for other in _siblings(box) if other.tag in _COLUMNS)
    return all(
        page_regions.is_named_site_box(markup.names(other))
        or len(other.css("a")) > _FEW
        or page_regions.is_footer(other.text())
        for other in others
    )


def _is_beside_gap(found: _List) -> bool:
    """Whether a short list stands next to a column whose own list has nothing in it."""
    lists = (empty for box in found.boxes[:3] for other in _siblings(box) for empty in other.css("ul,table"))
    return len(found.members) < _FULL_PAGE and any(
        not empty.text().strip() and not empty.css_first("li,td") and "pag" not in markup.names(empty)
        for empty in lists
    )


def _siblings(box: LexborNode) -> list[LexborNode]:
    return [other for other in box.parent.iter() if other.mem_id != box.mem_id] if box.parent else []


def _with_own_pager(lists: list[_List]) -> set[int]:
    """The holders of the lists that share a box with a pager and with no other list."""
    sharing = Counter(box.mem_id for found in lists for box in found.boxes)
    return {
        found.holder.mem_id
        for found in lists
        if len(found.members) > 1
        and any(sharing[box.mem_id] == 1 and _PAGER.search(box.text()) for box in found.boxes[:3])
    }


def _under_own_heading(lists: list[_List], page: LexborNode, window_title: str) -> list[_List]:
    """Where the window's title heads a box with rows or with nothing, boxes under other headings are sidebars."""
    holders = [{node.mem_id for node in (found.holder, *islice(markup.ancestors(found.holder), 2))} for found in lists]
    boxes: dict[int, tuple[LexborNode, bool]] = {}
    for heading in page.css("h1,h2,h3,h4")[:100]:
        if 1 < len(text := heading.text().strip()) < 10 and (box := heading.parent) and box.tag != "body":
            boxes.setdefault(box.mem_id, (box, text in window_title))
    listed = set().union(*holders)
    own = {key for key, (box, is_own) in boxes.items() if is_own and (key in listed or _is_empty_list(box))}
    others = {key for key, (box, is_own) in boxes.items() if own and not is_own and not _PAGER.search(box.text())}
    return [found for found, keys in zip(lists, holders, strict=True) if keys & own or not keys & others]


def _is_empty_list(box: LexborNode) -> bool:
    return not box.css_first("a") and bool(box.css_first("ul,table") or SAYS_NOTHING_LISTED.search(box.text()))


def _has_related_heading(node: LexborNode) -> bool:
    before = markup.beside(node, "prev")
    heading = before.text().strip() if before else ""
    return len(heading) < 16 and page_regions.heads_related_links(heading) and not heading.endswith("解读")


def _is_home_page(lists: list[_List], main: _List, text: str, window_title: str) -> bool:
    """A home page has several columns of like weight, from different parts of the site."""
    if re.search(r"^(?:网站)?首页|^欢迎", window_title):
        return True
    columns = [found for found in lists if len(found.members) > 1 and found.weight * 4 > main.weight]
    folders = {re.sub(r"\d{4,}.*|[^/]*$", "", found.members[0].row.url) for found in columns}
    is_only_site_name = headline.is_site_name(window_title) and not re.search(r"[-_|]", window_title)
    return (len(columns) > 1 and len(_MORE.findall(text)) > 1) or len(folders) > (1 if is_only_site_name else 2)


def _continues(found: _List, main: _List) -> bool:
    """Whether a list holds more of the board: a further part, or pinned rows."""
    around_main = {node.mem_id for node in (main.holder, *islice(markup.ancestors(main.holder), 3))}
    own = list(takewhile(lambda node: node.mem_id not in around_main, (found.holder, *markup.ancestors(found.holder))))
    if len(own) > 3:
        return False
    if found.path == main.path:
        is_alike = found.is_dated == main.is_dated and (len(own) < 2 or _pattern(found) == _pattern(main))
        return is_alike or found.most(found.documents)
    described = [*map(markup.names, own), *(node.text() for node in own[-1:]), found.members[0].element.text()]
    if _PINNED.search(" ".join(described).replace("_", " ")):
        return found.is_dated or found.most(found.documents)
    is_beside = len(own) < 2 and abs(len(main.path) - len(found.path)) < 2
    is_headline = found.is_dated and len(found.members) < _FEW
    return (is_beside or is_headline) and found.most(found.documents) and _pattern(found) == _pattern(main)


def _pattern(found: _List) -> str:
    return re.sub(r"[0-9a-f]{8,}|\d+", "0", urlsplit(found.members[-1].row.url).path)


def _rows_of(found: _List) -> list[Candidate]:
    """In a dated list, a link with no date is a row only if it is titled like one."""
    is_dated = found.is_dated
    return [member for member in found.members if member.is_dated or not is_dated or len(member.row.title) > 9]
