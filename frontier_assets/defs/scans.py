"""OCR, as an asset with a job of its own. It is slow, so it holds no lock and gives way to every other run."""

import time
from datetime import datetime

import dagster as dg

from frontier_assets.defs.assets import versioned
from frontier_assets.ingest.recognise import has_scans_to_read, recognise_scans
from frontier_assets.settings import Settings
from frontier_assets.store.connect import NoStoreError

_QUEUED = dg.RunsFilter(statuses=[dg.DagsterRunStatus.QUEUED])
RECOGNISED = dg.AssetKey("recognised")

read_scans = dg.define_asset_job("read_scans", [RECOGNISED], description="Recognise the text of stored scans.")


def build_recognised(settings: Settings) -> dg.AssetsDefinition:
    @dg.asset(
        key=RECOGNISED,
        group_name="store",
        deps=[versioned],
        kinds={"python", "sqlite"},
        backfill_policy=dg.BackfillPolicy.single_run(),
    )
    def recognised(context: dg.AssetExecutionContext) -> None:
        """The text of scanned pages and pictures, when the extra `ocr` is installed. It resumes page by page."""
        asked_at = time.monotonic()

        def another_run_waits() -> bool:
            nonlocal asked_at
            if time.monotonic() < asked_at + 1:
                return False
            asked_at = time.monotonic()
            return bool(context.instance.get_runs_count(_QUEUED))

        context.add_asset_metadata({"pages": recognise_scans(settings, must_yield=another_run_waits)})

    return recognised


def build_scan_schedule(settings: Settings) -> dg.ScheduleDefinition:
    @dg.schedule(
        cron_schedule="37 * * * *",
        job=read_scans,
        execution_timezone=settings.timezone.key,
        default_status=dg.DefaultScheduleStatus.RUNNING,
    )
    def hourly_scans() -> dg.RunRequest | dg.SkipReason:
        try:
            if has_scans_to_read(settings):
                return dg.RunRequest(tags={"dagster/partition": str(datetime.now(settings.timezone).date())})
        except NoStoreError:
            pass
        return dg.SkipReason("No scan is waiting, or the extra `ocr` is not installed.")

    return hourly_scans
