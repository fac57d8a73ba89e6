"""Assembles the definitions for one config."""

import dagster as dg

from frontier_assets.defs import jobs
from frontier_assets.defs.assets import build_assets, days_since
from frontier_assets.defs.checks import build_checks
from frontier_assets.defs.resources import Request, resources, store_resource
from frontier_assets.defs.triggers import build_schedules, build_sensor
from frontier_assets.settings import Settings
from frontier_assets.store.run import first_day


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
