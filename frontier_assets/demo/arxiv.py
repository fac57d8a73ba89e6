"""arXiv on loopback: its OAI-PMH service, with its paging and its errors."""

from collections.abc import Iterable, Sequence
from datetime import UTC, date, datetime, time, timedelta
from email.utils import format_datetime
from urllib.parse import parse_qsl, quote, unquote, urlencode
from xml.sax.saxutils import escape

from msgspec import Struct

from frontier_assets.demo.server import Answer, Request, Response, Server

_FIRST_DATESTAMP = date(2005, 9, 16)
XML = {"Content-Type": "text/xml; charset=utf-8"}


class Paper(Struct, frozen=True):
    id: str
    title: str
    abstract: str = "An abstract."
    authors: Sequence[str] = ("Author One",)
    categories: Sequence[str] = ("cs.AI",)
    comments: str | None = None
    submitted: datetime | None = None  # by default, just before its announcement's cutoff


class _Record(Struct, frozen=True):
    paper: Paper
    versions: tuple[datetime, ...]
    datestamp: date


class Arxiv:
    """Put `mirrors` in `http.mirrors`."""

    def __init__(self, server: Server, page_size: int = 1300) -> None:
        self.page_size = page_size
        self.mirrors = dict.fromkeys(("https://oaipmh.arxiv.org", "https://export.arxiv.org"), server.origin)
        self._records: dict[str, _Record] = {}
        server.routes["/oai"] = self.list_records

    def announce(self, day: date, papers: Iterable[Paper]) -> None:
        """Publish the listing of `day`. A paper that is already known gets a new version."""
        cutoff = datetime.combine(day - timedelta(days=3 if day.weekday() == 0 else 1), time(17), UTC)
        for paper in {paper.id: paper for paper in papers}.values():
            known = self._records.get(paper.id)
            versions = (*known.versions, cutoff) if known else (paper.submitted or cutoff,)
            self._records[paper.id] = _Record(paper, versions, day)

    def list_records(self, request: Request) -> Answer:
        query = request.query
        if token := query.get("resumptionToken"):
            if query.keys() != {"verb", "resumptionToken"}:
                return _error("badArgument")
            if not (query := dict(parse_qsl(unquote(token)))).get("skip", "").isdecimal():
                return _error("badResumptionToken")
        if query.get("metadataPrefix") != "arXivRaw":
            return _error("cannotDisseminateFormat")
        try:
            first = date.fromisoformat(query.get("from", str(_FIRST_DATESTAMP)))
            last = date.fromisoformat(query.get("until", str(date.max)))
        except ValueError:
            return _error("badArgument")
        wanted = query.get("set", "")
        if not _FIRST_DATESTAMP <= first <= last or "." in wanted:
            return _error("badArgument")
        found = [
            record
            for _, record in sorted(self._records.items())
            if first <= record.datestamp <= last
            and any(not wanted or f"{_set(name)}:".startswith(f"{wanted}:") for name in record.paper.categories)
        ]
        skip = int(query.get("skip", 0))
        end = skip + self.page_size
        if not found[skip:end]:
            return _error("noRecordsMatch")
        token = quote(urlencode({**query, "skip": end}), safe="") if end < len(found) else ""
        records = "".join(map(_raw_record, found[skip:end]))
        return _envelope(f"<ListRecords>{records}<resumptionToken>{token}</resumptionToken></ListRecords>")


def _set(category: str) -> str:
    archive = category.partition(".")[0]
    group = archive if archive in {"cs", "econ", "eess", "math", "q-bio", "q-fin", "stat"} else "physics"
    return f"{group}:{category.replace('.', ':')}"


def tag(name: str, text: str | None) -> str:
    return f"<{name}>{escape(text)}</{name}>" if text else ""


def _envelope(body: str) -> Response:
    head = '<?xml version="1.0" encoding="UTF-8"?>\n<OAI-PMH xmlns="http://www.openarchives.org/OAI/2.0/">'
    return Response(f"{head}{body}</OAI-PMH>", headers=XML)


def _error(code: str) -> Response:
    """OAI-PMH errors come with status 200."""
    return _envelope(f"<error code='{code}'>The request gave no list.</error>")


def _raw_record(record: _Record) -> str:
    paper = record.paper
    sets = "".join(tag("setSpec", _set(category)) for category in paper.categories)
    versions = "".join(
        f'<version version="v{number}"><date>{format_datetime(moment.astimezone(UTC), usegmt=True)}</date></version>'
        for number, moment in enumerate(record.versions, 1)
    )
    return (
        f"<record><header><identifier>oai:arXiv.org:{paper.id}</identifier><datestamp>{record.datestamp}</datestamp>"
        f'{sets}</header><metadata><arXivRaw xmlns="http://arxiv.org/OAI/arXivRaw/"><id>{paper.id}</id>{versions}'
        f"{tag('title', paper.title)}{tag('authors', ', '.join(paper.authors))}"
        f"{tag('categories', ' '.join(paper.categories))}{tag('comments', paper.comments)}"
        f"{tag('abstract', paper.abstract)}</arXivRaw></metadata></record>"
    )
