"""Reads a board's list, paging back after an outage until it meets the rows it showed last time."""

import re
from collections.abc import Sequence
from datetime import date
from functools import partial
from urllib.parse import urlsplit

from msgspec import Struct, convert, field
from msgspec.structs import replace

from frontier_assets.docket.board_model import BoardModel
from frontier_assets.docket.content import asks_for_comments
from frontier_assets.docket.crawl.lists import ListPage, Site
from frontier_assets.docket.crawl.profiles import selectors_for
from frontier_assets.docket.identity import address
from frontier_assets.docket.tracking import OPEN_WITHOUT_DEADLINE
from frontier_assets.model import Cause, SourceError, Subscription, Validators, beijing_day
from frontier_assets.readers.html.records import Row
from frontier_assets.settings.boards import Board, NoticesSource
from frontier_assets.sources.poll import Poll, as_source_error
from frontier_assets.text.meaning import canonical

MAX_PAGES = 10
MAX_ROWS_A_PAGE = 500
_TRIES_AT_PAGING = 6


class BoardState(Struct, frozen=True, kw_only=True):
    """What is stored of a board, as of the last poll that caught up with it."""

    rows: tuple[Row, ...] = ()
    read_on: date | None = None
    all_read_on: date | None = None  # when the source last read all its boards
    floor: date | None = None  # notices up to this day lay beyond the first page at the baseline
    docket: bool = False
    redirected_to: str | None = None
    misfit: bool = False  # its rows selector matched nothing
    is_drawn: bool = False
    failed_pagings: int = 0
    model: BoardModel = field(default_factory=BoardModel)

    @classmethod
    def of(cls, subscription: Subscription) -> "BoardState":
        return convert(subscription.state, cls)

    @property
    def row_keys(self) -> set[object]:
        """A row that has any of these is familiar."""
        return {key for row in self.rows for key in _keys(row)}


class BoardListing(Struct):
    """What one poll found on one board. A standing page is a board with no rows."""

    board: Board
    today: date
    baseline: bool = True  # its first poll, or its first as a docket board
    last_read: date | None = None  # for a new board: when the source last read all its boards
    floor: date | None = None
    state: BoardState | None = None
    rows: Sequence[Row] = ()  # the first page
    later_rows: list[Row] = []
    below_familiar: set[Row] = set()  # under all of the last poll's rows
    whole: bool = False  # the first page is the entire list
    validators: Validators | None = None
    error: SourceError | None = None
    warnings: list[str] = []
    incidents: list[str] = []

    def is_news(self, row: Row | None, published: date | None, deadline: date | None) -> bool:
        """Tells a new notice from an old one that we had not seen, as when one comes up from the second page."""
        if published and self.last_read and published >= self.last_read:
            return True
        if self.baseline or (row in self.below_familiar and published and self.floor and published <= self.floor):
            return False
        # Notices are often listed days after their date, so one that is still open counts.
        return (deadline or (published or self.today) + OPEN_WITHOUT_DEADLINE) >= self.today


def read_board(source: NoticesSource, poll: Poll, board: Board, all_read_on: date | None) -> BoardListing:
    """Never raises: a failure is the listing's `error`."""
    subscription = poll.subscription(board.url)
    last = BoardState.of(subscription)
    found = BoardListing(board, beijing_day(poll.now), last_read=None if last.read_on else all_read_on)
    if last.read_on and (last.docket or not board.docket):
        found.baseline, found.last_read, found.floor = False, last.read_on, last.floor
    site = Site(poll.fetcher, source.kind, board.url, selectors_for(source, board.url).rows, last.is_drawn)
    try:
        fetch = partial(poll.fetch, subscription)
        page = site.first_page(fetch) or ListPage(rows=last.rows, redirected_to=last.redirected_to, misfit=last.misfit)
        if source.browser and not page.is_drawn and _is_another_box(page, last):
            site = replace(site, is_drawn=True)
            page = site.first_page(partial(poll.fetcher.get, board.url, configured=True)) or page
    except Exception as error:
        return replace(found, error=as_source_error(error))
    found.rows, found.whole = page.rows[:MAX_ROWS_A_PAGE], page.whole
    return _catch_up(found, site, page, last, poll)


def _catch_up(found: BoardListing, site: Site, page: ListPage, last: BoardState, poll: Poll) -> BoardListing:
    familiar = last.row_keys
    back_to = last.rows[-1].published if last.rows else found.last_read
    try:
        met = not page.rows or _page_back(found, site, page, familiar, back_to) or page.rolling
    except Exception as caught:
        met, failure = False, as_source_error(caught)
        if failure.cause not in {Cause.MOVED, Cause.EMPTY} and last.failed_pagings + 1 < _TRIES_AT_PAGING:
            found.error = SourceError(failure.cause, f"paging back: {failure}", retry_after=failure.retry_after)
    rows = [*found.rows, *found.later_rows]
    shared = [at for at, row in enumerate(rows) if familiar & _keys(row)]
    found.below_familiar = set(rows[shared[-1] + 1 :]) if shared else set()
    if found.error:  # the old rows stay, so that the next poll knows that it is still behind
        found.state = replace(last, failed_pagings=last.failed_pagings + 1)
        return found
    if last.rows and not shared and (error := _wrong_list_error(page, last)):
        return replace(found, rows=(), later_rows=[], error=error)
    if not met:
        found.incidents.append("possible gap: paging back did not reach the rows of the last poll")
    if last.rows and not page.rows and not page.rolling:
        found.incidents.append(f"it now says that it has nothing, after listing {len(last.rows)}")
    if len(page.rows) > MAX_ROWS_A_PAGE:
        found.warnings.append(f"only the first {MAX_ROWS_A_PAGE} of its {len(page.rows):,} rows are read")
    found.warnings += page.remarks
    if page.misfit:
        found.warnings.append("restructured: its selectors no longer fit, so the general reader has taken over")
    floor = last.floor if last.read_on or not page.full else found.rows[-1].published or found.today
    found.validators = page.validators
    # Dates in UTC are never ahead of Beijing's, so a notice from the same day counts as later.
    found.state = BoardState(
        rows=tuple(found.rows),
        read_on=poll.now.date(),
        floor=floor,
        docket=bool(found.board.docket),
        redirected_to=page.redirected_to,
        misfit=page.misfit,
        is_drawn=page.is_drawn,
    )
    return found


def _is_another_box(page: ListPage, last: BoardState) -> bool:
    familiar = last.row_keys
    return bool(familiar and not any(familiar & _keys(row) for row in page.rows) and _wrong_list_error(page, last))


def _wrong_list_error(page: ListPage, last: BoardState) -> SourceError | None:
    """No familiar row means only a busy board, unless the list has a new redirect, a broken selector or odd rows."""
    if page.redirected_to and page.redirected_to != last.redirected_to:
        return SourceError(Cause.MOVED, f"it now leads to {page.redirected_to}, whose rows are not the board's")
    if page.misfit and not last.misfit:
        detail = "the rows selector matches nothing, and the rows found without it are not the board's"
        return SourceError(Cause.RESTRUCTURED, detail)
    # Another box shows as rows that the last poll would have seen among its own, or that all lie in another folder.
    days = [row.published for row in last.rows if row.published]
    between = sum(min(days) < row.published < max(days) for row in page.rows if days and row.published)
    folders = {_folder(row) for row in last.rows}
    is_elsewhere = not page.next and not any(
        _folder(row) in folders or asks_for_comments(row.title) for row in page.rows
    )
    if (
        page.rows
        and not page.rolling
        and (2 * between > len(page.rows) or (is_elsewhere and len(folders) < len(last.rows)))
    ):
        detail = "its rows are gone, and those found are another box's; if a script now draws it, set `browser: true`"
        return SourceError(Cause.RESTRUCTURED, detail)
    return None


def _folder(row: Row) -> str:
    return re.sub(r"\d+", "0", urlsplit(row.url).path.rpartition("/")[0])


def _page_back(found: BoardListing, site: Site, page: ListPage, familiar: set[object], back_to: date | None) -> bool:
    """Fill `found.later_rows`. False if the list ran out, or the limit was reached, with nothing familiar in it."""
    if not (familiar or back_to):
        return True
    seen = {address(row.url) for row in page.rows}
    for _ in range(MAX_PAGES - 1):
        if _is_caught_up(page.rows, familiar, back_to):
            return True
        if not page.next:
            break
        page = site.page(page.next)
        page = replace(page, rows=tuple(row for row in page.rows[:MAX_ROWS_A_PAGE] if address(row.url) not in seen))
        if not page.rows:
            break
        seen.update(address(row.url) for row in page.rows)
        # What follows the last poll's rows was there all along.
        end = max((at for at, row in enumerate(page.rows) if familiar & _keys(row)), default=len(page.rows))
        found.later_rows += page.rows[: end + 1] if _reaches_familiar(page.rows, familiar) else page.rows
    if _is_caught_up(page.rows, familiar, back_to):
        return True
    return not page.next and (not familiar or any(familiar & _keys(row) for row in (*found.rows, *found.later_rows)))


def _is_caught_up(rows: Sequence[Row], familiar: set[object], back_to: date | None) -> bool:
    last = rows[-1].published if rows else None
    if not familiar:
        return bool(rows) and not (last and back_to and last >= back_to)
    return _reaches_familiar(rows, familiar) or bool(last and back_to and last < back_to)


def _reaches_familiar(rows: Sequence[Row], familiar: set[object]) -> bool:
    """A familiar row proves nothing if it is pinned, which shows as an unfamiliar one below it that is no older."""
    newest_below: date | None = None
    for row in reversed(rows):
        if not familiar & _keys(row):
            newest_below = max(newest_below or date.min, row.published or date.max)
        elif newest_below is None or (row.published and row.published > newest_below):
            return True
    return False


def _keys(row: Row) -> set[object]:
    return {address(row.url), (canonical(row.title), row.published)}
