"""Judges the queued sightings in order, and confirms each apparent change against the stored bytes."""

from collections.abc import Mapping

from msgspec import Struct
from msgspec.structs import replace

from frontier_assets.docket.content import Content
from frontier_assets.docket.crawl.profiles import selectors_for
from frontier_assets.docket.detect import sql
from frontier_assets.docket.detect.changes import (
    AcceptedVersion,
    Change,
    Finding,
    Kind,
    SeenVersion,
    Verdict,
    accept,
    judge,
)
from frontier_assets.docket.detect.replay import needed_originals, replay
from frontier_assets.docket.detect.sql import QueuedSighting
from frontier_assets.docket.detect.verdicts import Outcome, compare_readings
from frontier_assets.docket.identity import address
from frontier_assets.docket.tracking import Doubt, Presence
from frontier_assets.model import Cause, SourceError, sha256
from frontier_assets.settings.boards import NoticesSource
from frontier_assets.store import evidence
from frontier_assets.store.run import Run
from frontier_assets.workers import reason_for

_REPLAYS_A_BATCH = 200

Accepted = dict[int, AcceptedVersion | None]  # by item; None takes it off the docket


class _Candidate(Struct, frozen=True):
    """A sighting that looks like a change, with the content before and after."""

    sighting: QueuedSighting
    verdict: Verdict
    accepted: AcceptedVersion | None  # before this sighting
    old: Content
    new: Content


class Judgement(Struct):
    accepted: Accepted = {}  # those that moved
    changes: list[tuple[Change, list[str]]] = []  # not yet numbered; with their texts
    doubts: list[tuple[int, Doubt]] = []  # by item
    settled: list[tuple[int, Doubt]] = []  # doubts that proved to be changes


def judge_sightings(run: Run, sightings: list[QueuedSighting]) -> Judgement:
    contents = sql.contents(run.db, _versions_needed(sightings))
    judged = Judgement(doubts=[(one.item_id, one.doubt) for one in sightings if one.doubt and one.tracked.on_docket])
    candidates = [found for sighting in sightings if (found := _judge(sighting, contents, judged.accepted))]
    latest = {sighting.item_id: sighting for sighting in sightings}
    for start in range(0, len(candidates), _REPLAYS_A_BATCH):
        batch = candidates[start : start + _REPLAYS_A_BATCH]
        edits = [one for one in batch if one.verdict.is_edit]
        originals = evidence.original_bytes(
            run.db, {key for one in edits for key in needed_originals(one.old, one.new)}
        )
        for candidate in batch:
            _confirm(run, candidate, latest[candidate.sighting.item_id], originals, judged)
    return judged


def _judge(sighting: QueuedSighting, contents: Mapping[int, Content], accepted: Accepted) -> _Candidate | None:
    tracked, content = sighting.tracked, contents.get(sighting.version_id)
    before = accepted.get(sighting.item_id, sighting.accepted)
    seen = SeenVersion(sighting.version_id, sighting.digest, _trusted_parts(content) if content else frozenset())
    # When several polls are queued, one that found no change may have compared with an older version than this one.
    was_read = sighting.presence is Presence.READ and tracked.cache and tracked.cache.digest == sighting.digest
    after, verdict = before, Verdict.NOTHING
    if not tracked.on_docket:
        after = None
    elif not before:
        after, verdict = accept(seen), Verdict.NEW if tracked.news and content else Verdict.NOTHING
    elif was_read or sighting.presence is Presence.GONE:
        # A baseline is accepted by its digest alone. Its parts are worked out when there is something to compare.
        held = _trusted_parts(contents[before.version_id]) if content else frozenset()
        after, verdict = judge(replace(before, earlier=before.earlier | held), seen if was_read else None)
    if after != before:
        accepted[sighting.item_id] = after
    if verdict is Verdict.NOTHING:
        return None
    return _Candidate(sighting, verdict, before, contents[(before or seen).version_id], contents[seen.version_id])


def _trusted_parts(content: Content) -> frozenset[str]:
    """A damaged file may be a bad download, so it is no proof of anything new until the next poll brings it again."""
    damaged = {file.digest for file in content.files if file.unreadable and file.unreadable.may_be_bad_download}
    return frozenset(content.digests) - damaged


def _versions_needed(sightings: list[QueuedSighting]) -> set[int]:
    """The versions of the items that may have changed. A usual poll or a baseline has none, so no text is loaded."""
    first = {one.item_id: one.digest for one in reversed(sightings)}
    unsettled = {
        one.item_id
        for one in sightings
        if one.presence is Presence.GONE or one.digest != first[one.item_id] or _differs_from_accepted(one)
    }
    return {it.version_id for one in sightings if one.item_id in unsettled for it in (one, one.accepted) if it}


def _differs_from_accepted(sighting: QueuedSighting) -> bool:
    if not sighting.accepted:
        return sighting.tracked.on_docket and sighting.tracked.news
    return not sighting.tracked.on_docket or sighting.accepted.withdrawn or sighting.accepted.digest != sighting.digest


def _confirm(
    run: Run, candidate: _Candidate, latest: QueuedSighting, originals: Mapping[str, bytes], judged: Judgement
) -> None:
    """Parse both versions again, so that a new reader or selector is never taken for the regulator's edit."""
    sighting, verdict, old, new = candidate.sighting, candidate.verdict, candidate.old, candidate.new
    item_id, tracked, before = sighting.item_id, sighting.tracked, candidate.accepted
    source, places = run.settings.sources.get(sighting.source), latest.tracked.places
    has_held = sighting is not latest or (before is not None and before.pending == sighting.digest)
    try:
        if verdict.is_edit and isinstance(source, NoticesSource):
            old, new = replay(old, new, originals, selectors_for(source, tracked.board), tracked.published)
        outcome = compare_readings(verdict, old, new, stored=candidate.old, places=places, has_held=has_held)
    except Exception as error:  # one notice must neither stop the others' alerts nor lose its own
        if isinstance(error, OSError) or (isinstance(error, SourceError) and error.cause is Cause.OUT_OF_TIME):
            raise
        outcome = Outcome(Finding(kind=Kind.TEXT, summary=f"It differs, but the difference {reason_for(error)}"))
    if verdict.is_edit and (version := judged.accepted[item_id]):
        judged.accepted[item_id] = replace(version, earlier=version.earlier | {old.digest, *old.digests})
    judged.doubts += [(item_id, outcome.doubt)] if outcome.doubt else []
    if outcome.unconfirmed and outcome.finding:
        judged.settled.append((item_id, outcome.unconfirmed))
    elif outcome.unconfirmed and before:
        judged.doubts.append((item_id, outcome.unconfirmed))
        judged.accepted[item_id] = replace(before, pending=sighting.digest)
    if finding := outcome.finding:
        change = Change(
            item_id=item_id,
            version_id=sighting.version_id,
            source=sighting.source,
            title=new.title,
            url=tracked.url,
            deadline=new.deadline,
            finding=finding,
            fingerprint=sha256(f"{address(tracked.url)} {finding.kind} {new.digest if verdict.is_edit else ''}")[:20],
            detected_at=run.now,
        )
        judged.changes.append((change, [new.title, new.text, old.title, old.text]))
