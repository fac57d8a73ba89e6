"""A real `dagster dev`, in a folder that `frontier init` made."""

import threading
import time
from datetime import UTC, datetime, timedelta

import pytest

from frontier_assets.demo.regulator import Notice, Regulator
from frontier_assets_tests.defs.dagster_dev import dagster_dev, eventually

pytestmark = pytest.mark.slow


class Board(Regulator):
    """Its list hangs while `open` is clear."""

    def publish(self):
        super().publish()
        page = self.server.routes[self.board_path]
        self.server.routes[self.board_path] = lambda request: self.asked.set() or (self.open.wait(120) and page)

    def consult(self, name):
        self.notices.append(
            Notice(f"关于《{name}》公开征求意见的通知", datetime.now(UTC).date(), [f"现就{name}公开征求意见。"])
        )
        self.publish()


@pytest.fixture
def board(project, web):
    board = Board(web)
    board.open, board.asked = threading.Event(), threading.Event()
    board.open.set()
    board.consult("算法管理办法")
    source = {"kind": "cac", "timeout": 150, "boards": [{"url": web.origin + board.board_path, "docket": True}]}
    project.configure(timezone="UTC", digest={"time": "23:59"}, sources={"cac": source}).cli("init")
    project.cli("run", "--alerts-only")
    board.asked.clear()
    yield board
    board.open.set()


def test_runs_queue_the_sensor_delivers_and_the_schedule_makes_the_digest(project, board):
    soon = datetime.now(UTC) + timedelta(seconds=100)
    project.configure(digest={"time": f"{soon:%H:%M}"})
    board.consult("智能体管理办法")
    board.open.clear()
    with dagster_dev(project.folder) as dev:
        first = dev.launch("poll")
        assert board.asked.wait(120)
        second = dev.launch("poll")
        time.sleep(7)  # longer than the queue takes to look for work
        assert (dev.status(first), dev.status(second)) == ("STARTED", "QUEUED")
        board.open.set()
        eventually(lambda: dev.status(first) == dev.status(second) == "SUCCESS")
        eventually(lambda: len(list(project.data.glob("outbox/*.eml"))) == 2)
        launched = {(run["jobName"], tag["key"]) for run in dev.runs() for tag in run["tags"]}
    assert {("daily", "dagster/schedule_name"), ("deliver_outbox", "dagster/sensor_name")} <= launched
    alert, digest = project.new_mail()
    assert "智能体管理办法" in alert.subject
    assert "cac ✓" in digest.text


def test_a_killed_dagster_dev_recovers_by_itself(project, board):
    instance = project.folder / ".dagster/dagster.yaml"
    quicker = instance.read_text().replace("seconds: 1800", "seconds: 30").replace("seconds: 60", "seconds: 2")
    instance.write_text(quicker)
    board.consult("智能体管理办法")
    board.open.clear()
    with dagster_dev(project.folder) as dev:
        killed = dev.launch("poll")
        assert board.asked.wait(120)
    board.open.set()
    project.configure(digest={"time": "00:00"})
    with dagster_dev(project.folder) as dev:
        eventually(lambda: len(list(project.data.glob("outbox/*.eml"))) == 2)
        assert dev.status(killed) == "FAILURE"
    alert, digest = project.new_mail()
    assert "智能体管理办法" in alert.subject
    assert "智能体管理办法" in digest.text
