"""The tables and columns, each described by its comment in `schema/`."""

import re
from functools import cache
from typing import NamedTuple

from frontier_assets.store.migrations import MIGRATIONS

# Users' queries rely on these, so they only ever gain columns.
DOCUMENTED = (
    "items",
    "item_versions",
    "docket_changes",
    "source_runs",
    "feeds",
    "people",
    "authorships",
    "lab_papers",
    "rules",
    "rule_events",
    "uses",
    "filings",
    "filing_history",
)

_TABLE = re.compile(r"^CREATE (?:TABLE|VIEW) (\w+) \((\n.*?)^\)", re.M | re.S)
_ADDITION = re.compile(r"^ALTER TABLE (\w+) ADD COLUMN (.*)", re.M)
_CHOICES = re.compile(r"CHECK \((\w+) IN \(('[^)]*)\)\)")
_COLUMN = re.compile(r"^ {0,4}([a-z_0-9]+),? (INTEGER|REAL|TEXT|BLOB)?.*?(?:-- (.*))?$", re.M)


class Column(NamedTuple):
    name: str
    type: str
    description: str


@cache
def catalogue() -> dict[str, list[Column]]:
    script = "\n".join(path.read_text(encoding="utf-8") for path in MIGRATIONS.values())
    tables: dict[str, list[Column]] = {}
    for table, columns in (*_TABLE.findall(script), *_ADDITION.findall(script)):
        allowed = {name: " One of: " + values.replace("'", "") + "." for name, values in _CHOICES.findall(columns)}
        for name, kind, description in _COLUMN.findall(columns):
            tables.setdefault(table, []).append(Column(name, kind, description + allowed.get(name, "")))
    return tables


_DIALECTS = ("RSS 2.0", "RSS 1.0", "Atom", "JSON Feed")
_FIELDS = {
    "item_keys.key": ("guid", "rdf:about", "id", "id"),
    "items.title": ("title", "title", "title", "title"),
    "items.url": ("link", "link", "link[rel=alternate]", "url"),
    "items.author": ("dc:creator or author", "dc:creator", "author/name", "authors or author"),
    "items.published_at": ("pubDate", "dc:date", "published or issued", "date_published"),
    "items.updated_at": ("atom:updated", "dcterms:modified", "updated or modified", "date_modified"),
    "items.summary": ("description", "description", "summary", "summary"),
    "item_versions.content": ("content:encoded", "content:encoded", "content", "content_html or content_text"),
    "items.categories": ("category", "dc:subject", "category", "tags"),
    "items.enclosure": ("enclosure", "media:content", "link[rel=enclosure]", "attachments"),
    "feeds.title": ("channel/title", "channel/title", "feed/title", "title"),
}

ORIGINS = {column: dict(zip(_DIALECTS, fields, strict=True)) for column, fields in _FIELDS.items()}
