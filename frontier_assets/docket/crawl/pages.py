"""Turns the bytes of a notice's pages into text and links. Polls and replays both read through here."""

import re
from collections.abc import Callable, Sequence
from datetime import date
from functools import cache
from pathlib import Path
from typing import TypeVar
from urllib.parse import urlsplit

from msgspec import UNSET, Struct

from frontier_assets import readers, text
from frontier_assets.docket.content import Content, File, Page, asks_for_comments
from frontier_assets.docket.crawl.page_text import PageText, page_text
from frontier_assets.docket.identity import address
from frontier_assets.docket.tracking import FileLink
from frontier_assets.model import Cause, SourceError, code_hash
from frontier_assets.net.fetcher import Reply
from frontier_assets.readers.deadlines import find_deadline
from frontier_assets.readers.html.error_pages import ElsewhereError
from frontier_assets.readers.html.records import Hints, Role, Selectors, Skip
from frontier_assets.settings.boards import BoardSelectors
from frontier_assets.text.links import is_walled
from frontier_assets.workers import bounded

# With less text than this, the notice is in its images or its first file.
SHORT_BODY = 120
_MOST_REDIRECTS = 3
_HOME = re.compile(r"/*(?:(?:index|default|home)\.\w+)?")
# MIIT's editors paste links to an inner host, which refuses the public. Its own pages rewrite them the same way.
_INNER_HOST = ("//jyhwzhq.miit.gov.cn/", "//www.miit.gov.cn/")

T = TypeVar("T")
read_page = bounded(page_text)


class WentHomeError(SourceError):
    def __init__(self) -> None:
        super().__init__(Cause.MOVED, "it now leads to the site's home page")


class ReadPage(Struct, frozen=True):
    page: Page
    notice: PageText


@cache
def reader_version() -> int:
    """Changes with the code that reads pages and files. Each followed notice is then read afresh, as a baseline."""
    folders = (Path(module).parent for module in (readers.__file__, text.__file__, __file__))
    return int(code_hash(path for one in folders for kind in ("*.py", "*.toml") for path in one.rglob(kind))[:12], 16)


def hints_for(title: str, selectors: BoardSelectors, previous: Content | None, published: date | None = None) -> Hints:
    chosen = Selectors(selectors.title, selectors.date, selectors.body, selectors.attachments)
    return Hints(title=title, selectors=chosen, previous=previous.body if previous else "", published=published)


def follow(
    get: Callable[[str], Reply], reply: Reply, read: Callable[[Reply], T], hops: int = _MOST_REDIRECTS
) -> tuple[Reply, T]:
    """Read a reply, or the one that it leads to by a meta refresh, a script or a frameset."""
    try:
        return reply, read(reply)
    except ElsewhereError as elsewhere:
        targets = elsewhere.urls[:_MOST_REDIRECTS]
    errors = []
    for url in targets:
        try:
            if not hops or url == reply.url:
                raise SourceError(Cause.BLOCKED, "the page keeps redirecting")
            if is_walled(url):
                raise SourceError(Cause.REFUSED_ADDRESS, "it leads to WeChat or Zhihu, which are never fetched")
            if went_home(reply.url, url) or went_home(reply.url, (there := get(url)).url):
                raise WentHomeError
            return follow(get, there, read, hops - 1)
        except SourceError as error:
            errors.append(error)
    raise errors[0]


def text_in(pages: Sequence[ReadPage]) -> tuple[str, tuple[int, ...]]:
    """The text of all the pages, and the numbers of the lines that lie outside each page's sure ones."""
    unsure: list[int] = []
    first = 0
    for one in (filled := [one for one in pages if one.notice.body]):
        count = one.notice.body.count("\n") + 1
        # A notice may have no sure line at all, and a frame with none is a widget.
        start, stop = one.notice.sure or (0, 0 if one.page.is_frame else count)
        unsure += (*range(first, first + start), *range(first + stop, first + count))
        first += count
    return "\n".join(one.notice.body for one in filled), tuple(unsure)


def lacks_text(notice: PageText) -> bool:
    """Whether a script may have more to put there."""
    is_bare = len(notice.body) < SHORT_BODY and not (notice.attachments or notice.pictures or notice.frames)
    return is_bare or any(one.kind is Skip.SCRIPT for one in notice.unread)


def links_in(notices: Sequence[PageText], body: str, *, is_followed: bool = True) -> list[FileLink]:
    """The files to fetch, with the pictures that stand in for the text or, in a followed notice, stand within it."""
    links = [FileLink(file.name, file.url.replace(*_INNER_HOST)) for notice in notices for file in notice.attachments]
    lacks_its_draft = not links and any(asks_for_comments(notice.title) for notice in notices) and "第一条" not in body
    for number, (url, role) in enumerate(pictures_in(notices), 1):
        if len(body) < SHORT_BODY or lacks_its_draft or (is_followed and role is Role.CORE):
            links.append(FileLink(f"image {number}", url))
    return list({link.url: link for link in links}.values())


def pictures_in(notices: Sequence[PageText]) -> list[tuple[str, Role]]:
    return [picture for notice in notices for picture in notice.pictures]


def frame_links(notices: Sequence[PageText]) -> list[FileLink]:
    """A frame may prove to hold a file."""
    urls = dict.fromkeys(url for notice in notices for url in notice.frames)
    return [FileLink(f"embedded file {number}", url) for number, url in enumerate(urls, 1)]


def deadline_in(body: str, files: Sequence[File], published: date | None, page: PageText | None = None) -> date | None:
    """A `page` that holds the whole body may know already, which spares a call to a worker."""
    find = bounded(find_deadline)
    known = page.text_deadline if page and page.body == body else UNSET
    in_body = find(body, published) if known is UNSET else known
    in_file = files[0].text if files and len(body) < SHORT_BODY else ""
    return in_body or (find(in_file, published) if in_file else None)


def went_home(asked: str, reached: str) -> bool:
    """Many sites answer for a page that is gone with a redirect to their front page."""
    return asked != reached and _is_home(reached) and not _is_home(asked) and address(asked) != address(reached)


def _is_home(url: str) -> bool:
    parts = urlsplit(url)
    return bool(_HOME.fullmatch(parts.path)) and not parts.query
