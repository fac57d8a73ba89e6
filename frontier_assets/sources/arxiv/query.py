"""The fallback: recent submissions from the query API, through the `arxiv` package."""

import time
from collections.abc import Iterator, Sequence
from datetime import date, datetime

import arxiv  # type: ignore[import-untyped]
from arxiv import _feed
from msgspec.structs import replace

from frontier_assets.model import Cause, SourceError
from frontier_assets.net.fetcher import Fetcher
from frontier_assets.sources.arxiv.announcements import listing_of
from frontier_assets.sources.arxiv.oai import Paper
from frontier_assets.sources.arxiv.tex import readable
from frontier_assets.workers import bounded

DEADLINE_SECONDS = 180
_PAGE_SIZE = 500
_MOST_RESULTS = 10_000


class _Client(arxiv.Client):  # type: ignore[misc]
    """The package's own requests have no timeout, proxy or mirror, so our fetcher makes them."""

    def __init__(self, fetcher: Fetcher) -> None:
        super().__init__(page_size=_PAGE_SIZE)
        self._fetcher = fetcher
        self._ends_at = time.monotonic() + DEADLINE_SECONDS

    def _parse_feed(self, url: str, first_page: bool = True, _try_index: int = 0) -> _feed.ParsedFeed:
        # Pages sometimes come back empty although there are results; asking again usually cures it.
        for _ in range(2):
            if (left := self._ends_at - time.monotonic()) <= 0:
                raise SourceError(Cause.TIMEOUT, f"not finished in {DEADLINE_SECONDS} s")
            fetcher = replace(
                self._fetcher, timeout=min(self._fetcher.timeout, left), retries=min(self._fetcher.retries, 1)
            )
            feed = bounded(_feed.parse)(fetcher.get(url).body)
            if feed.results or (first_page and not feed.malformed and not feed.header.total_results):
                return feed
        raise SourceError(Cause.MALFORMED, "a page of results is empty or unreadable")


def submissions(fetcher: Fetcher, categories: Sequence[str], first: date, now: datetime) -> Iterator[Paper]:
    """Newest first. Papers that moderation held since before `first` are left for OAI-PMH to bring."""
    subjects = " OR ".join(f"cat:{name}" if "." in name else f"cat:{name}*" for name in categories)
    search = arxiv.Search(
        f"({subjects}) AND submittedDate:[{first:%Y%m%d}0000 TO {now:%Y%m%d}2359]",
        max_results=_MOST_RESULTS,
        sort_by=arxiv.SortCriterion.SubmittedDate,
    )
    for result in _Client(fetcher).results(search):
        paper_id, _, version = result.get_short_id().rpartition("v")
        if not version.isdecimal():
            raise SourceError(Cause.MALFORMED, f"{result.title}: {result.summary}")
        yield Paper(
            id=paper_id,
            version=int(version),
            title=readable(result.title),
            abstract=readable(result.summary),
            authors=[name for author in result.authors if (name := readable(author.name).strip(": "))],
            affiliations=list(dict.fromkeys(place for author in result.authors for place in author.affiliation)),
            comments=readable(result.comment or ""),
            categories=result.categories,
            submitted_at=result.published,
            revised_at=result.updated,
            datestamp=min(listing_of(result.updated), now.date()),
        )
