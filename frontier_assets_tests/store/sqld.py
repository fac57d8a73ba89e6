"""A pytest plugin that puts projects on a real libSQL server, the one that SQLD_BIN names.

`any_store` runs a test on both stores. FRONTIER_TEST_STORE=turso moves every `project` to the server.
"""

import os
import socket
import subprocess
import time
from contextlib import contextmanager

import httpx
import pytest


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def running_sqld(binary, folder):
    folder.mkdir(exist_ok=True)
    address = f"127.0.0.1:{free_port()}"
    command = [binary, "-d", "db", "--http-listen-addr", address, "--no-welcome", "--disable-metrics"]
    with (folder / "log").open("w") as log, subprocess.Popen(command, cwd=folder, stdout=log, stderr=log) as server:
        try:
            while not _answers(f"http://{address}/health"):
                assert server.poll() is None, (folder / "log").read_text()
                time.sleep(0.01)
            yield f"http://{address}"
        finally:
            server.kill()


def _answers(url):
    try:
        return httpx.get(url, verify=False).is_success
    except httpx.TransportError:
        return False


@pytest.fixture
def sqld(pytestconfig, tmp_path_factory):
    """The address of a new, empty server."""
    if not (binary := os.environ.get("SQLD_BIN")):
        pytest.skip("SQLD_BIN is not set")
    with running_sqld(pytestconfig.invocation_params.dir / binary, tmp_path_factory.mktemp("sqld")) as url:
        yield url


@pytest.fixture(params=["local", "turso"])
def any_store(request, project):
    """`project`, once on each store."""
    project.environment.pop("TURSO_DATABASE_URL", None)
    if request.param == "turso":
        project.environment["TURSO_DATABASE_URL"] = request.getfixturevalue("sqld")
    return project


@pytest.fixture
def local_store(project):
    """`project`, for a test that is about the file."""
    project.environment.pop("TURSO_DATABASE_URL", None)
    return project


@pytest.fixture(autouse=True)
def _store_from_environment(request):
    if os.environ.get("FRONTIER_TEST_STORE") == "turso" and "project" in request.fixturenames:
        request.getfixturevalue("project").environment["TURSO_DATABASE_URL"] = request.getfixturevalue("sqld")
