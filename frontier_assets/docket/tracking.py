"""What is remembered of a notice between polls, and which notices are the same, on the docket, or news."""

import re
from dataclasses import dataclass
from datetime import date, timedelta
from enum import StrEnum, auto
from functools import lru_cache
from urllib.parse import parse_qsl, urlencode, urlsplit

from frontier_assets.docket.content import Content
from frontier_assets.model import Validators
from frontier_assets.text.links import canonical_link
from frontier_assets.text.meaning import canonical

_AFTER_DEADLINE = timedelta(days=30)
_AFTER_PUBLICATION = timedelta(days=90)
_CONSULTATION = re.compile("征(?:求|集|询).*意见")
_MOBILE_HOST = re.compile(r"^(?:www|wap|m)\.")
_SESSION = re.compile(r";jsessionid=[^/?]*", re.I)
_VOLATILE = re.compile(r"_|_t|timestamp|nonce|rand(?:om)?|jsessionid|phpsessid", re.I)
_NAMED_BY_ID = re.compile(r"[0-9a-f]{8}[^/]*\.s?html?$")
_COMPARED_CHARACTERS = 5000


class Presence(StrEnum):
    READ = auto()
    GONE = auto()  # off a healthy listing, and its page with it
    UNKNOWN = auto()


@dataclass(frozen=True, slots=True)
class Link:
    """An attachment as its page last linked it, and what came from there."""

    name: str
    url: str
    validators: Validators | None = None
    digest: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Memory:
    """Saves fetching and parsing a notice again. It holds only while the current version has this `digest`."""

    digest: str
    selectors: str
    validators: Validators | None = None
    links: tuple[Link, ...] = ()
    by_selector: bool = False  # the body was found by a profile's or the user's selector


@dataclass(frozen=True, slots=True, kw_only=True)
class Watch:
    """Where a notice is, and how it is followed."""

    key: str  # the address at which it was first seen
    url: str
    board: str
    row_title: str
    published: date | None
    listed: bool = True
    on_docket_board: bool = False
    on_docket: bool = False
    news: bool = False  # it appeared while its board was being watched
    until: date | None = None  # the last day on which it is read again though off the first page
    incomplete: bool = False  # its page or a file is still to be fetched
    memory: Memory | None = None


@dataclass(frozen=True, slots=True)
class Facts:
    """A sighting's facts."""

    presence: Presence
    watch: Watch | None = None  # None when it is as stored


@dataclass(frozen=True, slots=True)
class Known:
    watch: Watch
    title: str
    digest: str
    content: Content | None  # only for notices that are likely to be read again


@lru_cache(maxsize=20_000)
def address(url: str) -> str:
    """Equal for two spellings of a notice's link. A token that is not known here reads as a move, which is silent."""
    parts = urlsplit(url)
    path = _SESSION.sub("", parts.path)
    query = parse_qsl(parts.query, keep_blank_values=True)
    if _NAMED_BY_ID.search(path):
        query = [pair for pair in query if pair[0].lower().endswith("id")]
    kept = urlencode([pair for pair in query if not _VOLATILE.fullmatch(pair[0])])
    route = parts.fragment if parts.fragment.startswith(("/", "!")) else ""
    return canonical_link(f"//{_MOBILE_HOST.sub('', parts.netloc.lower())}{path}?{kept}#{route}")


def asks_for_comments(title: str) -> bool:
    return bool(_CONSULTATION.search(canonical(title)))


def watched_until(deadline: date | None, published: date) -> date:
    return deadline + _AFTER_DEADLINE if deadline else published + _AFTER_PUBLICATION


def resembles(old: str, new: str) -> bool:
    """Recognisably one text, though it may have been edited, cut short or added to."""
    from rapidfuzz.distance import Indel

    old, new = (canonical(text[:_COMPARED_CHARACTERS]) for text in (old, new))
    shared = (len(old) + len(new) - Indel.distance(old, new)) / 2
    return shared >= 0.6 * min(len(old), len(new)) and shared >= 0.2 * len(old)


@dataclass(frozen=True, slots=True, kw_only=True)
class Horizon:
    """How far a board has been read, which tells news from old notices that we merely had not seen."""

    today: date
    baseline: bool
    last_read: date | None  # at a baseline: when the source last read all its boards
    floor: date | None = None  # notices up to this day lay beyond the first page at the baseline

    def is_news(self, published: date | None, deadline: date | None, *, from_below: bool) -> bool:
        """`from_below` is for a row under all that were there before, as when one comes up from the second page."""
        if published and self.last_read and published >= self.last_read:
            return True
        if self.baseline or (from_below and published and self.floor and published <= self.floor):
            return False
        # Notices are often listed days after their date, so one that is still open counts.
        return (deadline or (published or self.today) + _AFTER_PUBLICATION) >= self.today
