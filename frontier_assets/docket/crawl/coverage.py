"""How far back each board's notices are stored, and how far a walk into its history has come."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from enum import StrEnum, auto
from itertools import pairwise
from statistics import median_high
from typing import Self

from msgspec import Struct, json, structs

from frontier_assets.model import sha256
from frontier_assets.readers.html.records import Row
from frontier_assets.settings.boards import NoticesSource
from frontier_assets.settings.secrets import Secrets
from frontier_assets.store.database import Database, Statement, once
from frontier_assets.store.run import Run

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
            return structs.replace(self, pages=self.pages + 1, resume=ref)
        rises = any(upper < lower for upper, lower in pairwise([self.reached or date.max, *days]))
        disordered = self.disordered or (self.pages > 0 and rises)  # the first page has its pinned rows
        old_pages = self.old_pages + 1 if self.pages and max(days) < self.since else 0
        # One stray row must not claim years.
        reached = max(days[-1], median_high(days[-3:])) if disordered or rises else days[-1]
        return structs.replace(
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


@dataclass(frozen=True, slots=True)
class Coverage:
    """How far back one source's boards are all stored."""

    source: str
    since: date
    whole: bool  # its lists hold nothing older


def coverage(run: Run) -> list[Coverage]:
    """For each source of notices whose boards have been read. It is as short as its least covered board."""
    boards = defaultdict(list)
    for row in run.db.rows(_COVERAGE):
        source = run.settings.sources.get(row["name"])
        if isinstance(source, NoticesSource) and row["url_key"] in {sha256(board.url) for board in source.boards}:
            boards[row["name"]].append((date.fromisoformat(row["since"][:10]), bool(row["list_ends"])))
    found = []
    for name in (name for name in run.settings.sources if name in boards):
        cut_short = [day for day, ends in boards[name] if not ends]
        found.append(Coverage(name, max(cut_short) if cut_short else min(boards[name])[0], whole=not cut_short))
    return found


def coverage_note(run: Run, sources: Sequence[str] = ()) -> str | None:
    """One sentence for the end of a search or of the rulebook, about the named sources or all."""
    covered = [one for one in coverage(run) if not sources or one.source in sources]
    if not covered:
        return None
    spans = ", ".join(f"{one.source} from {one.since}{' (all that it lists)' if one.whole else ''}" for one in covered)
    short = ",".join(one.source for one in covered if not one.whole)  # named, or arXiv would be fetched back too
    advice = f" `frontier run --collectors {short} --since DAY` reads further back." if short else ""
    return f"Regulators are covered: {spans}.{advice}"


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


# Without history, a board is covered from the foot of its first page on the day that it was first read.
_COVERAGE = """
    SELECT name, feeds.url_key, list_ends, coalesce(min(covered_from, first_page), first_page) AS since
    FROM (SELECT name, url_key,
                 coalesce(json_extract(state, '$.floor'), json_extract(state, '$.rows[#-1].published'), first_read_at)
                     AS first_page
          FROM feeds WHERE json_extract(state, '$.read_on') IS NOT NULL) AS feeds
    LEFT JOIN board_history ON source = name AND board_history.url_key = feeds.url_key"""
