"""A store and a backup that d999b50 wrote must open, migrate and carry on. Never rewrite them to make this pass.

`make_d999b50.py` tells their story. Each post, paper, model and capture is named after how far it had got.
"""

import base64
import gzip
import json
import shutil
import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta
from itertools import count
from pathlib import Path

import httpx
import pytest

FIXTURE = Path(__file__).parent / "d999b50"
WORLD = json.loads((FIXTURE / "world.json").read_text(encoding="utf-8"))
WEDNESDAY = datetime(2026, 10, 7, 7, 0, tzinfo=UTC)  # four hours after the last, interrupted runs
KINDS = ("post", "paper", "model", "note")
TOLD = [word + kind for word in ("Baseline", "Told", "Refused") for kind in KINDS]
DUE = [word + kind for word in ("Due", "Unclassified", "Normalized", "Raw") for kind in KINDS]
PENDING_EDITS = {"推荐排序": "44", "模型评测": "55", "算力调度": "66"}  # in sightings, normalized_rows and raw_rows
UNEDITED = ("训练语料", "图像标注", "内容标识", "备案清单")  # DOCX, .doc, picture and frame, standing page

QUEUES = ("raw_rows", "normalized_rows", "sightings")
# JSON whose shape is the code's own affair. What it holds is judged by what the product does with it.
PRIVATE = {"payload", "facts", "details", "watch", "finding"}
# What carrying on may change in an old row.
MOVING = {
    "feeds": "active last_status last_attempt_at last_success_at settings_hash validators state warnings",
    "items": "last_seen current_hash version_id tier category rule words score unclassified",
    "source_runs": "status item_count",  # a poll is credited when its rows are versioned
    "notices": "read_until",
    "docket": "version_id earlier",
    "rule_notices": "version_id",
    "reports": "message_id",
    "outbox": "state attempts attempt retry_at sent_at receipt size body",
    "seen_keys": "last_seen",
}


def unpack(name, target):
    target.parent.mkdir(exist_ok=True)
    target.write_bytes(gzip.decompress((FIXTURE / f"{name}.gz").read_bytes()))
    return target


def read_tables(file):
    with closing(sqlite3.connect(file)) as db:
        db.execute("PRAGMA writable_schema = ON")  # lets SQLite 3.37 pass over a view that it cannot parse
        db.row_factory = sqlite3.Row
        names = db.execute("SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT GLOB 'sqlite_*'")
        kept = [name for (name,) in names if not name.startswith("search_")]
        return {name: list(map(dict, db.execute(f"SELECT * FROM {name}"))) for name in kept}


def upload(file, url):
    """Put the file's schema and rows on the server as they are, without the product's help."""

    def value(cell):
        if isinstance(cell, bytes):
            return {"type": "blob", "base64": base64.b64encode(cell).decode()}
        kind = {type(None): "null", int: "integer", float: "float", str: "text"}[type(cell)]
        return {"type": kind, "value": str(cell) if kind == "integer" else cell}

    with closing(sqlite3.connect(file)) as db:
        db.execute("PRAGMA writable_schema = ON")  # lets SQLite 3.37 pass over a view that it cannot parse
        schema = db.execute("SELECT type, name, sql FROM sqlite_master WHERE sql NOT NULL ORDER BY rowid").fetchall()
        indexes = tuple(f"{name}_" for _, name, sql in schema if sql.startswith("CREATE VIRTUAL"))
        steps = [("PRAGMA foreign_keys = OFF", ()), ("BEGIN", ())]
        for kind, name, sql in schema:
            if kind != "table" or not name.startswith(("sqlite_", *indexes)):
                steps.append((sql, ()))
        for kind, name, sql in sorted(schema, key=lambda entry: entry[1] == "sqlite_sequence"):
            if kind == "table" and not sql.startswith("CREATE VIRTUAL"):
                rows = db.execute(f"SELECT * FROM {name}")
                steps.append((f"DELETE FROM {name}", ()))
                steps += [(f"INSERT INTO {name} VALUES ({', '.join('?' * len(row))})", row) for row in rows]
    steps.append(("COMMIT", ()))
    requests = [{"type": "execute", "stmt": {"sql": sql, "args": list(map(value, row))}} for sql, row in steps]
    reply = httpx.post(f"{url}/v2/pipeline", json={"requests": [*requests, {"type": "close"}]}, timeout=60)
    assert [result for result in reply.raise_for_status().json()["results"] if result["type"] != "ok"] == []


@pytest.fixture
def pages(web):
    """The world as the release last saw it, but for the visitor counter, which moves with every request."""
    pages, visits = {}, count(9_000)
    for path, file in WORLD["files"].items():
        if "text" in file:
            pages[path] = file["text"]
            web.routes[path] = lambda _, path=path: pages[path].replace("{visits}", str(next(visits)))
        else:
            web.routes[path] = base64.b64decode(file["base64"])
    return pages


@pytest.fixture(params=["frontier.db", "backup.db"])
def old(request, any_store, web, pages):
    """Gives `project` the old store, or restores the old backup into it. Returns the old rows, by table."""
    project = any_store
    project.configure(**WORLD["config"], http={"mirrors": {f"https://{site}": web.origin for site in WORLD["sites"]}})
    shutil.copy(FIXTURE / "capture.md", project.folder)
    shutil.copy(FIXTURE / "marker", project.folder / "config.store")
    file = unpack(request.param, project.folder / "old.db")
    tables = read_tables(file)
    if request.param == "backup.db":
        output(project, "restore", file)
    elif url := project.environment.get("TURSO_DATABASE_URL"):
        upload(file, url)
    else:
        unpack(request.param, project.data / "frontier.db")
    return tables


def output(project, *arguments):
    result = project.cli(*arguments)
    assert result.exit_code == 0, result.output
    return result.stdout


def run(project, hours, *, digest=False):
    summary = (project.run if digest else project.poll)(WEDNESDAY + timedelta(hours=hours))
    assert not summary.failures
    assert project.rows("SELECT name, error FROM feeds WHERE error IS NOT NULL") == []
    return project.new_mail()


def leaves(value):
    if isinstance(value, dict | list):
        return {leaf for part in (value.values() if isinstance(value, dict) else value) for leaf in leaves(part)}
    return {value} if value and isinstance(value, str) else set()


def assert_kept(project, old, *, carried_on):
    evidence = set(project.column("SELECT sha256 FROM originals"))
    assert evidence <= set(project.column("SELECT sha256 FROM blobs"))
    for table, rows in old.items():
        if carried_on and table in QUEUES:
            assert project.rows(f"SELECT id FROM {table}") == []
            continue
        loose = PRIVATE | set(MOVING.get(table, "").split() if carried_on else ())
        columns = [name for name in rows[0] if name not in loose]
        found = {tuple(row.values()) for row in project.rows(f"SELECT {', '.join(columns)} FROM {table}")}
        # The bytes behind a pending row are dropped with it, if it turns out to be no new version.
        kept = [row for row in rows if not (carried_on and table == "blobs" and row["sha256"] not in evidence)]
        assert {tuple(row[name] for name in columns) for row in kept} - found == set(), (table, columns)
    details = {row["id"]: row["details"] for row in project.rows("SELECT id, details FROM item_versions")}
    for row in old["item_versions"]:
        assert leaves(json.loads(row["details"])) <= leaves(json.loads(details[row["id"]]))


def assert_readable(project, old):
    for item in old["items"]:
        assert item["url"] in output(project, "show", item["id"])
    for query, title in {"Toldpaper": "Toldpaper", "Toldnote": "made-up-2", "语料服务提供者": "训练语料"}.items():
        assert title in output(project, "search", query, "--json")
    [edited] = (item["id"] for item in old["items"] if "语音合成" in item["title"])
    difference = output(project, "diff", f"{edited}@1", f"{edited}@2")
    assert all(part in difference for part in ("第三条", "30", "21"))


@pytest.mark.parametrize("name", ["frontier.db", "backup.db"])
def test_the_fixture_uses_every_table(name, tmp_path):
    old = read_tables(unpack(name, tmp_path / name))
    assert [table for table, rows in old.items() if not rows] == []
    assert max(row["version"] for row in old["schema_version"]) == 8
    kinds = {item["id"]: item["kind"] for item in old["items"]}
    detailed = {kinds[row["item_id"]] for row in old["item_versions"] if json.loads(row["details"])}
    assert detailed >= {"notice", "paper", "release", "capture"}
    assert set(kinds.values()) == {"notice", "paper", "post", "release", "capture"}
    for column in ("unclassified", "used_in_issue", "title_en"):
        assert any(item[column] for item in old["items"])
    assert {row["message_id"] is None for row in old["reports"]} == {True, False}
    assert [row["kind"] for row in old["outbox"] if row["state"] != "sent"] == ["alert"]
    watched = "".join(item["title"] for item in old["items"] if item["id"] in {row["item_id"] for row in old["docket"]})
    assert all(name in watched for name in (*UNEDITED, *PENDING_EDITS))


def test_it_opens_and_carries_on(project, old, pages):
    assert_readable(project, old)
    assert_kept(project, old, carried_on=False)

    # The unsent alert goes, and so do the edits that were waiting to be judged. The upgrade itself adds nothing.
    mail = run(project, 0)
    [unsent] = (row for row in old["outbox"] if row["state"] == "pending")
    assert [one.subject for one in mail if "语音合成" in one.text] == [unsent["subject"]]
    for name, days in PENDING_EDITS.items():
        [alert] = (one for one in mail if name in one.text)
        assert days in alert.text
    assert [name for name in UNEDITED for one in mail if name in one.text] == []
    assert run(project, 4) == []
    assert run(project, 8) == []

    [digest] = run(project, 9, digest=True)
    assert [word for word in DUE if word not in digest.text] == []
    assert [word for word in (*TOLD, "Against the draft") if word in digest.text] == []
    [digest] = run(project, 24, digest=True)
    assert [word for word in (*TOLD, *DUE, "Against the draft") if word in digest.text] == []
    assert project.column("SELECT count(*) FROM docket_changes") == [len(old["docket_changes"]) + len(PENDING_EDITS)]
    assert project.column("SELECT count(*) FROM items WHERE kind != 'notice'") == [len(TOLD) + len(DUE) + 1]
    assert project.rows("SELECT id FROM items WHERE unclassified IS NOT NULL") == []
    used = {(item["id"], item["used_in_issue"]) for item in old["items"] if item["used_in_issue"]}
    assert {(use["item_id"], use["issue"]) for use in project.rows("SELECT * FROM uses")} == used
    assert project.rows("SELECT * FROM final_rules") == old["final_rules"]
    assert project.column("SELECT count(*) FROM rules WHERE draft_published_on <= published_on") == [1]
    assert project.rows("SELECT id FROM outbox WHERE state != 'sent'") == []
    assert_kept(project, old, carried_on=True)
    # The capture file is known by its path, which is another here than where the fixture was made.
    assert project.rows("SELECT name FROM feeds WHERE NOT active AND kind != 'capture'") == []

    pages["/notice/3.html"] = pages["/notice/3.html"].replace("11月8日", "11月20日")
    pages["/notice/7.html"] = pages["/notice/7.html"].replace("30日内", "77日内")
    pages["/register.html"] = pages["/register.html"].replace("120款", "135款")
    told = "".join(one.text for one in run(project, 28))
    assert [part for part in ("图像标注", "内容标识", "77", "备案清单", "135") if part not in told] == []
    assert run(project, 32) == []
    assert_readable(project, old)
