"""The lists that a released store holds become filings, and are not news."""

import json
import sqlite3
import zlib
from contextlib import closing

import pytest

from frontier_assets.model import sha256
from frontier_assets_tests.filings.registry_site import DEEP, deep_file, deep_rows, number
from frontier_assets_tests.upgrade.test_d999b50 import old, pages, run  # noqa: F401

OFF_THE_DOCKET = 22  # a version of the released store


@pytest.mark.parametrize("old", ["frontier.db"], indirect=True)
@pytest.mark.parametrize("any_store", ["local"], indirect=True)
def test_a_stored_list_is_read_and_not_mailed(any_store, old):  # noqa: F811
    rows = deep_rows([1, 2])
    data = deep_file("2025年9月", rows)
    file = {"name": "清单.docx", "url": "https://office.example/list.docx", "sha256": sha256(data)}
    text = "\n".join(["\n\n## 附件：清单.docx", *DEEP, *(cell for row in rows for cell in row if cell)])
    with closing(sqlite3.connect(any_store.data / "frontier.db")) as db, db:
        db.execute("PRAGMA writable_schema = ON")  # lets SQLite 3.37 pass over a view that it cannot parse
        db.execute("INSERT INTO blobs VALUES (?, 0, ?)", (file["sha256"], zlib.compress(data)))
        db.execute(
            "INSERT INTO originals VALUES (?, 1, ?, ?, ?)", (OFF_THE_DOCKET, *map(file.get, ("url", "name", "sha256")))
        )
        db.execute(
            """UPDATE item_versions SET content = content || ?, details = json_set(details, '$.files', json(?))
               WHERE id = ?""",
            (text, json.dumps([file]), OFF_THE_DOCKET),
        )

    mails = run(any_store, 0, digest=True)
    assert any_store.column("SELECT number FROM filings ORDER BY 1") == [number(1), number(2)]
    assert mails and not any("deep-synthesis" in mail.text for mail in mails)
    assert any_store.column("SELECT count(json_extract(watch, '$.recheck_on')) FROM notices") == [1]
