import os
from datetime import UTC, date, datetime, timedelta
from itertools import count

import pytest

from frontier_assets_tests.delivery.providers import Postmark, Resend, smtp_server
from frontier_assets_tests.unattended.simulation import DIGEST_TIME, LONDON, Simulation
from frontier_assets_tests.unattended.world import OUTAGES

SEED = int(os.environ.get("FRONTIER_SIMULATION_SEED", "1"))
AUTUMN, SPRING = date(2025, 10, 26), date(2026, 3, 29)  # the clocks change


@pytest.fixture
def simulate(project, web, monkeypatch):
    with smtp_server() as smtp:
        providers = [Postmark(web), Resend(web), smtp]
        yield lambda first_day: Simulation(project, web, providers, monkeypatch, SEED, first_day)


def test_four_days_of_faults_across_a_clock_change(any_store, simulate):
    first_day = AUTUMN - timedelta(days=2)
    simulation = simulate(first_day)
    simulation.live(first_day, days=4)
    simulation.verify()


@pytest.mark.slow
def test_sixty_days_of_faults_across_both_clock_changes(simulate):
    simulation = simulate(AUTUMN - timedelta(days=15))
    for change in (AUTUMN, SPRING):
        simulation.live(change - timedelta(days=15), days=30)
    simulation.verify()
    assert simulation.faults.keys() >= {"missed", "overlap", "crash", "provider", *OUTAGES}


@pytest.mark.slow
def test_a_crash_before_and_after_every_transaction_of_a_run(simulate):
    simulation = simulate(AUTUMN)
    world = simulation.world
    for steps in count():
        world.now = datetime.combine(AUTUMN + timedelta(days=steps), DIGEST_TIME, LONDON).astimezone(UTC)
        simulation.posts.append(world.post())
        simulation.amendments.append(world.amend(world.consultations[steps % 3]))
        died = simulation.run(steps=steps)
        world.now += timedelta(minutes=20)
        simulation.run()
        if not died:
            break
    simulation.verify()
    assert steps >= 16
    assert sum(arrival.is_digest for arrival in simulation.arrivals) == steps + 1
