"""Fetches a notice's attachments. One that fails never fails its notice."""

from collections.abc import Sequence
from dataclasses import replace

from frontier_assets.docket.content import File
from frontier_assets.docket.crawl.fetches import FetchResult
from frontier_assets.docket.crawl.pages import read_page
from frontier_assets.docket.identity import pair_files
from frontier_assets.docket.tracking import FileLink
from frontier_assets.model import Cause, SourceError, sha256
from frontier_assets.readers.documents.read import read_document
from frontier_assets.readers.documents.unreadable import Unreadable
from frontier_assets.readers.html.notice.file_links import is_web_page
from frontier_assets.readers.html.notice.read import Hints
from frontier_assets.sources.poll import Poll

MAX_FILES = 60  # `Unreadable` names both limits
MAX_FILE_BYTES = 30_000_000
# Servers answer for a missing file with a line of text or JSON, under status 200.
_LONGEST_MESSAGE = 4096
_TEXT_FILES = (".txt", ".csv", ".md")
# MIIT's editors paste links to an inner host, which refuses the public. Its own pages rewrite them the same way.
_INNER_HOST = ("//jyhwzhq.miit.gov.cn/", "//www.miit.gov.cn/")


def fetch_files(
    poll: Poll, page_url: str, result: FetchResult, old_links: Sequence[FileLink], old_files: Sequence[File]
) -> tuple[File, ...]:
    """Fetch the files that `result` links, and note in it their validators, new bytes and failures."""
    by_digest = {file.digest: file for file in old_files if file.sha256}
    cached = [link for link in old_links if link.validators and link.digest in by_digest]
    by_bytes = {link.validators.body_hash: by_digest[link.digest or ""] for link in cached if link.validators}
    validators = {link.url: link.validators for link in cached}
    files, links = [], []
    for position, link in enumerate(result.cache.links):
        url = link.url.replace(*_INNER_HOST)
        unfetched = File(name=link.name, url=url, unreadable=Unreadable.TOO_MANY_FILES)
        if position >= MAX_FILES:
            files.append(unfetched)
            links.append(FileLink(link.name, url))
            continue
        try:
            reply = poll.fetcher.get(
                url,
                headers={"Referer": page_url},  # CAC sends a web page in place of the file without it
                validators=poll.trusted(validators.get(url)),
                max_bytes=MAX_FILE_BYTES,
            )
            if same := by_bytes.get(reply.validators.body_hash):
                file = replace(same, name=link.name, url=url)
            else:
                file = read_file(link.name, url, reply.body, strict=True)
                result.downloads[sha256(reply.body)] = reply.body
            links.append(FileLink(link.name, url, reply.validators, file.digest))
        except SourceError as error:
            too_large = error.cause is Cause.TOO_LARGE
            why = Unreadable.TOO_LARGE_TO_FETCH if too_large else Unreadable.NOT_AVAILABLE
            file = replace(unfetched, unreadable=why)
            links.append(FileLink(link.name, url))
            if not too_large:
                result.file_failures.append(f"attachment {link.name}: {error}")
        files.append(file)
    result.cache = replace(result.cache, links=tuple(links))
    # A file that cannot be fetched now stays as it was, so that a passing failure is never a change.
    pairs = pair_files(old_files, files) if result.file_failures else ()
    failed = ((old, new) for old, new in pairs if old and new and not (new.sha256 or new.too_large))
    kept = {new: replace(old, name=new.name, url=new.url) for old, new in failed}
    return tuple(kept.get(file, file) for file in files)


def read_file(name: str, url: str, data: bytes, *, strict: bool = False) -> File:
    """With `strict`, raises SourceError for a reply that is an error message and not a file."""
    document = read_document(data)
    if document.format == "html" and is_web_page(url):  # a draft on a page of its own
        text = read_page(url, data, Hints(title=name)).body
        return File(name=name, url=url, sha256=sha256(data), text=text)
    is_short_text = document.format == "other" and len(data) < _LONGEST_MESSAGE and b"\0" not in data
    is_meant = bool(data) and any(label.lower().endswith(_TEXT_FILES) for label in (name, url))
    if strict and (document.format == "html" or (is_short_text and not is_meant)):
        raise SourceError(Cause.BLOCKED, "a web page or a message came in place of the file")
    return File(name=name, url=url, sha256=sha256(data), text=document.text, unreadable=document.unreadable)
