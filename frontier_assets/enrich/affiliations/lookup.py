"""Finds the institutions on arXiv papers: from the paper's HTML page, else from its PDF by GROBID."""

import logging
from collections.abc import Container, Iterable, Iterator, Sequence
from contextlib import suppress

import httpx
from msgspec.structs import replace

from frontier_assets.enrich.affiliations.institutions import institutions_in_html, institutions_in_tei
from frontier_assets.model import Cause, Item, ItemKind, PaperDetails, Rule, SourceError
from frontier_assets.net.fetcher import Fetcher
from frontier_assets.net.network import Network
from frontier_assets.settings import Settings
from frontier_assets.store import items
from frontier_assets.store.database import as_json, each
from frontier_assets.store.run import Run
from frontier_assets.tiers.papers import PaperClassifier
from frontier_assets.workers import LimitError, bounded

_SECONDS_BETWEEN_REQUESTS = 3.0
_MOST_PAPERS = 30  # a day, where a mirror needs no pause
_HOST = "https://export.arxiv.org"  # where arXiv sends programs
# Any other failure would meet the next paper too.
_THIS_PAPER_ONLY = {Cause.MOVED, Cause.TOO_LARGE}
_MOST_SERVER_ERRORS = 3  # in a row; arXiv answers 500 for a single paper that it cannot serve
# Placements on weak evidence, which a paper's institutions may confirm or overturn.
_LIKELIEST_TO_CHANGE = (Rule.LAB_TITLE, Rule.LAB_SIGNS, Rule.ROSTER_AUTHOR)

log = logging.getLogger(__name__)


def look_up_affiliations(run: Run, due: Sequence[Item], untried: Container[int]) -> tuple[dict[str, int], list[Item]]:
    """Look up the papers whose placement could change, and place them again. Returns counts, and `due` updated."""
    likeliest_first = sorted(
        (paper for paper in due if paper.id in untried and _could_move(paper)),
        key=lambda paper: (paper.placement.rule not in _LIKELIEST_TO_CHANGE, -paper.placement.score),
    )[:_MOST_PAPERS]
    papers = [replace(paper, affiliations=found) for paper, found in _look_up(run.settings, likeliest_first)]
    rules = PaperClassifier(run.settings.arxiv)
    # Only what the institutions change: an edit of the rules waits for `reclassify`.
    moved = {one.id: to for one in papers if (to := rules.place(one)) != rules.place(replace(one, affiliations=()))}
    saved = each("UPDATE items SET affiliations = ? WHERE id = ?", ((as_json(p.affiliations), p.id) for p in papers))
    run.db.apply([saved, items.place(moved.items())])
    at_a_lab = sum(to.rule is Rule.LAB_AFFILIATION for to in moved.values())
    after = {paper.id: replace(paper, placement=moved.get(paper.id, paper.placement)) for paper in papers}
    return {"papers_looked_up": len(papers), "papers_at_a_lab": at_a_lab}, [after.get(item.id, item) for item in due]


def _could_move(item: Item) -> bool:
    return item.kind is ItemKind.PAPER and (not item.placement.lab or item.placement.rule in _LIKELIEST_TO_CHANGE)


def _look_up(settings: Settings, papers: Iterable[Item]) -> Iterator[tuple[Item, tuple[str, ...]]]:
    """Each paper with its institutions, until the time budget runs out or arXiv stops answering."""
    budgeted = settings.http.model_copy(update={"run_deadline": settings.affiliations.budget})
    with Network(settings.model_copy(update={"http": budgeted})) as network:
        finder = _Finder(network)
        try:
            for paper in papers:
                yield paper, finder.institutions(paper)
        except SourceError as error:
            if error.cause is not Cause.OUT_OF_TIME:
                log.warning("Affiliations were left out, because of arXiv: %s", settings.secrets.redact(str(error)))


class _Finder:
    def __init__(self, network: Network) -> None:
        self._network = network
        self._settings = network.settings
        self._grobid_url = network.settings.affiliations.grobid_url
        self._server_errors = 0

    def institutions(self, paper: Item) -> tuple[str, ...]:
        found: tuple[str, ...] = ()
        with suppress(LimitError):
            found = bounded(institutions_in_html)(self._fetch(paper, "html"), PaperDetails.of(paper).authors)
        if not found and self._grobid_url and (pdf := self._fetch(paper, "pdf")).startswith(b"%PDF"):
            with suppress(LimitError):
                return self._ask_grobid(self._grobid_url, pdf)
        return found

    def _fetch(self, paper: Item, form: str) -> bytes:
        """Empty if the paper does not exist in that form."""
        fetcher = Fetcher.of(self._network, self._settings.sources.get(paper.source))
        fetcher = replace(fetcher, retries=0, delay=fetcher.delay and max(fetcher.delay, _SECONDS_BETWEEN_REQUESTS))
        details = PaperDetails.of(paper)
        try:
            reply = fetcher.get(f"{_HOST}/{form}/{details.arxiv_id}v{details.version}")
        except SourceError as error:
            self._server_errors += error.status == 500
            if error.cause in _THIS_PAPER_ONLY or (error.status == 500 and self._server_errors < _MOST_SERVER_ERRORS):
                return b""
            raise
        self._server_errors = 0
        return reply.body

    def _ask_grobid(self, url: str, pdf: bytes) -> tuple[str, ...]:
        """The server is the user's own and usually private, so this request does not go through the fetcher."""
        secrets, seconds = self._settings.secrets, self._network.seconds_left()
        try:
            reply = httpx.post(
                f"{secrets.expand(url).rstrip('/')}/api/processHeaderDocument",
                files={"input": ("paper.pdf", pdf, "application/pdf")},
                data={"consolidateHeader": "0"},
                headers={"Accept": "application/xml"},
                timeout=min(self._settings.http.timeout, seconds),
                trust_env=False,
            )
            # GROBID answers so for a file that it cannot read, and with 503 when it is busy.
            if reply.status_code not in {400, 500, 503}:
                reply.raise_for_status()
        except (httpx.HTTPError, httpx.InvalidURL, SourceError) as error:
            log.warning("GROBID was left out: %s", secrets.redact(str(error)))
            self._grobid_url = None
            return ()
        return bounded(institutions_in_tei)(reply.content)
