"""Turns a board's visits into its reading: entries for what is new or changed, and a sighting of each docket item."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date, datetime, time

import msgspec

from frontier_assets.docket.content import Content
from frontier_assets.docket.crawl.boards import Survey
from frontier_assets.docket.crawl.health import assess, fates, is_impostor
from frontier_assets.docket.crawl.rounds import Stop
from frontier_assets.docket.crawl.visit import Visit, fingerprint
from frontier_assets.docket.tracking import Facts, Memory, Presence, Watch, address, watched_until
from frontier_assets.model import BEIJING, Entry, ItemKind, Novelty, PollResult, Sighting


def reading(survey: Survey, stops: Sequence[Stop]) -> PollResult:
    error, warnings = assess(survey, stops)
    if is_impostor(survey, stops):
        return PollResult(url=survey.board.url, error=error)
    gone, lost = fates(survey, stops)
    entries, sightings = [], []
    for stop in stops:
        known, content = stop.errand.known, stop.content
        if not (known or content):
            continue
        watch = _watch(stop, content)
        if watch.key in lost:
            watch = replace(watch, until=None)
        changed = content is not None and (not known or stop.digest != known.digest)
        if stop.visit and content and changed:
            entries.append(_entry(stop, stop.visit, content, watch))
        same = known is not None and watch == known.watch
        if not same or (watch.on_docket and stop.visit):
            facts = Facts(Presence.GONE if watch.key in gone else _presence(stop, changed), None if same else watch)
            sightings.append(Sighting(watch.key, msgspec.to_builtins(facts)))
    incidents = [f"lost when the site changed its addresses: {title}" for title in lost.values()]
    return PollResult(
        url=survey.board.url,
        entries=entries,
        sightings=sightings,
        error=error,
        validators=survey.validators,
        state=msgspec.to_builtins(survey.state),
        warnings=[*survey.warnings, *warnings],
        incidents=[*survey.incidents, *incidents],
    )


def _presence(stop: Stop, changed: bool) -> Presence:
    if not stop.content:
        return Presence.UNKNOWN
    row_is_all = stop.errand.row is not None and (stop.content.row_only or stop.errand.page_optional)
    return Presence.READ if changed or row_is_all or not stop.error else Presence.UNKNOWN


def _watch(stop: Stop, content: Content | None) -> Watch:
    errand, visit = stop.errand, stop.visit
    held = errand.known.watch if errand.known else None
    is_followed = errand.standing or bool(content and content.consultation) or bool(held and held.on_docket)
    watch = replace(
        held or Watch(key=address(errand.url), url=errand.url, board="", row_title="", published=None),
        url=errand.url,
        board=held.board if held and stop.orphan else stop.survey.board.url,
        row_title=errand.row.title if errand.row else held.row_title if held else "",
        published=stop.published,
        listed=stop.on_first_page,
        on_docket_board=stop.on_docket_board,
        on_docket=stop.on_docket_board and is_followed,
        news=_is_news(stop, content),
    )
    if not (visit and content):
        # Until it has been read, it is not known whether the docket wants it.
        return replace(watch, incomplete=True) if visit and not watch.on_docket else watch
    incomplete = bool(visit.file_failures) or (bool(visit.error) and (content.row_only or not watch.on_docket))
    if not (watch.on_docket or incomplete or errand.standing):
        return replace(watch, incomplete=False, until=None, memory=None)
    memory = Memory(
        digest=stop.digest,
        selectors=fingerprint(errand.selectors),
        validators=visit.validators,
        links=visit.links,
        by_selector=visit.by_selector,
    )
    return replace(watch, incomplete=incomplete, until=_until(stop, content, watch), memory=memory)


def _until(stop: Stop, content: Content, watch: Watch) -> date | None:
    if stop.errand.standing:
        return date.max
    if not watch.on_docket:
        return None
    if not (content.deadline or watch.published) and watch.until:
        return watch.until
    return watched_until(content.deadline, watch.published or stop.survey.horizon.today)


def _is_news(stop: Stop, content: Content | None) -> bool:
    """Settled when a notice is first seen, and again if it comes to a docket board or turns into a consultation."""
    errand = stop.errand
    if errand.standing or stop.is_copy:
        return False
    if errand.known:
        held = errand.known.watch
        if not stop.on_docket_board or (held.on_docket_board and not stop.turned_consultation):
            return held.news
    deadline = content.deadline if content else None
    return stop.survey.horizon.is_news(stop.published, deadline, from_below=errand.row in stop.survey.below_familiar)


def _entry(stop: Stop, visit: Visit, content: Content, watch: Watch) -> Entry:
    known = stop.errand.known
    if known:
        # A notice that was known only by its row may show a keyword once it is read.
        novelty = Novelty.ALWAYS if known.watch.incomplete and watch.news else Novelty.USUAL
    else:
        novelty = Novelty.ALWAYS if watch.news else Novelty.BACKLOG
    return Entry(
        kind=ItemKind.NOTICE,
        key=watch.key,
        title=content.title,
        url=watch.url,
        content=content.text,
        published_at=datetime.combine(watch.published, time(), BEIJING) if watch.published else None,
        details=content.details,
        content_hash=content.digest,
        originals=visit.originals,
        novelty=novelty,
        changes_are_news=stop.errand.standing and not watch.on_docket,
    )
