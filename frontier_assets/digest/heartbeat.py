"""The digest's last section: each source's health and count, and whatever went wrong since the last digest."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from msgspec import Struct, json

from frontier_assets.delivery.blocks import WARNING, Block, Layout
from frontier_assets.enrich.stage import model_warnings
from frontier_assets.ingest.health import SourceHealth, judge
from frontier_assets.ingest.recognise import STILL_NEWS, scan_remarks
from frontier_assets.ingest.sql import subscriptions
from frontier_assets.model import Category, Cause
from frontier_assets.settings import DELIVERY_SOURCES
from frontier_assets.store import integrity
from frontier_assets.store.database import stamp
from frontier_assets.store.recognised import COUNT_WAITING
from frontier_assets.store.run import Run
from frontier_assets.text.plain import counted, shorten

_REMARKS = Layout("remarks")  # rows are pairs of a name and a sentence
_STAGE = "stage:"  # before a stage's name in source_runs
_VITAL_STAGES = ("raw", "normalized", "versioned", "classified", "docket_changes")
_SET_ASIDE_NAMED = 5
_SET_ASIDE_NAMED_FOR = timedelta(days=7)
_STILL_FAILING = timedelta(hours=1)
_LAST_DIGEST = "coalesce((SELECT {} FROM digests WHERE NOT carried_over ORDER BY last_run_id DESC LIMIT 1), 0)"


class SourceStatus(Struct, frozen=True):
    name: str
    trouble: str | None
    count: int = 0  # of new or changed items

    def __str__(self) -> str:
        return f"{self.name} ✗ {self.trouble}" if self.trouble else f"{self.name} ✓ ({self.count})"


class Heartbeat(NamedTuple):
    statuses: list[SourceStatus]
    blind: list[SourceStatus]  # failures that may hide regulation; the subject and the top of the mail name them
    blocks: list[Block]


class _SourceRun(Struct, frozen=True):
    """A row of source_runs: a poll, send or stage that failed or left a remark."""

    source: str
    run_at: datetime
    error: str | None
    error_kind: str | None
    incidents: list[str]


class _SetAside(NamedTuple):
    source: str | None
    label: str
    reason: str


class _Activity(Struct, frozen=True):
    """What has happened since the last digest that arrived."""

    counts: dict[str, int]  # of new or changed items, by source
    runs: list[_SourceRun]
    set_aside: list[_SetAside]  # lately, even if before that digest
    unread_scans: int  # notices that wait for OCR


def source_health(run: Run) -> list[SourceHealth]:
    feeds = subscriptions.health(run.db)
    return [judge(name, feeds[name], source.ttl, run.now) for name, source in run.settings.sources.items()]


def record_stage_failure(run: Run, stage: str, error: BaseException | None) -> None:
    failure = shorten(run.settings.secrets.redact(f"{type(error).__name__}: {error}"), 300)
    run.db.apply([subscriptions.record_run(_STAGE + stage, run.now, Cause.INTERNAL, failure, [])])


def read_heartbeat(run: Run, warnings: Sequence[str] = ()) -> Heartbeat:
    activity, sources = _activity(run), source_health(run)
    runs, counts = activity.runs, activity.counts
    lately = {one.source for one in runs if abs(run.now - one.run_at) < _STILL_FAILING}
    # A source that was read is no use while what it brought cannot be processed.
    stuck = [
        SourceStatus("the pipeline", f"the {name} stage failed") for name in _VITAL_STAGES if _STAGE + name in lately
    ]
    statuses = [SourceStatus(health.name, health.trouble, counts.get(health.name, 0)) for health in sources]
    blind = [one for one in statuses if one.trouble and run.settings.sources[one.name].category is Category.REGULATION]
    damaged = []
    if damage := integrity.known_damage(run.db):
        stuck.insert(0, SourceStatus("the store", "damaged"))
        damaged = [f"The store is damaged ({damage}). {integrity.ADVICE}"]
    problems = Block(WARNING, [*damaged, *_own_failures(runs), *model_warnings(run), *warnings])
    remarked = [(health.name, one) for health in sources for one in _remarks(health, runs)]
    remarks = Block(_REMARKS, [*remarked, *_set_aside(activity.set_aside)])
    scans = Block(_REMARKS, [("scans", one) for one in scan_remarks(run.settings, activity.unread_scans)])
    return Heartbeat(stuck[:1] + statuses, stuck[:1] + blind, [problems, remarks, scans])


def _own_failures(runs: Sequence[_SourceRun]) -> Iterator[str]:
    for (name, error), times in Counter((one.source, one.error) for one in runs).items():
        if name in DELIVERY_SOURCES:
            yield f"Sending the {name} failed {counted(times, 'time')}: {error}"
        elif name.startswith(_STAGE):
            yield f"The {name.removeprefix(_STAGE)} stage failed {counted(times, 'time')}: {error}"


def _set_aside(items: Sequence[_SetAside]) -> Iterator[tuple[str, str]]:
    by_source = defaultdict(list)
    for source, label, reason in items:
        by_source[source or "the pipeline"].append(f"set aside {label}: it {reason}")
    for name, sentences in by_source.items():
        yield from ((name, sentence) for sentence in sentences[:_SET_ASIDE_NAMED])
        if more := len(sentences[_SET_ASIDE_NAMED:]):
            yield name, f'set aside {more:,} more: frontier sql "SELECT source, label, reason FROM set_aside"'


def _remarks(health: SourceHealth, runs: Sequence[_SourceRun]) -> Iterator[str]:
    own = [one for one in runs if one.source == health.name]
    yield from (*health.errors, *health.warnings, *dict.fromkeys(text for one in own for text in one.incidents))
    causes = [one.error_kind.replace("_", " ") for one in own if one.error_kind]
    if causes and health.ok:
        yield f"recovered after {counted(len(causes), 'failed poll')} ({', '.join(dict.fromkeys(causes))})"


def _activity(run: Run) -> _Activity:
    """Read in one round trip."""
    counts = f"""SELECT source, count(DISTINCT item_id) AS count
                 FROM item_versions AS version NOT INDEXED CROSS JOIN items ON items.id = item_id
                 WHERE version.id > {_LAST_DIGEST.format("last_version_id")} GROUP BY source"""
    runs = f"""SELECT json_object('source', source, 'run_at', run_at, 'error', substr(error, 1, 500),
                                  'error_kind', error_kind, 'incidents', json(coalesce(incidents, '[]'))) AS run
               FROM source_runs WHERE id > {_LAST_DIGEST.format("last_run_id")} AND (NOT ok OR incidents IS NOT NULL)
               ORDER BY id"""
    aside = "SELECT * FROM set_aside WHERE label IS NOT NULL AND set_at > ? ORDER BY set_at DESC"
    [row] = run.db.rows(
        f"""SELECT json_object(
                'counts', json((SELECT json_group_object(source, count) FROM ({counts}))),
                'runs', json((SELECT json_group_array(json(run)) FROM ({runs}))),
                'set_aside', json((SELECT json_group_array(json_array(source, label, reason)) FROM ({aside}))),
                'unread_scans', ({COUNT_WAITING})) AS activity""",
        stamp(run.now - _SET_ASIDE_NAMED_FOR),
        stamp(run.now - STILL_NEWS),
    )
    return json.decode(row["activity"], type=_Activity)
