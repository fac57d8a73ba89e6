"""The rows of a board, on any site."""

import re

from selectolax.lexbor import LexborNode

from frontier_assets.model import Cause, SourceError
from frontier_assets.readers.html import error_pages, markup
from frontier_assets.readers.html.board.choose_list import Gap, Page
from frontier_assets.readers.html.board.rows import find_lists, stated_deadlines
from frontier_assets.readers.html.links import Links
from frontier_assets.readers.html.paging import next_page
from frontier_assets.readers.html.records import Listing, Row

__all__ = ["Listing", "Row", "read_listing"]

# One widespread content system ships its rows as records, inside a script element or alone.
_RECORD_MARKUP = re.compile(
    r"<script[^<>]{0,80}>(?=\s*<datastore>)|<nextgroup>.{0,1000}?</nextgroup>|<!\[CDATA\[|\]\]>|</?record(?:set)?>"
    r"|(?<=</datastore>)\s*</script>",
    re.S,
)
_SHORT_PAGE = 300  # characters


def read_listing(html: str, url: str, selector: str | None = None) -> Listing:
    """`selector` names the rows or their links. Raises SourceError for a page that is not a board."""
    if "<datastore>" in html:
        html = _RECORD_MARKUP.sub("", html)
    tree = markup.parse(html)
    window_title, links = markup.page_title(tree), Links(html, tree, url)
    deadlines = stated_deadlines(tree.body, links) if tree.body else {}
    scripts = [node.text() for node in tree.tags("script")]
    root = markup.visible_body(tree)
    if error_pages.is_cut_off(html):
        raise SourceError(Cause.TRUNCATED, "the page is cut off")

    selected = [found for group in find_lists(markup.select(root, selector), links) for found in group]
    page = Page(root, url, window_title, " ".join(scripts) if scripts else None)
    found = selected or page.rows(links)
    if not found:
        return _without_rows(root, links, window_title, page.gap(), has_scripts=bool(scripts))
    rows: dict[str, Row] = {}
    for row in (candidate.row for candidate in found):
        rows.setdefault(row.url, Row(row.title, row.url, row.published, row.deadline or deadlines.get(row.url)))
    return Listing(tuple(rows.values()), next_page(root, links), by_selector=bool(selected))


def _without_rows(root: LexborNode, links: Links, window_title: str, gap: Gap | None, *, has_scripts: bool) -> Listing:
    is_blank = not root.text(strip=True)
    for link in reversed(root.css("a")):
        link.decompose()
    prose = " ".join(root.text(separator=" ").split())
    is_short = len(prose) < _SHORT_PAGE
    if gap is Gap.SAYS_EMPTY:
        return Listing((), says_empty=True)
    if is_short and (refusal := error_pages.refusal(window_title, prose)):
        raise refusal
    if is_blank and (refusal := error_pages.scripted_refusal(links.html)):
        raise refusal
    if is_short and not gap and (elsewhere := error_pages.elsewhere(root, links, by_script=len(prose) < 50)):
        raise elsewhere
    if has_scripts and prose.count("。") < 4 and (gap or is_short):
        return Listing((), needs_script=True)
    if is_short:
        raise SourceError(Cause.EMPTY, "the page lists no notices")
    raise SourceError(Cause.RESTRUCTURED, "no list of notices was found on the page")
