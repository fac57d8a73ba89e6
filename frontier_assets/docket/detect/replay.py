"""Reads two stored versions of a notice again, with today's readers and the same hints.

What one reading fetched and the other only linked is left out of both, so that a better reader changes nothing.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import date

from msgspec import Struct
from msgspec.structs import replace

from frontier_assets.docket.content import Content, File
from frontier_assets.docket.crawl.files import read_file, read_linked_page
from frontier_assets.docket.crawl.pages import (
    ReadPage,
    deadline_in,
    frame_links,
    hints_for,
    lacks_text,
    links_in,
    read_page,
    text_in,
)
from frontier_assets.docket.identity import address, resembles
from frontier_assets.docket.tracking import FileLink
from frontier_assets.model import Cause, SourceError
from frontier_assets.readers.html.records import Hints
from frontier_assets.settings.boards import BoardSelectors


class _Side(Struct, frozen=True):
    stored: Content
    pages: Sequence[ReadPage]
    files: Sequence[File]  # under the names that today's reader gives them
    linked: set[str]  # the names of all that it links
    astray: set[str]  # of the files that were fetched from where today's reader would not look


def needed_originals(old: Content, new: Content) -> Iterator[str]:
    yield from (page.sha256 for page in (*old.pages, *new.pages))
    same = {file.sha256 for file in old.files} & {file.sha256 for file in new.files if not file.is_page}
    yield from (file.sha256 for file in (*old.files, *new.files) if file.sha256 and file.sha256 not in same)


def replay(
    old: Content, new: Content, originals: Mapping[str, bytes], selectors: BoardSelectors, published: date | None
) -> tuple[Content, Content]:
    try:
        new_pages = _read_pages(new, hints_for(new.title, selectors, old), originals)
        old_pages = _read_pages(old, hints_for(old.title, selectors, old), originals)
    except SourceError as error:
        if error.cause is Cause.OUT_OF_TIME:
            raise
        # Today's reader refuses what an earlier one stored. That stands, unless it never was the notice's text.
        return (old if resembles(old.body, new.body) else replace(old, pages=(), files=())), new
    if old.pages and new.pages and new.pages[0].is_drawn > old.pages[0].is_drawn and lacks_text(old_pages[0].notice):
        return replace(old, pages=(), files=()), new  # a browser shows its text for the first time
    before = _side(old, old_pages, new, originals)
    after = _side(new, _also_fetched_before(new_pages, old_pages), new, originals)
    in_both = {file.name for file in before.files} & {file.name for file in after.files}
    in_both -= before.astray - after.astray
    overlooked, linked = (before.linked & after.linked) - in_both, before.linked | after.linked
    all_fetched = all(file.sha256 for file in before.files)

    def content(side: _Side) -> Content:
        files = tuple(one for one in side.files if not side.pages or one.name in linked - overlooked)
        body, unsure = text_in(side.pages)
        first = side.pages[0].notice if side.pages else None
        return replace(
            side.stored,
            title=(first and first.title) or side.stored.title,
            body=body,
            unsure=unsure,
            files=files,
            text_deadline=deadline_in(body, files if all_fetched else (), published),
            heading_deadline=(first and first.deadline) or side.stored.heading_deadline,
        )

    return content(before), content(after)


def _read_pages(stored: Content, hints: Hints, originals: Mapping[str, bytes]) -> list[ReadPage]:
    return [
        ReadPage(page, read_page(page.url, originals[page.sha256], Hints() if page.is_frame else hints))
        for page in stored.pages
    ]


def _also_fetched_before(new: Sequence[ReadPage], old: Sequence[ReadPage]) -> list[ReadPage]:
    """The new pages, less the frames and later pages that the old ones led to in vain."""
    known, kept = {address(one.page.url) for one in old}, list(new)
    for is_frame in (True, False):
        olds, news = ([one for one in side if one.page.is_frame is is_frame] for side in (old, new))
        if is_frame:
            is_short = len(frame_links([one.notice for one in old])) > len(olds)
        else:
            is_short = bool(olds and (url := olds[-1].notice.next_url) and address(url) not in known)
        if is_short:
            ranked = sorted(news, key=lambda one: address(one.page.url) not in known)
            kept = [one for one in kept if one not in ranked[len(olds) :]]
    return kept


def _side(stored: Content, pages: Sequence[ReadPage], newest: Content, originals: Mapping[str, bytes]) -> _Side:
    notices = [one.notice for one in pages]
    links = [*links_in(notices, text_in(pages)[0]), *frame_links(notices)]
    files = []
    for stored_file in stored.files:
        name = next((link.name for link in links if address(link.url) == address(stored_file.url)), stored_file.name)
        file, offered = _read_again(replace(stored_file, name=name), newest, originals)
        files.append(file)
        links += offered
    addresses = {address(link.url) for link in links}
    astray = {file.name for file in files if address(file.url) not in addresses}
    return _Side(stored, pages, files, {link.name for link in links}, astray)


def _read_again(file: File, newest: Content, originals: Mapping[str, bytes]) -> tuple[File, list[FileLink]]:
    if not (file.sha256 and (data := originals.get(file.sha256))):  # the same bytes on both sides
        twin = next((one for one in newest.files if file.sha256 and one.sha256 == file.sha256), file)
        return replace(twin, name=file.name, url=file.url), []
    if not (file.is_page or any(one.is_page and address(one.url) == address(file.url) for one in newest.files)):
        return read_file(file.name, file.url, data), []
    with suppress(SourceError):
        return read_linked_page(file.name, file.url, data)
    return file, []
