"""Fetches one notice: its pages, then its files. Bytes that were seen before are not parsed again."""

import re
from collections.abc import Iterator, Sequence
from datetime import timedelta

from msgspec.structs import replace

from frontier_assets.docket.content import Content, asks_for_comments, reports_on_comments
from frontier_assets.docket.crawl.continuations import fetch_rest, is_file
from frontier_assets.docket.crawl.fetches import FetchResult, NoticeFetch, WrongPageError
from frontier_assets.docket.crawl.files import fetch_files, read_file
from frontier_assets.docket.crawl.json_notices import page_from_json
from frontier_assets.docket.crawl.page_text import PageText
from frontier_assets.docket.crawl.pages import (
    WentHomeError,
    deadline_in,
    follow,
    frame_links,
    hints_for,
    lacks_text,
    links_in,
    pictures_in,
    read_page,
    reader_version,
    text_in,
    went_home,
)
from frontier_assets.docket.crawl.profiles import selectors_hash
from frontier_assets.docket.crawl.scripts import NeedsScriptError, PageReading, failed_request, read_or_draw
from frontier_assets.docket.identity import address, resembles, same_site, same_title
from frontier_assets.docket.tracking import FetchCache
from frontier_assets.model import Cause, SourceError, Validators
from frontier_assets.net.fetcher import Reply
from frontier_assets.readers.html.error_pages import ElsewhereError, refusal
from frontier_assets.readers.html.records import Hints, Skip
from frontier_assets.readers.html.words import is_operative
from frontier_assets.sources.poll import Poll, as_source_error
from frontier_assets.text.decode import decode_page
from frontier_assets.text.links import is_walled
from frontier_assets.text.meaning import canonical
from frontier_assets.text.plain import counted, shorten

_TRUST_WHEN_RECHECKING = timedelta(days=90)  # the usual week would make every monthly request a full one
_ONE_PHRASE, _ONE_MESSAGE, _SHORT_PAGE = 40, 120, 300  # in characters


def fetch_notice(poll: Poll, fetch: NoticeFetch) -> FetchResult:
    """Never raises: a failure is the result's `error`."""
    cache = _valid_cache(fetch)
    if cache.lacks_text and poll.fetcher.browser:
        cache = replace(cache, validators=None)
    if fetch.is_recheck:
        poll = replace(poll, trust_validators_for=_TRUST_WHEN_RECHECKING)
    try:
        if is_walled(fetch.url):
            return FetchResult(_without_page(fetch))
        result = _download(poll, fetch, cache) or _download(poll, fetch, replace(cache, validators=None))
        assert result
        result.last_cache = cache if cache.reader else None
    except Exception as error:
        result = FetchResult(_without_page(fetch), cache, error=as_source_error(error))
    return result


def _valid_cache(fetch: NoticeFetch) -> FetchCache:
    stored = fetch.stored
    if not (stored and stored.content and (cache := stored.tracked.cache) and cache.digest == stored.digest):
        return FetchCache()
    if cache.reader != reader_version():
        return replace(cache, reader=0, validators=None, links=())
    if cache.selectors != selectors_hash(fetch.selectors):
        return replace(cache, reader=0, validators=None)
    if cache.validators and stored.tracked.url != fetch.url:
        return replace(cache, validators=Validators(body_hash=cache.validators.body_hash))
    return cache


def _download(poll: Poll, fetch: NoticeFetch, cache: FetchCache) -> FetchResult | None:
    """None if the notice changed but its page did not. The new version needs that page's bytes, so ask again."""
    previous = fetch.previous
    held = poll.trusted(cache.validators)
    reply = page_from_json(poll.fetcher, fetch.url, held) or poll.fetcher.get(
        fetch.url, validators=held, configured=fetch.standing_page
    )
    if went_home(fetch.url, reply.url):
        raise WentHomeError
    # At another address, the same bytes link other files.
    unchanged = reply.unchanged and fetch.stored and address(fetch.url) == address(fetch.stored.tracked.url)
    if unchanged and cache.digest:
        result = FetchResult(previous, replace(cache, validators=reply.validators))
    else:
        first = reply
        reply, result = follow(poll.fetcher.get, first, lambda one: _read(poll, fetch, one))
        _check_same_notice(fetch, result, cache)
        if reply is not first:  # an unchanged redirect says nothing of where it leads
            result.cache = replace(result.cache, validators=None)
    content = result.content
    assert content
    if content.pages:
        files = fetch_files(poll, reply.url, result, cache.links, previous.files if previous else ())
        content = replace(content, files=files)
    if previous and _says_the_same(content, previous, fetch):
        content = previous
    else:
        published = (fetch.row and fetch.row.published) or result.published
        page = result.first_page
        deadline = deadline_in(content.body, content.files, published, page.found if page else None)
        content = replace(content, text_deadline=deadline)
        if page:
            poll.downloads.add(page.reply)
    result.first_page = None
    content = result.content = _with_row(content, fetch)
    return None if unchanged and previous and content is not previous and content.digest != previous.digest else result


def _says_the_same(new: Content, old: Content, fetch: NoticeFetch) -> bool:
    if fetch.row and fetch.row.deadline not in {None, old.row_deadline}:
        return False
    first, second = ((one.title, one.heading_deadline, one.body, one.files) for one in (old, new))
    return first == second or replace(new, row_deadline=old.row_deadline).digest == old.digest


def _read(poll: Poll, fetch: NoticeFetch, first: Reply) -> FetchResult:
    if is_file(first):  # some rows link straight to a document
        title = fetch.title or fetch.url
        bare = Content(title=title, files=(read_file(title, first.url, first.body),))
        poll.downloads.add(first)
        return FetchResult(bare, FetchCache(validators=first.validators))
    hints = hints_for(fetch.title, fetch.selectors, fetch.previous, fetch.row.published if fetch.row else None)
    was_drawn = fetch.previous.pages[0].is_drawn if fetch.previous and fetch.previous.pages else None
    page = read_or_draw(poll.fetcher, first, lambda one: _read_first_page(fetch, one, hints), was_drawn=was_drawn)
    notice = page.found
    pages = fetch_rest(poll, page.reply, notice, hints, fetch.previous, is_drawn=page.is_drawn)
    notices, (body, unsure) = [one.notice for one in pages.read], text_in(pages.read)
    content = Content(
        title=notice.title or fetch.title,
        body=body,
        unsure=unsure,
        pages=tuple(one.page for one in pages.read),
        heading_deadline=notice.deadline or (fetch.previous.heading_deadline if fetch.previous else None),
    )
    is_followed = fetch.standing_page or any(map(asks_for_comments, (content.title, fetch.title)))
    links = links_in(notices, body, is_followed=is_followed and fetch.on_docket_board)
    links += [link for link in frame_links(notices) if link.url in pages.framed_files]
    _check_drawn_whole(fetch, page, body, len(links))
    cache = FetchCache(
        # An unchanged first page says nothing of the rest.
        validators=None if notice.frames or notice.next_url or page.is_drawn else first.validators,
        links=tuple(links),
        by_selector=bool(fetch.selectors.body) and "body" not in notice.stale_selectors,
        site_fields=notice.site_fields,
        unread=(
            *page.remarks,
            *pages.unread,
            *_skipped(notices, {link.url for link in links}, has_browser=poll.fetcher.browser),
        ),
        lacks_text=lacks_text(notice),
        failed_requests=tuple(page.failures),
    )
    return FetchResult(content, cache, notice.published, page)


def _check_drawn_whole(fetch: NoticeFetch, page: PageReading[PageText], body: str, links: int) -> None:
    """Raise if text may be missing because a script's request failed, since that would look like a change."""
    old, last = fetch.previous, fetch.stored.tracked.cache if fetch.stored else None
    has_lost = old is not None and (len(body) < len(old.body) or links < len(old.files))
    for url, error in page.failures.items() if page.is_drawn else ():
        # At first sight there is nothing to compare with, so the site gets until the next poll.
        may_mend = error.cause not in {Cause.MOVED, Cause.REFUSED_ADDRESS} and same_site(url, page.reply.url)
        if (has_lost and url not in (last.failed_requests if last else ())) or (may_mend and fetch.row and not old):
            raise SourceError(Cause.TRUNCATED, failed_request(url, error))


def _skipped(notices: Sequence[PageText], fetched: set[str], *, has_browser: bool) -> Iterator[str]:
    kinds = (f"{one.kind} ({shorten(one.name, 60)})" if one.name else one.kind for it in notices for one in it.unread)
    for kind in dict.fromkeys(kinds):
        yield f"{kind} is not read" + (" without `browser: true`" if kind == Skip.SCRIPT and not has_browser else "")
    if pictures := {url for url, _ in pictures_in(notices)} - fetched:
        yield f"{counted(len(pictures), 'picture')} beside its text {'are' if len(pictures) > 1 else 'is'} not watched"


def _read_first_page(fetch: NoticeFetch, reply: Reply, hints: Hints) -> PageText:
    if fetch.page_optional and not _mentions_title(fetch, reply):
        raise NeedsScriptError("page")
    try:
        return read_page(reply.url, reply.body, hints, with_deadline=True)
    except ElsewhereError:
        raise
    except SourceError as error:
        is_other = error.cause is Cause.RESTRUCTURED and not _mentions_title(fetch, reply)
        led_away = error.cause in {Cause.RESTRUCTURED, Cause.EMPTY} and address(reply.url) != address(fetch.url)
        if is_other or led_away:
            raise WrongPageError from None
        if error.cause is not Cause.RESTRUCTURED:
            raise
        # Under another title, it is still the notice if its text names the rule that its row does.
        notice = read_page(reply.url, reply.body, replace(hints, title=""))
        if _subject(fetch.title) not in canonical(notice.body) or "。" not in notice.body:
            raise
        return notice


def _mentions_title(fetch: NoticeFetch, reply: Reply) -> bool:
    return _subject(fetch.title) in canonical(decode_page(reply.body))


def _subject(title: str) -> str:
    """The name of the rule that a title quotes, without any bracketed status, or else the title."""
    quoted = re.search("《([^《》(]+)", canonical(title))
    return quoted[1] if quoted else canonical(title)


def _check_same_notice(fetch: NoticeFetch, result: FetchResult, cache: FetchCache) -> None:
    """Raise if a text that is nothing like the stored one is another page or an error message, and not a rewrite."""
    old, new = fetch.previous, result.content
    if not (old and new and old.pages) or old.body == new.body or resembles(old.body, new.body):
        return
    if cache.by_selector and fetch.selectors.body and not result.cache.by_selector:
        raise SourceError(Cause.RESTRUCTURED, "the body selector matches nothing, and the text found without it is new")
    keeps_title = same_title(new.title, old.title) or same_title(new.title, fetch.title)
    if not keeps_title and not (fetch.standing_page and len(new.body) >= _SHORT_PAGE):
        raise WrongPageError
    # Under the notice's own title, a site may print an error where the text was, or say that it is gone.
    words = canonical(new.body)
    has_new_file = not {link.name for link in result.cache.links} <= {file.name for file in old.files}
    if has_new_file or (words and words in canonical(old.body)) or not len(words) < _ONE_MESSAGE < len(old.body):
        return
    if error := refusal(new.body):
        raise error
    if words and not (fetch.standing_page or fetch.row):
        raise WrongPageError
    if len(words) < _ONE_PHRASE and "附件" not in words and not is_operative(words):
        says = f"says only “{shorten(new.body, 60)}”" if words else "has lost its text"
        raise SourceError(Cause.EMPTY, f"the page {says}")


def _without_page(fetch: NoticeFetch) -> Content | None:
    """What is known of a notice whose page cannot be read: its stored content, or else its row."""
    previous = fetch.previous
    if previous and not (previous.row_only and fetch.row and not same_title(previous.title, fetch.title)):
        return _with_row(previous, fetch)
    return _with_row(Content(title=fetch.title), fetch) if fetch.row and (previous or not fetch.stored) else None


def _with_row(content: Content, fetch: NoticeFetch) -> Content:
    """Add the row's deadline, then settle which deadline holds and whether this is a consultation."""
    old = fetch.previous or Content(title="")
    row_deadline = (fetch.row and fetch.row.deadline) or old.row_deadline
    if content is old and row_deadline == old.row_deadline and old.consultation:
        return old
    shown = ((old.heading_deadline, content.heading_deadline), (old.row_deadline, row_deadline))
    moved = next((after for before, after in shown if before and after != before), None)
    latest = content.text_deadline if content.text_deadline != old.text_deadline else moved or old.deadline
    deadline = latest or content.heading_deadline or row_deadline
    consultation = bool(deadline) or asks_for_comments(content.title) or asks_for_comments(fetch.title)
    if reports_on_comments(content.title) or reports_on_comments(fetch.title):
        consultation, deadline = False, None
    return replace(content, row_deadline=row_deadline, deadline=deadline, consultation=consultation)
