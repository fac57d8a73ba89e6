"""What the page reader is told, and what it returns. All of it is pickled to and from workers."""

import re
from collections.abc import Iterable
from datetime import date
from enum import StrEnum
from functools import cached_property

from msgspec import Struct

from frontier_assets.readers.blocks import Block, text_of

_OPENS_MARKUP = re.compile(r"<(?=[A-Za-z/!?])")


class Selectors(Struct, frozen=True):
    title: str | None = None
    date: str | None = None
    body: str | None = None
    attachments: str | None = None


class Hints(Struct, frozen=True):
    """What the caller already knows of a notice, which helps to find it on its page."""

    title: str = ""  # of the notice's row
    selectors: Selectors = Selectors()
    previous: str = ""  # the body that the page held last time
    published: date | None = None  # by the notice's row


class Attachment(Struct, frozen=True):
    """A linked file, or the one in a player. Its address may lead to a download page first."""

    name: str
    url: str


class Picture(Struct, frozen=True):
    url: str


class Role(StrEnum):
    """A sure line is one that only a notice would have: a clause, a sentence of its text, a signature."""

    CORE = "core"  # from the first sure line to the last, whatever it looks like
    EDGE = "edge"  # before or after those, and taken for the notice's
    SITE = "site"  # before or after those, and taken for the site's: a counter, credit or button


class Part(Struct, frozen=True):
    block: Block | Picture | Attachment
    role: Role


class Skip(StrEnum):
    SCRIPT = "text that a script draws"
    MEDIA = "a video or sound"
    PICTURE = "a picture with no address"
    FILE = "a file with no address"


class Unread(Struct, frozen=True):
    """Something in a notice that neither the reader nor a further request can get at."""

    kind: Skip
    name: str = ""


class Notice(Struct, frozen=True, dict=True):
    title: str
    published: date | None
    parts: tuple[Part, ...]  # in the page's order
    deadline: date | None = None  # as shown in a field of its own
    frames: tuple[str, ...] = ()  # pages shown inside the text, to be fetched and read too
    unread: tuple[Unread, ...] = ()
    next_url: str | None = None
    stale_selectors: tuple[str, ...] = ()  # names of the selectors that matched nothing

    @cached_property
    def body(self) -> str:
        return body_of([part for part in self.parts if part.role is not Role.SITE])

    @property
    def attachments(self) -> tuple[Attachment, ...]:
        return tuple(part.block for part in self.parts if isinstance(part.block, Attachment))

    @property
    def images(self) -> tuple[str, ...]:
        kept = (part.block for part in self.parts if part.role is not Role.SITE)
        return tuple(block.url for block in kept if isinstance(block, Picture))


def body_of(parts: Iterable[Part]) -> str:
    """The paragraphs and tables as Markdown, one paragraph or row to a line."""
    text = text_of([part.block for part in parts if isinstance(part.block, Block)])
    # Full-width forms look the same, hash the same and are not markup.
    return _OPENS_MARKUP.sub("＜", text).replace("](", "]（").replace("]:", "]：")


class Row(Struct, frozen=True):
    title: str
    url: str
    published: date | None = None
    deadline: date | None = None


class Listing(Struct, frozen=True):
    """With no rows, one of `needs_script` and `says_empty` tells why."""

    rows: tuple[Row, ...]
    next_url: str | None = None
    by_selector: bool = False
    needs_script: bool = False  # a script draws the list
    says_empty: bool = False  # the board says that it has nothing
