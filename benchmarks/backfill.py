"""Times re-classifying a year, from the command and as a backfill, and the daily job under a real `dagster dev`.

python -m benchmarks.backfill [--items 150000] [--scale 1]
"""

import argparse
import os
import tempfile
import time
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from pathlib import Path

from benchmarks.large_store import fill
from benchmarks.measure import frontier
from benchmarks.starter_world import StarterWorld
from frontier_assets.defs.one_shot import run_once
from frontier_assets.settings.load import load_settings
from frontier_assets.settings.secrets import SERVICE_SECRETS
from frontier_assets.store.run import writing
from frontier_assets_tests.defs.dagster_dev import Dev, dagster_dev, eventually

BACKFILL = """mutation ($days: [String!]) {
    launchPartitionBackfill(backfillParams: {assetSelection: [{path: ["classified"]}], partitionNames: $days}) {
        ... on LaunchBackfillSuccess { backfillId } } }"""


def finished(dev: Dev, job: str) -> float:
    """The seconds that the job's one run took."""
    [run] = eventually(lambda: [run for run in dev.runs() if run["jobName"] == job and run["endTime"]], seconds=600)
    assert run["status"] == "SUCCESS", run
    return run["endTime"] - run["startTime"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--items", type=int, default=150_000)
    parser.add_argument("--scale", type=int, default=1, help="times a usual day's papers, posts and notices")
    options, now = parser.parse_args(), datetime.now(UTC)
    for name in (*SERVICE_SECRETS, "DAGSTER_HOME", "FRONTIER_CONFIG"):
        os.environ.pop(name, None)
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as stack:
        folder, world = Path(scratch), StarterWorld(stack, options.scale)
        world.advance(now - timedelta(days=1))
        world.write_config(folder)
        frontier(folder, "init")
        config = folder / "config.yaml"
        settings = load_settings(config)
        with writing(settings) as run:
            fill(run.db, options.items, now - timedelta(days=2), span=timedelta(days=362))
        run_once(settings, now=now - timedelta(days=1))
        world.advance(now)
        # The made-up items name no rule, so this rewrites every row.
        print(f"`frontier reclassify`, wall s | CPU s | MB: {frontier(folder, 'reclassify')}", flush=True)

        config.write_text(config.read_text().replace("07:30", "00:00").replace("- LLM\n", "- benchmark\n"))
        with dagster_dev(folder) as dev:
            print(f"The daily job under the daemon: {finished(dev, 'daily'):.1f} s", flush=True)
            finished(dev, "deliver_outbox")
            days = [(now - timedelta(days=ago)).date().isoformat() for ago in range(364, 0, -1)]
            asked = time.perf_counter()
            assert dev.ask(BACKFILL, days=days)["launchPartitionBackfill"]["backfillId"]
            seconds = finished(dev, "__ASSET_JOB")
            print(f"Backfill of `classified`: {seconds:.1f} s, or {time.perf_counter() - asked:.1f} s from the request")


if __name__ == "__main__":
    main()
