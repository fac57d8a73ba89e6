"""Which of the lists on a page are the board, and which are menus, sidebars or the columns of a home page."""

import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, takewhile
from urllib.parse import urlsplit

from selectolax.lexbor import LexborNode

from frontier_assets.model import Cause, SourceError
from frontier_assets.text import chrome, headline, markup
from frontier_assets.text.file_links import mentions_files
from frontier_assets.text.row_links import Links
from frontier_assets.text.rows import LINKS, Candidate, candidates

SAYS_NOTHING_LISTED = re.compile(
    r"(?:暂无|没有|无)(?:相关|任何|符合条件的)?(?:数据|内容|信息|记录|文章|结果|征集)|共\s*0\s*[条页]"
)
_PAGER = re.compile(r"[上下]一?页|[尾末]页|共\s*\d+\s*[页条]")
_BREADCRUMB = re.compile(r"位置\s*[:：]|首页\s*[>»›/]")
_MORE = re.compile(r"更多|more", re.I)
_COLUMN_PAGE = re.compile(r"(?:^/?|/(?:index|list|default)[\w-]*\.\w+|index_\d+\.\w+)$")
_FEW = 3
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
    def path(self) -> list[str]:
        """Equal for the parts of a list that has been cut up."""
        return [markup.names(node).rpartition(" ")[0] for node in (self.holder, *markup.ancestors(self.holder))]


def find_rows(page: LexborNode, links: Links, window_title: str) -> list[Candidate]:
    everything = [found for found in candidates(page.css(LINKS), links) if _may_be_row(found)]
    grouped: defaultdict[int, list[Candidate]] = defaultdict(list)
    for found in everything:
        grouped[(found.element.parent or page).mem_id].append(found)
    text = page.text(separator=" ")
    is_paged = bool(_PAGER.search(text)) or "createPageHTML" in links.html
    lists = [_List(members[0].element.parent or page, members) for members in grouped.values()]
    lists = [found for found in lists if _looks_like_board(found, text, is_paged) and not _is_aside(found)]
    lists = _under_own_heading(lists, page, window_title)
    if not lists:
        return []
    main = max(lists, key=lambda found: found.weight)
    if SAYS_NOTHING_LISTED.search(text) and not main.most(main.documents):
        return []
    if not is_paged and not _BREADCRUMB.search(text) and _is_home_page(lists, main, text, window_title):
        raise SourceError(Cause.RESTRUCTURED, "a home page stands in place of the list")
    return [member for found in lists if found is main or _continues(found, main) for member in _rows_of(found)]


def _may_be_row(found: Candidate) -> bool:
    beside = chrome.squeezed(found.beside)
    if beside.startswith(("上一", "下一", "附件")) or chrome.is_footer(found.row.title + beside[:30]):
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
    for distance, node in enumerate((found.holder, *markup.ancestors(found.holder))):
        if node.tag == "body":
            break
        is_chrome = chrome.is_named_chrome(markup.names(node)) or (distance < 3 and _has_related_heading(node))
        if is_chrome and not _PAGER.search(text := node.text()) and not _BREADCRUMB.search(text):
            return True
    return _has_related_heading(found.members[0].element)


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
    before = node.prev
    while before is not None and not before.text().strip():
        before = before.prev
    heading = before.text().strip() if before else ""
    return len(heading) < 16 and chrome.heads_related_links(heading) and not heading.endswith("解读")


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
        return found.is_dated == main.is_dated or found.most(found.documents)
    described = [*map(markup.names, own), *(node.text() for node in own[-1:]), found.members[0].element.text()]
    if _PINNED.search(" ".join(described).replace("_", " ")):
        return found.is_dated or found.most(found.documents)
    is_beside = len(own) < 2 and abs(len(main.path) - len(found.path)) < 2
    return is_beside and found.most(found.documents) and _pattern(found) == _pattern(main)


def _pattern(found: _List) -> str:
    return re.sub(r"[0-9a-f]{8,}|\d+", "0", urlsplit(found.members[-1].row.url).path)


def _rows_of(found: _List) -> list[Candidate]:
    """In a dated list, a link with no date is a row only if it is titled like one."""
    is_dated = found.is_dated
    return [member for member in found.members if member.is_dated or not is_dated or len(member.row.title) > 9]
