"""arXiv's OAI-PMH service: pages through one set, and reads its records in the arXivRaw format."""

import hashlib
import re
from collections.abc import Container, Iterator
from datetime import UTC, date, datetime
from email.utils import parsedate_to_datetime
from functools import partial
from typing import TYPE_CHECKING

from lxml import etree
from msgspec import Struct

from frontier_assets.model import ARXIV_ADDRESS, Cause, SourceError
from frontier_assets.sources.arxiv.tex import readable
from frontier_assets.workers import LimitError, bounded, bounded_each

if TYPE_CHECKING:  # a worker imports this module, and has no use for the network
    from frontier_assets.net.fetcher import Fetcher

URL = ARXIV_ADDRESS
_FIRST_DATESTAMP = date(2005, 9, 16)
_OUTSIDE_PHYSICS = {"cs", "econ", "eess", "math", "q-bio", "q-fin", "stat"}
_OAI = "{http://www.openarchives.org/OAI/2.0/}"
_RAW = "{http://arxiv.org/OAI/arXivRaw/}"
_NOT_IN_XML = bytes(set(range(32)) - set(b"\t\n\r"))
_BRACKETED = re.compile(r"\(((?:[^()]|\([^()]*\))*)\)")
_BETWEEN_NAMES = re.compile(r"[;:]|,(?! ?(?:Jr|Sr|II|III|IV|Inc)\b)| and | & |\bet al\b\.?")


class Paper(Struct, frozen=True, kw_only=True):
    id: str  # without its version
    version: int
    title: str
    abstract: str
    authors: list[str]
    affiliations: list[str]
    comments: str
    categories: list[str]
    submitted_at: datetime  # of the first version
    revised_at: datetime  # of the latest
    datestamp: date  # when its record last changed


class Page(Struct, frozen=True):
    papers: list[Paper]  # less those whose fingerprint was known
    fingerprints: list[str]  # of every record
    unreadable: list[str]  # identifiers
    token: str | None
    error: str | None  # OAI-PMH's code


class RefusedSetError(SourceError):
    """arXiv is up, and rejects this request."""


def _set_of(category: str) -> str:
    """cs.AI is the set cs:cs:AI, and quant-ph is physics:quant-ph."""
    archive, _, subject = category.partition(".")
    if archive in _OUTSIDE_PHYSICS:
        return f"{archive}:{archive}:{subject}" if subject else archive
    return f"physics:{category.replace('.', ':')}"


def pages(
    fetcher: "Fetcher", category: str, known: Container[str], first: date, last: date | None = None
) -> Iterator[Page]:
    """The records that changed from `first` to `last`. A quiet set has no pages."""
    opening = {"metadataPrefix": "arXivRaw", "set": _set_of(category), "from": str(max(first, _FIRST_DATESTAMP))}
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


def read_page(body: bytes, known: Container[str] = ()) -> Page:
    body, fingerprints = _without_known(body, known)
    try:
        return bounded(_read_records)(body, fingerprints)
    except LimitError:
        return _read_one_by_one(body, fingerprints)


def _read_one_by_one(body: bytes, fingerprints: list[str]) -> Page:
    """So that a record that is too costly to read holds up no other."""
    first, end = body.find(b"<record>"), body.rfind(b"</record>") + len(b"</record>")
    head, tail = body[:first], body[end:]
    page = bounded(_read_records)(head + tail, fingerprints)
    records = [b"<record>" + piece for piece in body[first:end].split(b"<record>")[1:]]
    alone = bounded_each(partial(_read_records, fingerprints=[]), [head + record + tail for record in records])
    for record, read in zip(records, alone, strict=True):
        if isinstance(read, Page):
            page.papers.extend(read.papers)
        else:
            name = record.partition(b"<identifier>")[2].partition(b"<")[0]
            page.unreadable.append(name[:60].decode(errors="replace"))
    return page


def _read_records(body: bytes, fingerprints: list[str]) -> Page:
    root = _parse(body)
    if (error := root.find(f"{_OAI}error")) is not None:
        return Page([], [], [], None, error.get("code", "error"))
    if (listing := root.find(f"{_OAI}ListRecords")) is None:
        raise SourceError(Cause.MALFORMED, "the reply holds neither records nor an error")
    papers, unreadable = [], []
    for record in listing.iterfind(f"{_OAI}record"):
        if record.find(f"{_OAI}header[@status='deleted']") is None:
            try:
                papers.append(_paper(record))
            except Exception:
                unreadable.append(record.findtext(f"{_OAI}header/{_OAI}identifier", "?"))
    if len(unreadable) >= max(len(fingerprints), 1) and not papers:
        raise SourceError(Cause.RESTRUCTURED, "no record is in the arXivRaw format")
    return Page(papers, fingerprints, unreadable, listing.findtext(f"{_OAI}resumptionToken", "").strip() or None, None)


def _without_known(body: bytes, known: Container[str]) -> tuple[bytes, list[str]]:
    """Harvests overlap by days, so nearly every record has been read before. Those are cut out unparsed."""
    head, *pieces = body.split(b"<record>")
    kept, fingerprints = [head], []
    for piece in pieces:
        record, end, rest = piece.rpartition(b"</record>")
        fingerprints.append(hashlib.sha256(record).hexdigest()[:12])
        kept.append(rest if end and fingerprints[-1] in known else b"<record>" + piece)
    return b"".join(kept), fingerprints


def _parse(body: bytes) -> etree._Element:
    if not body.strip():
        raise SourceError(Cause.EMPTY, "the reply is empty")
    if b"OAI-PMH" not in body[:2000]:
        raise SourceError(Cause.BLOCKED, "a web page came where OAI-PMH was expected")
    if b"OAI-PMH>" not in body.rstrip()[-200:]:
        raise SourceError(Cause.TRUNCATED, "the reply was cut off")
    try:
        # One stray byte in one abstract would otherwise hold up every paper.
        clean = body.translate(None, _NOT_IN_XML).decode(errors="replace").encode().strip()
        return etree.fromstring(clean, etree.XMLParser(resolve_entities=False))
    except etree.XMLSyntaxError as error:
        raise SourceError(Cause.MALFORMED, f"not XML: {error.msg}") from None


def _paper(record: etree._Element) -> Paper:
    raw = record.findall(f"{_OAI}metadata/{_RAW}arXivRaw")[0]
    fields = {str(child.tag).removeprefix(_RAW): child.text or "" for child in raw}
    dates = [parsedate_to_datetime(moment.text or "") for moment in raw.iter(f"{_RAW}date")]
    dates = sorted(moment.replace(tzinfo=moment.tzinfo or UTC) for moment in dates)
    authors, affiliations = read_authors(fields.get("authors", ""))
    return Paper(
        id=fields["id"].split()[0],
        version=len(dates),
        title=readable(fields["title"]),
        abstract=readable(fields.get("abstract", "")),
        authors=authors,
        affiliations=affiliations,
        comments=readable(fields.get("comments", "")),
        categories=fields.get("categories", "").split(),
        submitted_at=dates[0],
        revised_at=dates[-1],
        datestamp=date.fromisoformat(record.findtext(f"{_OAI}header/{_OAI}datestamp", "").strip()[:10]),
    )


def read_authors(line: str) -> tuple[list[str], list[str]]:
    """The names and the institutions in "A. One (1), B. Two and C. Three (KEK) ((1) RIKEN)"."""
    text = readable(line).replace("~", " ")
    places = (place.strip(" ,;") for aside in _BRACKETED.findall(text) for place in re.split(r"\(\d+\)", aside))
    names = (" ".join(name.split()) for name in _BETWEEN_NAMES.split(_BRACKETED.sub(" ", text)))
    institutions = dict.fromkeys(place for place in places if not re.fullmatch(r"(?:[\d,\s]|and)*", place))
    return [name for name in names if name], list(institutions)
