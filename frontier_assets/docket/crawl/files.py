"""Fetches a notice's attachments, through any download pages. One that fails never fails its notice."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from urllib.parse import urlsplit

from frontier_assets.docket.content import File, Page
from frontier_assets.docket.crawl.fetches import FetchResult
from frontier_assets.docket.crawl.pages import SHORT_BODY, ReadPage, follow, links_in, read_page, text_in, went_home
from frontier_assets.docket.identity import pair_files
from frontier_assets.docket.tracking import FileLink
from frontier_assets.model import Cause, SourceError, sha256
from frontier_assets.net.fetcher import Reply
from frontier_assets.readers.documents.formats import format_of
from frontier_assets.readers.documents.read import read_document
from frontier_assets.readers.documents.unreadable import Unreadable
from frontier_assets.readers.html.error_pages import ElsewhereError
from frontier_assets.readers.html.records import Hints
from frontier_assets.sources.poll import Poll

MAX_FILES = 60  # `Unreadable` names both limits
MAX_FILE_BYTES = 30_000_000
# Servers answer for a missing file with a line of text or JSON, under status 200.
_LONGEST_MESSAGE = 4096
_TEXT_FILES = (".txt", ".csv", ".md")
_WEB_PAGES = (".html", ".htm", ".shtml")
_FILE_NAME = re.compile(r"\.(?:pdf|docx?|wps|ofd|rtf|xlsx?|et|pptx?|zip|rar|7z|png|jpe?g|gif)$", re.I)


def fetch_files(
    poll: Poll, page_url: str, result: FetchResult, old_links: Sequence[FileLink], old_files: Sequence[File]
) -> tuple[File, ...]:
    """Fetch the files that `result` links, and note in it their validators, new bytes and failures."""
    by_digest = {file.digest: file for file in old_files if file.sha256}
    cached = [link for link in old_links if link.validators and link.digest in by_digest]
    by_bytes = {link.validators.body_hash: by_digest[link.digest or ""] for link in cached if link.validators}
    validators = {link.url: link.validators for link in cached}
    # CAC sends a web page in place of the file without the Referer.
    get = partial(poll.fetcher.get, headers={"Referer": page_url}, max_bytes=MAX_FILE_BYTES)
    queue = [link for link in result.cache.links if not link.is_offered]
    files, links = [], []
    for position, link in enumerate(queue):
        file = File(name=link.name, url=link.url, unreadable=Unreadable.TOO_MANY_FILES)
        link = replace(link, validators=None, digest=None)
        try:
            reply = get(link.url, validators=poll.trusted(validators.get(link.url))) if position < MAX_FILES else None
            if reply and (same := by_bytes.get(reply.validators.body_hash)):
                file = replace(same, name=link.name, url=link.url)
            elif reply:
                last, (file, offered) = follow(get, reply, partial(_read_reply, link, old_files))
                result.downloads[sha256(last.body)] = last.body
                queue += [] if link.is_offered else [one for one in offered if all(one.url != it.url for it in queue)]
                reply = None if offered or last is not reply else reply  # these bytes say nothing of those behind them
            link = replace(link, validators=reply.validators, digest=file.digest) if reply else link
        except SourceError as error:
            too_large = error.cause is Cause.TOO_LARGE
            file = replace(file, unreadable=Unreadable.TOO_LARGE_TO_FETCH if too_large else Unreadable.NOT_AVAILABLE)
            if not too_large:
                result.file_failures.append(f"attachment {link.name}: {error}")
        files.append(file)
        links.append(link)
    result.cache = replace(result.cache, links=tuple(links))
    return _with_failed_as_they_were(files, old_files, old_links) if result.file_failures else tuple(files)


def _with_failed_as_they_were(
    files: Sequence[File], old_files: Sequence[File], old_links: Sequence[FileLink]
) -> tuple[File, ...]:
    """So that a passing failure is never a change. What a failed download page offered stays too."""
    pairs = pair_files(old_files, files)
    failed = ((old, new) for old, new in pairs if old and new and not (new.sha256 or new.too_large))
    kept = {new: replace(old, name=new.name, url=new.url) for old, new in failed}
    page_failed = any(file.is_page for file in kept.values())
    behind = [old for old, new in pairs if old and not new and page_failed]
    return (*(kept.get(file, file) for file in files), *behind)


def _read_reply(link: FileLink, old_files: Sequence[File], reply: Reply) -> tuple[File, list[FileLink]]:
    """The file and any that it offers. Raises SourceError for a reply that is an error message and not a file."""
    data, kind = reply.body, format_of(reply.body)
    is_text_file = bool(data) and any(label.lower().endswith(_TEXT_FILES) for label in (link.name, link.url))
    is_message = kind in {"text", "other"} and len(data) < _LONGEST_MESSAGE and b"\0" not in data and not is_text_file
    if not is_message and (kind != "html" or _is_exported(link, reply)):
        return read_file(link.name, link.url, data), []
    if not (is_message or went_home(link.url, reply.url)):
        is_page_link = urlsplit(link.url).path.endswith(_WEB_PAGES)
        try:
            file, offered = read_linked_page(link.name, reply.url, data)
        except SourceError as error:
            if is_page_link or isinstance(error, ElsewhereError):
                raise
        else:
            was_file = any(old.sha256 and not old.is_page and old.name == link.name for old in old_files)
            may_be_draft = not (was_file or _names_file(link)) and len(file.text) >= SHORT_BODY
            if is_page_link or may_be_draft or (offered and len(file.text) < _LONGEST_MESSAGE):
                return replace(file, url=link.url), offered
    raise SourceError(Cause.BLOCKED, "a web page or a message came in place of the file")


def _names_file(link: FileLink) -> bool:
    return any(map(_FILE_NAME.search, (link.name, urlsplit(link.url).path)))


def _is_exported(link: FileLink, reply: Reply) -> bool:
    """Export buttons make HTML under an Office name. A site's error page is served as the web page that it is."""
    declared = reply.headers.get("Content-Type", "").lower()
    is_download = "attachment" in reply.headers.get("Content-Disposition", "") or "/vnd." in declared
    is_office = b"urn:schemas-microsoft-com:office" in reply.body[:2000]
    return is_download or "msword" in declared or (is_office and _names_file(link))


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
