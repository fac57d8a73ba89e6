"""Refuses a page that was read without trouble and yet is not the notice that it held last time."""

from frontier_assets.docket.content import Content
from frontier_assets.docket.moves import same_title
from frontier_assets.docket.tracking import resembles
from frontier_assets.model import Cause, SourceError
from frontier_assets.readers.html.error_pages import refusal
from frontier_assets.readers.html.page_regions import is_surely_notice_text
from frontier_assets.text.meaning import canonical
from frontier_assets.text.plain import shorten

_ONE_MESSAGE = 120
_ONE_PHRASE = 40
_SHORT_PAGE = 300


class StrayPageError(SourceError):
    """Some other page is where the notice was."""

    def __init__(self) -> None:
        super().__init__(Cause.RESTRUCTURED, "another page is in the notice's place")


def is_stranger(held: Content, found: Content) -> bool:
    return bool(held.pages) and held.body != found.body and not resembles(held.body, found.body)


def refuse_untitled(held: Content, found: Content, row_title: str, *, standing: bool) -> None:
    """A strange text passes if its title says that it is the same notice, or if it fills a standing page."""
    titled = same_title(found.title, held.title) or same_title(found.title, row_title)
    if not titled and (not standing or len(found.body) < _SHORT_PAGE):
        raise StrayPageError


def refuse_message(held: Content, found: Content, *, listed: bool) -> None:
    """Under the notice's own title, a site may print an error where the text was, or say that it is gone."""
    words = canonical(found.body)
    is_left_over = bool(words) and words in canonical(held.body)
    if is_left_over or not len(words) < _ONE_MESSAGE < len(held.body):
        return
    if error := refusal(found.body):
        raise error
    if words and not listed:
        raise StrayPageError
    if len(words) < _ONE_PHRASE and "附件" not in words and not is_surely_notice_text(words):
        says = f"says only “{shorten(found.body, 60)}”" if words else "has lost its text"
        raise SourceError(Cause.EMPTY, f"the page {says}")
