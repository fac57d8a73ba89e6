"""Every event, under two designs, as separate sources of the same six polls."""

from collections import defaultdict
from types import SimpleNamespace

import pytest

from frontier_assets.demo.server import serve
from frontier_assets.store.database import stamp
from frontier_assets_tests.docket import events_of_evidence  # noqa: F401
from frontier_assets_tests.docket.events import EVENTS, STEPS
from frontier_assets_tests.docket.regulator import Regulator, poll_at, run_stages
from frontier_assets_tests.project import Project


@pytest.fixture(scope="module", params=["portal", pytest.param("legacy", marks=pytest.mark.slow)])
def played(request, tmp_path_factory):
    project, remarks = Project(tmp_path_factory.mktemp("events")), defaultdict(str)
    with serve() as web:
        for step in STEPS:
            web.routes, sources = {"/": "<html><body><h1>示例省数据办</h1></body></html>"}, {}
            for name, event in EVENTS.items():
                board = Regulator(name, request.param)
                event.edit(board, step)
                web.routes |= board.routes()
                sources[name] = board.source(web.origin)
            run_stages(project.configure(sources=sources, alerts={"per_week": 100}), poll_at(step))
            for row in project.rows("SELECT name, warnings FROM feeds"):
                remarks[row["name"]] += row["warnings"]
    return SimpleNamespace(
        remarks=remarks,
        changes=project.rows("SELECT * FROM docket_changes"),
        doubts=project.rows("SELECT source, was, now, seen_at FROM docket_doubts JOIN items ON items.id = item_id"),
        versions=project.rows("SELECT source, number FROM item_versions JOIN items ON items.id = item_id"),
        runs=project.rows("SELECT * FROM source_runs"),
        items=project.column("SELECT source FROM items"),
    )


@pytest.mark.parametrize("name", EVENTS)
def test_event(played, name):
    event, steps = EVENTS[name], {stamp(poll_at(step)): step for step in STEPS}
    changes = [row for row in played.changes if row["source"] == name]
    runs = [row for row in played.runs if row["source"] == name]
    kinds = defaultdict(list)
    for change in changes:
        kinds[steps[change["detected_at"]]].append(change["kind"])
    doubts = [row for row in played.doubts if row["source"] == name]
    said = f"{played.remarks[name]} {doubts} {[row['summary'] for row in changes]} {runs}"

    assert {steps[row["run_at"]]: row["error_kind"] for row in runs if not row["ok"]} == event.failures, runs
    assert {step: " ".join(found) for step, found in kinds.items()} == event.changes, said
    assert event.says in said
    assert event.items in {None, played.items.count(name)}
    assert event.doubts in (None, sorted(steps[row["seen_at"]] for row in doubts)), said
    assert event.versions in {None, max((row["number"] for row in played.versions if row["source"] == name), default=0)}


def test_each_poll_is_one_message(played):
    assert len({(row["detected_at"], row["message_id"]) for row in played.changes}) == len(STEPS) - 1
    assert all(row["message_id"] for row in played.changes)
