"""arXiv: every announced paper once, by OAI-PMH with an overlapping cursor."""

from collections.abc import Iterator
from datetime import UTC, date, timedelta

from msgspec import Struct, convert, to_builtins
from msgspec.structs import replace

from frontier_assets.model import Entry, ItemKind, Novelty, PaperDetails, PollResult, SourceError, Subscription, sha256
from frontier_assets.settings.research import ArxivSource
from frontier_assets.sources.arxiv import oai
from frontier_assets.sources.arxiv.announcements import is_newly_announced, latest_listing, serial, why_no_papers
from frontier_assets.sources.arxiv.oai import Page, Paper
from frontier_assets.sources.arxiv.query import submissions
from frontier_assets.sources.poll import Poll
from frontier_assets.text.plain import counted

_TERMS_OF_USE_DELAY = 3.0
_OVERLAP = timedelta(days=3)
# Tuesday's listing holds what was submitted on Friday.
_SUBMISSION_LEAD = timedelta(days=4)
# With the overlap, a first harvest takes in a week, so that it meets a listing even after a long holiday.
_FIRST_LEAD = timedelta(days=4)
_MOST_FINGERPRINTS = 20_000


class _State(Struct, frozen=True):
    first_listing: date | None  # until a harvest is complete, what was announced before it is backlog
    cursor: date  # the newest datestamp in a complete harvest
    highest_serial: int = 0  # of the ids in a complete harvest
    last_announced: date | None = None
    fingerprints: str = ""  # of the records in the overlap
    empty_replies: dict[str, int] = {}  # in a row, by category


def collect(source: ArxivSource, poll: Poll) -> Iterator[PollResult]:
    if source.delay is None and poll.fetcher.delay:
        poll = replace(poll, fetcher=replace(poll.fetcher, delay=max(poll.fetcher.delay, _TERMS_OF_USE_DELAY)))
    for subscription in poll.due([oai.URL]):
        yield from _Harvest(poll, subscription).results()


class _Harvest:
    """One poll: every category from the cursor on, or the query API if OAI-PMH is down."""

    def __init__(self, poll: Poll, subscription: Subscription) -> None:
        self._poll = poll
        self._categories = poll.settings.arxiv.categories
        self._stored = subscription.state
        listing = latest_listing(poll.now)
        self._state = convert(self._stored, _State) if self._stored else _State(listing, listing - _FIRST_LEAD)
        self._next_state = self._state  # becomes the state once every page of every set has been read
        self._known = set(self._state.fingerprints.split())
        self._fingerprints: dict[str, None] = {}

    def results(self) -> Iterator[PollResult]:
        try:
            yield from self._recent()
        except SourceError as error:
            yield self._state_result(self._state)
            if isinstance(error, oai.RefusedSetError) or self._poll.since:
                yield PollResult(url=oai.URL, error=error)
            else:
                yield from self._fall_back(error)
            return
        quiet = why_no_papers(self._poll.now, self._next_state.last_announced)
        yield replace(self._state_result(self._next_state), warnings=[quiet] if quiet else [])
        if self._poll.since:
            yield from self._backfill(self._poll.since)

    def _recent(self) -> Iterator[PollResult]:
        empty_replies, refusal = {}, None
        for category in self._categories:
            # arXiv's CDN repeats "no records" until midnight, so after one we ask under another date.
            misses = self._state.empty_replies.get(category, 0)
            first = self._state.cursor - _OVERLAP - timedelta(days=misses)
            empty_replies[category] = (misses + 1) % 8
            try:
                for page in oai.pages(self._poll.fetcher, category, self._known, first):
                    empty_replies.pop(category, None)
                    self._advance(page)
                    yield self._result(page, [_entry(paper, self._novelty(paper)) for paper in page.papers])
            except oai.RefusedSetError as error:
                refusal = error
        if refusal:
            raise refusal
        fingerprints = " ".join(list(self._fingerprints)[-_MOST_FINGERPRINTS:])
        self._next_state = replace(
            self._next_state, first_listing=None, fingerprints=fingerprints, empty_replies=empty_replies
        )

    def _advance(self, page: Page) -> None:
        """The cursor follows the records and not the clock, so that stale replies cannot carry it past anything."""
        self._fingerprints |= dict.fromkeys(page.fingerprints)
        today, state = self._poll.now.astimezone(UTC).date(), self._next_state
        announced = [paper.datestamp for paper in page.papers if paper.version == 1 and self._is_new(paper)]
        self._next_state = replace(
            state,
            cursor=max([state.cursor, *(min(paper.datestamp, today) for paper in page.papers)]),
            highest_serial=max([state.highest_serial, *(serial(paper.id) for paper in page.papers)]),
            last_announced=max(filter(None, [state.last_announced, *announced]), default=None),
        )

    def _backfill(self, since: date) -> Iterator[PollResult]:
        """Only behind the overlap, where nothing can be news that is still to be told."""
        last = self._state.cursor - _OVERLAP - timedelta(days=1)
        try:
            for category in self._categories if since <= last else ():
                for page in oai.pages(self._poll.fetcher, category, self._known, since, last):
                    yield self._result(page, [_entry(paper, Novelty.NEVER) for paper in page.papers])
        except SourceError as error:
            yield PollResult(url=oai.URL, error=error)

    def _fall_back(self, outage: SourceError) -> Iterator[PollResult]:
        fetcher, entries = self._poll.fetcher, []
        first = (self._state.first_listing or self._state.cursor) - _SUBMISSION_LEAD
        try:
            fetcher.network.sleep(fetcher.delay)  # the two services share one rate limit
            for paper in submissions(fetcher, self._categories, first, self._poll.now):
                entries.append(_entry(paper, self._novelty(paper)))
            failure = None if entries else "found no papers"
        except SourceError as error:
            failure = f"gave {counted(len(entries), 'paper')} and failed: {error}" if entries else f"failed: {error}"
        if failure:
            detail = f"{outage}; the fallback, the query API, {failure}"
            outage = SourceError(outage.cause, detail, status=outage.status, retry_after=outage.retry_after)
            yield PollResult(url=oai.URL, entries=entries, error=outage)
        else:
            warning = f"OAI-PMH failed ({outage}), so the fallback, the query API, filled in; late papers will follow"
            yield PollResult(url=oai.URL, entries=entries, warnings=[warning])

    def _is_new(self, paper: Paper) -> bool:
        return is_newly_announced(paper, self._state.cursor, self._state.highest_serial)

    def _novelty(self, paper: Paper) -> Novelty:
        if not self._is_new(paper):
            return Novelty.NEVER
        if paper.datestamp >= (self._state.first_listing or date.min):
            return Novelty.ALWAYS
        return Novelty.NEVER if self._poll.since else Novelty.BACKLOG

    def _result(self, page: Page, entries: list[Entry]) -> PollResult:
        self._known.update(page.fingerprints)
        skipped = f"skipped {counted(len(page.unreadable), 'unreadable record')}: {', '.join(page.unreadable[:3])}"
        return PollResult(
            url=oai.URL, entries=entries, unchanged=not entries, incidents=[skipped] * bool(page.unreadable)
        )

    def _state_result(self, state: _State) -> PollResult:
        fresh = to_builtins(state)
        return PollResult(url=oai.URL, unchanged=True, state=None if fresh == self._stored else fresh)


def _entry(paper: Paper, novelty: Novelty) -> Entry:
    details = PaperDetails(paper.id, paper.version, paper.authors, paper.comments, paper.categories, paper.affiliations)
    return Entry(
        kind=ItemKind.PAPER,
        key=paper.id,
        title=paper.title,
        url=f"https://arxiv.org/abs/{paper.id}",
        author=", ".join(paper.authors),
        content=paper.abstract,
        published_at=paper.submitted_at,
        updated_at=paper.revised_at,
        categories=tuple(paper.categories),
        details=details.as_json(),
        content_hash=sha256(f"{paper.version}\n{paper.title}\n{paper.abstract}\n{paper.comments}"),
        novelty=novelty,
    )
