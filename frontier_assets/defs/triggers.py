"""The schedules and the sensor. All start running."""

from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import partial

import dagster as dg

from frontier_assets.defs import jobs
from frontier_assets.defs.assets import ClassifiedConfig, digest
from frontier_assets.defs.scans import read_scans
from frontier_assets.delivery.outbox import has_due
from frontier_assets.digest.stage import is_due, is_missing
from frontier_assets.ingest.history import queued_walks
from frontier_assets.ingest.recognise import has_scans_to_read
from frontier_assets.settings import Settings
from frontier_assets.store.connect import NoStoreError
from frontier_assets.store.run import reading

_Status = dg.DagsterRunStatus
_IN_FLIGHT = [_Status.QUEUED, _Status.NOT_STARTED, _Status.STARTING, _Status.STARTED]
# The schedule gets the first chance at the digest.
_SCHEDULE_GRACE = timedelta(minutes=2)
_RETRY_FAILED_AFTER = timedelta(minutes=15)
# A run that only collects need not place the day's earlier items again.
_ROUTINE = dg.RunConfig({"classified": ClassifiedConfig(reclassify=False)})


def build_schedules(settings: Settings) -> list[dg.ScheduleDefinition]:
    def for_today(_: dg.ScheduleEvaluationContext, config: dg.RunConfig | None = None) -> dg.RunRequest:
        # Not the tick's own date: a tick caught up after a sleep carries the time at which it was missed.
        # As a tag, because Dagster would refuse a partition key that is later than the tick.
        return dg.RunRequest(run_config=config, tags={"dagster/partition": str(datetime.now(settings.timezone).date())})

    def if_scans_wait(context: dg.ScheduleEvaluationContext) -> dg.RunRequest | dg.SkipReason:
        with suppress(NoStoreError):
            if has_scans_to_read(settings):
                return for_today(context)
        return dg.SkipReason("No scan is waiting, or the extra `ocr` is not installed.")

    schedule = partial(
        dg.ScheduleDefinition, execution_timezone=settings.timezone.key, default_status=dg.DefaultScheduleStatus.RUNNING
    )
    collecting, at = partial(schedule, execution_fn=lambda context: for_today(context, _ROUTINE)), settings.digest.time
    return [
        collecting("daily_digest", cron_schedule=f"{at.minute} {at.hour} * * *", job=jobs.daily),
        collecting("four_hourly_poll", cron_schedule="17 */4 * * *", job=jobs.poll),
        schedule("friday_review", cron_schedule="47 12 * * 5", job=jobs.weekly_review, execution_fn=for_today),
        schedule("nightly_pruning", cron_schedule="47 3 * * *", job=jobs.prune_history),
        schedule("hourly_scans", cron_schedule="37 * * * *", job=read_scans, execution_fn=if_scans_wait),
    ]


def build_sensor(settings: Settings) -> dg.SensorDefinition:
    @dg.sensor(
        jobs=[jobs.deliver_outbox, jobs.daily, jobs.board_history],
        minimum_interval_seconds=30,
        default_status=dg.DefaultSensorStatus.RUNNING,
    )
    def docket_alerts(context: dg.SensorEvaluationContext) -> dg.RunRequest | dg.SkipReason:
        """Drains the outbox, asks for a digest that is due and missing, and gives idle time to history."""
        now = datetime.now(UTC)
        try:
            with reading(settings, now) as run:
                to_send, no_digest, has_history = has_due(run), is_missing(run), bool(queued_walks(run))
        except NoStoreError:
            to_send, no_digest, has_history = False, True, False
        # No run keys: a key is used up even by a run that fails, so the store decides what is still to do.
        if to_send and not _runs(context, jobs.deliver_outbox.name, _IN_FLIGHT):
            return dg.RunRequest(job_name=jobs.deliver_outbox.name)
        overdue = no_digest and is_due(settings, now) and is_due(settings, now - _SCHEDULE_GRACE)
        if overdue and not _runs(context, jobs.daily.name, _IN_FLIGHT):
            # After one failure the digest goes alone, and says what failed. After two, wait.
            failures = _runs(context, jobs.daily.name, [_Status.FAILURE], since=now - _RETRY_FAILED_AFTER)
            if failures < 2:
                return dg.RunRequest(
                    job_name=jobs.daily.name,
                    partition_key=now.astimezone(settings.timezone).date().isoformat(),
                    asset_selection=[digest.key] if failures else None,
                    run_config=None if failures else _ROUTINE,
                )
        is_idle = has_history and not context.instance.get_runs_count(dg.RunsFilter(statuses=_IN_FLIGHT))
        if is_idle and not _runs(context, jobs.board_history.name, [_Status.FAILURE], since=now - _RETRY_FAILED_AFTER):
            return dg.RunRequest(job_name=jobs.board_history.name)
        return dg.SkipReason("Nothing is waiting.")

    return docket_alerts


def _runs(
    context: dg.SensorEvaluationContext, job: str, statuses: list[dg.DagsterRunStatus], since: datetime | None = None
) -> int:
    return context.instance.get_runs_count(dg.RunsFilter(job_name=job, statuses=statuses, updated_after=since))
