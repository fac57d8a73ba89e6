"""Puts entries in a project's store through the real stages, without a server or Dagster."""

import json

import msgspec

from frontier_assets.ingest.classify import classify
from frontier_assets.ingest.normalize import normalize
from frontier_assets.ingest.sql import staging
from frontier_assets.ingest.version import version
from frontier_assets.model import Batch, Category, Entry, ItemKind
from frontier_assets.store.run import writing
from frontier_assets_tests.project import MONDAY

SOURCES = {
    "cac": {"kind": "cac", "boards": [{"url": "https://regulator.example/"}]},
    "arxiv": {"kind": "arxiv"},
    "news": {"kind": "feed", "url": "https://news.example/feed", "category": "discourse"},
    "rivals": {"kind": "feed", "url": "https://rival.example/feed", "category": "rivals"},
    "labs": {"kind": "feed", "url": "https://lab.example/feed", "category": "research"},
}


def entry(title, content="", **fields):
    return Entry(**{"kind": ItemKind.POST, "key": title, "title": title, "content": content, **fields})


def shelve(project, *entries, source="news", now=MONDAY):
    if not project.path.exists():
        project.configure(sources=SOURCES)
    row = Batch(
        source=source, category=Category.DISCOURSE, seen_at=now, baseline=True, entries=list(entries), sightings=[]
    )
    with writing(project.settings, now) as run:
        run.db.apply([staging.append_raw(run.settings, msgspec.json.encode(row))])
        normalize(run)
        version(run)
        classify(run)
    return project


def write(project, *statements):
    with writing(project.settings) as run:
        run.db.apply(statements)


def printed_json(project, *arguments):
    result = project.cli(*arguments, "--json")
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def found(project, *arguments):
    return [hit["title"] for hit in printed_json(project, "search", *arguments)]
