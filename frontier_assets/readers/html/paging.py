"""The link to the next page, of a board or of a long notice."""

import re
from urllib.parse import urlsplit

from selectolax.lexbor import LexborNode

from frontier_assets.readers.html import words
from frontier_assets.readers.html.links import Links

_SAYS_NEXT = re.compile("下一?页")
_NEXT = re.compile(r"\W*(?:[下后]一?[页頁]|next(?:page)?)\W*|[>›]", re.I)
# Two content systems draw their pagers by script: one counts pages from 0, the other from 1 and names a div first.
_PAGER_CALL = re.compile(
    r"""createPageHTML\(\s*(?P<div>["'][\w-]+["']\s*,)?\s*["']?(?P<count>\d{1,6})["']?\s*,"""
    r"""\s*["']?(?P<current>\d{1,6})["']?\s*,\s*["'](?P<stem>[\w-]+)["']\s*,\s*["']\.?(?P<extension>\w+)["']"""
)
# The first of them may also write its pager out in place.
_INLINE_PAGER = re.compile(
    r"currentPage ?= ?(?P<current>\d{1,6})(?>.{0,400}?countPage ?= ?)(?P<count>\d{1,6})"
    r'.{0,3000}?"(?P<stem>[\w-]{1,80})" ?\+ ?"_" ?\+ ?nextPage ?\+ ?"\." ?\+ ?"(?P<extension>\w+)',
    re.S,
)
_NUMBERED_PAGE = re.compile(r"(.*?)(?:[_-](\d{1,3}))?(\.\w+)?", re.S)
_PAGE_PARAMETER = re.compile(r"(?<=[?&])(?:page(?:no|num|index)?|p)=(\d{1,6})&?", re.I)


def next_page(body: LexborNode, links: Links) -> str | None:
    html, url = links.html, links.url
    if drawn := _PAGER_CALL.search(html) or _INLINE_PAGER.search(html):
        following, end = int(drawn["current"]) + 1, int(drawn["count"]) + bool(drawn.groupdict().get("div"))
        return links.resolve(f"{drawn['stem']}_{following}.{drawn['extension']}") if following < end else None
    by_number, number = None, _stem_and_number(url)[1]
    for link in body.css("a"):
        attributes = link.attrs
        text = words.squeezed(link.text()) or attributes.sget("title")
        is_next = _NEXT.fullmatch(text[:20]) or attributes.sget("rel") == "next"
        if not (is_next or text.strip("[]").isdecimal()):
            continue
        if (target := links.resolve(attributes.sget("tagname")) or links.target(link)) and target != url:
            if is_next:
                return target
            if not by_number and continues(target, url) and _stem_and_number(target)[1] <= max(number, 1) + 1:
                by_number = target
    return by_number


def next_part(body: LexborNode, links: Links) -> str | None:
    """The next page of the same notice; some sites say 下一页 for the next notice."""
    html, url = links.html, links.url
    stem = _stem_and_number(url)[0].partition("?")[0].rpartition("/")[2]
    if not (_SAYS_NEXT.search(html) or "createPageHTML" in html or (len(stem) > 2 and f"{stem}_" in html)):
        return None
    target = next_page(body, links)
    return target if target and continues(target, url) else None


def continues(target: str, url: str) -> bool:
    (stem, number), (own_stem, own_number) = _stem_and_number(target), _stem_and_number(url)
    whole = urlsplit(url).path.rpartition(".")[0]
    return (stem == own_stem and number > own_number) or (stem == whole and number > 0)


def _stem_and_number(url: str) -> tuple[str, int]:
    """What the pages of one document share, and this page's number."""
    parts = urlsplit(url[:2000])
    numbered = _NUMBERED_PAGE.fullmatch(parts.path + "index" * parts.path.endswith("/"))
    assert numbered
    query = f"?{parts.query}"
    number = parameter[1] if (parameter := _PAGE_PARAMETER.search(query)) else numbered[2]
    return numbered[1] + _PAGE_PARAMETER.sub("", query).rstrip("?&"), int(number or 0)
