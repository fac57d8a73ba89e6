"""A notice's title and date."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from itertools import islice

from rapidfuzz import fuzz
from selectolax.lexbor import LexborHTMLParser, LexborNode

from frontier_assets.readers.html import boilerplate, page_regions
from frontier_assets.readers.html.markup import ancestors, beside, names, page_title
from frontier_assets.text.meaning import canonical

_PROMINENT = "h1,h2,h3,h4,h5,[class*=tit i],[id*=tit i],ucaptitle,font[size],b,strong"
_MOST_CANDIDATES = 150
_SEPARATOR = re.compile(r"[_|｜]|--|(?<![0-9A-Za-z])[-–]|[-–](?![0-9A-Za-z])")
_SITE_NAME = re.compile(r"(?:网|网站|门户|政府|办公室|委员会|[局厅部]|首页|频道)$")
_COLUMN_NAME = re.compile(r".{2,4}(?:公告|公示|通知|征集|意见|法规|动态|文件|公开|新闻|正文|详情|内容|交流)")
_DOCUMENT = re.compile("关于|通知|公告|通告|公示|意见|办法|规定|条例|指南|清单|《")
_PUBLISHED = re.compile(rf"(?:发布|发表|公开|公布)\s*(?:时间|日期|于)[\s:：|]*{page_regions.DAY}")
_CATALOGUED = re.compile(rf"(?:生成|发文)日期[\s:：|]*{page_regions.DAY}")
_OTHER_DAY = re.compile(
    rf"(?:更新|修改|生成|成文|截止|截至|实施|施行|今天是)(?:时间|日期|于)?[\s:：|]*{page_regions.DAY}"
)
_CLOSING_LABEL = re.compile(r"(?:截[止至]|结束|起止|征集|征求意见|公示)(?:日期|时间|期限?)\s*[:：|]")
_LONGEST_FIELDS = 200
_DAY_IN_URL = re.compile(r"(?<!\d)(20\d\d)[-/]?([01]\d)[-/]?([0-3]\d)(?!\d)")
_TITLE_KEYS = ("articletitle", "og:title")
_DATE_KEYS: tuple[str, ...] = ("pubdate", "publishdate", "article:published_time", "firstpublishedtime", "dc.date")
_DATE_KEYS += ("datepublished", "dcterms.created", "apub:time", "dateupdate")


@dataclass(frozen=True, slots=True)
class Head:
    """What a page says of itself outside its body."""

    window_title: str
    title: str
    published: date | None


def read_head(tree: LexborHTMLParser) -> Head:
    metas = {
        (meta.sget("name") or meta.sget("property") or meta.sget("itemprop")).lower(): meta.sget("content")
        for meta in (node.attrs for node in tree.tags("meta"))
    }
    title = next(filter(None, map(metas.get, _TITLE_KEYS)), "")
    return Head(page_title(tree), title, page_regions.find_day(" ".join(metas.get(key, "") for key in _DATE_KEYS)))


def resembles(title: str, other: str) -> bool:
    """Whether two titles may name one notice, though one is cut short or reworded."""
    if title == other:
        return len(title) > 1
    title, other = _key(title), _key(other)
    return min(len(title), len(other)) > 1 and (other in title or fuzz.ratio(title, other) >= 70)


def names_document(title: str) -> bool:
    return bool(_DOCUMENT.search(title))


def is_site_name(title: str) -> bool:
    return bool(_SITE_NAME.search(title)) and not names_document(title)


def _is_site_or_column(title: str) -> bool:
    return is_site_name(title) or bool(_COLUMN_NAME.fullmatch(title))


def stated_title(head: Head) -> str:
    """The title according to the head: without the names of the site and the column."""
    parts = [part.strip() for part in _SEPARATOR.split(head.window_title[:500])]
    return head.title.strip() or max(parts, key=lambda part: (not _is_site_or_column(part), len(part)))


def find_title(body: LexborNode, head: Head, listed: str) -> LexborNode | None:
    """The element that shows the title. `listed` is the title of the notice's row, if known."""
    first = body.css_first("h1")
    if (
        first
        and listed
        and first.text() == listed
        and _position_weight(first, listed, "") == 1
        and not _follows_prose(first)
    ):
        return first
    stated = stated_title(head)
    expected = _Expected(
        _key(listed), "" if _is_site_or_column(stated) else _key(stated), canonical(head.window_title[:500])
    )
    if first and _best([first], expected)[0] == 100 and not _follows_prose(first):
        return first
    score, node = _best(body.css(_PROMINENT), expected)
    if score < 90:
        openings = {re.sub(r"\W.*", "", title)[:4] for title in (expected.listed, expected.stated)} - {""}
        plain = [found for opening in sorted(openings) for found in body.css(f':lexbor-contains("{opening}")')]
        blocks = (near for found in plain for near in (found, *islice(ancestors(found), 2)))
        score, node = max((score, node), _best(blocks, expected), key=lambda scored: scored[0])
    return node


@dataclass(frozen=True, slots=True)
class _Expected:
    listed: str
    stated: str
    window_title: str


def _key(title: str) -> str:
    return canonical(title[:300]).rstrip(".…")


def _follows_prose(node: LexborNode) -> bool:
    """A decree repeats its title under its preamble."""
    before = node.prev
    while before is not None and "。" not in before.text():
        before = before.prev
    return before is not None


def _best(nodes: Iterable[LexborNode], expected: _Expected) -> tuple[float, LexborNode | None]:
    best: tuple[float, LexborNode | None] = (0, None)
    for node in islice(nodes, _MOST_CANDIDATES):
        if len(text := node.text().strip()) < 600 and len(text := canonical(boilerplate.without_status(text))) > 1:
            score = _likeness(node, text, expected)
            if score > best[0] and (score := score * _position_weight(node, text, expected.stated)) > best[0]:
                best = score, node
                if score == 100:
                    break
    return best


def _likeness(node: LexborNode, text: str, expected: _Expected) -> float:
    known = [title for title in (expected.listed, expected.stated) if title]
    if text in known:
        return 100
    if _is_site_or_column(text) or "。" in text[:-1] or text.startswith(("当前位置", "首页")):
        return 0
    likeness = max((fuzz.ratio(text, title) for title in known), default=0)
    if any(len(title) > 7 and text.startswith(title) for title in known):
        # The row's title was cut short, unless this element also holds the byline.
        likeness = 0 if page_regions.find_day(text[-30:]) else max(likeness, 85)
    if len(text) > 7 and expected.window_title.startswith(text):
        likeness = max(likeness, 90)
    if likeness >= 70:
        return likeness
    rank = {"h1": 40, "h2": 20, "font": 15}.get(node.tag or "", 15 if "tit" in names(node) else 0)
    if _is_above_byline(node) and len(text) > 7 and not page_regions.find_day(text):
        return rank + 25
    is_document = names_document(text) and len(text) > 7 and not page_regions.find_day(text)
    return rank + 20 if is_document else rank * (node.tag == "h1")


def _is_above_byline(node: LexborNode) -> bool:
    below = beside(node, "next")
    return below is not None and bool(_PUBLISHED.search(below.text().strip()[:60]))


def _position_weight(node: LexborNode, text: str, stated: str) -> float:
    """A title in a breadcrumb is a copy, and one in a link is most likely a row of some list."""
    around = [node, *islice(ancestors(node), 3)]
    if any(near.tag == "a" for near in around) or any(len(link.text()) > 5 for link in node.css("a[href]")):
        return 0.3 if text == stated else 0
    return 0.5 if any(page_regions.is_named_site_box(names(near)) for near in around if near.tag != "body") else 1


def line_above(title: LexborNode | None) -> str:
    """The date that some designs set over the title."""
    above = beside(title, "prev") if title else None
    return text if above and boilerplate.is_filler(text := above.text(separator=" ")) else ""


def find_published(byline: str, page: LexborNode, head: Head, url: str) -> date | None:
    """The date shown comes before the head's, which may be the day the page was generated."""
    if day := labelled_day(byline) or page_regions.find_day(_OTHER_DAY.sub("", byline)):
        return day
    text = page.text()
    if day := labelled_day(text) or head.published or labelled_day(text, _CATALOGUED):
        return day
    in_url = _DAY_IN_URL.search(url)
    return page_regions.find_day("-".join(in_url.groups())) if in_url else None


def deadline_field(lines: Iterable[str]) -> date | None:
    """The last day for comments, where a site shows it as a field under the title."""
    fields = (line for line in lines if len(line) < _LONGEST_FIELDS and _CLOSING_LABEL.search(line))
    found = next(filter(None, map(page_regions.CLOSING_DAY.search, fields)), None)
    return page_regions.find_day(found[0]) if found else None


def labelled_day(text: str, label: re.Pattern[str] = _PUBLISHED) -> date | None:
    found = label.search(text)
    return page_regions.find_day(found[0]) if found else None
