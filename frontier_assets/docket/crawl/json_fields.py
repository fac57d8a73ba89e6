"""Reads the fields that a profile names out of a site's JSON."""

import re
from datetime import date, datetime
from html import unescape
from typing import Any

from frontier_assets.model import BEIJING
from frontier_assets.text.numerals import day_of
from frontier_assets.text.plain import one_line

_DAY = re.compile(r"(\d{4})\D(\d\d?)\D(\d\d?)")
_EPOCH_MILLISECONDS = re.compile(r"\d{12,13}")
_BREAKS_AND_TAGS = re.compile(r"</?[a-z][^<>]{0,200}>|[\r\n]+", re.I)


def values(answer: Any, field: str) -> list[Any]:
    """The values at the first of the field's paths that has any. An empty list counts only as a last resort."""
    found = []
    for path in field.split("|"):
        here = [answer]
        for name in filter(None, path.split(".")):
            objects = [one for one in here if isinstance(one, dict)]
            here = [value for one in objects for value in (one.values() if name == "*" else [one.get(name)])]
        if here := [value for value in here if value not in (None, "")]:
            found = here
            if any(value != [] for value in here):
                break
    return found


def text(answer: Any, field: str) -> str:
    found = values(answer, field) if field else []
    return str(found[0]) if found and isinstance(found[0], str | int) else ""


def title(answer: Any, field: str) -> str:
    return one_line(unescape(_BREAKS_AND_TAGS.sub("", text(answer, field))))


def day(answer: Any, field: str) -> date | None:
    written = text(answer, field)
    if _EPOCH_MILLISECONDS.fullmatch(written):
        return datetime.fromtimestamp(int(written) / 1000, BEIJING).date()
    return day_of(*found.groups()) if (found := _DAY.match(written)) else None
