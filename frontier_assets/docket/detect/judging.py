"""Judges the queued sightings in order, and confirms each apparent change against the stored bytes."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from frontier_assets.docket.content import Content
from frontier_assets.docket.crawl.profiles import selectors_for
from frontier_assets.docket.detect import findings, sql
from frontier_assets.docket.detect.changes import AcceptedVersion, Change, SeenVersion, Verdict, accept, judge
from frontier_assets.docket.detect.replay import needed_originals, replay
from frontier_assets.docket.detect.site_template import template_lines, without
from frontier_assets.docket.detect.sql import QueuedSighting
from frontier_assets.docket.identity import address
from frontier_assets.docket.tracking import Presence
from frontier_assets.model import sha256
from frontier_assets.settings.boards import NoticesSource
from frontier_assets.store import evidence
from frontier_assets.store.run import Run

_REPLAYS_A_BATCH = 200

Accepted = dict[int, AcceptedVersion | None]  # by item; None takes it off the docket


@dataclass(frozen=True, slots=True)
class _Candidate:
    """A sighting that looks like a change, with the content before and after."""

    sighting: QueuedSighting
    verdict: Verdict
    old: Content
    new: Content


def judge_sightings(run: Run, sightings: list[QueuedSighting]) -> tuple[Accepted, list[tuple[Change, list[str]]]]:
    """The accepted versions that moved, and the changes, not yet numbered, each with its texts before and after."""
    contents = sql.contents(run.db, _versions_needed(sightings))
    accepted: Accepted = {}
    candidates = [found for sighting in sightings if (found := _judge(sighting, contents, accepted))]
    templates = _templates(sightings, contents) if candidates else {}
    changes: list[tuple[Change, list[str]]] = []
    for start in range(0, len(candidates), _REPLAYS_A_BATCH):
        changes += _confirm(run, candidates[start : start + _REPLAYS_A_BATCH], templates, accepted)
    return accepted, changes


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
        after, verdict = judge(before, seen if was_read else None)
    if after != before:
        accepted[sighting.item_id] = after
    if verdict is Verdict.NOTHING:
        return None
    return _Candidate(sighting, verdict, contents[(before or seen).version_id], contents[seen.version_id])


def _trusted_parts(content: Content) -> frozenset[str]:
    """A damaged file may be a bad download, so it is no proof of anything new until the next poll brings it again."""
    damaged = {file.digest for file in content.files if file.unreadable and file.unreadable.may_be_bad_download}
    return frozenset(content.digests) - damaged


def _templates(sightings: list[QueuedSighting], contents: Mapping[int, Content]) -> dict[tuple[str, str], set[str]]:
    """The lines that belong to the site and not to its notices, by source and board."""
    boards, templates = defaultdict(list), {}
    for one in sightings:
        if one.accepted and one.presence is Presence.READ:
            boards[one.source, one.tracked.board].append((one.accepted.version_id, one.version_id))
    for board, pairs in boards.items():
        changed = [(contents[old], contents[new]) for old, new in pairs if old in contents and new in contents]
        templates[board] = template_lines(changed, whole_board=len(changed) == len(pairs))
    return templates


def _versions_needed(sightings: list[QueuedSighting]) -> set[int]:
    """The versions of the items that may have changed. In a usual poll there are none, so no text is loaded."""
    unsettled = {one.item_id for one in sightings if one.presence is Presence.GONE or _differs_from_accepted(one)}
    return {it.version_id for one in sightings if one.item_id in unsettled for it in (one, one.accepted) if it}


def _differs_from_accepted(sighting: QueuedSighting) -> bool:
    if not sighting.accepted:
        return sighting.tracked.on_docket
    return not sighting.tracked.on_docket or sighting.accepted.withdrawn or sighting.accepted.digest != sighting.digest


def _confirm(
    run: Run, candidates: list[_Candidate], templates: Mapping[tuple[str, str], set[str]], accepted: Accepted
) -> Iterator[tuple[Change, list[str]]]:
    """Parse both versions again, so that a new reader or selector is never taken for the regulator's edit."""
    edits = [one for one in candidates if one.verdict.is_edit]
    originals = evidence.original_bytes(run.db, {key for one in edits for key in needed_originals(one.old, one.new)})
    for candidate in candidates:
        sighting, tracked, old, new = candidate.sighting, candidate.sighting.tracked, candidate.old, candidate.new
        if candidate.verdict.is_edit:
            if isinstance(source := run.settings.sources.get(sighting.source), NoticesSource):
                old, new = replay(old, new, originals, selectors_for(source, tracked.board), tracked.published)
            if version := accepted[sighting.item_id]:
                accepted[sighting.item_id] = replace(version, earlier=version.earlier | {old.digest, *old.digests})
        template = templates.get((sighting.source, tracked.board), set())
        if finding := findings.describe(candidate.verdict, without(template, old), without(template, new)):
            outcome = new.digest if candidate.verdict.is_edit else ""
            change = Change(
                item_id=sighting.item_id,
                version_id=sighting.version_id,
                source=sighting.source,
                title=new.title,
                url=tracked.url,
                deadline=new.deadline,
                finding=finding,
                fingerprint=sha256(f"{address(tracked.url)} {finding.kind} {outcome}")[:20],
                detected_at=run.now,
            )
            yield change, [new.title, new.text, old.title, old.text]
