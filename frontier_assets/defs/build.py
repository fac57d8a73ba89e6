"""Assembles the definitions for one config."""

import warnings
from functools import partial

import dagster as dg

from frontier_assets.defs import assets, checks, jobs, scans
from frontier_assets.defs.resources import StoreResource, resources
from frontier_assets.defs.sources import build_raw, with_source_names
from frontier_assets.defs.triggers import build_schedules, build_sensor
from frontier_assets.settings import Settings
from frontier_assets.store.run import first_day


def build_definitions(settings: Settings) -> dg.Definitions:
    running = dg.Definitions(
        jobs=[
            jobs.daily,
            jobs.poll,
            jobs.weekly_review,
            jobs.deliver_outbox,
            jobs.board_history,
            jobs.prune_history,
            scans.read_scans,
        ],
        schedules=build_schedules(settings),
        sensors=[build_sensor(settings)],
        resources={
            **resources(StoreResource(settings=settings)),
            "settings": dg.ResourceDefinition.hardcoded_resource(settings),
        },
        # One process, so that one lock and one reading of the clock cover the whole run.
        executor=dg.in_process_executor,
    )
    # A partition is a day of observation in the user's time zone, up to and with today.
    days = dg.DailyPartitionsDefinition(str(first_day(settings)), timezone=settings.timezone.key, end_offset=1)
    return dg.Definitions.merge(build_assets(settings, days), running)


def build_assets(settings: Settings, days: dg.PartitionsDefinition | None = None) -> dg.Definitions:
    """Every asset and check. Without `days`, each run is for today."""
    warnings.filterwarnings("ignore", "Parameter `(backfill_policy|owners|execution_type)`", dg.BetaWarning)
    raw = build_raw(settings)
    stages = [raw, assets.build_normalized(raw), scans.build_recognised(settings)]
    stages += [one for one in dg.load_assets_from_modules([assets]) if isinstance(one, dg.AssetsDefinition)]
    if days:
        stages = [one.map_asset_specs(partial(dg.AssetSpec.replace_attributes, partitions_def=days)) for one in stages]
    asset_checks = [checks.build_fetched(settings), *dg.load_asset_checks_from_modules([checks])]
    return dg.Definitions(
        assets=[with_source_names(one, settings) for one in stages],
        asset_checks=[with_source_names(one, settings) for one in asset_checks],
    )
