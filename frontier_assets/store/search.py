"""The word indexes: filling them, and finding the newest items that match."""

from collections.abc import Iterable

from frontier_assets.store.database import Database, Statement, each, once, pages
from frontier_assets.text.terms import searchable

TABLES = ("search_titles", "search_texts")


def index(versions: Iterable[tuple[int, str, str]]) -> list[Statement]:
    """Index each version's id, title and text."""
    rows = [(version_id, searchable(title), text) for version_id, title, text in versions]
    return [
        each("INSERT INTO search_titles (rowid, terms) VALUES (?, ?)", (row[:2] for row in rows)),
        each(
            "INSERT INTO search_texts (rowid, terms) VALUES (?, ?)",
            ((version_id, f"{title} 。 {searchable(text)}") for version_id, title, text in rows),
        ),
    ]


def rebuild(db: Database) -> None:
    """Fill the indexes again from the stored text, as a copy of the store needs."""
    db.apply(once(f"INSERT INTO {table} ({table}) VALUES ('delete-all')") for table in TABLES)
    current = "item_versions AS version JOIN items ON items.id = item_id AND items.version_id = version.id"
    select = f"SELECT version.id, items.title, author, summary, content FROM {current} WHERE version.id"
    for page in pages(db, select, "SELECT id, size FROM item_versions WHERE id IN (SELECT version_id FROM items)"):
        db.apply(index((row["id"], row["title"], body(row["content"], row["summary"], row["author"])) for row in page))


def body(content: str, summary: str, author: str | None) -> str:
    """All of an item that is searched, apart from its title."""
    return "\n\n".join(filter(None, (content, summary, author)))
