"""Walks the waiting sightings in order, and proves each apparent change against the stored bytes."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

from frontier_assets.docket.content import Content
from frontier_assets.docket.crawl import sql as notices_sql
from frontier_assets.docket.crawl.profiles import selectors_for
from frontier_assets.docket.crawl.replay import needed_originals, replay
from frontier_assets.docket.detect import findings
from frontier_assets.docket.detect.changes import Finding, Observed, Standing, Verdict, accept, judge
from frontier_assets.docket.detect.site_template import template_lines, without
from frontier_assets.docket.detect.sql import Seen
from frontier_assets.docket.tracking import Presence, Watch
from frontier_assets.settings.boards import NoticesSource
from frontier_assets.store import evidence
from frontier_assets.store.run import Run

_REPLAYS_A_BATCH = 200


@dataclass(frozen=True, slots=True)
class Event:
    seen: Seen
    watch: Watch
    old: Content
    new: Content
    finding: Finding


@dataclass
class Judged:
    """Only what differs from the store, by item."""

    watches: dict[int, Watch] = field(default_factory=dict)
    moves: dict[int, str] = field(default_factory=dict)
    standings: dict[int, Standing | None] = field(default_factory=dict)
    events: list[Event] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class _Suspect:
    seen: Seen
    watch: Watch
    old: Content
    new: Content
    verdict: Verdict


def judge_sightings(run: Run, sightings: list[Seen]) -> Judged:
    contents = notices_sql.contents(run.db, _versions_in_question(sightings))
    judged = Judged()
    suspects = [suspect for seen in sightings if (suspect := _judge(seen, contents, judged))]
    templates = _templates(sightings, contents) if suspects else {}
    for start in range(0, len(suspects), _REPLAYS_A_BATCH):
        judged.events += _proven(run, suspects[start : start + _REPLAYS_A_BATCH], templates, judged)
    judged.events.sort(key=lambda event: event.seen.id)
    return judged


def _judge(seen: Seen, contents: Mapping[int, Content], judged: Judged) -> _Suspect | None:
    if seen.facts.watch:
        judged.watches[seen.item_id] = seen.facts.watch
        if seen.watch and seen.watch.url != seen.facts.watch.url and seen.facts.watch.row_title:
            judged.moves[seen.item_id] = seen.facts.watch.url
    watch = judged.watches.get(seen.item_id, seen.watch)
    standing = judged.standings.get(seen.item_id, seen.standing)
    content = contents.get(seen.version_id)
    observed = Observed(seen.version_id, seen.digest, _sure_parts(content) if content else frozenset())
    if not (watch and watch.on_docket):
        if standing:
            judged.standings[seen.item_id] = None
    elif not standing:
        judged.standings[seen.item_id] = accept(observed)
        if watch.news and content:
            judged.events.append(Event(seen, watch, content, content, findings.NEW))
    elif _is_evidence(seen, watch):
        after, verdict = judge(standing, None if seen.facts.presence is Presence.GONE else observed)
        if after != standing:
            judged.standings[seen.item_id] = after
        if verdict is not Verdict.NOTHING:
            return _Suspect(seen, watch, contents[standing.version_id], contents[seen.version_id], verdict)
    return None


def _sure_parts(content: Content) -> frozenset[str]:
    """A damaged file may be a bad download, so it is no proof of anything new until the next poll brings it again."""
    damaged = {file.digest for file in content.files if file.unreadable and file.unreadable.startswith("damaged")}
    return frozenset(content.digests) - damaged


def _templates(sightings: list[Seen], contents: Mapping[int, Content]) -> dict[tuple[str, str], set[str]]:
    """By source and board."""
    boards = defaultdict(list)
    for seen in sightings:
        if seen.standing and seen.watch and seen.facts.presence is Presence.READ:
            boards[seen.source, seen.watch.board].append((seen.standing.version_id, seen.version_id))
    templates = {}
    for board, pairs in boards.items():
        changed = [(contents[old], contents[new]) for old, new in pairs if old in contents and new in contents]
        templates[board] = template_lines(changed, whole_board=len(changed) == len(pairs))
    return templates


def _versions_in_question(sightings: list[Seen]) -> set[int]:
    """Every version of the items for which something may have happened. In a usual poll there is none."""
    stirring = {
        seen.item_id
        for seen in sightings
        if seen.facts.presence is Presence.GONE or _is_unsettled(seen, seen.facts.watch or seen.watch)
    }
    chosen = [seen for seen in sightings if seen.item_id in stirring]
    return {seen.version_id for seen in chosen} | {seen.standing.version_id for seen in chosen if seen.standing}


def _is_unsettled(seen: Seen, watch: Watch | None) -> bool:
    on_docket = bool(watch and watch.on_docket)
    if not seen.standing:
        return on_docket
    return not on_docket or seen.standing.withdrawn or seen.standing.digest != seen.digest


def _is_evidence(seen: Seen, watch: Watch) -> bool:
    # When polls pile up unversioned, "unchanged" may speak of another version than the current one.
    current = bool(watch.memory and watch.memory.digest == seen.digest)
    return seen.facts.presence is Presence.GONE or (seen.facts.presence is Presence.READ and current)


def _proven(
    run: Run, suspects: list[_Suspect], templates: Mapping[tuple[str, str], set[str]], judged: Judged
) -> Iterator[Event]:
    """Read both sides again with today's reader and config, so that neither can pass for the regulator's edit."""
    needed = {digest for one in suspects for digest in needed_originals(one.old, one.new)}
    originals = evidence.original_bytes(run.db, needed)
    for suspect in suspects:
        seen, watch, old, new = suspect.seen, suspect.watch, suspect.old, suspect.new
        if suspect.verdict is Verdict.WITHDRAWN:
            yield Event(seen, watch, old, new, findings.WITHDRAWN)
            continue
        if isinstance(source := run.settings.sources.get(seen.source), NoticesSource):
            old, new = replay(old, new, originals, selectors_for(source, watch.board), watch.published)
        if standing := judged.standings[seen.item_id]:
            earlier = standing.earlier | {old.digest, *old.digests}
            judged.standings[seen.item_id] = replace(standing, earlier=earlier)
        template = templates.get((seen.source, watch.board), set())
        if finding := findings.describe(suspect.verdict, without(template, old), without(template, new)):
            yield Event(seen, watch, old, new, finding)
