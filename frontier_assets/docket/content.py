"""A notice's parts. A stored version has their words in its text, and their structure in its details."""

import re
from collections.abc import Iterator
from datetime import date
from functools import cached_property, lru_cache
from itertools import accumulate
from typing import Self

from msgspec import Struct, convert, json, to_builtins
from msgspec.structs import replace

from frontier_assets.model import Json, sha256
from frontier_assets.readers.documents.unreadable import Unreadable, UnreadPart
from frontier_assets.text.meaning import canonical
from frontier_assets.text.plain import one_line

_CONSULTATION = re.compile("[征徵](?:求|集|询|詢).*意[见見]")
_REPORT_ON_COMMENTS = re.compile(
    "(?:[征徵][求集询詢].*意[见見]|意[见見][征徵][求集])(?:稿|建[议議])?的?"
    "(?:.{0,4}(?:情[况況]|[结結]果|[采採][纳納])|反[馈饋](?:$|[说說]明|[报報]告|的?公[告示]))|意[见見].{0,4}[采採][纳納]情[况況]"
)
_QUOTED = re.compile(r"《[^《》]*》|\([^()]*\)")
_FILE_HEADING = "## 附件："
_NEXT_FILE = f"\n\n{_FILE_HEADING}"
_TITLES_KEPT = 512  # reading one notice asks about its title several times
_BLANK_LINES = re.compile(r"\n\n+")


class File(Struct, frozen=True, kw_only=True, dict=True):
    """An attachment, or an image that stands in for a notice's text."""

    name: str
    url: str
    sha256: str | None = None  # None when its bytes were not fetched
    text: str = ""
    unreadable: Unreadable | None = None
    unread: tuple[UnreadPart, ...] = ()  # what `text` leaves out
    is_page: bool = False  # a web page linked as an attachment
    unsure: tuple[int, ...] = ()  # for a page: as in `Content`

    @property
    def too_large(self) -> bool:
        return self.unreadable is Unreadable.TOO_LARGE_TO_FETCH

    @cached_property
    def digest(self) -> str:
        if self.sha256 is None:
            return sha256(f"unfetched {self.too_large} {canonical(self.name)}")
        return self.sha256 if self.unreadable else sha256(" ".join((canonical(self.text), *self.unread_digests)))

    @property
    def unread_digests(self) -> list[str]:
        return sorted(part.digest for part in self.unread)


class Page(Struct, frozen=True):
    """One web page of a notice. `sha256` names its stored bytes."""

    url: str
    sha256: str
    is_frame: bool = False
    is_drawn: bool = False  # the bytes are the page as a browser drew it


class Content(Struct, frozen=True, kw_only=True, dict=True):
    """One version of a notice."""

    title: str
    body: str = ""
    unsure: tuple[int, ...] = ()  # the numbers of the body's lines that lie before or after a page's sure ones
    files: tuple[File, ...] = ()
    pages: tuple[Page, ...] = ()
    consultation: bool = False
    deadline: date | None = None  # whichever of the next three moved last
    text_deadline: date | None = None
    heading_deadline: date | None = None
    row_deadline: date | None = None

    @classmethod
    def of(cls, title: str, text: str, details: str) -> Self:
        """Rebuild a stored version."""
        fields = json.decode(details)
        content = convert(fields | {"title": title}, cls)
        if counts := fields.get("line_counts"):
            lines, starts = text.split("\n"), accumulate((count + 2 for count in counts), initial=0)  # 2 for a heading
            body, *texts = ("\n".join(lines[at : at + count]) for at, count in zip(starts, counts, strict=False))
        else:  # versions stored under schema 8 have no counts, and no blank line within a part
            body, *texts = re.split(f"{_NEXT_FILE}.*\n?", text)
        files = tuple(replace(file, text=text) for file, text in zip(content.files, texts, strict=False))
        return replace(content, body=body, files=files)

    @property
    def text(self) -> str:
        """The body and every attachment, so that keywords and search see them all."""
        files = (file_section(file.name, _packed(file.text)) for file in self.files)
        return "\n\n".join((_packed(self.body), *files))

    @property
    def details(self) -> Json:
        details: Json = to_builtins(self)
        del details["title"], details["body"]
        for file in details["files"]:
            del file["text"]
        # Lines and not characters, because masking a secret changes the length of the stored text.
        parts = (self.body, *(file.text for file in self.files))
        return details | {"line_counts": [_packed(part).count("\n") + 1 for part in parts]}

    @property
    def row_only(self) -> bool:
        """Nothing but its row on the board has been read."""
        return not (self.pages or self.files)

    def remarks(self) -> Iterator[str]:
        """What was not read of its files. One that was not available is a failure of the fetch."""
        for file in self.files:
            if file.unreadable and file.unreadable is not Unreadable.NOT_AVAILABLE:
                watched = "so only its bytes are compared" if file.sha256 else "so it is not read"
                yield f"{file.name} is {file.unreadable}, {watched}"
            elif file.unread:
                more = f" (and {len(file.unread) - 1} more)" if file.unread[1:] else ""
                yield f"in {file.name}, {file.unread[0]}{more}"

    @cached_property
    def digests(self) -> tuple[str, ...]:
        """One hash for each part that can change alone. A file's name and position mean nothing."""
        words = sha256(f"{canonical(self.title)}\n{canonical(self.body)}")
        deadlines = [sha256(str(day)) for day in (self.heading_deadline, self.row_deadline) if day]
        return (words, *deadlines, *sorted({file.digest for file in self.files}))

    @property
    def digest(self) -> str:
        return sha256(" ".join(self.digests))


def file_section(name: str, text: str) -> str:
    """An attachment within a notice's text. A blank line goes before it."""
    return f"{_FILE_HEADING}{one_line(name)}\n{text}"


def named_parts(text: str) -> list[tuple[str, str]]:
    """The body, which has no name, and then each attachment of a `Content.text`."""
    body, *files = text.split(_NEXT_FILE)
    return [("", body), *(file.partition("\n")[::2] for file in files)]


@lru_cache(_TITLES_KEPT)
def asks_for_comments(title: str) -> bool:
    return bool(_CONSULTATION.search(canonical(title))) and not reports_on_comments(title)


@lru_cache(_TITLES_KEPT)
def reports_on_comments(title: str) -> bool:
    """Such as 关于《…》公开征求意见情况的反馈. It may repeat the deadline, but asks for nothing."""
    return bool(_REPORT_ON_COMMENTS.search(_QUOTED.sub("", canonical(title[:300]))))


def _packed(text: str) -> str:
    return _BLANK_LINES.sub("\n", text.strip())
