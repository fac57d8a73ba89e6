"""A notice's title and date: what the page states in its head, matched with what it shows."""

import re
from collections.abc import Iterator, Sequence
from datetime import date
from functools import lru_cache
from itertools import islice

from msgspec import Struct
from rapidfuzz import fuzz
from selectolax.lexbor import LexborHTMLParser

from frontier_assets.readers.html import dates, markup, words
from frontier_assets.readers.html.notice.lines import HEADINGS, Line
from frontier_assets.text.meaning import canonical
from frontier_assets.text.plain import HTML_TAG

_SEPARATOR = re.compile(r"[_|｜]|--|(?<![0-9A-Za-z])[-–]|[-–](?![0-9A-Za-z])")
_TITLE_KEYS = ("articletitle", "og:title")
_DATE_KEY = re.compile(r"pub\w*[:_]?(?:date|time)|datepublished|dc\.date|created")
_LONGEST_TITLE = 300
_LONGEST_COLUMN_NAME = 6
_LONGEST_BYLINE = 150
TITLE_LINES = 4  # at the most
_MOST_CANDIDATES = 2000
# Evidence that a line is the title, in points.
_STATED, _IN_WINDOW, _LIKE_STATED, _ENOUGH, _CERTAIN = 70, 55, 45, 30, 95
_HEADING = {"h1": 30, "ucaptitle": 30, "h2": 20, "h3": 15, "h4": 10}


class Head(Struct, frozen=True):
    """What a page says of itself outside its body."""

    window_title: str
    title: str
    published: date | None

    @property
    def stated_title(self) -> str:
        """Without the names of the site and the column."""
        parts = (part.strip() for part in _SEPARATOR.split(self.window_title))
        return self.title or max(parts, key=lambda part: (not words.is_site_name(part), len(part)))


class Title(Struct, frozen=True):
    text: str
    start: int  # the lines that show it
    end: int


def read_head(tree: LexborHTMLParser) -> Head:
    metas = {
        (meta.sget("name") or meta.sget("property") or meta.sget("itemprop")).lower(): content
        for meta in (node.attrs for node in tree.tags("meta"))
        if (content := meta.sget("content").strip())
    }
    title = HTML_TAG.sub("", next(filter(None, map(metas.get, _TITLE_KEYS)), "")[:_LONGEST_TITLE])
    stamps = [*(content for key, content in metas.items() if _DATE_KEY.search(key)), metas.get("dateupdate", "")]
    return Head(HTML_TAG.sub("", markup.page_title(tree)[:500]), title, dates.find_day(" ".join(stamps)))


def resembles(title: str, other: str) -> bool:
    """Whether two titles may name one notice, though one is cut short or reworded."""
    if title == other:
        return len(title) > 1
    title, other = _key(title), _key(other)
    return min(len(title), len(other)) > 1 and (other in title or fuzz.ratio(title, other) >= 70)


def find_title(lines: Sequence[Line], head: Head, listed: str) -> Title | None:
    """The likeliest title. `listed` is the title of the notice's row, if known."""
    first = next((at for at, line in enumerate(lines) if line.box.names.startswith("h1") or "。" in line.text), None)
    if first is not None and lines[first].text == listed and not words.is_site_name(listed):
        return Title(words.without_status(listed), first, first + 1)  # the usual case, settled at once
    stated = [key for title in (listed, head.title) if (key := _key(title)) and not words.is_site_name(key)]
    window = canonical(head.window_title)
    best, to_beat, follows_prose = None, _ENOUGH - 1.0, False
    for at, line in enumerate(lines[:_MOST_CANDIDATES]):
        if "。" in line.text[:-1] or (line.text.endswith("。") and _key(line.text) not in stated):
            if best and not follows_prose:  # a decree repeats its title under its preamble
                to_beat, follows_prose = to_beat + _ENOUGH, True
        elif 1 < len(line.text) < _LONGEST_TITLE:
            for title in _possible_titles(lines, at, [*stated, window]):
                if (score := _score(title, lines, stated, window)) > to_beat:
                    best, to_beat, follows_prose = title, score, False
        if to_beat >= _CERTAIN + _ENOUGH * follows_prose or (follows_prose and to_beat >= _STATED + _ENOUGH):
            break
    if best and best.text.endswith("令") and _key(head.stated_title).startswith(_key(best.text)):
        return Title(head.stated_title, best.start, best.start)  # a masthead only opens the title, and is text
    return best


def _possible_titles(lines: Sequence[Line], at: int, stated: list[str]) -> Iterator[Title]:
    """The titles that may start at a line: with the lines after it, or without the links and labels in it."""
    line = lines[at]
    if line.is_link and len(line.text) <= _LONGEST_COLUMN_NAME:
        return
    texts = [*line.cells] or [line.text, *([line.unlinked] if line.links and line.unlinked else [])]
    if not line.cells and words.is_field(line.text):
        texts = [line.text.replace(":", "：").partition("：")[2]]
    text, box = line.text, line.box
    is_heading = box.names.partition(" ")[0] in HEADINGS or (box.start == at and box.end - at < TITLE_LINES)
    for end, following in enumerate(lines[at + 1 : at + TITLE_LINES], at + 2):
        text += following.text
        is_same_heading = is_heading and box.holds(end - 1) and not (following.is_link or "。" in text)
        if not following.text or is_byline(following.text):
            break
        if not (is_same_heading or any(_key(text) in title for title in stated)):
            break
        yield Title(words.without_status(text), at, end)
    for text in texts:
        yield Title(words.without_status(text), at, at + 1)
    opening, _, rest = line.text.partition(" ")
    if rest and is_byline(rest):
        yield Title(opening, at, at + 1)


def _score(title: Title, lines: Sequence[Line], stated: list[str], window: str) -> float:
    """Points for matching a stated title, for standing out, and for reading like a title over a byline."""
    key, line = _key(title.text), lines[title.start]
    is_note = key.startswith("(") and key.endswith(")")
    if len(key) < 2 or is_note or (key not in stated and (words.is_site_name(key) or is_byline(title.text))):
        return 0
    is_long = len(key) > _LONGEST_COLUMN_NAME or (len(key) > 4 and key.endswith(("法", "条例", "规定", "则")))
    likeness = max((100 if len(one) > 7 and key.startswith(one) else fuzz.ratio(key, one) for one in stated), default=0)
    in_window = (_IN_WINDOW if is_long else 10) + 10 * len(key) / len(window) if key in window else 0
    is_stated = key in stated or (key == window and is_long)
    score = max(_STATED * is_stated, in_window, _LIKE_STATED * likeness / 100 * (likeness >= 70))
    near = list(islice(line.box.outwards(), 3))
    own = [box.names for box in near if box.end - box.start <= TITLE_LINES]
    score += max((_HEADING.get(names.partition(" ")[0], 20 * ("tit" in names)) for names in own), default=0)
    if score < _CERTAIN:
        below = [one.text for one in lines[title.end : title.end + 3] if one.text and not one.is_link][:2]
        below = below if own and "。" not in "".join(below) else below[:1]  # a subtitle may come first
        is_over_trail = any(map(words.NAVIGATION.match, below))  # the site's header ends with the breadcrumb
        bylines = [text for text in below if is_byline(text)] if len(key) > 3 and not is_over_trail else []
        is_alone = line.box.end - line.box.start == title.end - title.start
        is_over_text = is_long and is_alone and any(len(one.text) > 40 for one in lines[title.end : title.end + 2])
        is_field = is_long and title.text != line.text and words.squeezed(line.text).startswith(("标题", "名称"))
        is_formal = "关于" in key and bool(words.DOCUMENT.match(key[-2:])) and not line.links
        is_dated = any(map(dates.find_day, bylines))
        score += (30 if below[0] in bylines else 20) if is_dated else 15 * (bool(bylines) + is_over_text)
        score += 30 * is_field + 20 * is_formal
        score += 10 * bool(words.DOCUMENT.search(key)) if is_long else -10
    if line.is_link or (line.links and title.text == line.text):  # most likely a row of some list, or a breadcrumb
        score *= (0.3 if line.box.names.startswith("h") or score > 100 else 0.25) * (key in stated or key in window)
    return score * (0.6 if any(box.is_aside for box in near) else 1)


def _key(title: str) -> str:
    return canonical(title[:_LONGEST_TITLE]).rstrip(".…")


def is_byline(text: str) -> bool:
    """Whether a line over the text only says when and by whom it was put up, or is a field of its record."""
    return len(text) <= _LONGEST_BYLINE and "。" not in text and _is_byline(text)


@lru_cache(maxsize=4096)  # each line is asked about several times
def _is_byline(text: str) -> bool:
    if words.is_field(text) or words.is_site_line(text) or words.is_site_line(dates.CLOSING_DAY.sub(" ", text)):
        return True
    day = dates.DAY.search(text)
    if not day or "，" in text or words.is_operative(text) or words.DOCUMENT.search(text):
        return False
    is_written_out = "年" in day[0] and ":" not in text and " " not in text[day.end() :]  # as a notice's own dates are
    return len(words.unknown_part(text)) <= (0 if is_written_out else 12)


def find_published(byline: str, margins: str, lines: Sequence[Line], head: Head, url: str) -> date | None:
    """The day of publication. A date shown wins over the head's, which may be the day the page was generated."""
    if day := dates.stamped_day(byline):
        return day
    stamps = " ".join(line.text for line in lines if not line.is_link and "。" not in line.text)
    stated = dates.labelled_day(stamps) or head.published or dates.labelled_day(stamps, words.WRITTEN)
    return stated or dates.stamped_day(margins) or dates.day_in_url(url)
