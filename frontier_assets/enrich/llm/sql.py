"""The language model's answers, the ledger of its tokens, and the glosses on items."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime

from frontier_assets.model import Item
from frontier_assets.store import items
from frontier_assets.store.database import AMONG, Database, Row, Statement, Value, as_json, each, once, stamp


@dataclass(frozen=True, slots=True)
class Memory:
    """Some stored answers, read together with the day's count of tokens."""

    answers: list[Row]
    tokens_spent: int


def answers(db: Database, day: date, keys: Iterable[str]) -> Memory:
    return _memory(db, day, f"WHERE key {AMONG}", as_json(keys))


def answers_in_batch(db: Database, day: date) -> Memory:
    return _memory(db, day, "WHERE in_batch")


def latest_recipe_answers(db: Database, day: date) -> Memory:
    return _memory(db, day, "WHERE purpose = 'recipe' ORDER BY used_at DESC LIMIT 100")


def _memory(db: Database, day: date, which: str, *arguments: Value) -> Memory:
    rows = db.rows(
        f"""SELECT * FROM (SELECT total(tokens) AS spent FROM llm_spend WHERE day = ?)
            LEFT JOIN (SELECT key, answer, problem, tries, in_batch FROM llm_answers {which})""",
        day.isoformat(),
        *arguments,
    )
    return Memory([row for row in rows if row["key"]], int(rows[0]["spent"]))


def save_answers(rows: Iterable[tuple[Value, ...]], purpose: str, now: datetime) -> Statement:
    """Each row is a key, answer, problem, tries and in_batch."""
    return each(
        """INSERT OR REPLACE INTO llm_answers (key, answer, problem, tries, in_batch, purpose, used_at)
           VALUES (?, ?, ?, ?, ?, ?, ?)""",
        ((*row, purpose, stamp(now)) for row in rows),
    )


def reserve(spend_id: str, purpose: str, tokens: int, day: date, now: datetime) -> Statement:
    sql = "INSERT INTO llm_spend (id, day, started_at, purpose, tokens) VALUES (?, ?, ?, ?, ?)"
    return once(sql, spend_id, day.isoformat(), stamp(now), purpose, tokens)


def settle(spend_id: str, tokens: int, problem: str | None) -> Statement:
    return once("UPDATE llm_spend SET tokens = ?, problem = ?, settled = 1 WHERE id = ?", tokens, problem, spend_id)


def note_batch(spend_id: str, batch_id: str | None, follows: str | None) -> Statement:
    return once("UPDATE llm_spend SET batch_id = ?, follows_batch = ? WHERE id = ?", batch_id, follows, spend_id)


def open_batch(db: Database) -> Row | None:
    """There is at most one."""
    sql = "SELECT * FROM llm_spend WHERE purpose = 'history' AND NOT settled"
    return next(iter(db.rows(sql)), None)


def problems(db: Database, since: datetime) -> dict[str, str]:
    """For each purpose, what went wrong the last time, if anything did."""
    rows = db.rows(
        """SELECT purpose, problem, max(rowid) FROM llm_spend
           WHERE day >= date(?1, '-1 day') AND started_at > ?1 AND settled GROUP BY purpose""",
        stamp(since),
    )
    return {row["purpose"]: row["problem"] for row in rows if row["problem"]}


def due(db: Database) -> list[Item]:
    """The items that the next digest will tell."""
    where = "items.id IN (SELECT ref FROM reports WHERE message_id IS NULL AND kind = 'item')"
    return [item for page in items.read(db, where) for item in page]


def history(db: Database, limit: int, *, archive_too: bool) -> list[Item]:
    """The newest items with a Chinese title and no gloss that no digest is about to tell, the archive tier last."""
    rows = db.rows(
        """SELECT id FROM items INDEXED BY items_to_gloss
           WHERE kind NOT IN ('paper', 'capture') AND suggested_category IS NULL AND title GLOB '*[一-鿿]*'
             AND (tier = 'archive') <= ? AND version_id NOT IN (SELECT version_id FROM unglossed)
             AND NOT EXISTS (SELECT 1 FROM reports WHERE reports.kind = 'item' AND ref = +items.id
                             AND message_id IS NULL)
           ORDER BY tier = 'archive', id DESC LIMIT ?""",
        archive_too,
        limit,
    )
    found = {item.id: item for item in items.by_id(db, (row["id"] for row in rows))}
    return [found[row["id"]] for row in rows]


def write(glosses: Iterable[tuple[str | None, str | None, str, int]]) -> Statement:
    """Each is a title, summary, category and item id. Nothing that places an item is touched."""
    return each("UPDATE items SET title_en = ?, summary_en = ?, suggested_category = ? WHERE id = ?", glosses)


def give_up(item_ids: Iterable[int]) -> Statement:
    return each("INSERT OR IGNORE INTO unglossed SELECT version_id FROM items WHERE id = ?", ((i,) for i in item_ids))
