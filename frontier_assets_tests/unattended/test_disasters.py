"""Real processes, killed or starved of disk."""

import gc
import os
import resource
import shutil
import signal
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from frontier_assets.store.local import LocalDatabase
from frontier_assets_tests.delivery.providers import Smtp
from frontier_assets_tests.project import MONDAY

TUESDAY = MONDAY + timedelta(days=1)
RUN_AT = """
import sys
from datetime import datetime
from frontier_assets.defs.one_shot import run_once
from frontier_assets.settings.load import load_settings
run_once(load_settings(), now=datetime.fromisoformat(sys.argv[1]))
"""


def start(project, *arguments, **options):
    environment = {**os.environ, **project.environment, "FRONTIER_CONFIG": str(project.path)}
    return subprocess.Popen([sys.executable, *arguments], env=environment, text=True, **options)


@pytest.fixture
def news(project, world):
    """After the baseline, an amendment and a post. Request the store's fixture first."""
    project.poll()
    return world.amend(world.consultations[0]), world.post()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("provider", "victim"),
    [("postmark", "digest"), ("resend", "alert"), ("smtp", "alert"), ("smtp", "digest")],
    indirect=["provider"],
)
def test_sigkill_just_after_the_provider_accepts(project, news, provider, victim):
    provider.script.extend([None] * (victim == "digest") + [lambda: (process.kill(), process.wait())])
    with start(project, "-c", RUN_AT, MONDAY.isoformat()) as process:
        assert process.wait(120) == -signal.SIGKILL
    project.run(MONDAY + timedelta(minutes=20))
    sent_on_monday = len(provider.arrived)
    assert not project.run(TUESDAY).failures
    cannot_be_asked = isinstance(provider, Smtp)
    assert sent_on_monday == 2 + (cannot_be_asked and victim == "alert")
    assert sum(news[1] in mail.text for mail in provider.arrived) == 1 + (cannot_be_asked and victim == "digest")


@pytest.mark.slow
def test_sigkill_while_fetching_frees_the_lock_and_loses_nothing(any_store, news, web):
    feed = web.routes["/news/feed.xml"]
    web.routes["/news/feed.xml"] = lambda request: (process.kill(), feed(request))[1]
    with start(any_store, "-c", RUN_AT, MONDAY.isoformat()) as process:
        assert process.wait(120) == -signal.SIGKILL
    web.routes["/news/feed.xml"] = feed
    assert not any_store.run(on_wait=pytest.fail).failures
    alert, digest = any_store.new_mail()
    assert (news[0] in alert.text, news[1] in digest.text) == (True, True)


def test_a_full_disk_fails_the_run_by_name_and_loses_nothing(local_store, news, world, monkeypatch):
    posts = [world.post() for _ in range(40)]
    enable_wal = LocalDatabase.enable_wal

    def with_no_room_to_grow(db):
        enable_wal(db)
        db.rows("PRAGMA max_page_count = 1")

    with monkeypatch.context() as full:
        full.setattr(LocalDatabase, "enable_wal", with_no_room_to_grow)
        [failure] = local_store.run().failures
    assert "disk is full" in failure
    assert "Traceback" not in failure
    assert all("blind to the pipeline" in digest.subject for digest in local_store.new_mail())
    local_store.run(TUESDAY)
    alert, digest = local_store.new_mail()
    assert news[0] in alert.text
    assert all(post in digest.text for post in posts)


@pytest.fixture
def small_disk(local_store):
    """Puts the data folder on the file system that FRONTIER_SMALL_DISK names, which the test will fill."""
    if not (mount := os.environ.get("FRONTIER_SMALL_DISK")):
        pytest.skip("FRONTIER_SMALL_DISK is not set")
    assert shutil.disk_usage(mount).total < 100_000_000
    gc.collect()  # an earlier test's failed cursor may keep a deleted store on the disk
    with tempfile.TemporaryDirectory(dir=mount) as folder:
        local_store.data = Path(folder)
        local_store.configure(data_dir=folder)
        yield local_store.data


@pytest.mark.slow
@pytest.mark.parametrize("room", range(0, 400_000, 50_000))
def test_a_real_disk_may_fill_at_any_stage(project, small_disk, news, room):
    (small_disk / "filler").write_bytes(bytes(shutil.disk_usage(small_disk).free - room))
    result = project.cli("run")
    assert (result.exit_code, "full" in result.stderr, "Traceback" in result.stderr) == (1, True, False)
    (small_disk / "filler").unlink()
    assert not project.run(datetime.now(UTC) + timedelta(days=1)).failures
    mail = project.new_mail()
    assert sum(news[0] in one.text for one in mail if "board ✓" not in one.text) == 1
    assert sum(news[1] in one.text for one in mail) == 1


@pytest.mark.slow
@pytest.mark.parametrize("room", [0, 50_000])
def test_writes_that_the_system_refuses_end_in_one_message(local_store, news, room):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    command = ["-B", "-c", "from frontier_assets.cli import main; main()", "run"]
    with start(local_store, *command, preexec_fn=limit_files, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as run:
        output = run.communicate(timeout=120)[0]
    assert run.returncode == 1
    assert "frontier.db" in output
    assert "Traceback" not in output
    with closing(sqlite3.connect(local_store.data / "frontier.db")) as db:
        assert db.execute("PRAGMA integrity_check").fetchone() == ("ok",)
    assert local_store.cli("run").exit_code == 0
    alert, digest = local_store.new_mail()
    assert (news[0] in alert.text, news[1] in digest.text) == (True, True)
