"""Turns a board's fetches into its result: entries for what is new or changed, and a sighting of each docket item."""

from collections.abc import Sequence
from datetime import date, datetime, time, timedelta

from msgspec import to_builtins
from msgspec.structs import replace

from frontier_assets.docket.content import Content
from frontier_assets.docket.crawl.boards import BoardListing
from frontier_assets.docket.crawl.fetches import NoticeFetch
from frontier_assets.docket.crawl.health import assess, gone_and_lost, is_wrong_list, not_read, remarks
from frontier_assets.docket.crawl.pages import reader_version
from frontier_assets.docket.crawl.profiles import selectors_hash
from frontier_assets.docket.tracking import OPEN_WITHOUT_DEADLINE, Presence, SightingFacts, TrackedNotice
from frontier_assets.model import BEIJING, Entry, ItemKind, Novelty, Original, PollResult, Sighting
from frontier_assets.readers.filing_numbers import is_filing_list

_FOLLOWED_AFTER_DEADLINE = timedelta(days=30)
_RECHECK_AFTER, _RETRY_AFTER = timedelta(days=28), timedelta(days=1)


def board_result(listing: BoardListing, fetches: Sequence[NoticeFetch]) -> PollResult:
    error, warnings = assess(listing, fetches)
    if is_wrong_list(listing, fetches):
        return PollResult(url=listing.board.url, error=error)
    gone, lost = gone_and_lost(listing, fetches)
    entries, sightings, followed = [], [], []
    for fetch in (one for one in fetches if one.stored or one.content):
        tracked = replace(_track(fetch), until=None) if fetch.key in lost else _track(fetch)
        changed = fetch.content is not None and (not fetch.stored or fetch.digest != fetch.stored.digest)
        if fetch.content and changed:
            entries.append(_entry(fetch, fetch.content, tracked))
        if tracked.on_docket and fetch.result:
            followed.append(fetch)
        same = fetch.stored is not None and tracked == fetch.stored.tracked
        if not same or (tracked.on_docket and fetch.result):
            presence = Presence.GONE if fetch.key in gone else _presence(fetch, changed)
            facts = SightingFacts(presence, None if same else tracked, fetch.result.doubt if fetch.result else None)
            sightings.append(Sighting(fetch.key, to_builtins(facts)))
    return PollResult(
        url=listing.board.url,
        entries=entries,
        sightings=sightings,
        error=error,
        validators=listing.validators,
        state=to_builtins(listing.state),
        warnings=[*listing.warnings, *warnings, *remarks(followed)],
        incidents=[*listing.incidents, *(f"lost when the site changed its addresses: {one}" for one in lost.values())],
    )


def _presence(fetch: NoticeFetch, changed: bool) -> Presence:
    row_is_all = fetch.row and fetch.content and (fetch.content.row_only or fetch.page_optional)
    return Presence.READ if fetch.content and (changed or row_is_all or not fetch.error) else Presence.UNKNOWN


def _track(fetch: NoticeFetch) -> TrackedNotice:
    """How the notice is followed from this poll on."""
    result, content = fetch.result, fetch.content
    before = fetch.stored.tracked if fetch.stored else TrackedNotice(key=fetch.key, url=fetch.url)
    is_eligible = fetch.standing_page or bool(content and content.consultation) or before.on_docket
    lacks_keyword = fetch.listing.board.docket == "keywords" and not (fetch.orphan or fetch.has_keyword)
    tracked = replace(
        before,
        url=fetch.url,
        board=before.board if fetch.orphan else fetch.listing.board.url,
        row_title=fetch.row.title if fetch.row else before.row_title,
        published=fetch.published,
        listed=fetch.on_first_page,
        on_docket_board=fetch.on_docket_board,
        on_docket=fetch.on_docket_board and is_eligible and not lacks_keyword,
        news=_is_news(fetch),
        has_keyword=fetch.has_keyword if fetch.keywords else before.has_keyword,
        keywords=fetch.keywords if fetch.row and content and is_eligible else before.keywords,
        unread=tuple(not_read(fetch)) if result else before.unread,
        places=result.places if result and result.places is not None else before.places,
        recheck_on=_recheck_on(fetch, before),
    )
    if not (result and content):
        # Until it has been read, it is not known whether it belongs on the docket.
        return replace(tracked, incomplete=True) if result and not tracked.on_docket else tracked
    incomplete = bool(result.file_failures) or (bool(result.error) and (content.row_only or not tracked.on_docket))
    if not (tracked.on_docket or incomplete or fetch.standing_page or tracked.recheck_on):
        return replace(tracked, incomplete=False, until=None, cache=None)
    cache = replace(result.cache, digest=fetch.digest, selectors=selectors_hash(fetch.selectors))
    cache = cache if result.error else replace(cache, reader=reader_version())
    return replace(tracked, incomplete=incomplete, until=_follow_until(fetch, content, tracked), cache=cache)


def _recheck_on(fetch: NoticeFetch, before: TrackedNotice) -> date | None:
    """Lists of filings are edited in place for years."""
    today, result, content = fetch.listing.today, fetch.result, fetch.content
    if not (result and content) or (before.recheck_on and not before.recheck_is_due(today)):
        return before.recheck_on
    if not (is_filing_list(content.body) or any(is_filing_list(file.text, file.name) for file in content.files)):
        return None
    failed = (result.error and not fetch.is_dead) or result.file_failures
    return today + (_RETRY_AFTER if failed else _RECHECK_AFTER)


def _follow_until(fetch: NoticeFetch, content: Content, tracked: TrackedNotice) -> date | None:
    if fetch.standing_page:
        return date.max
    if not tracked.on_docket:
        return None
    if content.deadline:
        return content.deadline + _FOLLOWED_AFTER_DEADLINE
    if tracked.until and not tracked.published:
        return tracked.until
    return (tracked.published or fetch.listing.today) + OPEN_WITHOUT_DEADLINE


def _is_news(fetch: NoticeFetch) -> bool:
    """Settled when a notice is first seen, and again if it comes to a docket board or turns into a consultation."""
    if fetch.standing_page or fetch.is_copy or fetch.was_overlooked:
        return False
    before = fetch.stored.tracked if fetch.stored else None
    if before and (not fetch.on_docket_board or (before.on_docket_board and not fetch.became_consultation)):
        return before.news
    return fetch.listing.is_news(fetch.row, fetch.published, fetch.content.deadline if fetch.content else None)


def _originals(content: Content) -> tuple[Original, ...]:
    pages = (
        Original(page.url, f"page-{number}{'-drawn' * page.is_drawn}.html", page.sha256)
        for number, page in enumerate(content.pages, 1)
    )
    return (*pages, *(Original(file.url, file.name, file.sha256) for file in content.files if file.sha256))


def _entry(fetch: NoticeFetch, content: Content, tracked: TrackedNotice) -> Entry:
    if fetch.stored:
        # A notice that was known only by its row may show a keyword once it is read.
        novelty = Novelty.ALWAYS if fetch.stored.tracked.incomplete and tracked.news else Novelty.USUAL
    else:
        novelty = Novelty.ALWAYS if tracked.news else Novelty.BACKLOG
    return Entry(
        kind=ItemKind.NOTICE,
        key=tracked.key,
        title=content.title,
        url=tracked.url,
        content=content.text,
        published_at=datetime.combine(tracked.published, time(), BEIJING) if tracked.published else None,
        details=content.details,
        content_hash=content.digest,
        originals=_originals(content),
        novelty=novelty,
        changes_are_news=fetch.standing_page and not tracked.on_docket,
    )
