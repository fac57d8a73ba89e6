"""Opening, locking and writing, on the local file and on a real libSQL server."""

import shutil
import threading
import time
from contextlib import ExitStack, closing

import pytest

from frontier_assets.delivery.outbox import record_failure
from frontier_assets.model import InputError, StoreError
from frontier_assets.store import lease, lock, migrations, turso
from frontier_assets.store.connect import NoStoreError, check_store, locked, read_store, write_store
from frontier_assets.store.database import each, once
from frontier_assets_tests.project import MONDAY, Project
from frontier_assets_tests.store.relay import Relay

ONE_ROW = record_failure("alert", "no", "timeout", MONDAY)


@pytest.fixture
def remote(project, sqld, monkeypatch):
    monkeypatch.setattr(turso, "RETRY_WAITS", (0, 0))
    project.environment["TURSO_DATABASE_URL"] = sqld
    return project


def written(project):
    return project.column("SELECT count(*) FROM source_runs")[0]


def elsewhere(project):
    """The same store, from another machine if it is remote."""
    other = Project(project.folder / "elsewhere")
    other.folder.mkdir()
    other.environment = dict(project.environment)
    return other.configure(**{**project.config, "data_dir": "data" if other.environment else str(project.data)})


def snapshot(project):
    if not project.environment:
        return (project.data / "frontier.db").read_bytes()
    with closing(turso.TursoDatabase(project.settings.secrets)) as db:
        return db.rows("SELECT * FROM sqlite_master")


def enter(opener, project):
    with opener(project.settings):
        pass


def test_values_come_back_as_they_went_in(any_store):
    values = [None, True, -(2**63), 1.5, 2.0, "", "算法\u2028\x85\x00'; --", b"", b"\x00", b"\xff" * 5]
    with write_store(any_store.settings) as db:
        db.apply([once("CREATE TABLE kept (value)"), each("INSERT INTO kept VALUES (?)", ([one] for one in values))])
    assert list(map(repr, any_store.column("SELECT value FROM kept"))) == [repr(1 if v is True else v) for v in values]


def test_a_batch_is_all_or_nothing(any_store):
    with write_store(any_store.settings) as db:
        with pytest.raises(StoreError, match="FOREIGN KEY"):
            db.apply([ONE_ROW, once("INSERT INTO item_keys VALUES ('key', 99)"), ONE_ROW])
        db.apply([ONE_ROW])
    assert written(any_store) == 1


@pytest.mark.parametrize("count", [49, 50, 99, 100, 250, 2000, 2001])
def test_many_rows_are_written_in_order_or_not_at_all(any_store, count):
    upsert = "INSERT INTO kept (key, seen) VALUES (?, ?) ON CONFLICT DO UPDATE SET seen = seen || ' ' || excluded.seen"
    rows = [(number % 7, str(number)) for number in range(count)]
    with write_store(any_store.settings) as db:
        db.apply([once("CREATE TABLE kept (key INTEGER PRIMARY KEY, seen TEXT NOT NULL)"), each(upsert, rows)])
        with pytest.raises(StoreError, match="NOT NULL"):
            db.apply([each(upsert, [*rows, (7, None)])])
    expected = [" ".join(map(str, range(key, count, 7))) for key in range(7)]
    assert any_store.column("SELECT seen FROM kept ORDER BY key") == expected


def test_reading_creates_nothing_and_cannot_write(any_store):
    with pytest.raises(NoStoreError):
        enter(read_store, any_store)
    assert "to be created" in check_store(any_store.settings)
    assert [path.name for path in any_store.folder.iterdir()] == ["config.yaml"]
    enter(write_store, any_store)
    with read_store(any_store.settings) as db, pytest.raises(StoreError):
        db.apply([ONE_ROW])


@pytest.mark.parametrize("loss", ["deleted", "emptied", "swapped for Turso"])
def test_a_missing_store_is_an_error_until_its_marker_is_deleted(local_store, request, loss):
    project = local_store
    enter(write_store, project)
    if loss == "deleted":
        shutil.rmtree(project.data)
    elif loss == "emptied":
        (project.data / "frontier.db").write_bytes(b"")
    else:
        project.environment["TURSO_DATABASE_URL"] = request.getfixturevalue("sqld")
    for opener in (write_store, read_store, write_store):
        with pytest.raises(StoreError, match="missing or empty"):
            enter(opener, project)
    (project.folder / "config.store").unlink()
    enter(write_store, project)


def test_two_configs_in_one_folder_have_their_own_markers(local_store):
    enter(write_store, local_store)
    local_store.path = local_store.folder / "second.yaml"
    enter(write_store, local_store.configure(data_dir="second"))
    assert sorted(path.name for path in local_store.folder.glob("*.store")) == ["config.store", "second.store"]


@pytest.mark.parametrize(
    ("change", "message"),
    [("INSERT INTO schema_version VALUES (999)", "newer version"), ("DROP TABLE schema_version", "not a Parallel")],
)
def test_a_newer_or_foreign_database_is_refused_untouched(any_store, change, message):
    with write_store(any_store.settings) as db:
        db.apply([once(change)])
        db.apply([once("DROP TABLE IF EXISTS writer_lease")])
    before = snapshot(any_store)
    for opener in (write_store, read_store):
        with pytest.raises(StoreError, match=message):
            enter(opener, any_store)
    assert snapshot(any_store) == before


def test_an_older_store_is_migrated_with_its_rows(any_store):
    with locked(any_store.settings, print) as db:
        db.apply([*migrations.steps(0, 1), ONE_ROW])
    assert any_store.column("SELECT max(version) FROM schema_version") == [migrations.LATEST]
    assert written(any_store) == 1


def test_turso_is_migrated_in_parts_and_goes_on_after_a_failure(project, sqld, monkeypatch):
    project.environment["TURSO_DATABASE_URL"] = sqld
    project.configure(timezone="UTC")
    with locked(project.settings, print) as db:
        db.apply(migrations.steps(0, 8))
        required = db.rows("""SELECT name FROM pragma_table_info('items') WHERE "notnull" AND dflt_value IS NULL""")
        names = [row["name"] for row in required if row["name"] not in {"kind", "category"}]
        insert = (
            f"INSERT INTO items (kind, category, {', '.join(names)}) VALUES ('post', 'rivals'{', ?1' * len(names)})"
        )
        db.apply([once(insert, f"2026-01-0{day}T12:00:00+00:00") for day in range(1, 6)])
    monkeypatch.setattr(migrations, "_ITEMS_A_BATCH", 2)
    commit, ranges = lease.Lease._commit, []

    def fail_in_the_second_range(db, statements):
        ranges.extend(one.rows[0] for one in statements if "SET published_on = date" in one.sql)
        if len(ranges) == 2:
            raise StoreError("Out of time")
        commit(db, statements)

    monkeypatch.setattr(lease.Lease, "_commit", fail_in_the_second_range)
    with pytest.raises(StoreError, match="Out of time"):
        enter(write_store, project)
    with locked(project.settings, print) as db:
        assert db.rows("SELECT count(published_on) AS dated FROM items") == [{"dated": 2}]
    assert project.column("SELECT published_on FROM items ORDER BY id") == [f"2026-01-0{day}" for day in range(1, 6)]


def test_a_second_writer_waits_and_then_names_the_first(any_store, monkeypatch):
    other, holders = elsewhere(any_store), []
    monkeypatch.setattr(lock, "_QUIET_SECONDS", 0)
    with ExitStack() as first:
        first.enter_context(write_store(any_store.settings))
        with monkeypatch.context() as impatient, pytest.raises(StoreError, match=lock.this_process()):
            impatient.setattr(lock, "WAIT_SECONDS", 0)
            enter(write_store, other)
        with write_store(other.settings, lambda holder: (holders.append(holder), first.close())):
            assert holders == [lock.this_process()]


@pytest.mark.parametrize("fault", ["drop before", "drop after", 503])
def test_a_lost_request_or_reply_writes_exactly_once(remote, web, fault):
    relay = Relay(web, remote)
    relay.script.extend([fault, None] * 20)
    with write_store(remote.settings) as db:
        db.apply([ONE_ROW])
        db.apply([ONE_ROW])
    assert written(remote) == 2


def test_a_writer_that_lost_its_lease_cannot_commit(remote, monkeypatch):
    monkeypatch.setattr(lease, "LEASE_SECONDS", 0)
    with write_store(remote.settings) as sleeper:
        with write_store(elsewhere(remote).settings) as db:
            with pytest.raises(StoreError, match="lost its lease"):
                sleeper.apply([ONE_ROW])
            db.apply([ONE_ROW])
        with pytest.raises(StoreError, match="lost its lease"):
            sleeper.apply([ONE_ROW])
    assert written(remote) == 1


def test_the_lease_is_renewed_while_nothing_is_written(remote, monkeypatch):
    monkeypatch.setattr(lease, "RENEW_SECONDS", 0.02)
    with write_store(remote.settings) as db:
        db.rows("UPDATE writer_lease SET expires_at = 0")
        for _ in range(1000):
            if renewed := db.rows("SELECT 1 FROM writer_lease WHERE expires_at > unixepoch()"):
                break
            time.sleep(0.01)
    assert renewed
    assert "lease" not in [thread.name for thread in threading.enumerate()]


def test_the_lease_of_a_dead_run_in_the_same_folder_is_taken_at_once(remote, web, monkeypatch):
    relay = Relay(web, remote)
    with write_store(remote.settings):
        relay.script.extend([503] * 3)  # so it is never given back
    assert remote.rows("SELECT 1 FROM writer_lease WHERE expires_at > unixepoch()")
    monkeypatch.setattr(lock, "WAIT_SECONDS", 0)
    enter(write_store, remote)
    assert not remote.rows("SELECT 1 FROM writer_lease")


def test_a_refused_token_is_named_and_not_shown(remote, web):
    relay = Relay(web, remote)
    remote.environment["TURSO_AUTH_TOKEN"] = "turso-token-0123456789"
    relay.script.append(401)
    with pytest.raises(StoreError, match="refused TURSO_AUTH_TOKEN"):
        check_store(remote.settings)
    assert relay.trips[0].headers["Authorization"] == "Bearer turso-token-0123456789"


@pytest.mark.parametrize("url", ["file:frontier.db", "frontier.turso.io", "libsql://[", "libsql://"])
def test_a_wrong_turso_address_is_a_wrong_config(project, url):
    project.environment["TURSO_DATABASE_URL"] = url
    with pytest.raises(InputError, match="should look like"):
        check_store(project.settings)
