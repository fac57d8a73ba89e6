import pytest

from frontier_assets.delivery.stage import deliver
from frontier_assets.store.run import writing
from frontier_assets_tests.docket.regulator import Regulator, poll_at, run_stages


@pytest.fixture
def board():
    return Regulator("gov")


@pytest.fixture
def poll(project, web, board):
    """Serve `board` as it is now, poll, and return the alerts that were sent."""
    project.configure(sources={"gov": board.source(web.origin)})
    hours = iter(range(1000))

    def once(now=None, routes=None):
        now = now or poll_at(next(hours))
        web.routes = board.routes() | (routes or {})
        web.requests.clear()
        run_stages(project, now)
        with writing(project.settings, now) as run:
            deliver(run)
        return project.new_mail()

    return once
