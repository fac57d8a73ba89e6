import json
import sqlite3
from contextlib import closing

import msgspec

from frontier_assets.model import Batch, Entry
from frontier_assets.store.migrations import MIGRATIONS


def test_entries_queued_under_schema_8_keep_their_dedupe_keys():
    entries = [{"kind": "post", "key": key, "title": f'“{key}” "题"', "details": {"seen_key": key * 2}} for key in "ba"]
    row = {"source": "lab", "category": "research", "seen_at": "2026-07-06T00:00:00Z", "baseline": False}
    with closing(sqlite3.connect(":memory:")) as db:
        db.execute("CREATE TABLE raw_rows (payload TEXT)")
        db.execute("INSERT INTO raw_rows VALUES (?)", [json.dumps(row | {"entries": entries, "sightings": []})])
        db.executescript(MIGRATIONS[9].read_text())
        [(payload,)] = db.execute("SELECT payload FROM raw_rows")
    batch = msgspec.json.decode(payload, type=Batch[Entry])
    found = [(one.title, one.dedupe_key, one.details) for one in batch.entries]
    assert found == [('“b” "题"', "bb", {}), ('“a” "题"', "aa", {})]
