"""The jobs that schedules and the sensor launch."""

import time
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

import dagster as dg

from frontier_assets.defs.assets import digest, enriched, review
from frontier_assets.defs.resources import Store
from frontier_assets.defs.scans import RECOGNISED
from frontier_assets.delivery.stage import deliver
from frontier_assets.ingest.history import queued_walks, read_history
from frontier_assets.settings import Settings
from frontier_assets.store.run import reading

_RUNS_KEPT_FOR = timedelta(days=30)
_SLICE_SECONDS = 45  # runs take turns, so a slice of history ends at its first write after this
_LONGEST_SLICE_SECONDS = 300
_FINISHED = [dg.DagsterRunStatus.SUCCESS, dg.DagsterRunStatus.FAILURE, dg.DagsterRunStatus.CANCELED]

DAILY = dg.AssetSelection.all() - dg.AssetSelection.assets(review, RECOGNISED)
POLL = DAILY - dg.AssetSelection.assets(enriched, digest)

daily = dg.define_asset_job("daily", DAILY, description="Collect, and queue today's digest.")
poll = dg.define_asset_job("poll", POLL, description="Collect, and queue any alert.")
weekly_review = dg.define_asset_job("weekly_review", [review], description="Write the fortnight in review.")


@dg.op
def send_due_messages(context: dg.OpExecutionContext, store: Store) -> None:
    delivered = deliver(store)
    for sent in delivered.sent:
        context.log.info(f"Sent the {sent.kind} through {sent.channel}: {sent.subject}")
    if delivered.failures:
        raise dg.Failure("\n".join(delivered.failures))


@dg.job(description="Send what waits in the outbox.")
def deliver_outbox() -> None:
    send_due_messages()


@dg.op
def read_history_slice(context: dg.OpExecutionContext, settings: dg.ResourceParam[Settings]) -> None:
    with reading(settings) as run:
        walks = queued_walks(run)
    ends_at = time.monotonic() + _SLICE_SECONDS
    with closing(read_history(settings, walks, seconds=_LONGEST_SLICE_SECONDS)) as reports:
        for report in reports:
            said = f"{report.source} {report.url}: {report.stored} stored, back to {report.progress.covered_from}"
            if report.failed:
                context.log.warning(settings.secrets.redact(f"{said}; stopped: {report.error}"))
            else:
                context.log.info(settings.secrets.redact(said))
            if time.monotonic() >= ends_at:
                break


@dg.job(description="Store a slice of the boards' history that a run with `since` asked for. Nothing is mailed.")
def board_history() -> None:
    read_history_slice()


@dg.op
def delete_old_runs(context: dg.OpExecutionContext) -> None:
    old = dg.RunsFilter(created_before=datetime.now(UTC) - _RUNS_KEPT_FOR, statuses=_FINISHED)
    for record in context.instance.get_run_records(old, limit=2000):
        run_id = record.dagster_run.run_id
        context.instance.delete_run(run_id)
        # Dagster empties a run's SQLite file but leaves it on disk.
        for leftover in Path(context.instance.root_directory, "history", "runs").glob(f"{run_id}.db*"):
            leftover.unlink()


@dg.job(description="Forget Dagster's runs after 30 days. The store keeps its own record of every poll.")
def prune_history() -> None:
    delete_old_runs()
