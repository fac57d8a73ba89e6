"""Fetches a notice's attachments, through any download pages. One that fails never fails its notice."""

import re
from collections.abc import Sequence
from functools import partial
from typing import NamedTuple
from urllib.parse import urlsplit

from msgspec.structs import replace

from frontier_assets.docket.content import File, Page
from frontier_assets.docket.crawl.fetches import FetchResult
from frontier_assets.docket.crawl.pages import SHORT_BODY, ReadPage, follow, links_in, read_page, text_in, went_home
from frontier_assets.docket.identity import pair_files, resembles
from frontier_assets.docket.tracking import FileLink
from frontier_assets.model import Cause, SourceError, Validators, sha256
from frontier_assets.net.fetcher import Reply
from frontier_assets.readers.documents.formats import format_of
from frontier_assets.readers.documents.read import read_document
from frontier_assets.readers.documents.unreadable import Unreadable
from frontier_assets.readers.documents.web import is_office_html
from frontier_assets.readers.html.error_pages import ElsewhereError, refusal
from frontier_assets.readers.html.records import Hints
from frontier_assets.sources.poll import Poll
from frontier_assets.workers import LimitError

MAX_FILES = 60  # `Unreadable` names both limits
MAX_FILE_BYTES = 30_000_000
# Servers answer for a missing file with a line of text or JSON, under status 200.
_LONGEST_MESSAGE = 4096
_LONGEST_ERROR_PAGE = 200  # in characters of text
_OFFICE_FILES = (".doc", ".docx", ".wps", ".xls", ".xlsx", ".et")
_TEXT_FILES = (".txt", ".csv", ".md")
_WEB_PAGES = (".html", ".htm", ".shtml")
_FILE_NAME = re.compile(r"\.(?:pdf|docx?|wps|ofd|rtf|xlsx?|et|pptx?|zip|rar|7z|png|jpe?g|gif)$", re.I)


def fetch_files(
    poll: Poll, page_url: str, result: FetchResult, old_links: Sequence[FileLink], old_files: Sequence[File]
) -> tuple[File, ...]:
    """Fetch the files that `result` links, and note in it their validators and failures."""
    downloader = _Downloader(poll, page_url, old_links, old_files, result)
    queue = [link for link in result.cache.links if not link.is_offered]
    files, links = [], []
    for position, link in enumerate(queue):  # a linked page adds what it offers
        got = downloader.fetch(link) if position < MAX_FILES else _unfetched(link, Unreadable.TOO_MANY_FILES)
        files.append(got.file)
        links.append(replace(link, validators=got.validators, digest=got.file.digest if got.validators else None))
        queue += [one for one in got.offered if all(one.url != it.url for it in queue) and one.url != page_url]
    result.cache = replace(result.cache, links=tuple(links))
    return _with_failed_as_they_were(files, old_files) if result.file_failures else tuple(files)


class _Download(NamedTuple):
    file: File
    offered: Sequence[FileLink] = ()
    validators: Validators | None = None


class _Downloader:
    """Fetches the files of one notice. Bytes that it had last time are not read again."""

    def __init__(
        self, poll: Poll, page_url: str, old_links: Sequence[FileLink], old_files: Sequence[File], result: FetchResult
    ) -> None:
        by_digest = {file.digest: file for file in old_files if file.sha256}
        cached = [(link, link.validators) for link in old_links if link.validators and link.digest in by_digest]
        self._by_bytes = {held.body_hash: by_digest[link.digest or ""] for link, held in cached}
        self._validators = {link.url: held for link, held in cached}
        self._by_name = {file.name: file for file in old_files if file.sha256}
        self._poll, self._result = poll, result
        # CAC sends a web page in place of the file without the Referer.
        self._get = partial(poll.fetcher.get, headers={"Referer": page_url}, max_bytes=MAX_FILE_BYTES)

    def fetch(self, link: FileLink) -> _Download:
        try:
            first = self._get(link.url, validators=self._poll.trusted(self._validators.get(link.url)))
            if same := self._by_bytes.get(first.validators.body_hash):
                return _Download(replace(same, name=link.name, url=link.url), (), first.validators)
            reply, (file, offered) = follow(self._get, first, partial(_read_reply, link, self._by_name.get(link.name)))
        except SourceError as error:
            if error.cause is Cause.TOO_LARGE and not isinstance(error, LimitError):
                return _unfetched(link, Unreadable.TOO_LARGE_TO_FETCH)
            self._result.file_failures.append(f"attachment {link.name}: {error}")
            return _unfetched(link, Unreadable.NOT_AVAILABLE)
        self._poll.downloads.add(reply)
        # An unchanged page says nothing of the files behind it.
        return _Download(file, offered, first.validators if reply is first and not offered else None)


def _unfetched(link: FileLink, why: Unreadable) -> _Download:
    return _Download(File(name=link.name, url=link.url, unreadable=why))


def _with_failed_as_they_were(files: Sequence[File], old_files: Sequence[File]) -> tuple[File, ...]:
    """So that a passing failure is never a change. What a failed download page offered stays too."""
    pairs = pair_files(old_files, files)
    failed = ((old, new) for old, new in pairs if old and new and not (new.sha256 or new.too_large))
    kept = {new: replace(old, name=new.name, url=new.url) for old, new in failed}
    page_failed = any(file.is_page for file in kept.values())
    behind = [old for old, new in pairs if old and not new and page_failed]
    return (*(kept.get(file, file) for file in files), *behind)


def _read_reply(link: FileLink, old: File | None, reply: Reply) -> tuple[File, list[FileLink]]:
    """The file and any that it offers. Raises SourceError for a reply that is an error message and not a file."""
    data, kind, labels = reply.body, format_of(reply.body), (link.name.lower(), urlsplit(link.url).path.lower())
    is_text_file = bool(data) and any(label.endswith(_TEXT_FILES) for label in labels)
    if kind in {"text", "other"} and len(data) < _LONGEST_MESSAGE and b"\0" not in data and not is_text_file:
        raise _not_a_file()
    if kind != "html":
        return read_file(link.name, link.url, data), []
    if went_home(link.url, reply.url):
        raise _not_a_file()
    if any(label.endswith(_OFFICE_FILES) for label in labels) or _is_download(reply):
        file = read_file(link.name, link.url, data)
        if _is_download(reply) or _is_exported(file, old, data):
            return file, []
    if not labels[1].endswith(_WEB_PAGES):
        _check_is_draft(link, old, reply)
    file, offered = read_linked_page(link.name, reply.url, data)
    return replace(file, url=link.url), offered


def _is_download(reply: Reply) -> bool:
    said = f"{reply.headers.get('Content-Type')} {reply.headers.get('Content-Disposition')}".lower()
    return any(word in said for word in ("attachment", "/vnd.", "msword"))


def _is_exported(file: File, old: File | None, data: bytes) -> bool:
    """Export buttons make HTML under an Office name. A site's error page is short, has links, or says what it is."""
    if len(file.text) < _LONGEST_ERROR_PAGE and refusal(file.text):
        return False
    if is_office_html(data) or (old and old.text and resembles(old.text, file.text)):
        return True
    has_text = len(file.text) >= SHORT_BODY or " | " in file.text
    return has_text and not old and not re.search(rb"<(?:a|script)[\s>]", data, re.I)


def _check_is_draft(link: FileLink, old: File | None, reply: Reply) -> None:
    """A web page came where a file might have. Raises ElsewhereError if it only offers that file."""
    try:
        notice = read_page(reply.url, reply.body, Hints())
    except ElsewhereError:
        raise
    except SourceError:
        raise _not_a_file() from None
    if len(notice.attachments) == 1 and len(notice.body) < _LONGEST_ERROR_PAGE:
        raise ElsewhereError((notice.attachments[0].url,))
    is_meant_as_file = _FILE_NAME.search(link.name) or _FILE_NAME.search(urlsplit(link.url).path)
    if is_meant_as_file or (old and not old.is_page) or not (len(notice.body) >= SHORT_BODY or notice.attachments):
        raise _not_a_file()


def _not_a_file() -> SourceError:
    return SourceError(Cause.BLOCKED, "a web page or a message came in place of the file")


def read_file(name: str, url: str, data: bytes) -> File:
    document = read_document(data)
    unread = document.unread
    return File(
        name=name, url=url, sha256=sha256(data), text=document.text, unreadable=document.unreadable, unread=unread
    )


def read_linked_page(name: str, url: str, data: bytes) -> tuple[File, list[FileLink]]:
    """A draft on a page of its own, or a download page, with the files that it offers."""
    notice, digest = read_page(url, data, Hints(title=name)), sha256(data)
    text, unsure = text_in([ReadPage(Page(url, digest), notice)])
    offered = [*links_in([notice], text), *(FileLink(f"{name} (frame)", frame) for frame in notice.frames)]
    offered += [FileLink(f"{name} (continued)", notice.next_url)] if notice.next_url else []
    file = File(name=name, url=url, sha256=digest, text=text, is_page=True, unsure=unsure)
    return file, [replace(link, is_offered=True) for link in offered]
