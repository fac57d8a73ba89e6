"""Times each reader on inputs that are made to be costly, at their usual size and at ten times that.

python -m benchmarks.costly [--scale 10]
"""

import argparse
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from frontier_assets.model import SourceError
from frontier_assets.workers import LimitError, bounded
from frontier_assets_tests.costly import COSTLY


def timed(reader: Callable[..., object], arguments: tuple[Any, ...]) -> str:
    started = time.process_time()
    with suppress(SourceError):
        reader(*arguments)
    return f"{time.process_time() - started:.2f} s"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--scale", type=float, default=10)
    scale = parser.parse_args().scale
    print(f"| Input | CPU | At {scale:g} times the size |\n|---|---|---|")
    for name, (reader, limit, make) in COSTLY.items():
        cells = []
        for size in (1, scale):
            try:
                cells.append(bounded(timed, limit)(reader, make(size)))
            except LimitError as error:
                cells.append(f"refused: it {error}")
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    from benchmarks import costly  # a worker cannot import `__main__`

    costly.main()
