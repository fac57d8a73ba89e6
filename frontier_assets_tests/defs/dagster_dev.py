"""Starts a real `dagster dev`, and talks to it as its UI does."""

import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path

import httpx

LAUNCH = """mutation ($job: String!, $day: String!) { launchRun(executionParams: {
    selector: {repositoryLocationName: "parallel_frontier", repositoryName: "__repository__", jobName: $job},
    executionMetadata: {tags: [{key: "dagster/partition", value: $day}]}
}) { __typename ... on LaunchRunSuccess { run { id } } } }"""
RUNS = "{ runsOrError { ... on Runs { results { id jobName status startTime endTime tags { key } } } } }"


def eventually(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(httpx.HTTPError, KeyError):
            if result := condition():
                return result
        time.sleep(0.3)
    raise AssertionError("it did not happen")


class Dev:
    def __init__(self, port):
        self.url = f"http://127.0.0.1:{port}/graphql"

    def ask(self, query, **variables):
        return httpx.post(self.url, json={"query": query, "variables": variables}, timeout=60).json()["data"]

    def launch(self, job):
        today = datetime.now(UTC).date().isoformat()
        return eventually(lambda: self.ask(LAUNCH, job=job, day=today)["launchRun"]["run"]["id"])

    def runs(self):
        return self.ask(RUNS)["runsOrError"]["results"]

    def status(self, run_id):
        return {run["id"]: run["status"] for run in self.runs()}[run_id]


@contextmanager
def dagster_dev(folder):
    """Ends as a power cut would: every process at once, with no warning."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [Path(sys.executable).with_name("dagster"), "dev", "--port", str(port)]
    with (folder / "dev.log").open("a") as log:
        process = subprocess.Popen(command, cwd=folder, stdout=log, stderr=log, start_new_session=True)
    try:
        yield Dev(port)
    finally:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()
