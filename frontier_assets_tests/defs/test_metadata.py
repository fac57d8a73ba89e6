"""What the UI shows of each asset and day."""

from datetime import UTC, datetime, timedelta

import dagster as dg
import pytest
from rich.cells import cell_len

from frontier_assets.defs.build import build_definitions
from frontier_assets.demo.feeds import Post, rss
from frontier_assets.demo.regulator import Notice, Regulator

NOW = datetime.now(UTC)
THEN = NOW - timedelta(days=2)
EARLIER, BETWEEN, TODAY = (str(THEN.date() + timedelta(days=days)) for days in range(3))


def publish(web, count, title="A story"):
    posts = [Post(f"{title} {number}", f"https://news.example/{number}", THEN) for number in range(count)]
    web.routes["/news"] = rss("News", posts)


@pytest.fixture(autouse=True)
def first_run(project, web):
    """First run two days ago, with one notice and four posts."""
    notice = Notice("关于量子计算产业发展的通知", THEN.date(), ["现将有关事项通知如下，请遵照执行。"])
    regulator = Regulator(web, notices=[notice])
    regulator.publish()
    publish(web, 4)
    sources = {
        "cac": {"kind": "cac", "boards": [web.origin + regulator.board_path]},
        "量子位": {"kind": "feed", "url": f"{web.origin}/news?token=written-out-secret"},
    }
    project.configure(timezone="UTC", digest={"time": "00:00"}, sources=sources).run(THEN)


def shown(project, first=TODAY, *assets):
    """Materializes from the page of `daily`, and returns the metadata of each asset and day."""
    result = (
        build_definitions(project.settings)
        .resolve_job_def("daily")
        .execute_in_process(
            tags={"dagster/asset_partition_range_start": first, "dagster/asset_partition_range_end": TODAY},
            asset_selection=[dg.AssetKey.from_user_string(asset) for asset in assets] or None,
        )
    )
    made = [event.step_materialization_data.materialization for event in result.get_asset_materialization_events()]
    return {
        (one.asset_key.to_user_string(), one.partition): {name: value.value for name, value in one.metadata.items()}
        for one in made
    }


def test_once_it_has_gone_the_digest_shows_what_was_sent_and_its_file(project, web):
    publish(web, 7)
    project.run(NOW)
    digest = shown(project, TODAY, "digest")["digest", TODAY]
    assert digest["subject"] == project.new_mail()[-1].subject
    assert (digest["delivery"], digest["dagster/row_count"]) == ("sent", 3)
    assert digest["file"] == str(project.data / f"digests/{TODAY}.html")
    assert "A story 6" in digest["preview"]
    assert "{" not in digest["preview"]


def test_a_long_preview_is_whole_and_wrapped(project, web):
    publish(web, 120, "很长的标题" * 9 + " and more" * 16)
    preview = shown(project)["digest", TODAY]["preview"]
    assert len(preview) > 20_000
    assert "量子位 ✓" in " ".join(preview.split())
    assert max(map(cell_len, preview.splitlines())) <= 80


def test_classified_applies_new_rules_from_the_page_of_the_daily_job(project):
    project.run(NOW)
    days = shown(project.configure(keywords=["量子"]), EARLIER, "classified")
    assert days["classified", EARLIER]["changed tier"] == 1
    assert project.column("SELECT tier FROM items WHERE source = 'cac'") == ["digest"]


def test_a_past_day_shows_what_the_store_holds_for_it(project, web):
    [mail] = project.new_mail()
    del web.routes["/news"]
    days = shown(project, EARLIER)
    assert "404" in days["raw/量子位", TODAY]["error"]
    assert days["raw/量子位", EARLIER] == {"dagster/row_count": 4}
    assert days["versioned", EARLIER] == {"dagster/row_count": 5}
    assert days["digest", EARLIER]["subject"] == mail.subject != days["digest", TODAY]["subject"]
    assert days["raw/量子位", BETWEEN] == days["digest", BETWEEN] == {"dagster/row_count": 0}


def test_a_source_counts_its_new_items_and_shows_no_empty_field(project, web):
    publish(web, 5)
    source = shown(project, TODAY, "raw/量子位")["raw/量子位", TODAY]
    assert source == {"addresses polled": 1, "entries": 5, "new items": 1, "dagster/row_count": 1}


def test_a_source_has_its_own_name_its_kind_and_its_addresses_without_secrets(project, web):
    specs = {spec.key.to_user_string(): spec for spec in build_definitions(project.settings).resolve_all_asset_specs()}
    assert f"{web.origin}/news?token=***" in specs["raw/量子位"].description
    assert specs["raw/量子位"].kinds == {"feed"}
    assert {dep.asset_key.path[-1] for dep in specs["normalized"].deps} == {"cac", "量子位"}
    assert all(spec.kinds and spec.description for spec in specs.values())
