"""Reads the lists out of a stored version's pages and files."""

from collections.abc import Iterator, Sequence

from msgspec import Struct

from frontier_assets.docket.content import Content
from frontier_assets.filings.lists import FilingList, read_lists
from frontier_assets.model import SourceError
from frontier_assets.readers.blocks import Block
from frontier_assets.readers.documents.formats import format_of
from frontier_assets.readers.documents.read import read_document
from frontier_assets.readers.filing_numbers import ALGORITHM_NUMBER, is_filing_list
from frontier_assets.readers.html.records import Hints
from frontier_assets.text.decode import decode_page
from frontier_assets.workers import FILE, bounded, is_machines_fault

_MANY_NUMBERS = 5  # a notice may cite a few in its prose


class Candidate(Struct, frozen=True):
    """A page or file whose text or name suggests a list."""

    sha256: str
    name: str
    url: str
    must_hold_list: bool  # finding no table in it is a fault


def candidates(content: Content) -> Iterator[Candidate]:
    if is_filing_list(content.body):
        surely = len(ALGORITHM_NUMBER.findall(content.body)) > _MANY_NUMBERS and len(content.pages) == 1
        yield from (Candidate(page.sha256, "", page.url, surely) for page in content.pages)
    for file in content.files:
        if file.sha256 and is_filing_list(file.text, file.name if file.text else f"{content.title}\n{file.name}"):
            surely = is_filing_list("", file.name) or len(ALGORITHM_NUMBER.findall(file.text)) > _MANY_NUMBERS
            yield Candidate(file.sha256, file.name, file.url, surely and not content.consultation)


def read_candidate(candidate: Candidate, data: bytes, title: str) -> tuple[list[FilingList], list[str]]:
    """Its lists, and what is wrong with them."""
    lists = bounded(read_lists, FILE)(_blocks(candidate, data, title), candidate.name or title)
    if candidate.must_hold_list and not lists:
        return [], ["it looks like a list of filings, but no table of them could be read"]
    return lists, [problem for found in lists for problem in found.problems]


def _blocks(candidate: Candidate, data: bytes, title: str) -> Sequence[Block]:
    from frontier_assets.readers.html.notice.read import read_notice  # slow to load, and most days bring no list

    if candidate.name and format_of(data) != "html":
        return read_document(data).blocks
    try:
        notice = bounded(read_notice)(decode_page(data), candidate.url, Hints(title=candidate.name or title))
    except SourceError as error:
        if is_machines_fault(error):
            raise
        return ()
    return [part.block for part in notice.parts if isinstance(part.block, Block)]
