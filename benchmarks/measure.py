"""Times a command from start to exit. CPU and memory are summed over its processes, such as the readers' workers."""

import os
import statistics
import subprocess
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from frontier_assets.settings.secrets import SERVICE_SECRETS

FRONTIER = Path(sys.executable).with_name("frontier")
_LAUNCHER = Path(__file__).with_name("launcher.py")
# Without its bytecode cache, which an installed copy has, Python would compile every module at every start.
_UNSET = {*SERVICE_SECRETS, "PYTHONDONTWRITEBYTECODE"}


class Cost(NamedTuple):
    wall: float
    cpu: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.wall:.2f} | {self.cpu:.2f} | {self.megabytes:.0f}"


def measure(command: Sequence[str | Path], folder: Path) -> Cost:
    environment = {name: value for name, value in os.environ.items() if name not in _UNSET}
    launch = [sys.executable, "-P", _LAUNCHER, *command]
    done = subprocess.run(launch, cwd=folder, env=environment, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(f"{command} failed:\n{done.stderr[-2000:]}")
    wall, cpu, peak = map(float, done.stdout.split())
    return Cost(wall, cpu, peak / 1e6)


def frontier(folder: Path, *arguments: str) -> Cost:
    return measure([FRONTIER, *arguments, "--config", "config.yaml"], folder)


def median(costs: Iterable[Cost]) -> Cost:
    return Cost(*map(statistics.median, zip(*costs, strict=True)))
