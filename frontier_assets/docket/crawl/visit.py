"""Reads one notice: its pages, then its files. Bytes that were seen before are not parsed again."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cache

from frontier_assets.docket.content import Content, Page
from frontier_assets.docket.crawl.files import fetch_files, read_file
from frontier_assets.docket.crawl.pages import deadline_in, hints_for, links_in, read_page, went_home
from frontier_assets.docket.crawl.recognition import StrayPageError, is_stranger, refuse_message, refuse_untitled
from frontier_assets.docket.moves import same_title
from frontier_assets.docket.tracking import Known, Link, Memory, address, asks_for_comments
from frontier_assets.model import Cause, Original, SourceError, Validators, sha256
from frontier_assets.net.fetcher import Reply
from frontier_assets.readers.html.board.read import Row
from frontier_assets.readers.html.notice.read import Hints, Notice
from frontier_assets.settings.boards import BoardSelectors
from frontier_assets.sources.poll import Poll, as_source_error
from frontier_assets.text.decode import decode
from frontier_assets.text.meaning import canonical
from frontier_assets.text.shared_links import is_walled

MAX_PAGES = 30
_FILE_SIGNATURES = (b"%PDF-", b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"Rar!")


@dataclass(frozen=True, slots=True, kw_only=True)
class Errand:
    url: str
    selectors: BoardSelectors
    row: Row | None = None  # None when no board lists it
    known: Known | None = None
    standing: bool = False
    page_optional: bool = False

    @property
    def held(self) -> Content | None:
        return self.known.content if self.known else None

    @property
    def title(self) -> str:
        return self.row.title if self.row else self.known.title if self.known else ""


@dataclass(kw_only=True)
class Visit:
    content: Content | None  # after a failure: what was held, or what the row alone says
    published: date | None = None
    validators: Validators | None = None
    links: tuple[Link, ...] = ()
    by_selector: bool = False
    downloads: dict[str, bytes] = field(default_factory=dict)  # by hash, until they are packed
    originals: tuple[Original, ...] = ()
    error: SourceError | None = None
    file_failures: list[str] = field(default_factory=list)


def visit(poll: Poll, errand: Errand) -> Visit:
    """Never raises."""
    memory = _memory(errand)
    try:
        if is_walled(errand.url):
            return Visit(content=_from_row(errand))
        done = _read(poll, errand, memory)
        if done is None:  # a new version needs the page's own bytes as evidence
            done = _read(poll, errand, memory and replace(memory, validators=None))
        assert done
    except Exception as error:
        done = replace(_recalled(_from_row(errand), memory), error=as_source_error(error))
    # Packing here keeps less in memory, and runs beside the other threads.
    done.originals, done.downloads = tuple(_originals(done)), {}
    return done


def _originals(done: Visit) -> Iterator[Original]:
    """What was not downloaded is already in the store."""
    content = done.content or Content(title="")
    pages = [(page.url, f"page-{number}.html", page.sha256) for number, page in enumerate(content.pages, 1)]
    files = [(file.url, file.name, file.sha256) for file in content.files if file.sha256]
    for url, name, digest in (*pages, *files):
        yield (
            Original.of(url, name, done.downloads[digest]) if digest in done.downloads else Original(url, name, digest)
        )


def _recalled(content: Content | None, memory: Memory | None) -> Visit:
    if not memory:
        return Visit(content=content)
    return Visit(content=content, validators=memory.validators, links=memory.links, by_selector=memory.by_selector)


@cache
def fingerprint(selectors: BoardSelectors) -> str:
    return sha256(selectors.model_dump_json())[:8]


def _memory(errand: Errand) -> Memory | None:
    known = errand.known
    if not (known and known.content and (memory := known.watch.memory) and memory.digest == known.digest):
        return None
    if memory.selectors != fingerprint(errand.selectors):
        return replace(memory, validators=None)
    if memory.validators and known.watch.url != errand.url:
        return replace(memory, validators=Validators(body_hash=memory.validators.body_hash))
    return memory


def _read(poll: Poll, errand: Errand, memory: Memory | None) -> Visit | None:
    """None if the page is as it was and yet the notice has changed."""
    held = errand.held
    validators = poll.trusted(memory.validators if memory else None)
    reply = poll.fetcher.get(errand.url, validators=validators, configured=errand.standing)
    if went_home(errand.url, reply.url):
        raise SourceError(Cause.MOVED, "it now leads to the site's home page")
    # At another address, the same bytes link other files.
    unchanged = reply.unchanged and errand.known and address(errand.url) == address(errand.known.watch.url)
    if unchanged and held and memory:
        done = replace(_recalled(held, memory), validators=reply.validators)
    elif reply.body.startswith(_FILE_SIGNATURES):
        done = _bare_file(errand, reply)
    else:
        done = _pages(poll, errand, reply)
        _recognise(errand, done, memory)
    assert done.content
    content = done.content
    if content.pages:
        fetched = fetch_files(poll, reply.url, done.links, memory.links if memory else (), held.files if held else ())
        content = replace(content, files=tuple(fetched.files))
        done.links, done.file_failures = tuple(fetched.links), fetched.failures
        done.downloads |= fetched.downloads
    if held and _says_the_same(content, held, errand):
        content, done.downloads = held, {}
    else:
        published = (errand.row and errand.row.published) or done.published
        content = replace(content, text_deadline=deadline_in(content.body, content.files, published))
    done.content = _with_row(content, errand)
    return None if unchanged and held and done.content is not held and done.content.digest != held.digest else done


def _says_the_same(content: Content, held: Content, errand: Errand) -> bool:
    if errand.row and errand.row.deadline not in {None, held.row_deadline}:
        return False
    if _said(content) == _said(held):
        return True
    return replace(content, row_deadline=held.row_deadline).digest == held.digest


def _said(content: Content) -> object:
    return content.title, content.heading_deadline, content.body, content.files


def _bare_file(errand: Errand, reply: Reply) -> Visit:
    """Some rows link straight to a document."""
    title = errand.title or errand.url
    content = Content(title=title, files=(read_file(title, reply.url, reply.body),))
    return Visit(content=content, validators=reply.validators, downloads={sha256(reply.body): reply.body})


def _pages(poll: Poll, errand: Errand, first: Reply) -> Visit:
    hints = hints_for(errand.title, errand.selectors, errand.held)
    replies, notices = [first], [_first_page(errand, first, hints)]
    while (url := notices[-1].next_url) and len(replies) < MAX_PAGES and url not in (one.url for one in replies):
        try:
            replies.append(poll.fetcher.get(url))
            notices.append(read_page(replies[-1].url, replies[-1].body, hints))
        except SourceError as error:
            raise SourceError(Cause.TRUNCATED, f"page {len(notices) + 1} of the notice: {error}") from None
    content = Content(
        title=notices[0].title or errand.title,
        body="\n".join(notice.body for notice in notices),
        pages=tuple(map(_page, replies)),
        heading_deadline=notices[0].deadline or (errand.held.heading_deadline if errand.held else None),
    )
    return Visit(
        content=content,
        published=notices[0].published,
        validators=first.validators if len(replies) == 1 else None,  # the first page does not speak for the rest
        links=tuple(links_in(notices)),
        by_selector=bool(errand.selectors.body) and "body" not in notices[0].stale_selectors,
        downloads={page.sha256: reply.body for page, reply in zip(content.pages, replies, strict=True)},
    )


def _first_page(errand: Errand, reply: Reply, hints: Hints) -> Notice:
    if errand.page_optional and not _names_its_subject(errand, reply):
        raise SourceError(Cause.EMPTY, "the page is filled in by a script")
    try:
        return read_page(reply.url, reply.body, hints)
    except SourceError as error:
        is_other = error.cause is Cause.RESTRUCTURED and not _names_its_subject(errand, reply)
        led_away = error.cause in {Cause.RESTRUCTURED, Cause.EMPTY} and address(reply.url) != address(errand.url)
        if is_other or led_away:
            raise StrayPageError from None
        raise


def _names_its_subject(errand: Errand, reply: Reply) -> bool:
    quoted = re.search("《(.+?)》", errand.title)
    return canonical(quoted[1] if quoted else errand.title) in canonical(decode(reply.body))


def _recognise(errand: Errand, done: Visit, memory: Memory | None) -> None:
    held, content = errand.held, done.content
    if not (held and content and is_stranger(held, content)):
        return
    if memory and memory.by_selector and errand.selectors.body and not done.by_selector:
        raise SourceError(Cause.RESTRUCTURED, "the body selector matches nothing, and the text found without it is new")
    refuse_untitled(held, content, errand.title, standing=errand.standing)
    if {link.name for link in done.links} <= {file.name for file in held.files}:  # or the text went into a new file
        refuse_message(held, content, listed=errand.standing or errand.row is not None)


def _page(reply: Reply) -> Page:
    return Page(reply.url, reply.validators.body_hash or "")


def _from_row(errand: Errand) -> Content | None:
    held = errand.held
    if held and not (held.row_only and errand.row and not same_title(held.title, errand.title)):
        return _with_row(held, errand)
    if errand.row and (held or not errand.known):
        return _with_row(Content(title=errand.row.title), errand)
    return None


def _with_row(content: Content, errand: Errand) -> Content:
    held = errand.held or Content(title="")
    row_deadline = (errand.row and errand.row.deadline) or held.row_deadline
    shown = ((held.heading_deadline, content.heading_deadline), (held.row_deadline, row_deadline))
    moved = next((after for before, after in shown if before and after != before), None)
    standing = content.text_deadline if content.text_deadline != held.text_deadline else moved or held.deadline
    deadline = standing or content.heading_deadline or row_deadline
    if content is held and row_deadline == held.row_deadline and held.consultation:
        return held
    consultation = bool(deadline) or asks_for_comments(content.title) or asks_for_comments(errand.title)
    return replace(content, row_deadline=row_deadline, deadline=deadline, consultation=consultation)
