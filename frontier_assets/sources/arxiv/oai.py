"""Pages through one OAI-PMH set."""

from collections.abc import Container, Iterator
from datetime import date

from frontier_assets.model import Cause, SourceError
from frontier_assets.net.fetcher import Fetcher
from frontier_assets.sources.arxiv.parse import Page, read_page

URL = "https://oaipmh.arxiv.org/oai"
_FIRST_DATESTAMP = date(2005, 9, 16)
_OUTSIDE_PHYSICS = {"cs", "econ", "eess", "math", "q-bio", "q-fin", "stat"}


class RefusedSetError(SourceError):
    """arXiv is up, and rejects this request."""


def set_of(category: str) -> str:
    """cs.AI is the set cs:cs:AI, and quant-ph is physics:quant-ph."""
    archive, _, subject = category.partition(".")
    if archive in _OUTSIDE_PHYSICS:
        return f"{archive}:{archive}:{subject}" if subject else archive
    return f"physics:{category.replace('.', ':')}"


def pages(
    fetcher: Fetcher, category: str, known: Container[str], first: date, last: date | None = None
) -> Iterator[Page]:
    """The records that changed from `first` to `last`. A quiet set has no pages."""
    opening = {"metadataPrefix": "arXivRaw", "set": set_of(category), "from": str(max(first, _FIRST_DATESTAMP))}
    opening |= {"until": str(last)} if last else {}
    query, may_restart = opening, True
    tokens: set[str] = set()
    while True:
        page = read_page(fetcher.get(URL, params={"verb": "ListRecords", **query}).body, known)
        if page.error == "noRecordsMatch":
            return
        if page.error == "badResumptionToken" and may_restart:  # tokens expire at midnight
            query, may_restart, tokens = opening, False, set()
            continue
        if page.error == "badArgument":
            raise RefusedSetError(Cause.HTTP_ERROR, f"arXiv answers badArgument for {category}; see arxiv.categories")
        if page.error or page.token in tokens:
            raise SourceError(Cause.MALFORMED, f"arXiv answers {page.error or 'with pages that go round in a circle'}")
        yield page
        if not page.token:
            return
        tokens.add(page.token)
        query = {"resumptionToken": page.token}
