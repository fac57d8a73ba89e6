"""Moves stored rows from one source's name to another's.

Every table of ours with a column `source` follows a renamed source. Its rows follow one address to another source
if the table also has `item_id`, `url_key` or `board`.
"""

from collections import defaultdict
from collections.abc import Iterator

from frontier_assets.ingest.moves import Move, MovePlan
from frontier_assets.settings.secrets import Secrets
from frontier_assets.store.connect import empty_store
from frontier_assets.store.database import Statement, as_json, each, once

_QUEUES = ("raw_rows", "normalized_rows", "set_aside")  # their `payload` is a batch, which names its source
_COLUMNS = """SELECT tables.name AS name, columns.name AS column
              FROM sqlite_master AS tables, pragma_table_info(tables.name) AS columns WHERE tables.type = 'table'"""
# A notice knows its board, and a lab's release lies under its organisation's address.
_CLAIM_NOTICES = """
    UPDATE items SET feed_key = iif(json_extract(watch, '$.board') = ?3, ?2, nullif(feed_key, ?2))
    FROM notices WHERE notices.source = ?1 AND items.id = item_id"""
_CLAIM_RELEASES = """
    UPDATE items SET feed_key = ?2
    WHERE source = ?1 AND kind = 'release' AND feed_key IS NULL AND instr(lower(url), lower(?3) || '/') = 1"""
# Which rows of the source ?1 belong to an address, by the column that tells.
_OF_ADDRESS = {
    "url_key": "url_key = ?3",
    "feed_key": "feed_key = ?3",
    "item_id": "item_id IN (SELECT id FROM items WHERE source = ?1 AND feed_key = ?3)",
    "board": "board = ?3",
}


def statements(plan: MovePlan, secrets: Secrets) -> Iterator[Statement]:
    """To be applied together."""
    if plan.moves:
        tables = _tables()
        # Rows bound for a source that is also giving some up wait under a name that no source can have.
        origins = {move.origin for move in plan.moves}
        landing = {(name := move.address.source): f"to {name}" if name in origins else name for move in plan.moves}
        for move in plan.moves:
            address = move.address
            yield once("DELETE FROM feeds WHERE name = ? AND url_key = ?", address.source, address.url_key)
            if plan.successors.get(move.origin) != address.source:
                yield from _move_address(tables, move, landing[address.source], secrets)
        for origin, successor in plan.successors.items():
            yield from _rename(tables, origin, landing[successor])
        for name in sorted(origins & landing.keys()):
            yield from _rename(tables, landing[name], name)
    yield each("DELETE FROM source_pasts WHERE name = ?", ((name,) for name in plan.successors))
    pasts = ((name, as_json(past.key_scopes), as_json(past.former_names)) for name, past in plan.pasts.items())
    yield each("REPLACE INTO source_pasts (name, key_scopes, former_names) VALUES (?, ?, ?)", pasts)


def _tables() -> dict[str, set[str]]:
    """The columns of our tables that name a source, with `items` last. The user's own tables are left alone."""
    tables = defaultdict(set)
    with empty_store() as db:
        for row in db.rows(_COLUMNS):
            tables[row["name"]].add(row["column"])
    return {name: tables[name] for name in sorted(tables, key="items".__eq__) if "source" in tables[name]}


def _move_address(tables: dict[str, set[str]], move: Move, target: str, secrets: Secrets) -> Iterator[Statement]:
    origin, key, url = move.origin, move.address.url_key, secrets.scrub(move.address.url)
    yield once(_CLAIM_NOTICES, origin, key, url)
    yield once(_CLAIM_RELEASES, origin, key, url)
    yield once("UPDATE feeds SET name = ?2 WHERE name = ?1 AND url_key = ?3", origin, target, key)
    for table, columns in tables.items():
        if column := next((one for one in _OF_ADDRESS if one in columns), None):
            update = f"UPDATE OR IGNORE {table} SET source = ?2 WHERE source = ?1 AND {_OF_ADDRESS[column]}"
            yield once(update, origin, target, url if column == "board" else key)
    for queue in _QUEUES:
        yield once(f"{_requeue(queue)} AND json_extract(payload, '$.feed_key') = ?3", origin, target, key)


def _rename(tables: dict[str, set[str]], origin: str, target: str) -> Iterator[Statement]:
    """Where both sources have a row for one thing, the target's stays."""
    for table, column in {"feeds": "name", **dict.fromkeys(tables, "source")}.items():
        yield once(f"UPDATE OR IGNORE {table} SET {column} = ? WHERE {column} = ?", target, origin)
        yield once(f"DELETE FROM {table} WHERE {column} = ?", origin)
    for queue in _QUEUES:
        yield once(_requeue(queue), origin, target)


def _requeue(queue: str) -> str:
    return (
        f"UPDATE {queue} SET payload = json_set(payload, '$.source', ?2) WHERE json_extract(payload, '$.source') = ?1"
    )
