"""Gathers the heartbeat: each source's health and count, and whatever went wrong since the last digest."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import timedelta

from frontier_assets.digest.compose import Beat
from frontier_assets.digest.sql import Mishap, SinceLastDigest
from frontier_assets.ingest.health import SourceHealth, judge
from frontier_assets.ingest.sql import subscriptions
from frontier_assets.model import Category, Cause
from frontier_assets.settings import DELIVERY_SOURCES
from frontier_assets.store.run import Run
from frontier_assets.text.plain import counted, shorten

_STAGE = "stage:"  # before a stage's name in source_runs
_VITAL_STAGES = ("raw", "normalized", "versioned", "classified", "docket_changes")
_STILL_FAILING = timedelta(hours=1)


def source_health(run: Run) -> list[SourceHealth]:
    feeds = subscriptions.health(run.db)
    return [judge(name, feeds[name], source.ttl, run.now) for name, source in run.settings.sources.items()]


def record_stage_failure(run: Run, stage: str, error: BaseException | None) -> None:
    failure = shorten(run.settings.secrets.redact(f"{type(error).__name__}: {error}"), 300)
    run.db.apply([subscriptions.record_run(_STAGE + stage, run.now, Cause.INTERNAL, failure, [])])


def beats(run: Run, since: SinceLastDigest) -> list[Beat]:
    counts, mishaps = since.counts, since.mishaps
    lately = {mishap.source for mishap in mishaps if run.now - mishap.run_at < _STILL_FAILING}
    # A source that was read is no use while what it brought cannot be processed.
    stuck = [
        Beat(name="the pipeline", count=0, trouble=f"the {stage} stage failed", is_regulator=True, remarks=())
        for stage in _VITAL_STAGES
        if _STAGE + stage in lately
    ]
    return stuck[:1] + [
        Beat(
            name=health.name,
            count=counts.get(health.name, 0),
            trouble=health.trouble,
            is_regulator=run.settings.sources[health.name].category is Category.REGULATION,
            remarks=[*health.errors, *health.warnings, *_remarks(health, mishaps)],
        )
        for health in source_health(run)
    ]


def own_failures(mishaps: Sequence[Mishap]) -> Iterator[str]:
    """Those of sends and stages."""
    for (name, error), times in Counter((mishap.source, mishap.error) for mishap in mishaps).items():
        if name in DELIVERY_SOURCES:
            yield f"Sending the {name} failed {counted(times, 'time')}: {error}"
        elif name.startswith(_STAGE):
            yield f"The {name.removeprefix(_STAGE)} stage failed {counted(times, 'time')}: {error}"


def _remarks(health: SourceHealth, mishaps: Sequence[Mishap]) -> Iterator[str]:
    own = [mishap for mishap in mishaps if mishap.source == health.name]
    yield from dict.fromkeys(incident for mishap in own for incident in mishap.incidents)
    causes = [mishap.error_kind.replace("_", " ") for mishap in own if mishap.error_kind]
    if causes and health.ok:
        yield f"recovered after {counted(len(causes), 'failed poll')} ({', '.join(dict.fromkeys(causes))})"
