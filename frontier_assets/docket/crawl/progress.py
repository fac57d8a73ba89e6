"""How far a walk into a board's history has come, and where it resumes."""

from collections.abc import Sequence
from datetime import date, timedelta
from enum import StrEnum, auto
from itertools import pairwise
from statistics import median_high
from typing import Self

from msgspec import Struct, json
from msgspec.structs import replace

from frontier_assets.model import sha256
from frontier_assets.readers.html.records import Row
from frontier_assets.settings.secrets import Secrets
from frontier_assets.store.database import Database, Statement, once

_TRUSTED_FOR = timedelta(days=7)


class Via(StrEnum):
    LINK = auto()
    GUESS = auto()  # an address from the site's profile, which may not exist
    JSON = auto()
    PLATFORM = auto()


class PageRef(Struct, frozen=True):
    """How to ask for one of a board's later pages."""

    via: Via
    number: int
    url: str = ""
    size: int = 0


class Progress(Struct, frozen=True, kw_only=True):
    """One board's walk back to `since`; stored as JSON."""

    since: date
    pages: int = 0
    resume: PageRef | None = None  # the last page that is wholly stored
    reached: date | None = None
    old_pages: int = 0  # in a row, that held nothing from `since` on
    disordered: bool = False
    done_on: date | None = None
    list_ends: bool = False
    unread: tuple[Row, ...] = ()  # stored by their rows alone, or without a file; the next walk tries them again

    def after_page(self, ref: PageRef | None, days: Sequence[date]) -> Self:
        """`days` are those of the page's rows, from the top."""
        if not days:
            return replace(self, pages=self.pages + 1, resume=ref)
        rises = any(upper < lower for upper, lower in pairwise([self.reached or date.max, *days]))
        disordered = self.disordered or (self.pages > 0 and rises)  # the first page has its pinned rows
        old_pages = self.old_pages + 1 if self.pages and max(days) < self.since else 0
        # One stray row must not claim years.
        reached = max(days[-1], median_high(days[-3:])) if disordered or rises else days[-1]
        return replace(
            self,
            pages=self.pages + 1,
            resume=ref,
            reached=min(reached, self.reached or date.max),
            old_pages=old_pages,
            disordered=disordered,
        )

    @property
    def is_past_the_day(self) -> bool:
        """A page that holds nothing recent enough shows it. On a list that is out of order it takes two."""
        return self.old_pages > self.disordered

    @property
    def done(self) -> bool:
        return self.done_on is not None

    @property
    def covered_from(self) -> date | None:
        if self.done and not self.list_ends:
            return self.since
        return self.reached and max(self.reached, self.since)

    @property
    def has_all(self) -> bool:
        """The list ended, and no row of it was too old to be fetched."""
        return self.list_ends and (not self.reached or self.reached >= self.since)


def resumed(earlier: Progress | None, since: date, today: date) -> Progress:
    """A walk to another day starts again at the top. So does one that ended long ago, to fill any gap since."""
    if not earlier:
        return Progress(since=since)
    if earlier.done_on:
        serves = today - earlier.done_on < _TRUSTED_FOR and (earlier.has_all or earlier.since <= since)
    else:
        serves = earlier.since == since
    return earlier if serves else Progress(since=since, unread=earlier.unread)


def stored_progress(db: Database, *, only_queued: bool = False) -> dict[tuple[str, str], Progress]:
    """By source and the SHA-256 of the board's address."""
    rows = db.rows("SELECT source, url_key, progress FROM board_history WHERE queued >= ?", only_queued)
    return {(row["source"], row["url_key"]): json.decode(row["progress"], type=Progress) for row in rows}


def save_progress(source: str, url: str, progress: Progress, secrets: Secrets, *, queued: bool) -> Statement:
    covered = progress.covered_from
    return once(
        """INSERT INTO board_history (source, url_key, covered_from, list_ends, queued, progress)
           VALUES (?1, ?2, ?3, ?4, ?5, ?6)
           ON CONFLICT DO UPDATE SET covered_from = coalesce(min(covered_from, ?3), covered_from, ?3),
                                     list_ends = max(list_ends, ?4), queued = ?5, progress = ?6""",
        source,
        sha256(url),
        covered.isoformat() if covered else None,
        progress.has_all,
        queued,
        secrets.scrub(json.encode(progress).decode()),
    )
