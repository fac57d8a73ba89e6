"""What a usual run costs on Turso, which is far away and counts every row that it scans."""

import json
import re
import sqlite3
from contextlib import closing

from frontier_assets.demo.world import FIRST_MORNING, SECOND_MORNING, World
from frontier_assets.store.local import LocalDatabase
from frontier_assets_tests.enrich.model_service import KEY, ModelService
from frontier_assets_tests.store.relay import Relay

# Queues that each run empties, and tables that grow with the config and not with time.
SMALL_TABLES = {
    "schema_version",
    "store_state",
    "source_pasts",
    "feeds",
    "raw_rows",
    "normalized_rows",
    "sightings",
    "set_aside",
}


def usual_day(project, web):
    """Returns the demo's second run, with a model: every sort of source has news, there is an alert and a digest."""
    world = World(web, project.folder)
    ModelService(web)
    project.environment["ANTHROPIC_API_KEY"] = KEY
    project.configure(**world.config, llm={"api_url": web.origin})
    world.first_day()
    project.run(FIRST_MORNING)
    world.second_day()

    def run():
        summary = project.run(SECOND_MORNING)
        assert not summary.failures
        assert [sent.kind for sent in summary.delivered.sent] == ["alert", "digest"]

    return run


def test_a_usual_run_makes_at_most_sixty_round_trips(project, sqld, web):
    project.environment["TURSO_DATABASE_URL"] = sqld
    run = usual_day(project, web)
    relay = Relay(web, project)
    run()
    assert len(relay.trips) <= 60, "\n".join(_gist(trip) for trip in relay.trips)


def _gist(trip):
    request = json.loads(trip.body)["requests"][0]
    step = request["batch"]["steps"][2] if "batch" in request else request
    return " ".join(step["stmt"]["sql"].split())[:200]


def test_a_usual_run_scans_no_whole_table(local_store, web, monkeypatch):
    run, statements = usual_day(local_store, web), {}
    rows, apply = LocalDatabase.rows, LocalDatabase.apply

    def noting_rows(db, sql, *arguments):
        statements[sql] = arguments
        return rows(db, sql, *arguments)

    def noting_apply(db, batch):
        batch = list(batch)
        statements.update({sql: arguments[0] for sql, arguments in batch if arguments})
        apply(db, batch)

    monkeypatch.setattr(LocalDatabase, "rows", noting_rows)
    monkeypatch.setattr(LocalDatabase, "apply", noting_apply)
    run()
    with closing(sqlite3.connect(local_store.data / "frontier.db")) as db:
        db.execute("PRAGMA foreign_keys = ON")
        scans = [
            f"{scan}: {' '.join(sql.split())}" for sql, given in statements.items() for scan in _scans(db, sql, given)
        ]
    assert len(statements) > 30
    assert not scans, "\n".join(scans)


def _scans(db, sql, arguments):
    """The steps of the plan that walk a whole table or a whole index."""
    schema = db.execute("SELECT type, name, sql FROM sqlite_master").fetchall()
    large = {name for kind, name, _ in schema if kind == "table"} - SMALL_TABLES
    large |= {alias for table, alias in re.findall(r"(\w+) AS (\w+)", sql) if table in large}
    partial = {name for kind, name, text in schema if kind == "index" and "WHERE" in (text or "")}
    for *_, step in db.execute(f"EXPLAIN QUERY PLAN {sql}", arguments):
        words = step.split()
        if len(words) > 1 and words[1] in large and not partial.intersection(words):
            # Reading the newest few rows stops early.
            stops_early = re.search(rf"FROM {words[1]} (WHERE [^()]*)?ORDER BY \w+ DESC LIMIT \d", sql)
            if (words[0] == "SCAN" and not stops_early) or "AUTOMATIC" in words:
                yield step
