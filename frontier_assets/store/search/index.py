"""The word indexes: filling them, and finding the items that match."""

import json
from collections.abc import Iterable
from datetime import datetime
from typing import NamedTuple

from frontier_assets.model import Tier
from frontier_assets.store.database import Database, Statement, each, once, pages
from frontier_assets.store.filters import SOURCES, Filters
from frontier_assets.store.search.query import Query
from frontier_assets.store.search.terms import BREAK, searchable

_INSERT = "INSERT INTO {} (rowid, terms) VALUES (?, ?)"
_VERSIONS = """SELECT version.id, source, version.title, author, summary, content
               FROM item_versions AS version JOIN items ON items.id = item_id WHERE version.id"""
_MATCH = "SELECT id, title, title_en, tier, coalesce(published_at, first_seen) AS dated"
_BY_VERSION = ("search_titles", "search_texts", "search_recognised")
_WEIGHED = 20_000  # matches; bm25() takes a few microseconds for each
_STRONGEST = 100
# bm25() first reads each term's whole list. Beyond this many terms times items, that takes over a tenth of a second.
_AFFORDABLE = {"search_titles": 8_000_000, "search_english": 4_000_000, "search_texts": 2_500_000}
_AFFORDABLE["search_recognised"] = _AFFORDABLE["search_texts"]


class Match(NamedTuple):
    """An item whose current version matches, with what ranking needs."""

    item_id: int
    title: str
    title_en: str | None
    tier: Tier
    dated: datetime


class Earlier(NamedTuple):
    """A replaced version that matches."""

    item_id: int
    number: int
    title: str
    content: str


class Finder:
    """Finds candidates among the items that pass the filters: the newest matches, and the strongest older ones."""

    def __init__(self, db: Database, filters: Filters) -> None:
        self._db = db
        self._where, self._arguments = filters.where()
        self._matching = f"{self._where} AND found.terms MATCH ?{len(self._arguments) + 1}"
        self._sources = self._version_bounds = ""
        if filters:
            self._narrow(filters)

    def _narrow(self, filters: Filters) -> None:
        """Tell the word index which sources and versions can pass. Else a common word looks up a million items."""
        passing = f"FROM items INDEXED BY items_by_source WHERE {self._where} AND source"
        # Rows keep the name that their source had when they were indexed.
        sources = self._db.rows(
            f"""SELECT name, coalesce(former_names, '[]') AS former, EXISTS (SELECT 1 {passing} = name) AS passes
                FROM ({SOURCES}) LEFT JOIN source_pasts USING (name)""",
            *self._arguments,
        )
        if not all(row["passes"] for row in sources):
            names = [name for row in sources if row["passes"] for name in (row["name"], *json.loads(row["former"]))]
            self._sources = f" AND ({' OR '.join(map(_source_term, names)) or f'{BREAK}none'})"
        if filters.since or filters.before:
            extent = "coalesce(min(version_id), 0) AS first, coalesce(max(version_id), 0) AS last"
            [bounds] = self._db.rows(f"SELECT {extent} {passing} IN ({SOURCES})", *self._arguments)
            self._version_bounds = f"AND found.rowid BETWEEN {bounds['first']} AND {bounds['last']}"

    def in_titles(self, query: Query, limit: int) -> list[Match]:
        return self._by_version("search_titles", query, limit)

    def in_texts(self, query: Query, limit: int) -> list[Match]:
        return self._by_version("search_texts", query, limit) + self._by_version("search_recognised", query, limit)

    def in_english(self, query: Query, limit: int) -> list[Match]:
        return self._find("search_english", "CROSS JOIN items ON items.id = found.rowid", query, limit)

    def newest(self, query: Query, limit: int) -> list[int]:
        """The ids of the matches with the latest dates. With no words, every item matches."""
        order = f"ORDER BY published_on DESC, items.id DESC LIMIT {limit}"
        if not query.wanted:
            every = f"FROM items INDEXED BY items_by_source WHERE {self._where} AND source IN ({SOURCES})"
            return [row["id"] for row in self._db.rows(f"SELECT id {every} {order}", *self._arguments)]
        texts = f"search_texts AS found {self._current} WHERE {self._matching}"
        english = f"search_english AS found CROSS JOIN items ON items.id = found.rowid WHERE {self._matching}"
        rows = [
            row
            for found, match in ((texts, f"({query.match}){self._sources}"), (english, query.match))
            for row in self._db.rows(f"SELECT published_on, items.id FROM {found} {order}", *self._arguments, match)
        ]
        latest = sorted({(row["published_on"], row["id"]) for row in rows}, reverse=True)
        return [item_id for _, item_id in latest[:limit]]

    def in_earlier_versions(self, query: Query, limit: int) -> list[Earlier]:
        """The last replaced version of each item that matches."""
        rows = self._db.rows(
            f"""SELECT item_id, max(number) AS number, version.title, content
                FROM search_texts AS found CROSS JOIN item_versions AS version ON version.id = found.rowid
                     CROSS JOIN items ON items.id = item_id AND version_id != version.id
                WHERE {self._matching} GROUP BY item_id ORDER BY item_id DESC LIMIT {limit}""",
            *self._arguments,
            f"({query.match}){self._sources}",
        )
        return [Earlier(row["item_id"], row["number"], row["title"], row["content"]) for row in rows]

    @property
    def _current(self) -> str:
        return f"CROSS JOIN items INDEXED BY items_by_version ON version_id = found.rowid {self._version_bounds}"

    def _by_version(self, table: str, query: Query, limit: int) -> list[Match]:
        return self._find(table, self._current, query, limit, self._sources)

    def _find(self, table: str, join: str, query: Query, limit: int, sources: str = "") -> list[Match]:
        match = f"({query.match}){sources}"
        newest = f"FROM {table} AS found {join} WHERE {self._matching} ORDER BY found.rowid DESC"
        rows = self._db.rows(f"{_MATCH} {newest} LIMIT {limit}", *self._arguments, match)
        if len(rows) == limit and query.term_count * rows[0]["id"] <= _AFFORDABLE[table]:
            weighed = f"SELECT id, bm25({table}) AS weight {newest} LIMIT {_WEIGHED}"
            strongest = f"SELECT id FROM ({weighed}) ORDER BY weight, id DESC LIMIT {_STRONGEST}"
            rows += self._db.rows(f"{_MATCH} FROM items WHERE id IN ({strongest})", *self._arguments, match)
        return [
            Match(row["id"], row["title"], row["title_en"], Tier(row["tier"]), datetime.fromisoformat(row["dated"]))
            for row in rows
        ]


def index(versions: Iterable[tuple[int, str, str, str]]) -> list[Statement]:
    """Index each version's id, source, title and text."""
    titles, texts = [], []
    for version_id, source, title, text in versions:
        title_terms, source_term = searchable(title), _source_term(source)
        titles.append((version_id, f"{title_terms} {source_term}"))
        texts.append((version_id, f"{title_terms} {BREAK} {searchable(text)} {source_term}"))
    return [each(_INSERT.format("search_titles"), titles), each(_INSERT.format("search_texts"), texts)]


def _source_term(source: str) -> str:
    """No text or query gives a term that starts so."""
    return BREAK + source.encode().hex().upper()


def index_recognised(db: Database, version_id: int, text: str) -> Statement:
    """With the version's own words, so that one query can ask for both."""
    [row] = db.rows(f"{_VERSIONS} = ?", version_id)
    terms = f" {BREAK} ".join(map(searchable, (row["title"], row["content"], text)))
    return once(_INSERT.format("search_recognised"), version_id, f"{terms} {_source_term(row['source'])}")


def rebuild(db: Database) -> None:
    """Fill the indexes again from the stored text, as a copy of the store needs."""
    emptied = [f"INSERT INTO {table} ({table}) VALUES ('delete-all')" for table in _BY_VERSION]
    english = """INSERT INTO search_english (rowid, terms)
                 SELECT id, coalesce(title_en, '') || ' ' || coalesce(summary_en, '') FROM items
                 WHERE coalesce(title_en, summary_en) IS NOT NULL"""
    db.apply(map(once, (*emptied, "DELETE FROM search_english", english)))
    for page in pages(db, _VERSIONS, "SELECT id, size FROM item_versions"):
        texts = ((row, body(row["content"], row["summary"], row["author"])) for row in page)
        db.apply(index((row["id"], row["source"], row["title"], text) for row, text in texts))
    for row in db.rows("SELECT version_id, text FROM recognised_versions WHERE text != ''"):
        db.apply([index_recognised(db, row["version_id"], row["text"])])


def body(content: str, summary: str, author: str | None) -> str:
    """All of an item that is searched, apart from its title."""
    return "\n\n".join(filter(None, (content, summary, author)))
