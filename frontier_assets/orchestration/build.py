"""Assembles the definitions for one config."""

import dagster as dg

from frontier_assets.orchestration import jobs
from frontier_assets.orchestration.assets import build_assets, days_since
from frontier_assets.orchestration.checks import build_checks
from frontier_assets.orchestration.resources import Request, resources, store_resource
from frontier_assets.orchestration.triggers import build_schedules, build_sensor
from frontier_assets.pipeline.run import first_day
from frontier_assets.settings import Settings


def build_definitions(settings: Settings) -> dg.Definitions:
    return dg.Definitions(
        assets=build_assets(settings, days_since(first_day(settings), settings)),
        asset_checks=build_checks(settings),
        jobs=[jobs.daily, jobs.poll, jobs.weekly_review, jobs.deliver_outbox, jobs.prune_history],
        schedules=build_schedules(settings),
        sensors=[build_sensor(settings)],
        resources=resources(store_resource(settings), Request()),
        # One process, so that one lock and one reading of the clock cover the whole run.
        executor=dg.in_process_executor,
    )
