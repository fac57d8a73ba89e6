"""What the crawler needs of one page of a notice. A worker makes it from the page's bytes, so few objects come back."""

from datetime import date

from msgspec import UNSET, Struct, UnsetType

from frontier_assets.readers.deadlines import find_deadline
from frontier_assets.readers.html.notice.read import read_notice
from frontier_assets.readers.html.records import Attachment, Hints, Picture, Role, Unread, body_of
from frontier_assets.text.decode import decode_page

_LONGEST_FIELD = 100  # characters
_MOST_FIELDS = 12


class PageText(Struct, frozen=True):
    """The fields without a comment are as in `Notice`."""

    title: str
    published: date | None
    deadline: date | None
    body: str  # with no blank line
    text_deadline: date | UnsetType | None  # in the body; UNSET if it was not looked for
    sure: tuple[int, int] | None  # the start and stop of the body's sure lines, if it has any
    site_fields: tuple[str, ...]  # labelled lines that the reader takes for the site's; one may yet be the notice's
    attachments: tuple[Attachment, ...]
    pictures: tuple[tuple[str, Role], ...]  # each address, and whether it stands within the text or at its edge
    frames: tuple[str, ...]
    unread: tuple[Unread, ...]
    next_url: str | None
    stale_selectors: tuple[str, ...]


def page_text(url: str, data: bytes, hints: Hints, *, with_deadline: bool = False) -> PageText:
    """`with_deadline` also looks for the deadline in a body that is new or has changed."""
    notice = read_notice(decode_page(data), url, hints)
    own = [part for part in notice.parts if part.role is not Role.SITE]
    core = [at for at, part in enumerate(own) if part.role is Role.CORE]
    start, stop = (core[0], core[-1] + 1) if core else (0, 0)
    spans = own[:start], own[start:stop], own[stop:], [part for part in notice.parts if part.role is Role.SITE]
    above, sure, below, sites = (list(filter(None, body_of(span).split("\n"))) if span else [] for span in spans)
    fields = [line for line in sites if len(line) < _LONGEST_FIELD and ("：" in line or ":" in line)]
    body = "\n".join((*above, *sure, *below))
    is_asked = with_deadline and body != hints.previous
    return PageText(
        title=notice.title,
        published=notice.published,
        deadline=notice.deadline,
        body=body,
        text_deadline=find_deadline(body, hints.published or notice.published) if is_asked else UNSET,
        sure=(len(above), len(above) + len(sure)) if core else None,
        site_fields=tuple(fields[:_MOST_FIELDS]),
        attachments=notice.attachments,
        pictures=tuple((part.block.url, part.role) for part in own if isinstance(part.block, Picture)),
        frames=notice.frames,
        unread=notice.unread,
        next_url=notice.next_url,
        stale_selectors=notice.stale_selectors,
    )
