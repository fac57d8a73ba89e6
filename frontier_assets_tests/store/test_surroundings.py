"""A server that echoes a secret, a clock that is wrong for one run, and a folder that cannot be written."""

import os
import subprocess
import sys
import tempfile
import zlib
from datetime import timedelta
from pathlib import Path

import pytest

from frontier_assets.delivery import outbox
from frontier_assets.demo.server import Response
from frontier_assets.docket.stage import budget
from frontier_assets.model import Message
from frontier_assets.store.run import reading, writing
from frontier_assets_tests.docket.simple_board import Board
from frontier_assets_tests.project import MONDAY, Project

DAY, YEAR = timedelta(days=1), timedelta(days=364)
TOKEN = "s3cr3t-t0ken-value"
NOBODY = 65534


@pytest.mark.parametrize("echo", ["k7/Qx+9zLm==", "k7/Qx%2B9zLm%3D%3D", r"k7\/Qx+9zLm==", r"k7/Qx+9zLm\u003d\u003d"])
def test_a_token_is_masked_in_an_attachment_however_the_server_escapes_it(project, web, echo):
    board = Board(web, project)
    board.publish(1, "关于公开征求意见的通知", ["现向社会公开征求意见。"], "2026-10-05", {"数据.txt": f"签名 {echo}"})
    project.environment["GITHUB_TOKEN"] = "k7/Qx+9zLm=="
    project.poll()
    stored = b"".join(map(zlib.decompress, project.column("SELECT data FROM blobs"))).decode()
    assert "签名 ${GITHUB_TOKEN}" in stored
    assert "9zLm" not in stored + str(project.rows("SELECT * FROM item_versions"))


def test_an_echoed_token_is_masked_in_the_store_the_backup_and_the_originals(any_store, web):
    project, headers = any_store, {"ETag": f'"{TOKEN}"'}
    page = (
        f'<title>备案清单</title><h1>备案清单</h1><p>现有120款服务完成备案。</p><a href="/list?token={TOKEN}">本页</a>'
    )
    web.routes["/list"] = Response(page, headers=headers)
    web.routes["/feed"] = Response("<rss><channel><item><title>One</title></item></channel></rss>", headers=headers)
    project.environment["TOK"] = TOKEN
    sources = {
        "page": {"kind": "notices", "pages": [{"url": web.origin + "/list?token=${TOK}", "docket": True}]},
        "feed": {"kind": "feed", "url": web.origin + "/feed?token=${TOK}"},
    }
    project.configure(sources=sources).poll()
    project.poll(MONDAY + DAY)
    assert project.new_mail() == []
    assert project.cli("backup", file := project.folder / "backup.db").exit_code == 0
    assert TOKEN.encode() not in file.read_bytes()
    assert b"token=${TOK}" in zlib.decompress(project.column("SELECT data FROM blobs")[0])
    [item] = project.column("SELECT id FROM items WHERE source = 'page'")
    assert "echoed a secret" in project.cli("show", item).stdout
    written = Path(project.cli("show", item, "--originals", project.folder / "out").stdout.strip())
    assert "masked" in written.name
    assert written.read_text() == page.replace(TOKEN, "${TOK}")
    web.routes["/list"] = Response(page.replace("120", "135"), headers=headers)
    project.poll(MONDAY + 2 * DAY)
    [alert] = project.new_mail()
    assert "135" in alert.text and TOKEN not in alert.text


def test_one_run_a_year_ahead_leaves_no_trace_on_later_days(any_store, world, web):
    project = any_store
    feed = "<rss><channel><item><title>One</title></item></channel></rss>"
    web.routes["/slow"] = feed
    project.configure(
        sources=world.sources | {"slow": {"kind": "feed", "url": f"{web.origin}/slow", "ttl": 3600}}
    ).run()
    web.routes["/slow"] = Response("", 429, {"Retry-After": "600"})
    world.amend(world.consultations[0])
    project.run(MONDAY + YEAR)
    with reading(project.settings, MONDAY + 30 * DAY) as run:
        assert budget(run) == type(budget(run))(0, project.settings.alerts.per_week)
    web.routes["/slow"] = Response("", 500)
    project.poll(MONDAY + DAY / 2)
    web.routes["/slow"] = feed.replace("One", "Two")
    project.new_mail()
    digests = []
    for later in (DAY, 2 * DAY, YEAR, YEAR + DAY / 24):
        assert not project.run(MONDAY + later).failures
        digests.append([mail.text for mail in project.new_mail()])
    assert "slow ✓ (1)" in digests[0][0] and "recovered" in digests[0][0]
    assert "slow ✓ (0)" in digests[1][0] and "recovered" not in digests[1][0]
    sent = project.column("SELECT message_id FROM outbox WHERE state = 'sent' AND message_id GLOB 'digest-2027*'")
    assert sorted(sent) == ["digest-2027-10-04", "digest-2027-10-04-early"]


def test_a_retry_time_from_a_clock_that_was_ahead_holds_nothing_back(any_store, world):
    message = Message(id="alert-1", kind="alert", subject="An alert", html="<p>x</p>", text="x")
    with writing(any_store.settings, ahead := MONDAY + YEAR) as run:
        run.db.apply(outbox.enqueue(message, run.settings, ahead))
        run.db.apply([outbox.mark_failed(1, "busy", ahead + DAY / 24, in_doubt=False, not_before=ahead + DAY / 24)])
        assert not outbox.has_due(run)
    with reading(any_store.settings, MONDAY) as run:
        assert outbox.has_due(run)
    assert [sent.subject for sent in any_store.poll().delivered.sent] == ["An alert"]


# Root may write anywhere. It gives that up after loading the program, whose files the other user may not read.
AS_A_USER = f"""
import os, sys
from click.testing import CliRunner
from frontier_assets.cli import main

def call(arguments):
    return CliRunner().invoke(main, [*arguments.split(), "--config", sys.argv[1]], catch_exceptions=False)

for arguments in sys.argv[2:]:
    call(arguments.replace("out/", "warm/").replace("backup", "backup" if "/" in arguments else "backup --help"))
if os.getuid() == 0:
    os.setuid({NOBODY})
for arguments in sys.argv[2:]:
    result = call(arguments)
    print(result.exit_code, " ".join(result.output.split()))
"""


@pytest.mark.skipif(os.name != "posix", reason="needs file modes")
def test_a_read_only_data_folder_can_be_searched_exported_and_backed_up(world):
    with tempfile.TemporaryDirectory() as name:  # pytest's own folders are closed to other users
        project = Project(folder := Path(name))
        project.configure(sources=world.sources).poll()
        for path, mode in {folder / "out": 0o777, folder / "warm": 0o777}.items():
            path.mkdir()
            path.chmod(mode)
        for path, mode in {folder: 0o755, project.data: 0o555, project.data / "frontier.db": 0o444}.items():
            path.chmod(mode)
        calls = ["search 人工智能 --json", "export -o out/items.csv", "backup out/copy.db", "backup"]
        command = [sys.executable, "-c", AS_A_USER, project.path, *calls]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
        project.data.chmod(0o755)
        assert [line[0] for line in done.stdout.splitlines()] == ["0", "0", "0", "1"], done.stdout + done.stderr
        found, _, backed_up, refused = done.stdout.splitlines()
        assert "人工智能" in found
        assert "人工智能" in (folder / "out/items.csv").read_text()
        assert "Backed up" in backed_up
        assert "Permission denied. Name a file in another folder" in refused
