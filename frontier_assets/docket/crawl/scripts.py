"""Decides when a page as served is not enough, and then reads it as a browser draws it."""

import re
from collections.abc import Callable
from typing import Generic, TypeVar

from msgspec import Struct

from frontier_assets.docket.crawl.page_text import PageText
from frontier_assets.docket.crawl.pages import WentHomeError, lacks_text, went_home
from frontier_assets.model import Cause, SourceError
from frontier_assets.net.browser import Drawing, draw
from frontier_assets.net.fetcher import Fetcher, Reply
from frontier_assets.readers.html.error_pages import ElsewhereError
from frontier_assets.readers.html.records import Listing
from frontier_assets.text.plain import shorten

_SCRIPT = re.compile(rb"(?i)<script")

T = TypeVar("T", bound=PageText | Listing)


class NeedsScriptError(SourceError):
    def __init__(self, what: str) -> None:
        super().__init__(Cause.EMPTY, f"a script draws its {what}, so it needs `browser: true`")


class PageReading(Struct, Generic[T], frozen=True):
    found: T
    reply: Reply  # what it was found in
    is_drawn: bool = False
    failures: dict[str, SourceError] = {}  # of the drawn page's requests
    not_drawn: SourceError | None = None  # why the page as served had to do

    @property
    def remarks(self) -> list[str]:
        said = [failed_request(url, error) for url, error in self.failures.items()]
        return [f"whatever its scripts add is not read ({self.not_drawn})"] if self.not_drawn else said


def read_or_draw(
    fetcher: Fetcher, served: Reply, read: Callable[[Reply], T], *, was_drawn: bool | None = None
) -> PageReading[T]:
    """`was_drawn` is None for a page that was never read. One that was drawn is drawn again, so that both compare."""
    if not ((fetcher.browser or was_drawn) and _SCRIPT.search(served.body)):
        return PageReading(read(served), served)
    plain, refusal = None, None
    try:
        plain = read(served)
    except SourceError as error:
        if not _may_be_a_shell(error):
            raise
        refusal = error
    if plain and is_enough(plain) and not (was_drawn and fetcher.browser):
        return PageReading(plain, served)
    if not fetcher.browser:
        raise NeedsScriptError("page")
    try:
        drawing = draw(fetcher, served, lambda reply: is_enough(read(reply)))
        found = _read_drawing(drawing, served, read)
    except SourceError as error:
        if plain and any(_substance(plain)) and not was_drawn and error.cause is not Cause.OUT_OF_TIME:
            return PageReading(plain, served, not_drawn=error)
        is_unable = error.cause is Cause.NEEDS_BROWSER
        raise (refusal if refusal and is_unable and was_drawn is False else error) from None
    if plain and not was_drawn and _substance(found) == _substance(plain):
        return PageReading(plain, served, failures=drawing.failures)
    return PageReading(found, drawing.reply, is_drawn=True, failures=drawing.failures)


def as_drawn(fetcher: Fetcher, served: Reply, is_whole: Callable[[Reply], bool]) -> tuple[Reply, list[str]]:
    """For a user who asks to see a page drawn, with remarks. A file, a challenge or an error stays as it was served."""
    try:
        is_whole(served)
    except SourceError as error:
        if not _may_be_a_shell(error):
            return served, []
    if not _SCRIPT.search(served.body):
        return served, []
    drawing = draw(fetcher, served, is_whole)
    return drawing.reply, [failed_request(url, error) for url, error in drawing.failures.items()]


def _may_be_a_shell(error: SourceError) -> bool:
    """A challenge is `BLOCKED`, and so is never run."""
    return error.cause in {Cause.EMPTY, Cause.RESTRUCTURED} and not isinstance(error, ElsewhereError)


def is_enough(found: PageText | Listing) -> bool:
    """Rows with no dates are likely a menu beside the place where the list will be."""
    if isinstance(found, PageText):
        return not lacks_text(found)
    return found.by_selector or 2 * sum(bool(row.published or row.deadline) for row in found.rows) > len(found.rows)


def _read_drawing(drawing: Drawing, served: Reply, read: Callable[[Reply], T]) -> T:
    """A page whose own request failed may say that it is empty or gone. The failure is the truth."""
    failed = next(((url, one) for url, one in drawing.failures.items() if one.cause is not Cause.MOVED), None)
    if went_home(served.url, drawing.reply.url) and not failed:
        raise WentHomeError
    try:
        found = read(drawing.reply)
        if not failed or any(_substance(found)):
            return found
    except NeedsScriptError:
        if not failed:
            raise SourceError(Cause.EMPTY, "even in a browser, its scripts draw nothing that can be read") from None
    except SourceError:
        if not failed:
            raise
    raise SourceError(failed[1].cause, failed_request(*failed), retry_after=failed[1].retry_after)


def _substance(found: PageText | Listing) -> tuple[object, ...]:
    if isinstance(found, Listing):
        return found.rows
    return found.body, found.attachments, [url for url, _ in found.pictures], found.frames


def failed_request(url: str, error: SourceError) -> str:
    return f"its script's request for {shorten(url, 100)} failed: {error}"
