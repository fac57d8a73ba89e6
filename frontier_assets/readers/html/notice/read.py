"""A notice's title, date, body and files, on any site."""

import re
from itertools import islice, takewhile

from selectolax.lexbor import LexborNode

from frontier_assets.model import Cause, SourceError
from frontier_assets.readers.blocks import Paragraph
from frontier_assets.readers.html import boilerplate, error_pages, markup, page_regions
from frontier_assets.readers.html.error_pages import GoneError
from frontier_assets.readers.html.notice import headline
from frontier_assets.readers.html.notice.body import BodyBuilder
from frontier_assets.readers.html.notice.file_links import FILE_NAME, attachments_in
from frontier_assets.readers.html.notice.main_text import find_labelled_files, find_main_text
from frontier_assets.readers.html.notice.outline import Box, Outliner, line_text
from frontier_assets.readers.html.notice.trimming import trimmed
from frontier_assets.readers.html.paging import next_part
from frontier_assets.readers.html.records import Attachment, Hints, Notice, Part, Picture, Role, Selectors
from frontier_assets.text.links import web_link
from frontier_assets.text.meaning import canonical
from frontier_assets.text.plain import one_line, printable, shorten

__all__ = ["Attachment", "GoneError", "Hints", "Notice", "Selectors", "read_notice"]

_SHORT = 200  # characters: no page that stands in for a notice says more
_BYLINE_LINES = 12
_PHRASE_END = re.compile("[，。；|\n]")


_NO_HINTS = Hints()


def read_notice(html: str, url: str, hints: Hints = _NO_HINTS) -> Notice:
    """Raises GoneError, or SourceError for a page that is blocked, empty, truncated or not a notice (restructured)."""
    source = markup.with_written_links(html, FILE_NAME)
    tree = markup.parse(markup.without_menus_above(hints.title, source))
    head, base = headline.read_head(tree), markup.base_url(tree, url)
    page = markup.visible_body(tree)
    selectors = hints.selectors

    chosen_title = next((node for node in markup.select(page, selectors.title) if node.text().strip()), None)
    heading = chosen_title or headline.find_title(page, head, hints.title)
    shown = heading.text() if heading else headline.stated_title(head)
    title = one_line(boilerplate.without_status(shown))

    outliner, chosen = Outliner(base), BodyBuilder()
    for node in _outermost(markup.select(page, selectors.body)):
        chosen.add_box(outliner.whole(node))
    by_selector = bool(chosen.lines or chosen.images or chosen.attachments)
    rest = outliner.after(heading) if heading else outliner.whole(page)
    found = find_main_text(rest, hints.previous)
    text = chosen if by_selector else found
    title, lines = trimmed(title, text.text(), hints.title or headline.stated_title(head))

    chosen_files = _selected_files(page, selectors.attachments, base)
    files = chosen_files or [*chosen.attachments, *found.attachments]
    if lines and not files and "附件" in source:
        files = find_labelled_files(Outliner(base).whole(page))
    chosen_day = page_regions.find_day(" ".join(node.text() for node in markup.select(page, selectors.date)))
    fits = {"title": chosen_title, "date": chosen_day, "body": by_selector, "attachments": chosen_files or not files}
    above = _above_body(rest, lines)
    notice = Notice(
        title=title if heading or not hints.title or headline.resembles(title, hints.title) else hints.title,
        published=chosen_day
        or headline.find_published(_byline(above, rest, lines) or headline.line_above(heading), page, head, url),
        parts=(
            *_with_roles(lines),
            *(Part(Picture(url), Role.EDGE) for url in _image_urls(text, base)),
            *(Part(file, Role.EDGE) for file in _distinct(files)),
        ),
        deadline=headline.deadline_field(above),
        next_url=next_part(html, page, url, base),
        stale_selectors=tuple(name for name, fit in fits.items() if getattr(selectors, name) and not fit),
    )
    if problem := _problem(notice, title, html, page, hints, has_heading=bool(heading) or by_selector):
        raise problem
    return notice


def _distinct(files: list[Attachment]) -> tuple[Attachment, ...]:
    by_url: dict[str, Attachment] = {}
    for file in files:
        by_url.setdefault(file.url, file)
    return tuple(by_url.values())


def _outermost(nodes: list[LexborNode]) -> list[LexborNode]:
    keys = {node.mem_id: node for node in nodes}
    return [node for node in keys.values() if not any(outer.mem_id in keys for outer in markup.ancestors(node))]


def _selected_files(page: LexborNode, selector: str | None, base: str) -> list[Attachment]:
    links = [link for node in markup.select(page, selector) for link in node.css("a,iframe,embed,object")]
    return attachments_in(links, base, every_link=True)


def _above_body(rest: Box, body: list[str]) -> list[str]:
    first = body[0] if body else None
    return list(takewhile(lambda text: text != first, map(line_text, rest.lines()[:_BYLINE_LINES])))


def _byline(above: list[str], rest: Box, body: list[str]) -> str:
    """The short lines under the title that are not the body, or else the last one that is only a date."""
    byline = " ".join(above)
    if page_regions.find_day(byline):
        return byline
    kept = set(body)
    others = (text for text in map(line_text, rest.lines()) if text not in kept)
    return " ".join(filter(boilerplate.is_filler, islice(others, _BYLINE_LINES)))


def _with_roles(lines: list[str]) -> list[Part]:
    sure = [at for at, line in enumerate(lines) if page_regions.is_surely_notice_text(line)]
    core = range(sure[0], sure[-1] + 1) if sure else ()
    return [Part(Paragraph(printable(line)), Role.CORE if at in core else Role.EDGE) for at, line in enumerate(lines)]


def _image_urls(text: BodyBuilder, base: str) -> tuple[str, ...]:
    urls = (web_link(image.attrs.sget("data-src") or image.attrs.sget("src"), base) for image in text.images)
    return tuple(dict.fromkeys(filter(None, urls)))


def _problem(
    notice: Notice, title: str, html: str, page: LexborNode, hints: Hints, *, has_heading: bool
) -> SourceError | None:
    """Why this is not the notice that was asked for."""
    is_same_text = _shares_text(notice.body, hints.previous)
    is_same_title = headline.resembles(title, hints.title)
    is_expected = is_same_text or is_same_title
    is_short = len(notice.body) < _SHORT and not notice.attachments
    if is_short and (refusal := _refusal(notice, title, page, is_expected)):
        return refusal
    if error_pages.is_cut_off(html) or (
        hints.previous and _stops_early(notice.body, hints.previous, html, is_same_text)
    ):
        return SourceError(Cause.TRUNCATED, "the page is cut off")
    if not (notice.body or notice.attachments or notice.images):
        return error_pages.scripted_refusal(html) or SourceError(Cause.EMPTY, "the page has no text, images or files")
    is_known = bool(hints.title or hints.previous)
    is_dated_document = len(title) > 7 and headline.names_document(title) and notice.published
    if is_same_text or (has_heading and (is_same_title or is_dated_document or not is_known)):
        return None
    linked = sum(len(link.text().strip()) for link in markup.parse(html).css("a"))
    is_mostly_links = 2 * linked > len(notice.body) + len(notice.attachments) * _SHORT
    is_other = is_mostly_links or (is_known and not is_same_title and (is_short or "。" not in notice.body))
    shown = shorten(title or notice.body, 60)
    return SourceError(Cause.RESTRUCTURED, f"another page stands in its place: “{shown}”") if is_other else None


def _refusal(notice: Notice, title: str, page: LexborNode, is_expected: bool) -> SourceError | None:
    """A short notice may itself be about captchas or withdrawals, so one with a document's title gets more credit."""
    if not headline.names_document(title):
        return error_pages.refusal(title, notice.body, *([] if is_expected or notice.body else [page.text()]))
    refusal = error_pages.refusal(notice.body)
    if isinstance(refusal, GoneError):
        return None if re.search("撤[回销]|废止|删除|下架|失效", title) else refusal
    return refusal if len(notice.body) < _SHORT / 4 and re.search("[您请]", notice.body) else None


def _shares_text(body: str, previous: str) -> bool:
    """Whether a good part of the opening phrases is still there."""
    if not previous or body == previous:
        return bool(previous)
    text = canonical(body)
    phrases = [phrase for phrase in map(canonical, _PHRASE_END.split(previous[:1000])) if len(phrase) > 3]
    return sum(phrase in text for phrase in phrases) * 3 > len(phrases)


def _stops_early(body: str, previous: str, html: str, is_same_text: bool) -> bool:
    """For a page with no closing tags to go by: whether it ends before the text it held, or within a line of it."""
    if error_pages.is_closed(html):
        return False
    if not is_same_text and "<html" in html[:500].lower() and not error_pages.ends_like_a_page(html):
        return True
    text, before = canonical(body), canonical(previous)
    if not text or text == before or not before.startswith(text):
        return False
    is_mid_line = canonical(body.rpartition("\n")[2]) not in map(canonical, previous.split("\n"))
    return is_mid_line or ("</p>" in html and not error_pages.ends_like_a_page(html))
