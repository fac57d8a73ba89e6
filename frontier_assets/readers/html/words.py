"""What a line's wording says about it. The reader asks this last, where structure does not decide."""

import re
import tomllib
from functools import lru_cache
from pathlib import Path

from frontier_assets.text.numerals import NUMERAL

_LISTS = tomllib.loads(Path(__file__).with_name("words.toml").read_text(encoding="utf-8"))


def _any_of(*names: str, before: str = "", after: str = "") -> re.Pattern[str]:
    found = sorted((word for name in names for word in _LISTS[name].split()), key=len, reverse=True)
    return re.compile(f"{before}(?:{'|'.join(map(re.escape, found))}){after}")


NOTICE, DOCUMENT, MATERIAL = _any_of("notice"), _any_of("document"), _any_of("material")
FOOTER, COMMENTARY, BUTTON = _any_of("footer"), _any_of("commentary"), _any_of("button")
PAGER, NOTHING, LOADING = _any_of("pager"), _any_of("nothing"), _any_of("loading")
LIST_NAME, ICON_NAME = _any_of("list_names"), _any_of("icon_names")
FILES_NAME = _any_of("file_names", before="(?<!pro)")
NAVIGATION = _any_of("navigation", before=r"\W*[您你]?")
SUMMARY = _any_of("summary", before=r"\W*", after=r"(?:\W|$)")
FILES = _any_of("files", before=r"\W*")
FIELD = _any_of("field", before=r"(?:.*\|)?\W*", after=r"(?:[:：|\]】\d]|$)")
PUBLISHED, WRITTEN, NOT_PUBLISHED = _any_of("published"), _any_of("written"), _any_of("written", "other_day")
_RULE, _SITE, _FILLER = _any_of("notice", "limit"), _any_of("site"), _any_of("filler")
_CREDIT = _any_of("credit", after=r"[:：|丨\]】][^。]{0,80}")
_RELATED = _any_of("related", before=r"\W*", after=r"(?:[:：】\]]|[\W\d条]*$|更多)")
ISSUER = _any_of("issuer", before=r"\w{3,30}", after="$")
_SITE_NAME = _any_of("site_name", after="$")
_ASIDE_NAME = _any_of("aside_names", before="(?<![a-z])(?<!has-)(?<!with-)(?<!no-)", after="(?![a-z])|(?<= )side(?= )")
_STATUS, _BADGE = _any_of("status").pattern, "进行中|征集中|已结束|已截止"
_TAG = re.compile(
    rf"[\[【(（] ?{_STATUS} ?[\]】)）]|^(?:{_BADGE}|置顶)[ |:：]*| ?(?:{_BADGE}|new)$"
    r"|[(（](?:点击|浏览|阅读)\w{0,2}[:：]?\d+次?[)）]$",
    re.I,
)
NUMBERED = re.compile(
    rf"第{NUMERAL}+[条條章节编]|{NUMERAL}{{1,3}}、|[(（]{NUMERAL}{{1,3}}[)）]"
    rf"|\d\d?(?:[.．]\d\d?){{0,4}}[.．](?!\d)|\d\d?(?:\.\d\d?)+ "
)

_NOT_LETTERS = re.compile(r"[\W\d_]+")
_DIGITS = re.compile("[0-9]+")
_LONGEST_SITE_LINE = 200
_LONGEST_SITE_SENTENCE = 40
_MOST_UNKNOWN = 0.3  # of the characters in a site's line

# A site repeats its lines and names on every page.
_cached = lru_cache(maxsize=4096)


def squeezed(text: str) -> str:
    """The form in which words are looked for: labels are often spaced out, as in 索 引 号."""
    return "".join(text.split()).lower()


def is_operative(text: str) -> bool:
    """Whether a line says what a site's own sentences do not."""
    return bool(NUMBERED.match(text) or (len(text) > 8 and NOTICE.search(text)))


def is_article(text: str) -> bool:
    """Whether a line opens with the number of an article or a chapter."""
    return text.startswith("第") and bool(NUMBERED.match(text))


def is_site_line(text: str) -> bool:
    """Whether a line reads as a counter, stamp, credit or button."""
    return len(text) <= (_LONGEST_SITE_SENTENCE if text.endswith("。") else _LONGEST_SITE_LINE) and _is_site_line(text)


@_cached
def _is_site_line(text: str) -> bool:
    line = squeezed(text)
    if line.endswith("；") or NUMBERED.match(text):
        return False
    if NAVIGATION.match(line) and "。" not in line and "所称" not in line:
        return True
    rest, credits = (line, 0) if _RULE.search(line) else _CREDIT.subn("", line)
    rest, known = _SITE.subn("", _DIGITS.sub("", rest))
    if not (credits or known):
        return False
    rest = _without_filler(rest)
    may_be_notice = _RULE.search(line) or ("。" in line and known < 2)
    return len(rest) <= (0 if may_be_notice else _MOST_UNKNOWN * len(line) / (1 + ("。" in line)))


@_cached
def unknown_part(text: str) -> str:
    """What is left of a text without numbers, marks and the words that sites put around things."""
    return _without_filler(_SITE.sub("", squeezed(text)))


def _without_filler(text: str) -> str:
    return _NOT_LETTERS.sub("", _FILLER.sub("", text))  # as one pattern, every word would be tried at every character


@_cached
def is_field(text: str) -> bool:
    """Whether a line opens with a label of the record over a document, such as 索引号."""
    label, _, value = text.rpartition(" ")
    return bool(FIELD.match(squeezed(text[:40])) or (value and FIELD.fullmatch(squeezed(label))))


def is_pager(text: str) -> bool:
    return bool(PAGER.search(_DIGITS.sub("", squeezed(text))))


@_cached
def is_footer(text: str) -> bool:
    return len(text) < _LONGEST_SITE_LINE and bool(FOOTER.search(squeezed(text))) and not NUMBERED.match(text)


@_cached
def heads_aside(text: str) -> bool:
    """Whether a line opens a box of related links, or of visitors' comments."""
    return "。" not in text and bool(_RELATED.match(squeezed(text[:40])))


def is_site_name(title: str) -> bool:
    return bool(_SITE_NAME.search(title)) and not DOCUMENT.search(title)


@_cached
def is_aside_name(names: str) -> bool:
    """Whether an element's tag, class or id calls it a menu, sidebar, footer or the like."""
    return bool(_ASIDE_NAME.search(names)) and not FILES_NAME.search(names)


def without_status(title: str) -> str:
    """A title without bullets, or tags such as [进行中]."""
    return _TAG.sub("", " ".join(title[:1000].split())).lstrip(" ·•▪■◆●►▶>»-").rstrip()
