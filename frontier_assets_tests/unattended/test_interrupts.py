"""Ctrl-C or SIGTERM, at any moment of a run, ends the process and its workers, frees the lock and loses nothing."""

import os
import random
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from frontier_assets.ingest.polling import poll_all
from frontier_assets.net.fetcher import Fetcher
from frontier_assets.net.network import Network
from frontier_assets.sources.poll import Poll
from frontier_assets.store.run import writing
from frontier_assets_tests.docket.simple_board import Board
from frontier_assets_tests.project import MONDAY
from frontier_assets_tests.sources.feeds.made_up import item, rss
from frontier_assets_tests.test_workers import has_ended

FEEDS, POSTS = 40, 50
COMMANDS = {
    "frontier": ["frontier", "run"],
    # Dagster turns both signals into an exception of its own, here as in the run workers of `dagster dev`.
    "dagster": ["dagster", "job", "execute", "-m", "frontier_assets.definitions", "-j", "poll", "--tags"],
}


class Sites:
    """Many feeds, a board, and a feed that does not answer until `answers` is set."""

    def __init__(self, project, web):
        Board(web, project)
        self.asked, self.answers, self.web = threading.Event(), threading.Event(), web
        self.publish(0)
        web.routes["/silent"] = lambda request: self.asked.set() or (self.answers.wait(300) and rss(item(0)))
        feeds = {"kind": "feed", "urls": [f"{web.origin}/{feed}" for feed in range(FEEDS)]}
        silent = {"kind": "feed", "url": f"{web.origin}/silent", "timeout": 300}
        project.configure(timezone="UTC", sources={**project.config["sources"], "feeds": feeds, "silent": silent})

    def publish(self, issue):
        for feed in range(FEEDS):
            numbers = range(first := (issue * FEEDS + feed) * POSTS, first + POSTS)
            self.web.routes[f"/{feed}"] = rss(*(item(n, description="<p>Some <b>text</b>.</p>" * 20) for n in numbers))


@pytest.fixture
def sites(project, web):
    yield (sites := Sites(project, web))
    sites.answers.set()


def test_no_thread_is_left_waiting_for_a_writer_that_has_stopped_or_a_silent_server(project, sites):
    settings, before = project.settings, set(threading.enumerate())
    with Network(settings) as network:
        polls = [
            Poll(name=name, settings=settings, fetcher=Fetcher.of(network, source), now=MONDAY)
            for name, source in settings.sources.items()
        ]
        arrivals = poll_all(network, polls)
        next(arrivals)
        assert sites.asked.wait(60)
        threads = [one for one in set(threading.enumerate()) - before if not one.daemon]
        arrivals.close()
    for thread in threads:
        thread.join(30)
    assert threads
    assert not [thread.name for thread in threads if thread.is_alive()]


def test_sigterm_ends_a_background_run_that_has_reached_its_mail(project, web):
    web.routes["/feed"] = rss(item(0))
    web.routes["/ping"] = lambda request: process.terminate() or "ok"
    project.configure(
        digest={"ping_url": f"{web.origin}/ping"}, sources={"feed": {"kind": "feed", "url": f"{web.origin}/feed"}}
    )
    process = subprocess.Popen(
        [Path(sys.executable).with_name("frontier"), "run", "--config", project.path],
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_IGN),  # as a script's `&` leaves it
    )
    assert b"Aborted" in process.communicate(timeout=120)[1]


@pytest.mark.slow
@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize("interrupt", [signal.SIGINT, signal.SIGTERM], ids=lambda one: one.name)
def test_an_interrupt_at_a_random_moment(project, sites, command, interrupt):
    chance, (program, *arguments) = random.Random(f"{command} {interrupt}"), COMMANDS[command]
    if command == "dagster":
        arguments.append(time.strftime('{"dagster/partition": "%Y-%m-%d"}', time.gmtime()))
    rounds = int(os.environ.get("FRONTIER_INTERRUPTS", 4))
    for issue in range(rounds):
        sites.publish(issue)
        sites.asked.clear()
        (sites.answers.set if issue % 2 else sites.answers.clear)()
        with subprocess.Popen(
            [Path(sys.executable).with_name(program), *arguments],
            env={**os.environ, "FRONTIER_CONFIG": str(project.path)},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a shell's `&` leaves it ignored
        ) as process:
            try:
                assert sites.asked.wait(120)
                time.sleep(chance.uniform(0, 3 if issue % 2 else 0.5))
                workers = []
                with suppress(psutil.NoSuchProcess):
                    workers = psutil.Process(process.pid).children(recursive=True)
                process.send_signal(interrupt)
                process.wait(60)
            finally:
                process.kill()
        assert all(map(has_ended, workers))
        if not sites.answers.is_set():  # so the run cannot have finished
            assert process.returncode
            assert not project.rows("SELECT * FROM digests") or issue
        with writing(project.settings, on_wait=pytest.fail):
            pass
        sites.answers.set()
        assert project.cli("run", "--alerts-only").exit_code == 0
    assert project.column("SELECT count(*) FROM items WHERE source = 'feeds'") == [rounds * FEEDS * POSTS]
    assert not project.rows("SELECT * FROM set_aside")
