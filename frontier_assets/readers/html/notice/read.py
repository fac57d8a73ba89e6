"""A notice's title, date, blocks and files, on any site."""

from collections.abc import Iterator
from itertools import groupby

from selectolax.lexbor import LexborNode

from frontier_assets.model import Cause, SourceError
from frontier_assets.readers.blocks import Paragraph, Table
from frontier_assets.readers.html import dates, error_pages, markup, words
from frontier_assets.readers.html.error_pages import GoneError
from frontier_assets.readers.html.links import Links
from frontier_assets.readers.html.notice import headline
from frontier_assets.readers.html.notice.body import Body, pairs
from frontier_assets.readers.html.notice.lines import Frame, Line, outline
from frontier_assets.readers.html.paging import next_part
from frontier_assets.readers.html.records import Attachment, Hints, Notice, Part, Picture, Role, Selectors, Skip, Unread
from frontier_assets.text.meaning import canonical
from frontier_assets.text.plain import one_line, printable, shorten

__all__ = ["Attachment", "GoneError", "Hints", "Notice", "Selectors", "read_notice"]

_SHORT = 200  # characters: no page that stands in for a notice says more
_PHRASE_ENDS = str.maketrans("，。；|", "\n\n\n\n")
_NO_HINTS = Hints()
_LINKED = (Attachment, Picture)


def read_notice(html: str, url: str, hints: Hints = _NO_HINTS) -> Notice:
    """Raises SourceError for a page that is not a notice: GoneError and ElsewhereError say where the notice went."""
    tree = markup.parse(markup.without_menus_above(hints.title, html))
    head, links, selectors = headline.read_head(tree), Links(html, tree, url), hints.selectors
    root = markup.visible_body(tree)
    page = outline([root], links, (hints.title, head.title or head.window_title))

    chosen_title = one_line(next(filter(str.strip, (node.text() for node in markup.select(root, selectors.title))), ""))
    heading = headline.find_title(page.lines, head, chosen_title or hints.title)
    title = one_line(words.without_status(chosen_title) or (heading.text if heading else head.stated_title))
    text = found = Body(page, heading, title, hints.previous)
    files = found.files()
    if selectors.body and (chosen := outline(_outermost(markup.select(root, selectors.body)), links)).lines:
        text = Body(chosen, None, title, whole=True)

    is_chosen = text is not found
    chosen_files = _selected_files(root, selectors.attachments, links)
    others = [file for listed in files.values() for file in listed]
    parts = _parts(text, {} if chosen_files else text.files() if is_chosen else files, chosen_files or others)
    chosen_day = dates.any_day(" ".join(node.text() for node in markup.select(root, selectors.date)))
    fits = {"title": chosen_title, "date": chosen_day, "body": is_chosen, "attachments": chosen_files or not others}
    kept = [text.lines[at] for at, role in text.roles.items() if role is not Role.SITE]
    embedded = dict.fromkeys(one for line in kept for one in line.embedded)
    is_unfilled = any(words.LOADING.search(line.text) for line in kept if len(line.text) < 40)
    byline, has_heading = found.byline(), bool(heading or chosen_title)
    notice = Notice(
        title=title if has_heading or not hints.title or headline.resembles(title, hints.title) else hints.title,
        published=chosen_day or headline.find_published(byline, found.margins(), page.lines, head, url),
        parts=parts,
        deadline=dates.closing_day(byline),
        frames=tuple(one.url for one in embedded if isinstance(one, Frame)),
        unread=(*(one for one in embedded if isinstance(one, Unread)), *[Unread(Skip.SCRIPT)] * is_unfilled),
        next_url=next_part(root, links),
        stale_selectors=tuple(name for name, fit in fits.items() if getattr(selectors, name) and not fit),
    )
    if problem := _why_not_the_notice(notice, title, root, links, hints, has_heading=has_heading or is_chosen):
        raise problem
    return notice


def _outermost(nodes: list[LexborNode]) -> list[LexborNode]:
    keys = {node.mem_id: node for node in nodes}
    return [node for node in keys.values() if not any(outer.mem_id in keys for outer in markup.ancestors(node))]


def _selected_files(root: LexborNode, selector: str | None, links: Links) -> list[Attachment]:
    nodes = (link for node in markup.select(root, selector) for link in node.css("a,iframe,embed,object"))
    return [file for link in nodes if (file := links.file(link, is_labelled=True))]


def _parts(body: Body, files: dict[int, list[Attachment]], others: list[Attachment]) -> tuple[Part, ...]:
    """The body's lines as parts. `files` are keyed by the line that links to them; `others` may stand anywhere."""
    parts: list[Part] = []
    lines, roles = body.lines, body.roles
    last = max((at for at, role in roles.items() if role is Role.CORE), default=-1)
    for (_, role, is_table), group in groupby(roles, lambda at: (lines[at].box, roles[at], bool(lines[at].cells))):
        run = list(group)
        parts += _tables([lines[at] for at in run], role) if is_table else ()
        for at in run:
            text = "" if is_table else printable(lines[at].text)
            text, stamp = _without_stamp(text) if at == last else (text, "")
            if text and not (at + 1 in files and words.FILES.fullmatch(text.rstrip("：:"))):
                parts.append(Part(Paragraph(text), role))
            if stamp:
                parts.append(Part(Paragraph(stamp), Role.SITE))
            if lines[at].embedded:
                parts += [Part(one, role) for one in lines[at].embedded if isinstance(one, Picture)]
                parts += [Part(file, Role.EDGE if role is Role.SITE else role) for file in files.get(at, ())]
    parts += [Part(file, Role.EDGE) for file in others]
    distinct: dict[str | int, Part] = {}
    for at, part in enumerate(parts):
        distinct.setdefault(part.block.url if isinstance(part.block, _LINKED) else at, part)
    return tuple(distinct.values())


def _tables(lines: list[Line], role: Role) -> Iterator[Part]:
    """At the edge, a counter or a status among labelled fields is set apart from them."""
    rows, counters = [], list[str]()
    for line in lines:
        cells = tuple(map(printable, line.cells))
        moving = [pair for pair in pairs(cells) if words.is_site_line(pair)] if role is Role.EDGE else []
        rows.append(tuple(cell for at, cell in enumerate(cells) if "：".join(cells[at - at % 2 :][:2]) not in moving))
        counters += moving
    yield Part(Table(tuple(rows)), role)
    yield from (Part(Paragraph(one_line(pair)), Role.SITE) for pair in counters)


def _without_stamp(text: str) -> tuple[str, str]:
    """Splits off a credit or counter that shares a line with the last sentence."""
    sentence, stop, rest = text.rpartition("。")
    return (sentence + stop, rest.strip()) if stop and words.is_site_line(rest) else (text, "")


def _why_not_the_notice(
    notice: Notice, title: str, root: LexborNode, links: Links, hints: Hints, *, has_heading: bool
) -> SourceError | None:
    """The error to raise if the page is not the notice that was asked for."""
    body, html = notice.body, links.html
    is_same_text, is_same_title = _shares_text(body, hints.previous), headline.resembles(title, hints.title)
    is_short = len(body) < _SHORT and not notice.attachments
    if is_short and (refusal := _refusal(body, title, root, is_expected=is_same_text or is_same_title)):
        return refusal
    if error_pages.is_cut_off(html) or (hints.previous and _stops_early(body, hints.previous, html, is_same_text)):
        return SourceError(Cause.TRUNCATED, "the page is cut off")
    is_empty = not (body or notice.attachments or notice.images or notice.unread or (notice.frames and has_heading))
    is_blank = is_short and not (has_heading and notice.published) and "第" not in body
    is_blank = is_blank and len(root.text(strip=True)) < _SHORT
    if (is_empty or is_blank) and (elsewhere := error_pages.elsewhere(root, links, by_frames=is_empty)):
        return elsewhere
    is_known = bool(hints.title or hints.previous)
    if is_empty and (is_same_title or not is_known or not root.css_first("a")):
        return error_pages.scripted_refusal(html) or SourceError(Cause.EMPTY, "the page has no text, images or files")
    if is_same_text or (has_heading and (is_same_title or not is_known)):
        return None
    # A row may well lead to a page with another title. It is a notice if it is laid out as one.
    is_prose = "。" in body and (not is_short or (has_heading and words.DOCUMENT.search(title)))
    is_laid_out = has_heading and (is_prose or (notice.published and len(title) > 7))
    linked = sum(len(link.text().strip()) for link in root.css("a"))
    is_mostly_text = 2 * linked <= len(body) + len(notice.attachments) * _SHORT
    if not is_empty and (is_laid_out or (is_mostly_text and (is_prose or is_same_title or not is_known))):
        return None
    return SourceError(Cause.RESTRUCTURED, f"another page stands in its place: “{shorten(title or body, 60)}”")


def _refusal(body: str, title: str, root: LexborNode, *, is_expected: bool) -> SourceError | None:
    """The error that a short page reports. One titled as a document may only be about captchas or withdrawals."""
    if not words.DOCUMENT.search(title):
        return error_pages.refusal(title, body, *([] if is_expected or body else [root.text()]))
    refusal = error_pages.refusal(body)
    if isinstance(refusal, GoneError):
        return None if any(word in title for word in ("撤", "废止", "删除", "下架", "失效")) else refusal
    return refusal if len(body) < _SHORT / 4 and ("您" in body or "请" in body) else None


def _shares_text(body: str, previous: str) -> bool:
    """Whether a good part of the opening phrases is still there."""
    if not previous or body == previous:
        return bool(previous)
    text = canonical(body)
    phrases = [one for one in map(canonical, previous[:1000].translate(_PHRASE_ENDS).split("\n")) if len(one) > 3]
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
