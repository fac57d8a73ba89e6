"""Fixtures that the tests of delivery, the store and unattended running share."""

import pytest

from frontier_assets_tests.delivery.providers import mail_provider
from frontier_assets_tests.project import MONDAY
from frontier_assets_tests.unattended.world import World


@pytest.fixture
def project(project):
    return project.configure(sources={"news": {"kind": "feed", "url": "https://news.example/", "category": "rivals"}})


@pytest.fixture
def world(web, project):
    world = World(web, MONDAY)
    project.configure(sources=world.sources)
    return world


@pytest.fixture(params=["postmark", "resend", "smtp"])
def provider(request, web, project):
    with mail_provider(request.param, web) as provider:
        provider.serve(project)
        yield provider
