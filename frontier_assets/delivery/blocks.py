"""What a digest is made of. A subject's folder yields blocks, and `digest.stage.SECTIONS` says where they go."""

from collections.abc import Mapping, Sequence
from enum import IntEnum, auto
from typing import Any, NamedTuple, Self

from msgspec import Struct
from msgspec.structs import replace

from frontier_assets.model import Item, beijing_day
from frontier_assets.store.reports import Refs
from frontier_assets.text.plain import one_line


class Due(NamedTuple):
    """What the digest has yet to tell."""

    refs: Refs
    items: Sequence[Item]  # without repeated links, and without those that an earlier block lists
    repeats: Sequence[Item] = ()  # those left out because another source brought their link


class Clause(Struct, frozen=True):
    """Words quoted from a notice."""

    where: str  # the attachment and the article's number, as far as there are any
    text: str
    article: str | None = None  # its number alone, by which other articles cite it


class Layout(NamedTuple):
    """A macro that draws a list of rows. Both `<templates>.html.j2` and `<templates>.txt.j2` define it."""

    macro: str
    templates: str = "delivery/templates/blocks"


FULL = Layout("full")  # a paragraph for each ItemLine
BRIEF = Layout("brief")  # one line for each ItemLine
WARNING = Layout("warning")  # rows are sentences


class Priority(IntEnum):
    """What may lead a subject line, the most important first."""

    KEYWORD_CHANGE = auto()
    FINAL_RULE = auto()
    LAST_DAYS = auto()
    KEYWORD_IN_TITLE = auto()
    OTHER_CHANGE = auto()
    LAB_NEWS = auto()
    OTHER_REGULATION = auto()
    OTHER = auto()


class Headline(NamedTuple):
    priority: Priority
    text: str


class Block(Struct, frozen=True):
    """One list in a section. If the mail is too large, the last rows are counted and left to the attachment."""

    layout: Layout
    rows: Sequence[Any]
    heading: str = ""
    footnote: str = ""
    is_news: bool = True  # the subject line counts the rows
    options: Mapping[str, object] = {}  # further arguments of the macro
    noun: str = ""  # what the first screen counts the rows as
    headline: Headline | None = None  # the most important row, in a few words
    folded: str = ""  # a sentence that the mail has in place of the rows, which are then only in the full copy


class ItemLine(Struct, frozen=True, kw_only=True):
    """An item as the digest shows it."""

    item_id: int
    title: str
    url: str | None
    byline: str  # the source, date and reason, in small print
    tag: str = ""  # above the title: a lab's name, or "Updated"
    glossary_label: str | None = None
    translation: str = ""  # by the language model
    text: str = ""
    gist: str | None = None  # what the HTML mail shows in place of a long `text`
    clauses: Sequence[Clause] = ()
    command: str = ""

    @classmethod
    def of(cls, item: Item, byline: str, *, tag: str = "", text: str = "") -> Self:
        english = one_line(" — ".join(filter(None, (item.title_en, item.summary_en))))
        return cls(
            item_id=item.id, title=item.title, url=item.url, byline=byline, tag=tag, translation=english, text=text
        )

    @classmethod
    def of_notice(cls, item: Item, glossary_label: str | None, clauses: Sequence[Clause] = ()) -> Self:
        day = beijing_day(item.published_at).isoformat() if item.published_at else ""
        byline = " · ".join(filter(None, (item.source, day, ", ".join(item.placement.words[:4]))))
        line = cls.of(item, byline, tag="Updated" if item.version > 1 else "")
        return replace(line, glossary_label=glossary_label, clauses=clauses)
