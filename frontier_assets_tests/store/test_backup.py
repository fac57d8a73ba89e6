import json
import os
import sqlite3
from contextlib import closing
from datetime import date

import pytest

from frontier_assets.delivery.outbox import record_failure
from frontier_assets.model import StoreError, sha256
from frontier_assets.store import backup as backups
from frontier_assets.store import migrations, turso
from frontier_assets.store.connect import check_store, locked, read_store, write_store
from frontier_assets.store.database import each, once
from frontier_assets.store.set_aside import _installed_code
from frontier_assets_tests.filings.registry_site import Site, deep_file, deep_rows
from frontier_assets_tests.project import MONDAY, Project
from frontier_assets_tests.store.relay import Relay


def fresh(project, name, **environment):
    other = Project(project.folder / name)
    other.folder.mkdir()
    other.environment = environment
    return other.configure(**project.config)


def contents(project):
    names = project.column("SELECT name FROM sqlite_master WHERE type IN ('table', 'view')")
    kept = (name for name in names if not name.startswith(("search_", "writer_lease", "libsql_", "store_state")))
    # In thirds, because the blobs do not fit in one reply.
    reads = {name: [f'SELECT * FROM "{name}"'] for name in kept}
    reads["blobs"] = [f"SELECT * FROM blobs WHERE part % 3 = {third}" for third in range(3)]
    with read_store(project.settings) as db:
        return {name: {tuple(row.values()) for sql in parts for row in db.rows(sql)} for name, parts in reads.items()}


def fill(project, parts=1):
    with write_store(project.settings) as db:
        sizes = [10] * 70 + [1_000_000] * parts  # small rows first, so that the next page is guessed too long
        rows = ((part, os.urandom(size)) for part, size in enumerate(sizes))
        db.apply([each("INSERT INTO blobs VALUES ('hash', ?, ?)", rows)])


def test_a_store_moves_onto_turso_and_off_again_with_nothing_lost(local_store, world, sqld):
    local_store.poll()
    world.amend(world.consultations[0])
    local_store.run()
    fill(local_store, parts=12)
    with write_store(local_store.settings) as db:
        own = ['CREATE TABLE "my notes" (note)', 'CREATE VIEW mine AS SELECT * FROM "my notes"']
        db.apply([*map(once, own), once("INSERT INTO \"my notes\" VALUES ('算法')")])
        db.apply([once("INSERT INTO embeddings (version_id, method, size, vectors) VALUES (1, 'm', 2, x'00ff')")])
    expected, found = contents(local_store), local_store.cli("search", "训练数据", "--json").stdout
    assert "人工智能" in found
    source = local_store
    for target in (fresh(local_store, "remote", TURSO_DATABASE_URL=sqld), fresh(local_store, "back")):
        assert source.cli("backup", target.folder / "backup.db").exit_code == 0
        assert "Restored 6 items" in target.cli("restore", target.folder / "backup.db").stdout
        assert contents(target) == expected
        assert target.cli("search", "训练数据", "--json").stdout == found
        source = target
    carried_on = source.run()
    assert not carried_on.failures
    assert not carried_on.delivered.sent


@pytest.mark.slow
def test_rules_filings_and_the_rest_are_copied_found_sound_and_follow_a_new_name(local_store, web, sqld):
    site, files = Site(web), {"境内深度合成服务算法备案清单": deep_file("2026年10月", deep_rows(range(3)))}
    site.add("关于发布深度合成服务算法备案信息的公告", date(2026, 10, 5), files)
    site.add("关于《示范模型管理办法（征求意见稿）》公开征求意见的通知", date(2026, 10, 5), text="现公开征求意见。")
    site.publish()
    source = local_store.configure(sources={"cac": (cac := {"kind": "cac", "boards": [site.board]})})
    source.run()
    rows = {
        "board_history": ("cac", sha256(site.board), "2026-01-01", 1, 0, "{}"),
        "docket_doubts": ("doubt", 1, "was", "now", "2026-10-05"),
        "recognised_files": ("hash", 1, 1, "扫描文字"),
        "recognised_versions": (1, "扫描文字", None),
        "masked_blobs": ("hash", "masked"),
        "set_aside": ("key", "normalized", "cac", "label", "failed", None, _installed_code(), "", '{"source":"cac"}'),
    }
    with write_store(source.settings) as db:
        db.apply(once(f"INSERT INTO {name} VALUES ({','.join('?' * len(row))})", *row) for name, row in rows.items())
    expected = contents(source)
    assert all(expected[name] for name in ("rules", "rule_events", "filings", "filing_history", "filing_state"))
    for target in (fresh(source, "remote", TURSO_DATABASE_URL=sqld), fresh(source, "back")):
        assert source.cli("backup", target.folder / "backup.db").exit_code == 0
        assert target.cli("restore", target.folder / "backup.db").exit_code == 0
        assert contents(target) == expected
        assert "no damage found" in check_store(target.settings)
        assert json.loads(target.cli("search", "扫描文字", "--json").stdout)
        source = target
    assert not source.configure(sources={"renamed": cac}).poll().failures
    after = contents(source)
    assert source.new_mail() == []
    assert [name for name, rows in after.items() if "'cac'," in str(rows) or '"cac"' in str(rows)] == [
        "feeds",  # as its kind
        "source_pasts",
    ]
    assert all(len(after[name]) == len(expected[name]) for name in (*rows, "items", "rules", "filing_history"))


def test_a_backup_is_one_file_and_holds_no_open_transaction(local_store):
    fill(local_store)
    with closing(sqlite3.connect(local_store.data / "frontier.db")) as writer:
        writer.execute("DELETE FROM blobs")
        assert local_store.cli("backup").exit_code == 0
    [file] = (local_store.data / "backups").iterdir()
    with closing(sqlite3.connect(file)) as backup:
        assert backup.execute("SELECT count(*) FROM blobs").fetchone() == (71,)
        assert backup.execute("PRAGMA journal_mode").fetchone() == ("delete",)


def test_nothing_is_overwritten(any_store):
    assert any_store.cli("backup", "backup.db").exit_code == 1
    fill(any_store)
    assert any_store.cli("backup", "backup.db").exit_code == 0
    assert "--force" in any_store.cli("backup", "backup.db").stderr
    assert any_store.cli("backup", "backup.db", "--force").exit_code == 0
    assert "already holds data" in any_store.cli("restore", "backup.db").stderr
    assert any_store.column("SELECT count(*) FROM blobs") == [71]


def test_the_store_is_not_its_own_backup(local_store):
    fill(local_store)
    assert "the store itself" in local_store.cli("backup", "data/frontier.db", "--force").stderr


def test_a_lost_store_is_restored_though_its_journal_was_left_behind(local_store):
    fill(local_store)
    local_store.cli("backup", "backup.db")
    with write_store(local_store.settings) as db:
        db.apply([once("DELETE FROM blobs")])
        journal = (local_store.data / "frontier.db-wal").read_bytes()
    (local_store.data / "frontier.db").unlink()
    (local_store.data / "frontier.db-wal").write_bytes(journal)
    assert local_store.cli("restore", "backup.db").exit_code == 0
    assert local_store.column("SELECT count(*) FROM blobs") == [71]


def test_an_older_backup_goes_into_a_store_that_holds_nothing_yet(any_store):
    old = fresh(any_store, "old")
    with locked(old.settings, print) as db:
        db.apply([*migrations.steps(0, 1), record_failure("alert", "no", "timeout", MONDAY)])
    with write_store(any_store.settings):
        pass
    assert any_store.cli("restore", old.data / "frontier.db").exit_code == 0
    assert any_store.column("SELECT version FROM schema_version") == list(migrations.MIGRATIONS)
    assert any_store.column("SELECT source FROM source_runs") == ["alert"]


@pytest.mark.parametrize("fault", ["newer", "cut off", "text", "empty"])
def test_a_bad_backup_is_refused_before_anything_is_made(local_store, fault):
    fill(local_store)
    file = local_store.folder / "backup.db"
    local_store.cli("backup", file)
    if fault == "newer":
        with closing(sqlite3.connect(file, isolation_level=None)) as backup:
            backup.execute("INSERT INTO schema_version VALUES (999)")
    else:
        file.write_bytes({"cut off": file.read_bytes()[:500_000], "text": b"not a store\n" * 99, "empty": b""}[fault])
    target = fresh(local_store, "target")
    result = target.cli("restore", file)
    assert (result.exit_code, "cannot be restored" in result.stderr) == (1, True)
    assert not target.data.exists()


def test_an_interrupted_restore_is_never_taken_for_a_store(local_store, sqld, web, monkeypatch):
    monkeypatch.setattr(turso, "RETRY_WAITS", ())
    monkeypatch.setattr(backups, "PAGE_BYTES", 1000)
    fill(local_store)
    local_store.cli("backup", "backup.db")
    target = fresh(local_store, "target", TURSO_DATABASE_URL=sqld)
    relay = Relay(web, target)
    for trips in (11, 10):  # while copying, and then while clearing away the first try
        relay.script.extend([None] * trips + [503])
        assert target.cli("restore", "backup.db").exit_code == 1
        with pytest.raises(StoreError, match="unfinished restore"):
            target.run()
    assert target.cli("restore", "backup.db").exit_code == 0
    assert contents(target) == contents(local_store)


def test_a_name_that_ends_in_a_slash_is_a_folder(local_store):
    fill(local_store)
    assert local_store.cli("backup", f"{local_store.folder}/copies/").exit_code == 0
    assert len(list((local_store.folder / "copies").glob("frontier-*.db"))) == 1
