"""The definitions that `dagster dev` loads, run in this process."""

import shutil
import tomllib
from datetime import UTC, datetime, timedelta
from importlib.machinery import PathFinder

import dagster as dg
import pytest

from frontier_assets.admin.init import STARTER
from frontier_assets.defs.build import build_definitions
from frontier_assets.defs.instance import UnrecordedInstance
from frontier_assets.demo.feeds import Post, rss
from frontier_assets.demo.regulator import Notice, Regulator

NOW = datetime.now(UTC)
TODAY, EARLIER = NOW.date().isoformat(), (NOW - timedelta(days=5)).date().isoformat()


@pytest.fixture
def definitions(project, web):
    """Builds the definitions over a store that was first filled five days ago."""
    then = NOW - timedelta(days=5)
    regulator = Regulator(
        web, notices=[Notice("关于量子计算产业发展的通知", then.date(), ["现将有关事项通知如下，请遵照执行。"])]
    )
    regulator.publish()
    web.routes["/news"] = rss("News", [Post("A story", "https://news.example/1", then)])
    board = {"kind": "cac", "boards": [web.origin + regulator.board_path]}
    sources = {"cac": board, "news": {"kind": "feed", "url": f"{web.origin}/news"}}
    project.configure(timezone="UTC", digest={"time": "00:00"}, sources=sources).run(then)
    project.new_mail()
    web.requests.clear()
    return lambda **changes: build_definitions(project.configure(**changes).settings)


def materialize(definitions, first, last, selection=None):
    tags = {"dagster/asset_partition_range_start": first, "dagster/asset_partition_range_end": last}
    job = definitions.resolve_implicit_global_asset_job_def()
    return job.execute_in_process(tags=tags, asset_selection=selection and [dg.AssetKey(selection)])


def requested(definitions, instance):
    context = dg.build_sensor_context(instance=instance, definitions=definitions)
    return [run.job_name for run in definitions.resolve_sensor_def("docket_alerts").evaluate_tick(context).run_requests]


def test_every_asset_is_partitioned_from_the_first_item_to_today_and_every_trigger_runs(definitions):
    built = definitions(timezone="UTC", digest={"time": "07:30"})
    dg.Definitions.validate_loadable(built)
    for spec in built.resolve_all_asset_specs():
        days = spec.partitions_def.get_partition_keys()
        assert (days[0], days[-1]) == (EARLIER, TODAY)
    crons = {schedule.name: schedule.cron_schedule for schedule in built.schedules}
    assert (crons["daily_digest"], crons["four_hourly_poll"]) == ("30 7 * * *", "17 */4 * * *")
    assert {trigger.default_status.value for trigger in (*built.schedules, *built.sensors)} == {"RUNNING"}


def test_the_instance_of_a_single_run_passes_on_what_it_cannot_answer():
    instance = UnrecordedInstance()
    assert instance.get_runs() == []
    assert instance.all_asset_keys() == []
    assert not instance.telemetry_enabled


def test_a_late_tick_asks_for_today(definitions):
    built = definitions()
    late = dg.build_schedule_context(
        scheduled_execution_time=NOW - timedelta(days=2), repository_def=built.get_repository_def()
    )
    [request] = built.resolve_schedule_def("daily_digest").evaluate_tick(late).run_requests
    assert request.tags["dagster/partition"] == TODAY
    assert request.run_config["ops"] == {"classified": {"config": {"reclassify": False}}}
    dg.validate_run_config(built.resolve_job_def("daily"), request.run_config)


def test_run_config_can_ask_for_the_digest_before_its_time(definitions, project):
    daily = definitions(digest={"time": "23:59"}).resolve_job_def("daily")
    daily.execute_in_process({"ops": {"digest": {"config": {"early": True}}}}, partition_key=TODAY)
    assert project.column("SELECT day FROM digests") == [EARLIER, TODAY]


def test_the_dg_settings_name_a_module_in_their_own_folder_and_the_workspace_s_location(project):
    project.configure().cli("init")
    checkout = STARTER.parents[1]
    for folder, settings in (
        (project.folder, tomllib.loads((project.folder / "dg.toml").read_text())),
        (checkout, tomllib.loads((checkout / "pyproject.toml").read_text())["tool"]["dg"]),
    ):
        assert PathFinder.find_spec(settings["project"]["root_module"], [str(folder)])
        assert f"location_name: {settings['project']['code_location_name']}" in (folder / "workspace.yaml").read_text()


def test_a_past_partition_fetches_and_queues_nothing(definitions, project, web):
    assert materialize(definitions(), EARLIER, EARLIER).success
    assert not web.requests
    assert project.column("SELECT day FROM digests") == [EARLIER]


def test_a_backfill_of_classified_applies_new_rules_and_sends_no_old_news(definitions, project):
    built = definitions(keywords=["量子"])
    assert {asset.backfill_policy.max_partitions_per_run for asset in built.assets} == {None}
    result = materialize(built, EARLIER, TODAY, "classified")
    days = {made.partition: made.metadata for made in result.asset_materializations_for_node("classified")}
    assert days[EARLIER]["changed tier"].value == 1
    assert project.column("SELECT tier FROM items WHERE source = 'cac'") == ["digest"]
    project.run(NOW)
    assert "量子" not in project.new_mail()[0].text


def test_the_sensor_asks_for_a_missing_digest_then_for_its_delivery_then_for_nothing(definitions, project):
    built, instance = definitions(), dg.DagsterInstance.ephemeral()
    assert requested(built, instance) == ["daily"]
    for _ in range(2):
        assert materialize(built, EARLIER, TODAY).success
    assert requested(built, instance) == ["deliver_outbox"]
    assert built.resolve_job_def("deliver_outbox").execute_in_process().success
    assert requested(built, instance) == []
    assert len(project.new_mail()) == 1


def test_after_a_failed_daily_run_the_sensor_asks_for_the_digest_alone(definitions, project, monkeypatch):
    built, instance = definitions(), dg.DagsterInstance.ephemeral()
    daily = built.resolve_job_def("daily")
    monkeypatch.setattr("frontier_assets.defs.assets.normalize", lambda run: 1 / 0)
    assert not daily.execute_in_process(instance=instance, partition_key=TODAY, raise_on_error=False).success
    context = dg.build_sensor_context(instance=instance, definitions=built)
    [request] = built.resolve_sensor_def("docket_alerts").evaluate_tick(context).run_requests
    assert daily.execute_in_process(partition_key=TODAY, asset_selection=request.asset_selection).success
    built.resolve_job_def("deliver_outbox").execute_in_process()
    assert "the normalized stage failed" in project.new_mail()[0].text


def test_old_runs_are_pruned_with_their_files(definitions, tmp_path, monkeypatch):
    built, home = definitions(), tmp_path / "home"
    home.mkdir()
    shutil.copy(STARTER / "dagster.yaml", home)
    with dg.DagsterInstance.from_config(str(home)) as instance:
        old = built.resolve_job_def("deliver_outbox").execute_in_process(instance=instance).run_id
        prune = built.resolve_job_def("prune_history")
        prune.execute_in_process(instance=instance)
        assert instance.has_run(old)
        assert list(home.rglob(f"{old}*"))
        monkeypatch.setattr("frontier_assets.defs.jobs._RUNS_KEPT_FOR", timedelta(days=-1))
        prune.execute_in_process(instance=instance)
        assert not instance.has_run(old)
        assert not list(home.rglob(f"{old}*"))


def test_the_digest_waits_for_its_time_and_shows_a_preview(definitions):
    def metadata(time):
        result = materialize(definitions(digest={"time": time}), TODAY, TODAY)
        return {key: value.value for key, value in result.asset_materializations_for_node("digest")[0].metadata.items()}

    early, due = metadata("23:59"), metadata("00:00")
    assert (early["status"], due["status"]) == ("not queued: it is not yet 23:59", "queued")
    assert "news ✓ (0)" in due["preview"]
    assert early["preview"] == due["preview"]
