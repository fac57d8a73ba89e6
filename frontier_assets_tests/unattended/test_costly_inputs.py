"""Whole runs, each process under a 2 GB cap, on inputs that are made to be costly."""

import gzip
import os
import resource
import subprocess
import sys
from datetime import UTC, datetime

import pytest

from frontier_assets.demo.server import Response
from frontier_assets_tests.costly import MARKUP, empty_paragraphs, prose
from frontier_assets_tests.docket.simple_board import Board
from frontier_assets_tests.sources.feeds.made_up import item, rss

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")]

CAP = 2_000_000_000
CONSULTATION = "关于《{}管理办法（征求意见稿）》公开征求意见的通知"


def run_capped(project, *options):
    """Returns the peak megabytes of the run's own process."""
    run = "import sys; from frontier_assets.cli import main; main(sys.argv[1:], standalone_mode=False)"
    peak = "print(next(line for line in open('/proc/self/status') if 'VmHWM' in line).split()[1])"
    done = subprocess.run(
        [sys.executable, "-c", f"{run}; {peak}", "run", *options, "--config", project.path],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (CAP, CAP)),
        env=os.environ,
        capture_output=True,
        text=True,
        timeout=900,
        check=False,
    )
    assert done.returncode == 0, done.stderr[-2000:]
    return int(done.stdout.split()[-1]) / 1000


def test_each_costly_entry_arrives_or_is_named_and_all_else_arrives(project, web):
    costly = [item(n, title=name, description=make(1)) for n, (name, make) in enumerate(MARKUP.items())]
    web.routes["/feed"] = rss(*costly, item(99))
    project.configure(sources={"blog": {"kind": "feed", "url": f"{web.origin}/feed"}})
    assert run_capped(project) < 400
    stored, [mail] = project.column("SELECT title FROM items"), project.new_mail()
    assert "Post 099" in stored
    assert all((name in stored) != (f"set aside “{name}”" in mail.text) for name in MARKUP)


def test_costly_pages_files_and_changes_hold_back_no_alert(project, web):
    board = Board(web, project)
    asks, today = "现向社会公开征求意见。", datetime.now(UTC).date()
    board.publish(
        1,
        CONSULTATION.format("长文"),
        [asks, f"第一条 {prose(1, 300_000)}。", "第二条 本办法自发布之日起施行。"],
        today,
    )
    board.publish(4, CONSULTATION.format("末行"), [asks, prose(1, 300_000)], today)
    run_capped(project, "--alerts-only")
    project.new_mail()
    board.publish(4, CONSULTATION.format("末行"), [asks, prose(2, 300_000)], today)
    board.publish(
        1,
        CONSULTATION.format("长文"),
        [asks, f"第一条 {prose(2, 300_000)}。", "第二条 本办法自发布之日起施行。"],
        today,
    )
    board.publish(2, CONSULTATION.format("空白"), [asks], today, {"草案.docx": empty_paragraphs(1)})
    for number, make in enumerate(MARKUP.values(), 10):
        board.publish(number, f"关于第{number}项工作的通告", [make(1)], today)
    board.publish(3, CONSULTATION.format("算法"), [asks], today)
    assert run_capped(project, "--alerts-only") < 400
    [alert] = project.new_mail()
    assert [name for name in ("长文", "空白", "算法") if f"{name}管理办法" not in alert.text] == []
    assert "末行" in alert.text or project.rows("SELECT * FROM docket_doubts")


def test_a_board_with_400_mb_of_files_is_stored_without_being_held(project, web):
    board, today, scan = Board(web, project), datetime.now(UTC).date(), os.urandom(10_000_000)
    for number in range(2):
        files = {f"附件{n}.rar": b"Rar!%d %d" % (number, n) + scan for n in range(20)}
        board.publish(number, CONSULTATION.format(f"第{number}号"), ["现向社会公开征求意见。"], today, files)
    assert run_capped(project, "--alerts-only") < 300
    assert project.column("SELECT sum(length(data)) FROM blobs")[0] > 400_000_000


def test_forty_feeds_of_30_mb_are_all_read(project, web):
    """Nearly all of each is white space, which must be held like text, but is quick to store."""
    for number in range(40):
        feed = rss(item(number), ("<x/>" + " " * 1_000_000) * 30)
        web.routes[f"/{number}"] = Response(gzip.compress(feed.encode(), 1), headers={"Content-Encoding": "gzip"})
    urls = [web.origin + path for path in web.routes]
    singles = {f"feed{n}": {"kind": "feed", "url": url} for n, url in enumerate(urls[20:])}
    project.configure(http={"timeout": 120}, sources={"many": {"kind": "feed", "urls": urls[:20]}, **singles})
    assert run_capped(project, "--alerts-only") < 800
    assert project.column("SELECT count(*) FROM items") == [40]
    assert not project.rows("SELECT error FROM feeds WHERE error IS NOT NULL")
