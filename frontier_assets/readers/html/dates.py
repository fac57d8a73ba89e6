"""Days as pages print them."""

import re
from datetime import date
from itertools import starmap

from frontier_assets.readers.html import words
from frontier_assets.text.numerals import day_of

# A pattern that opens with plain characters is found several times faster, so these look behind only after them.
DAY = re.compile(r"((?:19|20)(?<!\d..)\d\d)\s*[-/.年]\s*(\d\d?)\s*[-/.月]\s*(\d\d?)")
CLOSING_DAY = re.compile(
    r"(?:(?:(?<!已)截[止至](?:日期|时间)?|结束(?:日期|时间))[\s:：|为于\]】]*|(?<=[\d日\]])\s*(?:至|到|[~～—–]+|\s-\s|--?(?=20))[\s\[]*)"
    + DAY.pattern
)
YEARLESS = re.compile(r"(?<![\d.-])(?:[01]\d[-/.][0-3]\d(?![\d.])|\d\d?月\d\d?日)")
# Days drawn as calendar leaves, run together, or with a short year.
_ODD_DAYS = [
    re.compile(
        rf"(?<![\w./-]){form}(?![\w./:-])".format(y=r"(?P<y>\d\d)", m=r"(?P<m>[01]?\d)", d=r"(?P<d>[0-3]?\d)"), re.ASCII
    )
    for form in (
        "{d} 20{y}[-./年] ?{m}",
        "{m}[-./]{d} 20{y}",
        "20{y}[-./]{m} {d}",
        "20{y} {m}[-./]{d}",
        r"20(?=\d{{6}}){y}{m}{d}",
        "(?=[0-3]){y}[-./年]{m}[-./月]{d}",
    )
]
_TWO_DIGITS = re.compile(r"\d\d")  # every form has them in its year
_IN_URL = re.compile(r"(20(?<!\d..)\d\d)[-/]?([01]\d)[-/]?([0-3]\d)(?!\d)")
_AFTER_LABEL = " :：|]】[【"


def find_day(text: str) -> date | None:
    return next(filter(None, starmap(day_of, DAY.findall(text))), None)


def any_day(text: str) -> date | None:
    """A day in any form, even a loose one. Safe only on text that is known to be a date stamp."""
    if (day := find_day(text)) or not _TWO_DIGITS.search(text):
        return day
    odd = (found for form in _ODD_DAYS if (found := form.search(text)))
    return next(filter(None, (day_of(f"20{one['y']}", one["m"], one["d"]) for one in odd)), None)


def labelled_day(text: str, label: re.Pattern[str] = words.PUBLISHED) -> date | None:
    values = (text[found.end() : found.end() + 40].lstrip(_AFTER_LABEL) for found in label.finditer(text))
    return next(filter(None, (any_day(value[:16]) for value in values if value[:1].isdecimal())), None)


def stamped_day(text: str) -> date | None:
    """The day labelled as published, or else the first that is not labelled as a deadline, an update or the like."""
    if day := labelled_day(text):
        return day
    first, *labelled = words.NOT_PUBLISHED.split(CLOSING_DAY.sub(" ", text))
    return any_day(" ".join([first, *(DAY.sub("", value, count=1) for value in labelled)]))


def closing_day(text: str) -> date | None:
    """The day labelled as a deadline, or the end of a range."""
    return find_day(found[0]) if (found := CLOSING_DAY.search(text)) else None


def day_in_url(url: str) -> date | None:
    return day_of(*found.groups()) if (found := _IN_URL.search(url)) else None
