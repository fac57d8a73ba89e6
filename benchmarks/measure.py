"""Times whole processes."""

import os
import statistics
import subprocess
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from frontier_assets.settings.secrets import SERVICE_SECRETS

FRONTIER = Path(sys.executable).with_name("frontier")
# A child's peak memory starts at its parent's size, so the parent is a process as small as can be.
_LAUNCHER = """
import resource, subprocess, sys, time
started = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss)
"""


class Cost(NamedTuple):
    wall: float
    cpu: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.wall:.2f} | {self.cpu:.2f} | {self.megabytes:.0f}"


def measure(command: Sequence[str | Path], folder: Path) -> Cost:
    environment = {name: value for name, value in os.environ.items() if name not in SERVICE_SECRETS}
    launch = [sys.executable, "-S", "-c", _LAUNCHER, *command]
    done = subprocess.run(launch, cwd=folder, env=environment, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(f"{command} failed:\n{done.stderr[-2000:]}")
    wall, cpu, peak = map(float, done.stdout.split())
    return Cost(wall, cpu, peak / (1e6 if sys.platform == "darwin" else 1e3))


def frontier(folder: Path, *arguments: str) -> Cost:
    return measure([FRONTIER, *arguments, "--config", "config.yaml"], folder)


def median(costs: Iterable[Cost]) -> Cost:
    return Cost(*map(statistics.median, zip(*costs, strict=True)))
