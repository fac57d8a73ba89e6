"""Fetches the rest of a notice's text: its later pages, and the frames within them."""

from collections import deque
from collections.abc import Iterator

from msgspec import Struct

from frontier_assets.docket.content import Content, Page
from frontier_assets.docket.crawl.page_text import PageText
from frontier_assets.docket.crawl.pages import ReadPage, follow, read_page
from frontier_assets.model import Cause, SourceError
from frontier_assets.net.fetcher import Fetcher, Reply
from frontier_assets.readers.documents.formats import format_of
from frontier_assets.readers.html.records import Hints
from frontier_assets.sources.poll import Poll
from frontier_assets.text.links import is_walled
from frontier_assets.text.plain import shorten

MAX_PAGES = 30


class NoticePages(Struct):
    read: list[ReadPage] = []  # each page, followed by its frames
    framed_files: set[str] = set()
    unread: list[str] = []

    def add(self, reply: Reply, notice: PageText, *, is_frame: bool, is_drawn: bool = False) -> None:
        self.read.append(ReadPage(Page(reply.url, reply.digest, is_frame, is_drawn), notice))


def is_file(reply: Reply) -> bool:
    return format_of(reply.body) not in {"html", "text", "other"}


def fetch_rest(
    poll: Poll, first: Reply, notice: PageText, hints: Hints, previous: Content | None, *, is_drawn: bool
) -> NoticePages:
    """Raises SourceError if text that was read before is missing now, because that would look like a change."""
    pages, asked, waiting = NoticePages(), {first.url}, deque(_frames_and_next_page(notice, is_frame=False))
    pages.add(first, notice, is_frame=False, is_drawn=is_drawn)
    failure = None
    while waiting:
        url, is_frame = waiting.popleft()
        if url in asked:
            continue
        if len(asked) >= MAX_PAGES:
            pages.unread.append(f"its pages and frames after the first {MAX_PAGES} are not read")
            break
        asked.add(url)
        try:
            reply, found = _fetch(poll.fetcher, url, first.url, Hints() if is_frame else hints)
        except SourceError as error:
            if not is_frame:
                raise SourceError(Cause.TRUNCATED, f"page {len(asked)} of the notice: {error}") from None
            failure = f"the frame {shorten(url, 100)} is not read ({error})"
            pages.unread.append(failure)
            continue
        if not found:
            pages.framed_files.add(url)
        elif all(one.page.url != reply.url for one in pages.read):
            pages.add(reply, found, is_frame=is_frame)
            poll.downloads.add(reply)
            waiting.extendleft(reversed(list(_frames_and_next_page(found, is_frame=is_frame))))
    if failure and previous and len(pages.read) < len(previous.pages):
        raise SourceError(Cause.TRUNCATED, failure)
    return pages


def _frames_and_next_page(notice: PageText, *, is_frame: bool) -> Iterator[tuple[str, bool]]:
    yield from ((url, True) for url in notice.frames)
    if notice.next_url:
        yield notice.next_url, is_frame


def _fetch(fetcher: Fetcher, url: str, referer: str, hints: Hints) -> tuple[Reply, PageText | None]:
    """No notice if the reply is a file."""
    if is_walled(url):
        raise SourceError(Cause.REFUSED_ADDRESS, "WeChat and Zhihu are never fetched")
    reply = fetcher.get(url, headers={"Referer": referer})
    return follow(fetcher.get, reply, lambda one: None if is_file(one) else read_page(one.url, one.body, hints))
