"""OCR, as an asset with a job of its own. It is slow, so it holds no lock and gives way to every other run."""

import time

import dagster as dg

from frontier_assets.defs.assets import versioned
from frontier_assets.ingest.recognise import recognise_scans
from frontier_assets.settings import Settings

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
