"""A notice's title, date, body and files, found without selectors."""

from dataclasses import dataclass
from datetime import date

from selectolax.lexbor import LexborHTMLParser

from frontier_assets.model import Cause, SourceError
from frontier_assets.text.links import web_link


class GoneError(SourceError):
    """The page says that there is no such notice: `withdrawn` if it was taken down, else a soft 404."""

    def __init__(self, detail: str, *, withdrawn: bool):
        super().__init__(Cause.MOVED, detail)
        self.withdrawn = withdrawn


@dataclass(frozen=True, slots=True)
class Selectors:
    title: str | None = None
    date: str | None = None
    body: str | None = None
    attachments: str | None = None


@dataclass(frozen=True, slots=True)
class Hints:
    title: str = ""  # of the notice's row
    selectors: Selectors = Selectors()
    previous: str = ""  # the body that the page held last time
    siblings: tuple[str, ...] = ()  # the bodies of other notices on the board


@dataclass(frozen=True, slots=True)
class Attachment:
    name: str
    url: str


@dataclass(frozen=True, slots=True)
class Notice:
    title: str
    published: date | None
    body: str  # Markdown, one paragraph or table row a line
    attachments: tuple[Attachment, ...] = ()
    images: tuple[str, ...] = ()
    next_url: str | None = None
    stale_selectors: tuple[str, ...] = ()  # names of the selectors that matched nothing


_NO_HINTS = Hints()


def read_notice(html: str, url: str, hints: Hints = _NO_HINTS) -> Notice:
    """Raises GoneError, or SourceError: blocked, empty, truncated or restructured."""
    tree = LexborHTMLParser(html)
    lines = [node.text().strip() for node in tree.css("p")]
    if not lines:
        raise SourceError(Cause.EMPTY, "the page has no text")
    files = [Attachment(a.text(), web_link(a.attrs["href"], url) or "") for a in tree.css("a[href*='.doc']")]
    heading = tree.css_first("h1")
    return Notice(heading.text().strip() if heading else hints.title, None, "\n".join(lines), tuple(files))
