"""Runs the real stages up to `classify`, without the cost of Dagster."""

from frontier_assets.ingest.classify import classify
from frontier_assets.ingest.collect import collect
from frontier_assets.ingest.normalize import normalize
from frontier_assets.ingest.version import version
from frontier_assets.store.database import Statement
from frontier_assets.store.run import writing


def poll(project, now, since=None):
    with writing(project.settings, now) as run:
        outcomes = collect(run, list(run.settings.sources), since)
        for stage in (normalize, version, classify):
            stage(run)
    return outcomes


def news(project, now, since=None):
    """Poll, and take the titles that the next digest would tell."""
    poll(project, now, since)
    titles = project.column("SELECT title FROM reports JOIN items ON id = ref WHERE message_id IS NULL ORDER BY title")
    with writing(project.settings, now) as run:
        run.db.apply([Statement("UPDATE reports SET message_id = 'told'", [()])])
    return titles


def feed(project):
    return project.rows("SELECT * FROM feeds ORDER BY url")[0]
