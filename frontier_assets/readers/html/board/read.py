"""The rows of a board, on any site."""

import re
from dataclasses import replace

from selectolax.lexbor import LexborNode

from frontier_assets.model import Cause, SourceError
from frontier_assets.readers.html import error_pages, markup
from frontier_assets.readers.html.board.choose_list import SAYS_NOTHING_LISTED, find_rows
from frontier_assets.readers.html.board.row_links import Links, stated_deadlines
from frontier_assets.readers.html.board.rows import LINKS, candidates
from frontier_assets.readers.html.page_regions import ANY_DAY
from frontier_assets.readers.html.paging import next_page
from frontier_assets.readers.html.records import Listing, Row

__all__ = ["Listing", "Row", "read_listing"]

# One widespread content system ships its rows inside a script element.
_RECORDS = re.compile(r"<script[^<>]{0,80}text/xml[^<>]{0,80}>(?=\s*<datastore>)", re.I)
_RECORD_MARKUP = re.compile(r"<!\[CDATA\[|\]\]>|</?record(?:set)?>|(?<=</datastore>)\s*</script>")
_SHORT_PAGE = 300  # characters


def read_listing(html: str, url: str, selector: str | None = None) -> Listing:
    """`selector` names the rows or their links. Raises SourceError: blocked, empty, truncated or restructured."""
    if "<datastore>" in html:
        html = _RECORD_MARKUP.sub("", _RECORDS.sub("", html))
    tree = markup.parse(html)
    window_title, base = markup.page_title(tree), markup.base_url(tree, url)
    links = Links(html, base)
    deadlines = stated_deadlines(tree.body, links) if tree.body else {}
    page = markup.visible_body(tree)
    if error_pages.is_cut_off(html):
        raise SourceError(Cause.TRUNCATED, "the page is cut off")

    chosen = {link.mem_id: link for node in markup.select(page, selector) for link in node.css(LINKS)}
    selected = list(candidates(list(chosen.values()), links))
    found = selected or find_rows(page, links, window_title)
    if not found:
        if (written := markup.with_written_links(html, ANY_DAY)) != html:
            return read_listing(written, url, selector)
        raise _why_no_rows(html, page, window_title)
    rows: dict[str, Row] = {}
    for row in (candidate.row for candidate in found):
        rows.setdefault(row.url, replace(row, deadline=row.deadline or deadlines.get(row.url)))
    return Listing(tuple(rows.values()), next_page(html, page, url, base), by_selector=bool(selected))


def _why_no_rows(html: str, page: LexborNode, window_title: str) -> SourceError:
    text = " ".join(page.text(separator=" ").split())
    for link in reversed(page.css("a")):
        link.decompose()
    prose = " ".join(page.text(separator=" ").split())
    if len(prose) < _SHORT_PAGE and (refusal := error_pages.refusal(window_title, prose)):
        return refusal
    if not text:
        return error_pages.scripted_refusal(html) or SourceError(Cause.EMPTY, "the page has no text")
    if SAYS_NOTHING_LISTED.search(text) or len(prose) < _SHORT_PAGE:
        return SourceError(Cause.EMPTY, "the page lists no notices")
    return SourceError(Cause.RESTRUCTURED, "no list of notices was found on the page")
