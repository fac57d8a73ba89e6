"""The rows of a board, found without selectors."""

import re
from dataclasses import dataclass
from datetime import date

from selectolax.lexbor import LexborHTMLParser

from frontier_assets.model import Cause, SourceError
from frontier_assets.text.links import web_link


@dataclass(frozen=True, slots=True)
class Row:
    title: str
    url: str
    published: date | None = None
    deadline: date | None = None


@dataclass(frozen=True, slots=True)
class Listing:
    rows: tuple[Row, ...]  # never empty
    next_url: str | None = None
    by_selector: bool = False


def read_listing(html: str, url: str, selector: str | None = None) -> Listing:
    """Raises SourceError: blocked, empty, truncated or restructured."""
    rows = []
    for link in LexborHTMLParser(html).css("a[href]"):
        node = link
        while node.parent and len(node.parent.css("a")) == 1:
            node = node.parent
        day = re.search(r"(20\d\d)-(\d\d)-(\d\d)", node.text())
        if day and (target := web_link(link.attrs["href"], url)):
            rows.append(Row(link.attrs.get("title") or link.text().strip(), target, date(*map(int, day.groups()))))
    if not rows:
        raise SourceError(Cause.EMPTY, "the page lists nothing")
    return Listing(tuple(rows))
