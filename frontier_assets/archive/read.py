"""What `frontier read` makes of one page or file. Nothing is stored."""

from collections.abc import Callable
from datetime import date
from typing import Literal

from msgspec import Struct

from frontier_assets.model import Cause, InputError, SourceError
from frontier_assets.readers.deadlines import find_deadline
from frontier_assets.readers.documents.formats import format_of
from frontier_assets.readers.documents.ocr import recognise_all
from frontier_assets.readers.documents.read import read_document
from frontier_assets.readers.documents.unreadable import OCR_ADVICE, OCR_MARK, has_ocr
from frontier_assets.readers.documents.web import is_office_html
from frontier_assets.readers.html.board.read import read_listing
from frontier_assets.readers.html.error_pages import ElsewhereError
from frontier_assets.readers.html.notice.read import read_notice
from frontier_assets.readers.html.records import Attachment, Listing, Notice, Role, body_of
from frontier_assets.text.decode import decode_page
from frontier_assets.text.plain import shorten
from frontier_assets.workers import bounded

Kind = Literal["list", "notice"]
Get = Callable[[str], tuple[str, bytes]]  # gives the address reached, and the bytes

_MOST_REDIRECTS = 3
_MOST_FRAMES = 5
_FEW_ROWS = 3


class Reading(Struct, frozen=True):
    """A notice or a document."""

    title: str
    text: str
    published_on: date | None = None
    deadline: date | None = None
    attachments: tuple[Attachment, ...] = ()
    not_read: tuple[str, ...] = ()
    left_out: tuple[str, ...] = ()  # lines at the text's edges that were taken for the site's


def read_bytes(data: bytes, url: str, kind: Kind | None, get: Get | None) -> Reading | Listing:
    """With `get`, redirects and frames are followed."""
    for _ in range(_MOST_REDIRECTS):
        try:
            return _read(data, url, kind, get)
        except ElsewhereError as elsewhere:
            if not get:
                raise
            url, data = get(elsewhere.urls[0])
    raise SourceError(Cause.BLOCKED, "the page keeps redirecting")


def _read(data: bytes, url: str, kind: Kind | None, get: Get | None) -> Reading | Listing:
    form = format_of(data)
    is_markup = form == "html" or (form in ("text", "other") and b"<" in data[:1000] and b"</" in data)
    if not is_markup or (not kind and is_office_html(data)):
        if kind == "list":
            raise InputError("It is a file, and only a web page can be read as a list.")
        return _document(data)
    html = decode_page(data)
    if kind == "list":
        return bounded(read_listing)(html, url)
    found = bounded(read_notice)(html, url) if kind else bounded(_notice_or_listing)(html, url)
    return found if isinstance(found, Listing) else _notice(found, get)


def _notice_or_listing(html: str, url: str) -> Notice | Listing:
    """Reads the page both ways. It is a notice if its text is long beside the titles of its rows."""
    try:
        listing = read_listing(html, url)
    except SourceError:
        return read_notice(html, url)
    try:
        notice = read_notice(html, url)
    except SourceError:
        return listing
    core = body_of(part for part in notice.parts if part.role is Role.CORE)
    if not listing.rows:
        return (
            notice if notice.published and (core or notice.attachments or notice.images or notice.frames) else listing
        )
    is_listed = sum(row.title[:10] in notice.body for row in listing.rows) * 2 > max(len(listing.rows), _FEW_ROWS)
    return listing if is_listed or len(core) < sum(len(row.title) for row in listing.rows) / 2 else notice


def _document(data: bytes) -> Reading:
    document = read_document(data)
    recognised = recognise_all(data) if document.has_scans else ""
    advice = [OCR_ADVICE] if document.has_scans and not has_ocr() else []
    if document.unreadable and not recognised:
        raise InputError(" ".join([f"It is {document.unreadable}.", *advice]))
    text = "\n".join(filter(None, [document.text, recognised and OCR_MARK, recognised]))
    title = shorten((document.text or recognised).partition("\n")[0], 100)
    return Reading(
        title, text, deadline=bounded(find_deadline)(text, None), not_read=(*map(str, document.unread), *advice)
    )


def _notice(notice: Notice, get: Get | None) -> Reading:
    texts, files = [notice.body], list(notice.attachments)
    not_read = [f"{one.kind} {one.name}".strip() for one in notice.unread]
    not_read += [f"the picture {url}" for url in notice.images]
    for number, url in enumerate(notice.frames):
        try:
            if get and number < _MOST_FRAMES:
                reached, data = get(url)
                if isinstance(inner := _read(data, reached, "notice", None), Reading):
                    texts.append(inner.text)
                    files += inner.attachments
                    not_read += inner.not_read
            else:
                not_read.append(f"the frame {url}")
        except (SourceError, InputError) as error:
            not_read.append(f"the frame {url}: {error}")
    if notice.next_url:
        not_read.append(f"the next page, {notice.next_url}")
    text = "\n".join(filter(None, texts))
    deadline = bounded(find_deadline)(text, notice.published) or notice.deadline
    left_out = tuple(body_of(part for part in notice.parts if part.role is Role.SITE).splitlines())
    return Reading(notice.title, text, notice.published, deadline, tuple(files), tuple(not_read), left_out)
