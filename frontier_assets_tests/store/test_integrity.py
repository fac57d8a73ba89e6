"""Damage is found, is named with what to do, and never replaces a good backup."""

import os
import sqlite3
from contextlib import closing
from datetime import timedelta

import pytest

from frontier_assets.store import integrity
from frontier_assets.store.connect import read_store, write_store
from frontier_assets.store.database import each
from frontier_assets_tests.project import MONDAY


def fill(project):
    with write_store(project.settings) as db:
        db.apply([each("INSERT INTO blobs VALUES ('hash', ?, ?)", ((n, os.urandom(50_000)) for n in range(40)))])
        db.apply([each("INSERT INTO seen_keys VALUES ('b', ?, 's', 1, '')", ((f"{n:064}",) for n in range(3000)))])


def damage(project, table):
    """Zero a page that holds the table's last rows."""
    file = project.data / "frontier.db"
    with closing(sqlite3.connect(file)) as db:
        [[page]] = db.execute("SELECT rootpage FROM sqlite_master WHERE name = ?", [table])
        [[size]] = db.execute("PRAGMA page_size")
    with file.open("r+b") as stream:
        stream.seek((page - 1) * size + 8)  # the root's pointer to its last child
        stream.seek((int.from_bytes(stream.read(4)) - 1) * size)
        stream.write(bytes(size))


def test_a_damaged_store_keeps_the_last_good_backup_and_is_named_until_restored(local_store, world):
    project, file = local_store, local_store.folder / "nightly.db"
    project.run()
    fill(project)
    assert project.cli("backup", file).exit_code == 0
    good = file.read_bytes()
    damage(project, "blobs")
    refused = project.cli("backup", file, "--force")
    assert refused.exit_code == 1
    assert "The store is damaged" in refused.stderr
    assert file.read_bytes() == good
    assert not list(project.folder.glob(".unfinished*"))
    doctor = project.cli("doctor")
    assert doctor.exit_code == 1
    assert "✗ store" in doctor.stdout
    project.new_mail()
    project.run(MONDAY + timedelta(days=1))
    [digest] = project.new_mail()
    assert "the store" in digest.subject
    assert "frontier restore" in digest.text
    for part in project.data.glob("frontier.db*"):
        part.unlink()
    assert project.cli("restore", file).exit_code == 0
    project.run(MONDAY + timedelta(days=2))
    assert "damaged" not in project.new_mail()[0].text


def test_doctor_checks_either_store(any_store, world):
    any_store.poll()
    assert "no damage found" in any_store.cli("doctor").stdout


def test_a_run_finds_damage_by_itself(local_store, world):
    fill(local_store)
    damage(local_store, "seen_keys")
    local_store.run()
    assert "The store is damaged" in local_store.new_mail()[-1].text


@pytest.mark.parametrize("table", ["blobs", "seen_keys", None])
def test_a_large_store_is_read_a_part_each_day(local_store, monkeypatch, table):
    monkeypatch.setattr(integrity, "DAILY_BYTES", 500_000)
    fill(local_store)
    if table:
        damage(local_store, table)
    found = []
    with read_store(local_store.settings) as db:
        for _ in range(12):
            integrity.check_daily_part(db)
            found.append(bool(integrity.known_damage(db)))
    assert found[:2] == [False, False]
    assert found[-1] == bool(table)
