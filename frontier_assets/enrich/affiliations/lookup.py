"""Finds the institutions on arXiv papers: from the paper's HTML page, else from its PDF by GROBID."""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import replace

import httpx

from frontier_assets.enrich.affiliations.institutions import institutions_in_html, institutions_in_tei
from frontier_assets.model import Cause, Item, PaperDetails, SourceError
from frontier_assets.net.fetcher import Fetcher
from frontier_assets.net.network import Network
from frontier_assets.settings import Settings

_SECONDS_BETWEEN_REQUESTS = 3.0
# Any other failure would meet the next paper too.
_THIS_PAPER_ONLY = {Cause.MOVED, Cause.TOO_LARGE}

log = logging.getLogger(__name__)


def look_up(settings: Settings, papers: Iterable[Item]) -> Iterator[tuple[Item, tuple[str, ...]]]:
    """Each paper with its institutions, until the time budget runs out or arXiv stops answering."""
    budgeted = settings.http.model_copy(update={"run_deadline": settings.affiliations.budget})
    with Network(settings.model_copy(update={"http": budgeted})) as network:
        finder = _Finder(network)
        try:
            for paper in papers:
                yield paper, finder.institutions(paper)
        except SourceError as error:
            if error.cause is not Cause.OUT_OF_TIME:
                log.warning("Affiliations were left out, because of arxiv.org: %s", settings.secrets.redact(str(error)))


class _Finder:
    def __init__(self, network: Network) -> None:
        self._network = network
        self._settings = network.settings
        self._grobid_url = network.settings.affiliations.grobid_url

    def institutions(self, paper: Item) -> tuple[str, ...]:
        found = institutions_in_html(self._fetch(paper, "html"), PaperDetails.of(paper).authors)
        if not found and self._grobid_url and (pdf := self._fetch(paper, "pdf")).startswith(b"%PDF"):
            return self._ask_grobid(self._grobid_url, pdf)
        return found

    def _fetch(self, paper: Item, form: str) -> bytes:
        """Empty if the paper does not exist in that form."""
        fetcher = Fetcher.of(self._network, self._settings.sources.get(paper.source))
        fetcher = replace(fetcher, retries=0, delay=fetcher.delay and max(fetcher.delay, _SECONDS_BETWEEN_REQUESTS))
        details = PaperDetails.of(paper)
        try:
            return fetcher.get(f"https://arxiv.org/{form}/{details.arxiv_id}v{details.version}").body
        except SourceError as error:
            if error.cause in _THIS_PAPER_ONLY:
                return b""
            raise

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
        return institutions_in_tei(reply.content)
