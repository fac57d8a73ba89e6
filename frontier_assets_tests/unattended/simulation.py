"""Days of unattended running under seeded faults, judged only by what the providers received."""

import random
import re
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta
from zoneinfo import ZoneInfo

from frontier_assets.store.lease import Lease
from frontier_assets.store.local import LocalDatabase
from frontier_assets_tests.delivery.providers import Postmark, Resend, Smtp
from frontier_assets_tests.unattended.world import OUTAGES, World

LONDON = ZoneInfo("Europe/London")
DIGEST_TIME = time(7, 30)
TICKS = (time(6, 45), DIGEST_TIME, time(23, 55))
_WAITING = "SELECT 1 FROM outbox WHERE state IN ('pending', 'sending')"


class Death(BaseException):
    pass


class Reaper:
    """Ends a run just before or just after one of its transactions. A dead run writes nothing more."""

    def __init__(self, monkeypatch):
        self.steps_left = None
        for store in (LocalDatabase, Lease):
            monkeypatch.setattr(store, "apply", self._mortal(store.apply))

    def _mortal(self, apply):
        def mortal_apply(db, statements):
            if pending := [statement for statement in statements if statement.rows]:
                self._step()
                apply(db, pending)
                self._step()

        return mortal_apply

    def _step(self):
        if self.steps_left is not None:
            self.steps_left -= 1
            if self.steps_left < 0:
                raise Death


@dataclass(frozen=True)
class Arrival:
    at: datetime
    provider: type
    is_digest: bool
    text: str
    acknowledged: bool  # False if the run may never have learned that it was accepted


class Simulation:
    def __init__(self, project, web, providers, monkeypatch, seed, first_day):
        self.project, self.providers = project, providers
        self.random = random.Random(seed)
        self.reaper = Reaper(monkeypatch)
        self.world = World(web, datetime.combine(first_day, time(), UTC))
        self.arrivals, self.calm_runs = [], []
        self.posts, self.consultations, self.amendments = [], [], []
        self.faults = Counter()
        self.use(providers[0])
        assert not project.configure(sources=self.world.sources).poll(self.world.now).failures

    def use(self, provider):
        self.provider = provider
        provider.serve(self.project)

    def live(self, first_day, days):
        for day in (first_day + timedelta(days=number) for number in range(days)):
            if not self.project.rows(_WAITING):
                self.use(self.random.choice(self.providers))
            for tick in TICKS:
                self.world.now = datetime.combine(day, tick, LONDON).astimezone(UTC)
                self.publish()
                self.disturb_sources()
                self.tick()
        self.settle()

    def settle(self):
        """One calm run on each of two mornings: the first ends every doubt, and the second tells what is left."""
        self.world.outages.clear()
        for _ in range(2):
            day = self.world.now.astimezone(LONDON).date() + timedelta(days=1)
            self.world.now = datetime.combine(day, DIGEST_TIME, LONDON).astimezone(UTC)
            self.run()

    def publish(self):
        self.posts.append(self.world.post())
        if self.random.random() < 0.08:
            self.consultations.append(self.world.consult())
        # An amendment to a text that was never seen would arrive as part of that text.
        announced = "".join(arrival.text for arrival in self.arrivals if not arrival.is_digest)
        known = [one for one in self.world.consultations if one.mark in announced or one.mark not in self.consultations]
        if self.random.random() < 0.2:
            self.amendments.append(self.world.amend(self.random.choice(known[-3:])))

    def disturb_sources(self):
        for site in self.world.sources:
            if self.random.random() < 0.4:
                self.world.outages.pop(site, None)
            if self.random.random() < 0.15:
                self.world.outages[site] = self.random.choice(list(OUTAGES))
                self.faults[self.world.outages[site]] += 1

    def tick(self):
        fault = self.random.choices(["none", "missed", "overlap", "crash", "provider"], [2, 2, 1, 3, 3])[0]
        self.faults[fault] += 1
        if fault == "crash":
            self.run(steps=self.random.randrange(22))
        elif fault == "provider":
            steps = [500, 422, "drop before", "drop after", "drop after"]
            self.run(script=self.random.choices(steps, k=2))
        elif fault != "missed":
            self.run(at_once=2 if fault == "overlap" else 1)

    def run(self, steps=None, script=(), at_once=1):
        """Returns whether the run died."""
        now = self.world.now
        self.provider.script.extend(script)
        self.reaper.steps_left = steps
        failures = []
        with suppress(Death), ThreadPoolExecutor(at_once) as pool:
            for run in [pool.submit(self.project.run, now, when_due=True) for _ in range(at_once)]:
                failures += run.result().failures
        died = steps is not None and self.reaper.steps_left < 0
        assert died or all(failure.startswith(("digest by", "alert by")) for failure in failures), failures
        self.reaper.steps_left = None
        self.provider.script.clear()
        if not died and not script:
            self.calm_runs.append(now)
        for provider in self.providers:
            seen = sum(arrival.provider is type(provider) for arrival in self.arrivals)
            for mail in provider.arrived[seen:]:
                is_digest = "board ✓" in mail.text or "board ✗" in mail.text
                acknowledged = not died and "drop after" not in script
                self.arrivals.append(Arrival(now, type(provider), is_digest, mail.text, acknowledged))
        return died

    def verify(self):
        digests = [arrival for arrival in self.arrivals if arrival.is_digest]
        alerts = [arrival for arrival in self.arrivals if not arrival.is_digest]
        dates = [_day(digest.at) for digest in digests]
        assert len(dates) == len(set(dates)), "two digests on one date"
        assert all(digest.at.astimezone(LONDON).time() >= DIGEST_TIME for digest in digests)
        # A date may go without only if a provider could not be asked, or not yet.
        owed = {_day(at) for at in self.calm_runs if at.astimezone(LONDON).time() == DIGEST_TIME}
        assert owed <= set(dates)

        told = self._told(digests, r"P\d{4}")
        assert sorted(told) == self.posts
        amended = self._told(alerts, r"A\d{4}")
        assert sorted(amended) == self.amendments
        assert all(any(mark in alert.text for alert in alerts) for mark in self.consultations)
        changes = Counter(self.project.column("SELECT kind FROM docket_changes"))
        assert changes.pop("new", 0) == len(self.consultations)
        assert changes.pop("text", 0) <= len(self.amendments)
        assert not changes, "a false alert"

        copies = defaultdict(list)
        for alert in alerts:
            copies[alert.text.strip().replace("\r", "")].append(alert)
        for arrivals in (*told.values(), *copies.values()):
            assert all(map(self._could_not_be_asked_about, arrivals[:-1])), arrivals
        assert not self.project.rows(_WAITING)

    def _told(self, arrivals, pattern):
        told = defaultdict(list)
        for arrival in arrivals:
            for mark in set(re.findall(pattern, arrival.text)):
                told[mark].append(arrival)
        return told

    def _could_not_be_asked_about(self, arrival):
        """The only excuse for telling something again."""
        asked_that_day = any(arrival.at < at and _day(at) == _day(arrival.at) for at in self.calm_runs)
        return not arrival.acknowledged and {Smtp: True, Resend: not asked_that_day, Postmark: False}[arrival.provider]


def _day(moment):
    return moment.astimezone(LONDON).date()
