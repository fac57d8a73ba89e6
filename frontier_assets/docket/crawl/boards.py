"""Reads a board's list, paging back after an outage until it meets the rows it showed last time."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from functools import partial

import msgspec

from frontier_assets.docket.crawl.profiles import ListPage, Site, selectors_for
from frontier_assets.docket.tracking import Horizon, address
from frontier_assets.model import BEIJING, Cause, SourceError, Subscription, Validators
from frontier_assets.readers.html.board.read import Row
from frontier_assets.settings.boards import Board, NoticesSource
from frontier_assets.sources.poll import Poll, as_source_error
from frontier_assets.text.meaning import canonical

MAX_PAGES = 10
MAX_ROWS_A_PAGE = 500
_TRIES_AT_PAGING = 6


@dataclass(frozen=True, kw_only=True)
class BoardState:
    """As of the last poll that caught up with the board."""

    rows: tuple[Row, ...] = ()
    read_on: date | None = None
    all_read_on: date | None = None  # when the source last read all its boards
    floor: date | None = None
    docket: bool = False
    redirected_to: str | None = None
    misfit: bool = False
    failed_pagings: int = 0

    @classmethod
    def of(cls, subscription: Subscription) -> "BoardState":
        return msgspec.convert(subscription.state, cls)


@dataclass(kw_only=True)
class Survey:
    """What one poll found on one board. A standing page is a board with no list."""

    board: Board
    horizon: Horizon
    state: BoardState | None = None
    rows: Sequence[Row] = ()  # the first page
    later_rows: list[Row] = field(default_factory=list)
    below_familiar: set[Row] = field(default_factory=set)
    whole: bool = False  # the first page is the entire list
    validators: Validators | None = None
    error: SourceError | None = None
    warnings: list[str] = field(default_factory=list)
    incidents: list[str] = field(default_factory=list)


def survey(source: NoticesSource, poll: Poll, board: Board, all_read_on: date | None) -> Survey:
    subscription = poll.subscription(board.url)
    held = BoardState.of(subscription)
    found = Survey(board=board, horizon=_horizon(poll, board, held, all_read_on))
    site = Site(poll.fetcher, source.kind, board.url, selectors_for(source, board.url).rows)
    try:
        fetch = partial(poll.fetch, subscription)
        page = site.first_page(fetch) or ListPage(rows=held.rows, redirected_to=held.redirected_to, misfit=held.misfit)
    except Exception as error:
        found.error = as_source_error(error)
        return found
    found.rows, found.whole = page.rows[:MAX_ROWS_A_PAGE], page.whole
    return _catch_up(found, page, held, poll)


def _catch_up(found: Survey, page: ListPage, held: BoardState, poll: Poll) -> Survey:
    board, familiar = found.board, {mark for row in held.rows for mark in _marks(row)}
    back_to = held.rows[-1].published if held.rows else found.horizon.last_read
    try:
        met = _page_back(found, page, familiar, back_to)
    except Exception as caught:
        met, failure = False, as_source_error(caught)
        if failure.cause not in {Cause.MOVED, Cause.EMPTY} and held.failed_pagings + 1 < _TRIES_AT_PAGING:
            found.error = SourceError(failure.cause, f"paging back: {failure}", retry_after=failure.retry_after)
    rows = [*found.rows, *found.later_rows]
    shared = [at for at, row in enumerate(rows) if familiar & _marks(row)]
    found.below_familiar = set(rows[shared[-1] + 1 :]) if shared else set()
    if found.error:  # the old rows stay, so that the next poll knows that it is still behind
        found.state = replace(held, failed_pagings=held.failed_pagings + 1)
        return found
    if held.rows and not shared and (error := _estrangement(page, held)):
        return Survey(board=board, horizon=found.horizon, error=error)
    if not met:
        found.incidents.append("possible gap: paging back did not reach the rows of the last poll")
    if page.misfit:
        found.warnings.append("restructured: its selectors no longer fit, so the general reader has taken over")
    floor = held.floor if held.read_on or not page.full else found.rows[-1].published or found.horizon.today
    found.validators = page.validators
    # Dates in UTC are never ahead of Beijing's, so a notice from the same day counts as later.
    found.state = BoardState(
        rows=tuple(found.rows),
        read_on=poll.now.date(),
        floor=floor,
        docket=board.docket,
        redirected_to=page.redirected_to,
        misfit=page.misfit,
    )
    return found


def _horizon(poll: Poll, board: Board, held: BoardState, all_read_on: date | None) -> Horizon:
    today = poll.now.astimezone(BEIJING).date()
    if not held.read_on:
        return Horizon(today=today, baseline=True, last_read=all_read_on)
    if board.docket and not held.docket:
        return Horizon(today=today, baseline=True, last_read=None)
    return Horizon(today=today, baseline=False, last_read=held.read_on, floor=held.floor)


def _estrangement(page: ListPage, held: BoardState) -> SourceError | None:
    """Rows that are all unfamiliar are a busy board's, unless the way to them has changed too."""
    if page.redirected_to and page.redirected_to != held.redirected_to:
        return SourceError(Cause.MOVED, f"it now leads to {page.redirected_to}, whose rows are not the board's")
    if page.misfit and not held.misfit:
        return SourceError(
            Cause.RESTRUCTURED, "the rows selector matches nothing, and the rows found without it are not the board's"
        )
    return None


def _page_back(found: Survey, page: ListPage, familiar: set[object], back_to: date | None) -> bool:
    """Fill `found.later_rows`. False if the list ran out, or the limit was reached, with nothing familiar in it."""
    if not (familiar or back_to):
        return True
    seen = {address(row.url) for row in page.rows}
    for _ in range(MAX_PAGES - 1):
        if _is_caught_up(page.rows, familiar, back_to):
            return True
        if not page.more:
            break
        page = page.more()
        page = replace(page, rows=tuple(row for row in page.rows[:MAX_ROWS_A_PAGE] if address(row.url) not in seen))
        if not page.rows:
            break
        seen.update(address(row.url) for row in page.rows)
        # What follows the last poll's rows was there all along.
        last = max((at for at, row in enumerate(page.rows) if familiar & _marks(row)), default=len(page.rows))
        found.later_rows += page.rows[: last + 1] if _is_anchored(page.rows, familiar) else page.rows
    if _is_caught_up(page.rows, familiar, back_to):
        return True
    return not page.more and (not familiar or any(familiar & _marks(row) for row in (*found.rows, *found.later_rows)))


def _is_caught_up(rows: Sequence[Row], familiar: set[object], back_to: date | None) -> bool:
    last = rows[-1].published if rows else None
    if not familiar:
        return bool(rows) and not (last and back_to and last >= back_to)
    return _is_anchored(rows, familiar) or bool(last and back_to and last < back_to)


def _is_anchored(rows: Sequence[Row], familiar: set[object]) -> bool:
    """A familiar row proves nothing if it is pinned, which shows as an unfamiliar one below it that is no older."""
    newest_below: date | None = None
    for row in reversed(rows):
        if not familiar & _marks(row):
            newest_below = max(newest_below or date.min, row.published or date.max)
        elif newest_below is None or (row.published and row.published > newest_below):
            return True
    return False


def _marks(row: Row) -> set[object]:
    return {address(row.url), (canonical(row.title), row.published)}
