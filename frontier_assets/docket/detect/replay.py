"""Reads two stored versions of a notice again, with today's readers and the same hints."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import date

from frontier_assets.docket.content import Content
from frontier_assets.docket.crawl.files import read_file
from frontier_assets.docket.crawl.pages import deadline_in, hints_for, links_in, read_page
from frontier_assets.model import SourceError
from frontier_assets.settings.boards import BoardSelectors


def needed_originals(old: Content, new: Content) -> Iterator[str]:
    yield from (page.sha256 for page in (*old.pages, *new.pages))
    kept = {file.sha256 for file in new.files} | {file.digest for file in new.files}
    yield from (file.sha256 for file in old.files if file.sha256 and kept.isdisjoint((file.sha256, file.digest)))


def replay(
    old: Content, new: Content, originals: Mapping[str, bytes], selectors: BoardSelectors, published: date | None
) -> tuple[Content, Content]:
    try:
        files = tuple(
            read_file(file.name, file.url, originals[file.sha256]) if file.sha256 and file.sha256 in originals else file
            for file in old.files
        )
        before, old_links = _read_again(replace(old, files=files), old, originals, selectors, published)
        after, new_links = _read_again(new, old, originals, selectors, published)
    except SourceError:  # today's reader cannot read what an earlier one could; in doubt, what was stored stands
        return old, new
    # A link that both pages hold was neither added nor removed, though only one reader may have followed it.
    overlooked = (old_links & new_links) - ({file.name for file in old.files} & {file.name for file in new.files})
    overlooked |= {file.name for file in old.files} - old_links - new_links if old.pages else set()
    kept = [tuple(file for file in side.files if file.name not in overlooked) for side in (before, after)]
    return replace(before, files=kept[0]), replace(after, files=kept[1])


def _read_again(
    stored: Content, old: Content, originals: Mapping[str, bytes], selectors: BoardSelectors, published: date | None
) -> tuple[Content, set[str]]:
    """The content as it reads today, and the names of the files that its pages link."""
    hints = hints_for(stored.title, selectors, old)
    notices = [read_page(page.url, originals[page.sha256], hints) for page in stored.pages]
    body = "\n".join(notice.body for notice in notices)
    title = notices[0].title if notices else stored.title
    shown = (notices[0].deadline if notices else None) or stored.heading_deadline
    stated = deadline_in(body, stored.files, published)
    content = replace(stored, title=title, body=body, text_deadline=stated, heading_deadline=shown)
    return content, {link.name for link in links_in(notices)}
