import ipaddress
import os
import socket
from pathlib import Path

import pytest
from hypothesis import settings

from frontier_assets.demo.server import serve
from frontier_assets.settings.secrets import SERVICE_SECRETS
from frontier_assets_tests.project import Project
from frontier_assets_tests.store.sqld import _store_from_environment, any_store, local_store, sqld  # noqa: F401

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def no_real_accounts(monkeypatch, tmp_path):
    for name in (*SERVICE_SECRETS, "JIQIZHIXIN_TOKEN", "FRONTIER_CONFIG", "DAGSTER_HOME", "GITHUB_ACTIONS"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("DAGSTER_DISABLE_TELEMETRY", "1")
    monkeypatch.chdir(tmp_path)


@pytest.fixture(autouse=True)
def only_loopback(monkeypatch):
    """No other name resolves, so a test that forgets a mirror fails instead of reaching out."""
    resolve = socket.getaddrinfo

    def loopback_only(host, *arguments, **options):
        try:
            allowed = host in (None, "localhost") or ipaddress.ip_address(host).is_loopback
        except ValueError:
            allowed = False
        if not allowed:
            raise socket.gaierror(socket.EAI_NONAME, "tests reach only loopback")
        return resolve(host, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", loopback_only)


@pytest.fixture
def web():
    with serve() as server:
        yield server


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


@pytest.fixture(scope="session")
def samples(pytestconfig):
    """Real pages, feeds and records. They belong to their publishers, so they are not in the repository."""
    if not (folder := os.environ.get("FRONTIER_SAMPLES")):
        pytest.skip("FRONTIER_SAMPLES is not set")
    return (pytestconfig.invocation_params.dir / Path(folder)).resolve()
