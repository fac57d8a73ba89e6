"""Tells a site's template from its notices by what changes on several of a board's pages at once."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

from frontier_assets.docket.content import Content
from frontier_assets.readers.html.page_regions import is_surely_notice_text
from frontier_assets.text.meaning import canonical

_FEWEST_PAGES = 3
_SHORT_AND_UNNUMBERED = re.compile(r"(?![\d(]|.{1,3}、).{1,60}")
# A regulator may well change these on all its notices at once.
_ITS_OWN_BUSINESS = re.compile(
    "本次|暂停(?!.*(?:服务|访问))|[终中]止|撤[回销]|期限|[少低高]于|超过|电话|传真|地址|信箱|邮政|@|://|[|]"
)
_DIGITS = re.compile(r"\d+")
# A bare label, or words about visitors. 每年至少评估2次 is a clause.
_TALLY = re.compile(r"(?:[^\d。;]{0,5}|(?=.*(?:[阅览看访读赞享藏]|点击|参与))[^\d。;]*)\d[\d,]*[次人个位条]*\)?")


def template_lines(pages: Sequence[tuple[Content, Content]], *, whole_board: bool) -> set[str]:
    """The shapes of the asides that came or went on every page, and of tallies that moved on two or more.

    `pages` are those that changed, before and after.
    """
    changes = [(_asides(old) - _lines(new), _asides(new) - _lines(old)) for old, new in pages]
    tallies = Counter(shape for went, came in changes for shape in _tallies(went) & _tallies(came))
    shapes = {shape for shape, count in tallies.items() if count > 1}
    if whole_board and len(pages) >= _FEWEST_PAGES:
        shapes |= set.intersection(*(set(map(_shape, went | came)) for went, came in changes))
    return shapes


def without(shapes: set[str], content: Content) -> Content:
    if not shapes:
        return content
    return replace(content, body="\n".join(line for line in content.body.split("\n") if _shape(line) not in shapes))


def _lines(content: Content) -> set[str]:
    return set(map(canonical, content.body.split("\n")))


def _asides(content: Content) -> set[str]:
    """Short lines that may be the site's. A sentence counts only above or below the text, never within it."""
    lines = list(map(canonical, content.body.split("\n")))
    margins = {*takewhile(_may_be_aside, lines), *takewhile(_may_be_aside, reversed(lines))}
    return margins | set(filter(_may_be_aside, filter(_TALLY.fullmatch, lines)))


def _may_be_aside(line: str) -> bool:
    is_short = bool(_SHORT_AND_UNNUMBERED.fullmatch(line))
    return is_short and not is_surely_notice_text(line) and not _ITS_OWN_BUSINESS.search(line)


def _tallies(lines: set[str]) -> set[str]:
    return set(map(_shape, filter(_TALLY.fullmatch, lines)))


def _shape(line: str) -> str:
    """Each page has its own count."""
    return _DIGITS.sub("0", canonical(line))
