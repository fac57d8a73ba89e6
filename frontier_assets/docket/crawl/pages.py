"""Turns the bytes of a notice's pages into text and links. Polls and replays both read through here."""

import re
from collections.abc import Sequence
from datetime import date
from urllib.parse import urlsplit

from frontier_assets.docket.content import Content, File, asks_for_comments
from frontier_assets.docket.identity import address
from frontier_assets.docket.tracking import FileLink
from frontier_assets.readers.deadlines import find_deadline
from frontier_assets.readers.html.notice.read import Hints, Notice, Selectors, read_notice
from frontier_assets.settings.boards import BoardSelectors
from frontier_assets.text.decode import decode_page

# With less text than this, the notice is in its images or its first file.
_SHORT_BODY = 120
_HOME = re.compile(r"/*(?:(?:index|default|home)\.\w+)?")


def hints_for(title: str, selectors: BoardSelectors, previous: Content | None) -> Hints:
    chosen = Selectors(selectors.title, selectors.date, selectors.body, selectors.attachments)
    return Hints(title=title, selectors=chosen, previous=previous.body if previous else "")


def read_page(url: str, data: bytes, hints: Hints) -> Notice:
    return read_notice(decode_page(data), url, hints)


def links_in(notices: Sequence[Notice]) -> list[FileLink]:
    links = [FileLink(file.name, file.url) for notice in notices for file in notice.attachments]
    body = "".join(notice.body for notice in notices)
    lacks_its_draft = not links and any(asks_for_comments(notice.title) for notice in notices) and "第一条" not in body
    if len(body) < _SHORT_BODY or lacks_its_draft:
        images = (url for notice in notices for url in notice.images)
        links += [FileLink(f"image {number}", url) for number, url in enumerate(images, 1)]
    return list({link.url: link for link in links}.values())


def deadline_in(body: str, files: Sequence[File], published: date | None) -> date | None:
    in_file = files[0].text if files and len(body) < _SHORT_BODY else ""
    return find_deadline(body, published) or (find_deadline(in_file, published) if in_file else None)


def went_home(asked: str, reached: str) -> bool:
    """Many sites answer for a page that is gone with a redirect to their front page."""
    return asked != reached and _is_home(reached) and not _is_home(asked) and address(asked) != address(reached)


def _is_home(url: str) -> bool:
    parts = urlsplit(url)
    return bool(_HOME.fullmatch(parts.path)) and not parts.query
