import pytest

from frontier_assets_tests.sources.feeds.made_up import Subscriber


@pytest.fixture
def me(project, web):
    return Subscriber(project, web)
