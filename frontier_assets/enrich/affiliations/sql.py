"""Papers' affiliations, and who publishes with which lab."""

from collections.abc import Iterable

from frontier_assets.model import Item
from frontier_assets.store.database import Database, Row, Statement, as_json, each


def due_without_affiliations(db: Database) -> set[int]:
    """Papers for the next digest that have not been looked up. One that was, in vain, holds an empty list."""
    rows = db.rows(
        """SELECT id FROM items WHERE id IN (SELECT ref FROM reports WHERE message_id IS NULL AND kind = 'item')
           AND kind = 'paper' AND affiliations IS NULL"""
    )
    return {row["id"] for row in rows}


def save_affiliations(papers: Iterable[Item]) -> Statement:
    return each("UPDATE items SET affiliations = ? WHERE id = ?", ((as_json(p.affiliations), p.id) for p in papers))


def lab_papers(db: Database) -> list[Row]:
    return db.rows("SELECT item_id, lab, rule, day, title, url FROM lab_papers")


def people(db: Database) -> list[Row]:
    return db.rows("SELECT name, lab, item_ids FROM people")


def recent_other_bylines(db: Database, among_items: int) -> list[str]:
    """The author lines of the papers that are no lab's own, among the newest items."""
    rows = db.rows(
        """SELECT author FROM items WHERE id > (SELECT max(id) FROM items) - ?
           AND kind = 'paper' AND rule NOT GLOB 'lab_*' AND author IS NOT NULL""",
        among_items,
    )
    return [row["author"] for row in rows]
