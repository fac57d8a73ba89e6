"""What GitHub and the model hubs share: typed lists in linked pages, Markdown cards, and the entry for an event."""

import html
import re
from datetime import datetime
from typing import Annotated, Any, TypeVar

from msgspec import Meta, Struct, ValidationError, convert

from frontier_assets.model import Cause, Entry, ItemKind, ReleaseDetails, ReleaseEvent, SourceError
from frontier_assets.net.fetcher import Fetcher, Reply
from frontier_assets.net.network import origin
from frontier_assets.text.plain import shorten

T = TypeVar("T")
Moment = Annotated[datetime, Meta(tz=True)]
_HEADER = re.compile(r"\A\s*---\r?\n.*?\n---[ \t]*(?:\r?\n|\Z)", re.S)
_DECORATION = re.compile(r"<!--.*?-->|!\[[^\[\]]*]\([^()]*\)|</?[A-Za-z][^<>]*>", re.S)
_LINK = re.compile(r"\[([^\[\]]*)]\([^()]*\)")
_SUMMARY_CHARACTERS = 200


class Project(Struct, frozen=True):
    """A repository or a model."""

    hub: str
    org: str
    name: str

    def __str__(self) -> str:
        return f"{self.org}/{self.name}"

    def entry(self, event: ReleaseEvent, ref: str | None = None, **fields: Any) -> Entry:
        """`ref` tells apart events of one kind in one project, as a tag does."""
        details = ReleaseDetails(event, self.hub, self.org, self.name, ref or self.name)
        return Entry(kind=ItemKind.RELEASE, details=details.as_json(), **fields)


def read_as(shape: type[T], reply: Reply) -> T:
    try:
        return convert(reply.json(), shape, strict=False)
    except ValidationError as error:
        raise SourceError(Cause.RESTRUCTURED, f"the reply has an unknown shape: {error}") from None


def next_page(fetcher: Fetcher, reply: Reply) -> str | None:
    """The token goes with every page, so a link that leaves the service is not followed."""
    url = fetcher.network.unmirrored(reply.next_page, reply.url) if reply.next_page else None
    if url and origin(url) != origin(reply.url):
        raise SourceError(Cause.REFUSED_ADDRESS, f"the next page is on another site, {origin(url)}")
    return url


def card_text(card: str) -> str:
    """What the card says: its words and its licence, without badges, tags and spacing."""
    header = _HEADER.match(card)
    licence = re.findall(r"(?m)^license(?:_name)?:.*", header[0]) if header else []
    body = _DECORATION.sub(" ", card[header.end() if header else 0 :])
    lines = (" ".join(line.split()) for line in [*licence, "", *body.splitlines()])
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()


def _prose(markdown: str) -> str:
    return html.unescape(re.sub(r"[*`]|^[#>\s-]+", "", _LINK.sub(r"\1", markdown)))


def first_sentences(text: str) -> str:
    """The opening of the first paragraph that is prose, and not a heading, a table or a list of links."""
    paragraphs = (_prose(block) for block in re.sub(r"(?m)^(?:#|(?:\d+\.|[-*]) \[.*\)$).*", "", text).split("\n\n"))
    prose = (block for block in paragraphs if len(block) >= 40 and "|" not in block and "license:" not in block)
    return shorten(next(prose, ""), _SUMMARY_CHARACTERS)


def what_changed(old: str, new: str) -> str:
    for label, text, other in (("Now says", new, old), ("No longer says", old, new)):
        kept = set(other.splitlines())
        if lines := [_prose(line) for line in text.splitlines() if line and line not in kept]:
            return shorten(f"{label}: {' '.join(lines)}", _SUMMARY_CHARACTERS)
    return ""
