"""The title of the notice that a board's link leads to."""

import re
from itertools import islice

from selectolax.lexbor import LexborNode

from frontier_assets.readers.html import boilerplate, page_regions
from frontier_assets.readers.html.markup import ancestors
from frontier_assets.readers.html.notice.headline import names_document
from frontier_assets.text.plain import one_line

_SHORTEST_TITLE = 4
_LONGEST_LABEL = 9
_CUT = re.compile(r"(?:\.{2,}|…+)$")
_DATE_AT_END = re.compile(rf"^\W*{page_regions.DAY}日?[\])）】]?\s+|(?:\s+|[\[(（【]){page_regions.DAY}日?[\])）】]?$")
_DATE_LABELS = re.compile("(?:截[止至]|结束)(?:日期|时间)?|[至到]")
_OPENS_ROW = re.compile(r"\W*(?:(?:点击)?(?:查看|进入|阅读)(?:详情|全文)?|详[情细]|我要(?:参与|提意见))\W*")
_NOT_A_TITLE = re.compile(
    r"\W*(?:(?:查看|点击|阅读|了解|加载)(?:更多|详情|全文|详细|下载|查看)|[上下]一[篇条页]|more|我要.{2,4}\W*$|附件)",
    re.I,
)


def row_title(link: LexborNode) -> str:
    """Empty if the link is no row's."""
    if link.tag != "a" and link.css_first("a[href]:not([href^=javascript],[href^='#'])"):
        return ""
    tooltip = re.sub(r"^\w{0,2}标\s*题[:：]([^\n]*).*", r"\1", link.attrs.sget("title"), flags=re.S)
    shown, stated = shown_text(link), boilerplate.without_status(tooltip)
    if not link.first_child or _OPENS_ROW.fullmatch(shown):
        shown = _unlinked_title(link)
    title = stated if stated and (_CUT.search(shown) or stated.startswith(shown[:6])) and shown else shown
    if stated.startswith(shown) and not _CUT.search(shown) and boilerplate.is_filler(stated[len(shown) :]):
        title = shown
    is_title = len(title) >= _SHORTEST_TITLE and not _NOT_A_TITLE.match(title) and not boilerplate.is_filler(title)
    return one_line(title) if is_title else ""


def shown_text(link: LexborNode) -> str:
    """A link may wrap its whole row, with a label, a summary and a date."""
    text = _main_part(link) if next(link.iter(), None) else link.text()
    return _DATE_AT_END.sub("", boilerplate.without_status(text)).strip()


def _main_part(link: LexborNode) -> str:
    for part in link.css("h1,h2,h3,h4,h5,h6,[class*=tit i]"):
        if part.mem_id != link.mem_id:
            return part.text()
    blocks = (block.text().strip() for block in link.css("p,div:not(:has(p,div))") if block.mem_id != link.mem_id)
    for text in blocks:
        if len(text) > _LONGEST_LABEL and not page_regions.find_day(text[-12:]) and not _is_beside_title(text):
            return text
    parts = link.text(separator="\0").split("\0")
    labels = {label.text() for label in link.css(":is(span,em,i,b):is([class*=tag],[class*=label],[class*=num])")}
    is_dated = bool(page_regions.find_day(" ".join(parts)))
    return "".join(
        part
        for part in parts
        if not (part in labels and len(part) <= _LONGEST_LABEL) and not (is_dated and _is_beside_title(part))
    )


def _is_beside_title(part: str) -> bool:
    return boilerplate.is_boilerplate(part) or bool(
        page_regions.find_day(part) and boilerplate.is_filler(_DATE_LABELS.sub("", part))
    )


def _unlinked_title(link: LexborNode) -> str:
    """The title in a dated row whose only link is a button, or an empty one laid over it."""
    for row in islice(ancestors(link), 2):
        if len(row.css("a")) == 1 and page_regions.find_day(text := row.text(separator="\0")):
            titles = (part for part in map(boilerplate.without_status, text.split("\0")) if "。" not in part)
            return next((title for title in titles if len(title) > _LONGEST_LABEL and names_document(title)), "")
    return ""
