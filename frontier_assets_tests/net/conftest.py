from contextlib import ExitStack

import pytest

from frontier_assets.net.fetcher import Fetcher
from frontier_assets.net.guard import system_resolver
from frontier_assets.net.network import Network


@pytest.fixture
def fetcher(project):
    with ExitStack() as stack:

        def make(resolve=system_resolver, **http):
            project.configure(http=http, sources={"notes": {"kind": "capture"}})
            return Fetcher.of(stack.enter_context(Network(project.settings, resolve)))

        yield make
