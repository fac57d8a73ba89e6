"""Decides which notices one poll reads, and reads them. A notice on two boards is read once."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from datetime import date
from urllib.parse import urlsplit

from frontier_assets.docket.content import Content
from frontier_assets.docket.crawl.boards import Survey
from frontier_assets.docket.crawl.profiles import rows_stand_alone, selectors_for
from frontier_assets.docket.crawl.recognition import StrayPageError
from frontier_assets.docket.crawl.visit import Errand, Visit, visit
from frontier_assets.docket.moves import Missing
from frontier_assets.docket.tracking import Known, address, asks_for_comments
from frontier_assets.model import Cause, SourceError
from frontier_assets.readers.html.board.read import Row
from frontier_assets.settings.boards import NoticesSource
from frontier_assets.sources.poll import Poll

# After these, asking the same site for every notice would only waste the run's time.
_SITE_IS_DOWN = {Cause.TIMEOUT, Cause.UNREACHABLE, Cause.RATE_LIMITED, Cause.OUT_OF_TIME, Cause.NEEDS_SECRET}


@dataclass(kw_only=True)
class Stop:
    """One notice on the poll's round."""

    survey: Survey  # the board that answers for it
    errand: Errand
    on_first_page: bool = False
    on_docket_board: bool = False
    orphan: bool = False  # its own board has left the config
    wanted: bool = True
    is_copy: bool = False  # of a docket item that is listed under another address
    visit: Visit | None = None

    @property
    def content(self) -> Content | None:
        return self.visit.content if self.visit else None

    @property
    def digest(self) -> str:
        """Of what the visit found. A text that is as it was is not hashed again."""
        known, content = self.errand.known, self.content
        return known.digest if known and content is known.content else content.digest if content else ""

    @property
    def error(self) -> SourceError | None:
        return self.visit.error if self.visit else None

    @property
    def is_dead(self) -> bool:
        return self.error is not None and (self.error.cause is Cause.MOVED or isinstance(self.error, StrayPageError))

    @property
    def turned_consultation(self) -> bool:
        """Its row asks for comments, and did not before."""
        row, known = self.errand.row, self.errand.known
        return bool(row and known and asks_for_comments(row.title) and not asks_for_comments(known.watch.row_title))

    @property
    def published(self) -> date | None:
        said = (self.errand.row, self.errand.known.watch if self.errand.known else None, self.visit)
        return next((one.published for one in said if one and one.published), None)


class Round:
    def __init__(self, source: NoticesSource, poll: Poll, surveys: Sequence[Survey]) -> None:
        self._source, self._poll = source, poll
        self._known: Sequence[Known] = poll.known
        self._boards = {board.url: board for board in (*source.boards, *source.pages)}
        self._surveys = {one.board.url: one for one in surveys}
        self._selectors = {url: selectors_for(source, url) for url in self._boards}

    def make(self, pool: Executor) -> list[Stop]:
        listed = list(self._listed())
        missing = Missing(self._unclaimed(listed))
        for stop in listed:
            if not stop.errand.known and (row := stop.errand.row):
                self._identify(stop, missing.claim_by_row(stop.survey.board.url, row.title, row.published))
        listed = [stop for stop in listed if not self._belongs_elsewhere(stop)]
        unlisted = list(filter(None, map(self._unlisted, self._unclaimed(listed))))
        self._visit(pool, [*listed, *unlisted])
        moved = self._find_moved(listed, unlisted, missing)
        self._visit(pool, moved)
        taken = {stop.errand.known.watch.key for stop in moved if stop.errand.known}
        return [*listed, *(stop for stop in unlisted if stop.errand.known and stop.errand.known.watch.key not in taken)]

    def _listed(self) -> Iterator[Stop]:
        by_address = {known.watch.key: known for known in self._known}
        by_address |= {address(known.watch.url): known for known in self._known}
        done: set[str] = set()
        for survey, row, on_first_page in self._rows():
            url = row.url if row else survey.board.url
            known = by_address.get(here := address(url))
            if (key := known.watch.key if known else here) in done:
                continue
            done.add(key)
            board = survey.board
            errand = Errand(
                url=url,
                selectors=self._selectors[board.url],
                row=row,
                standing=row is None,
                page_optional=rows_stand_alone(board.url),
            )
            stop = Stop(survey=survey, errand=errand, on_first_page=on_first_page, on_docket_board=board.docket)
            self._identify(stop, known)
            yield stop

    def _rows(self) -> Iterator[tuple[Survey, Row | None, bool]]:
        """In order of their claim to a notice: docket before plain, and a standing page before a row."""
        pages = {page.url for page in self._source.pages}
        for survey in sorted(
            self._surveys.values(), key=lambda one: (not one.board.docket, one.board.url not in pages)
        ):
            if survey.board.url in pages:
                yield survey, None, True
            yield from ((survey, row, True) for row in survey.rows)
            yield from ((survey, row, False) for row in survey.later_rows)

    def _identify(self, stop: Stop, known: Known | None) -> None:
        if known:
            stop.errand, watch = replace(stop.errand, known=known), known.watch
            of_docket = stop.on_docket_board and (
                watch.on_docket or not watch.on_docket_board or stop.turned_consultation
            )
            stop.wanted = stop.errand.standing or watch.incomplete or of_docket

    def _unclaimed(self, stops: Sequence[Stop]) -> list[Known]:
        claimed = {stop.errand.known.watch.key for stop in stops if stop.errand.known}
        return [known for known in self._known if known.watch.key not in claimed]

    def _belongs_elsewhere(self, stop: Stop) -> bool:
        """A docket item stays one when only a plain board lists it."""
        known = stop.errand.known
        return not stop.on_docket_board and known is not None and known.watch.on_docket and self._keeps_docket(known)

    def _keeps_docket(self, known: Known) -> bool:
        if board := self._boards.get(known.watch.board):
            return board.docket
        return known.watch.board != known.watch.url  # a standing page goes when the config drops it

    def _unlisted(self, known: Known) -> Stop | None:
        watch = known.watch
        if not (watch.on_docket or (watch.incomplete and watch.listed)):
            return None
        orphan = watch.board not in self._boards
        if not (survey := self._guardian(watch.url) if orphan else self._surveys.get(watch.board)):
            return None
        still_due = watch.until is not None and watch.until >= survey.horizon.today
        site_is_down = survey.error is not None and survey.error.cause in _SITE_IS_DOWN
        on_docket_board = watch.on_docket_board and self._keeps_docket(known)
        selectors = self._selectors.get(watch.board) or selectors_for(self._source, watch.board)
        return Stop(
            survey=survey,
            errand=Errand(url=watch.url, selectors=selectors, known=known, page_optional=rows_stand_alone(watch.board)),
            on_first_page=watch.listed and survey.error is not None and not orphan,
            on_docket_board=on_docket_board,
            orphan=orphan,
            wanted=watch.on_docket and on_docket_board and still_due and not site_is_down,
        )

    def _guardian(self, url: str) -> Survey | None:
        """The board that reports on a notice whose own is gone: one on the same site, if there is one."""
        return max(
            self._surveys.values(),
            key=lambda one: (same_site(one.board.url, url), bool(one.rows), one.board.docket),
            default=None,
        )

    def _visit(self, pool: Executor, stops: Sequence[Stop]) -> None:
        wanted = sorted((stop for stop in stops if stop.wanted), key=lambda stop: not stop.on_docket_board)
        for stop, done in zip(wanted, pool.map(lambda stop: visit(self._poll, stop.errand), wanted), strict=True):
            stop.visit = done

    def _find_moved(self, listed: Sequence[Stop], unlisted: Sequence[Stop], missing: Missing) -> list[Stop]:
        """Strangers that prove to be known. They are read again, in the light of what they held."""
        gone = {stop.errand.known.watch.key for stop in unlisted if stop.errand.known and stop.is_dead}
        on_docket = {known.digest for known in self._known if known.watch.on_docket}
        showing = defaultdict(list)
        for stop in unlisted:
            if stop.errand.known and stop.content and not stop.error:
                showing[stop.digest].append(stop.errand.known)
        moved = []
        for stop in listed:
            if stop.errand.known or not (content := stop.content):
                continue
            board = stop.survey.board.url
            if known := missing.claim_by_content(board, content, stop.published, gone, showing[content.digest]):
                stop.visit = None
                stop.on_docket_board |= known.watch.on_docket and self._keeps_docket(known)
                self._identify(stop, known)
                moved.append(stop)
            else:
                stop.is_copy = not content.row_only and content.digest in on_docket
        return moved


def same_site(one: str, other: str) -> bool:
    return urlsplit(f"//{address(one)}").netloc == urlsplit(f"//{address(other)}").netloc
