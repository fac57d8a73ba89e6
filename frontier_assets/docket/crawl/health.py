"""What a board's failed pages mean: a blind board, a dead link, a withdrawal, or a site that has moved."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date
from urllib.parse import urlsplit

from frontier_assets.docket.crawl.boards import BoardListing
from frontier_assets.docket.crawl.fetches import NoticeFetch
from frontier_assets.docket.identity import same_site
from frontier_assets.model import Cause, SourceError
from frontier_assets.readers.html.notice.read import GoneError
from frontier_assets.text.links import is_walled
from frontier_assets.text.plain import counted, shorten

_WARNINGS_SHOWN = 3
_REMARKS_SHOWN = 8
_SHUT_OUT = {Cause.BLOCKED, Cause.RATE_LIMITED, Cause.OUT_OF_TIME}


def assess(listing: BoardListing, fetches: Sequence[NoticeFetch]) -> tuple[SourceError | None, list[str]]:
    """The board's failure, if it has one, and warnings about what it can live with."""
    failed = [(fetch, error) for fetch in fetches if (error := _failure(fetch))]
    serious = failed if _mostly_fails(listing, fetches) else [one for one in failed if _fails_board(*one)]
    failure = listing.error
    if serious and not failure:
        fetch, error = serious[0]
        which = "" if fetch.standing_page else f" ({len(failed)} of its notices, such as {fetch.url})"
        failure = SourceError(error.cause, f"{error}{which}", retry_after=error.retry_after)
    warnings = [
        f"{'dead link' if fetch.is_dead else 'not read'}: {_name(fetch)} ({error})"
        for fetch, error in failed
        if fetch.row or not fetch.is_dead
    ]
    warnings += [f"{_name(fetch)}: {text}" for fetch in fetches if fetch.result for text in fetch.result.file_failures]
    if len(warnings) > _WARNINGS_SHOWN:
        warnings[_WARNINGS_SHOWN - 1 :] = [f"and {len(warnings) - _WARNINGS_SHOWN + 1} more pages or files not read"]
    return failure, warnings


def not_read(fetch: NoticeFetch) -> Iterator[str]:
    """What this fetch left unread, besides what the content says of its files."""
    if is_walled(fetch.url):
        yield "only its row is read, because WeChat and Zhihu are never fetched"
    elif fetch.error:
        yield f"its page is not read ({fetch.error})"
    elif fetch.result:
        yield from (*fetch.result.cache.unread, *fetch.result.file_failures)


def remarks(on_docket: Sequence[NoticeFetch]) -> list[str]:
    """A line for each thing on the docket that was not read, unless `assess` tells of it."""
    names = defaultdict(list)
    for fetch in (one for one in on_docket if one.result and not _failure(one)):
        assert fetch.result
        failures, of_files = fetch.result.file_failures, fetch.content.remarks() if fetch.content else ()
        if texts := [text for text in (*not_read(fetch), *of_files) if text not in failures]:
            more = f"; and {len(texts) - _WARNINGS_SHOWN} more" if texts[_WARNINGS_SHOWN:] else ""
            names["; ".join(texts[:_WARNINGS_SHOWN]) + more].append(_name(fetch))
    lines = [
        f"{first}{' and ' + counted(len(others), 'other') if others else ''}: {text}"
        for text, (first, *others) in names.items()
    ]
    if len(lines) > _REMARKS_SHOWN:
        rest = sum(map(len, list(names.values())[_REMARKS_SHOWN - 1 :]))
        lines[_REMARKS_SHOWN - 1 :] = [f"and {rest} more notices read in part; `frontier show` says what each lacks"]
    return lines


def gone_and_lost(listing: BoardListing, fetches: Sequence[NoticeFetch]) -> tuple[set[str], dict[str, str]]:
    """The keys of the notices that are gone, and the titles by key of those that were lost in a change of address."""
    if listing.error or not listing.state or _mostly_fails(listing, fetches):
        return set(), {}
    vanished = [fetch for fetch in fetches if fetch.stored and _has_vanished(listing, fetch)]
    if not vanished or not _site_changed_addresses(fetches):
        return {fetch.key for fetch in vanished}, {}
    # The old addresses died together. A notice was taken down only if it alone is missing from the new first page.
    was_listed = {fetch.key for fetch in vanished if fetch.stored and fetch.stored.tracked.listed and not fetch.orphan}
    gone = was_listed if len(was_listed) == 1 else set()
    return gone, {one.key: shorten(one.stored.title, 60) for one in vanished if one.stored and one.key not in gone}


def is_wrong_list(listing: BoardListing, fetches: Sequence[NoticeFetch]) -> bool:
    """The list shares nothing with what the board held, and its links lead nowhere: some other page was read as it."""
    all_unknown = not listing.baseline and not any(fetch.row and fetch.stored for fetch in fetches)
    return all_unknown and len(listing.rows) > 1 and _mostly_fails(listing, fetches)


def _failure(fetch: NoticeFetch) -> SourceError | None:
    return None if fetch.page_optional else fetch.error


def _mostly_fails(listing: BoardListing, fetches: Sequence[NoticeFetch]) -> bool:
    failures = sum(bool(fetch.row and fetch.on_first_page and _failure(fetch)) for fetch in fetches)
    return 2 * failures > len(listing.rows)


def _fails_board(fetch: NoticeFetch, error: SourceError) -> bool:
    """Whether this one failure could hide a change on the docket."""
    if fetch.standing_page:
        return True
    if fetch.orphan or fetch.is_dead or not same_site(fetch.url, fetch.listing.board.url):
        return False
    was_read = fetch.previous is not None and not fetch.previous.row_only
    return (was_read or error.cause in _SHUT_OUT) and (not fetch.stored or fetch.stored.tracked.on_docket)


def _has_vanished(listing: BoardListing, fetch: NoticeFetch) -> bool:
    error = fetch.error
    if isinstance(error, GoneError) and error.withdrawn and fetch.row:
        return True  # the page says so itself, though its row is still listed
    if fetch.row or not error or (fetch.orphan and not same_site(fetch.url, listing.board.url)):
        return False
    if not (fetch.page_optional or (fetch.previous and fetch.previous.row_only)):
        return fetch.is_dead
    # Its page proves nothing, so it is gone only if the list still reaches back past it.
    last = listing.rows[-1].published if listing.rows else date.min
    return not fetch.orphan and (listing.whole or bool(fetch.published and last and fetch.published > last))


def _site_changed_addresses(fetches: Sequence[NoticeFetch]) -> bool:
    """Most of the listed notices that we knew have a new path, or none is known and no old address works."""
    pairs = [(fetch.stored.tracked.url, fetch.url) for fetch in fetches if fetch.row and fetch.stored]
    moves = [urlsplit(old).path != urlsplit(new).path for old, new in pairs]
    if moves:
        return 2 * sum(moves) > len(moves)
    return not any(fetch.stored and fetch.result and not fetch.error for fetch in fetches)


def _name(fetch: NoticeFetch) -> str:
    return shorten(fetch.title or fetch.url, 40)
