"""What a board's failed pages mean: a blind board, a dead link, a withdrawal, or a site that has moved."""

from collections.abc import Sequence
from urllib.parse import urlsplit

from frontier_assets.docket.crawl.boards import Survey
from frontier_assets.docket.crawl.rounds import Stop, same_site
from frontier_assets.model import Cause, SourceError
from frontier_assets.readers.html.notice.read import GoneError
from frontier_assets.text.plain import shorten

_WARNINGS_SHOWN = 3
_SHUT_OUT = {Cause.BLOCKED, Cause.RATE_LIMITED, Cause.OUT_OF_TIME}


def assess(survey: Survey, stops: Sequence[Stop]) -> tuple[SourceError | None, list[str]]:
    """The board's failure, if it has one, and warnings about what it can live with."""
    failed = [(stop, error) for stop in stops if (error := _failure(stop))]
    blinding = failed if _mostly_fails(survey, stops) else [one for one in failed if _blinds(*one)]
    failure = survey.error
    if blinding and not failure:
        stop, error = blinding[0]
        which = "" if stop.errand.standing else f" ({len(failed)} of its notices, such as {stop.errand.url})"
        failure = SourceError(error.cause, f"{error}{which}", retry_after=error.retry_after)
    warnings = [
        f"{'dead link' if stop.is_dead else 'not read'}: {_name(stop)} ({error})"
        for stop, error in failed
        if stop.errand.row or not stop.is_dead
    ]
    warnings += [f"{_name(stop)}: {text}" for stop in stops if stop.visit for text in stop.visit.file_failures]
    if len(warnings) > _WARNINGS_SHOWN:
        warnings[_WARNINGS_SHOWN - 1 :] = [f"and {len(warnings) - _WARNINGS_SHOWN + 1} more pages or files not read"]
    return failure, warnings


def fates(survey: Survey, stops: Sequence[Stop]) -> tuple[set[str], dict[str, str]]:
    """The keys of the notices that are gone, and the titles by key of those that were lost in a change of address."""
    if survey.error or not survey.rows or _mostly_fails(survey, stops):
        return set(), {}
    vanished = [(stop, known) for stop in stops if (known := stop.errand.known) and _has_vanished(survey, stop)]
    if not vanished or not _is_readdressed(stops):
        return {known.watch.key for _, known in vanished}, {}
    # Old addresses died together. Only a notice that alone is missing from the new first page was taken down.
    from_first_page = [known.watch.key for stop, known in vanished if known.watch.listed and not stop.orphan]
    gone = set(from_first_page) if len(from_first_page) == 1 else set()
    return gone, {known.watch.key: shorten(known.title, 60) for _, known in vanished if known.watch.key not in gone}


def is_impostor(survey: Survey, stops: Sequence[Stop]) -> bool:
    """The list shares nothing with what the board held, and its links lead nowhere: some other page was read as it."""
    is_stranger = not survey.horizon.baseline and not any(stop.errand.row and stop.errand.known for stop in stops)
    return is_stranger and len(survey.rows) > 1 and _mostly_fails(survey, stops)


def _failure(stop: Stop) -> SourceError | None:
    return None if stop.errand.page_optional else stop.error


def _mostly_fails(survey: Survey, stops: Sequence[Stop]) -> bool:
    failures = sum(bool(stop.errand.row and stop.on_first_page and _failure(stop)) for stop in stops)
    return 2 * failures > len(survey.rows)


def _blinds(stop: Stop, error: SourceError) -> bool:
    if stop.errand.standing:
        return True
    if stop.orphan or stop.is_dead or not same_site(stop.errand.url, stop.survey.board.url):
        return False
    known = stop.errand.known
    if known and known.watch.on_docket and known.content and not known.content.row_only:
        return True
    return error.cause in _SHUT_OUT and (not known or known.watch.on_docket)


def _has_vanished(survey: Survey, stop: Stop) -> bool:
    errand, error = stop.errand, stop.error
    if isinstance(error, GoneError) and error.withdrawn and errand.row:
        return True  # the page's own word outweighs a row that was left behind
    if errand.row or not error or (stop.orphan and not same_site(errand.url, survey.board.url)):
        return False
    if not (errand.page_optional or (errand.held and errand.held.row_only)):
        return stop.is_dead
    # Its page proves nothing, so it is gone only if the list still reaches back past it.
    last = survey.rows[-1].published
    return not stop.orphan and (survey.whole or bool(stop.published and last and stop.published > last))


def _is_readdressed(stops: Sequence[Stop]) -> bool:
    """Most of the listed notices that we knew have a new path, or none is known and no old address works."""
    moves = [
        urlsplit(known.watch.url).path != urlsplit(stop.errand.url).path
        for stop in stops
        if stop.errand.row and (known := stop.errand.known)
    ]
    if moves:
        return 2 * sum(moves) > len(moves)
    return not any(stop.errand.known and stop.visit and not stop.error for stop in stops)


def _name(stop: Stop) -> str:
    return shorten(stop.errand.title or stop.errand.url, 40)
