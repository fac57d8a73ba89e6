"""Times a day with the starter config, and then every command, as whole processes.

python -m benchmarks.day [--scale 10] [--history 1500000] [--rounds 3]
"""

import argparse
import shlex
import shutil
import tempfile
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from pathlib import Path

from benchmarks.large_store import fill
from benchmarks.measure import Cost, frontier, median
from benchmarks.starter_world import StarterWorld
from frontier_assets.defs.one_shot import run_once
from frontier_assets.demo.feeds import Post, rss
from frontier_assets.demo.server import serve
from frontier_assets.settings.load import load_settings
from frontier_assets.store.run import writing

COMMANDS = """
run --alerts-only
check
preview
doctor
search 算法
show {notice}
diff {notice} {other}
sql 'SELECT source, count(*) FROM items GROUP BY 1'
export items.parquet
use {notice} --issue 1
review
people
reclassify --dry-run
reclassify
capture https://mp.weixin.qq.com/s/made-up
add https://added.example/feed
backup copy.db --force
init
demo
"""


def play(folder: Path, world: StarterWorld, history: int) -> Cost:
    """Two days unmeasured, so that the third is a usual one."""
    now = datetime.now(UTC)
    for days_ago in (2, 1):
        world.advance(then := now - timedelta(days=days_ago))
        world.write_config(folder)
        settings = load_settings(folder / "config.yaml", {"JIQIZHIXIN_TOKEN": "made-up-token"})
        if history and days_ago == 2:
            with writing(settings) as run:
                fill(run.db, history, then - timedelta(days=1), span=timedelta(days=3650))
        summary = run_once(settings, now=then)
        assert not summary.failures, summary.failures
    world.advance(now)
    return frontier(folder, "run")


def time_commands(folder: Path, rounds: int) -> None:
    with writing(load_settings(folder / "config.yaml", {})) as run:
        notice, other = (row["id"] for row in run.db.rows("SELECT id FROM items WHERE kind = 'notice' LIMIT 2"))
    with serve() as site:
        site.routes["/feed"] = rss("Added", [Post("A post", "https://added.example/1", run.now)])
        config = folder / "config.yaml"
        mirrored = config.read_text().replace("  mirrors:\n", f"  mirrors:\n    https://added.example: {site.origin}\n")
        config.write_text(mirrored)
        for command in COMMANDS.format(notice=notice, other=other).strip().splitlines():
            print(f"| `{command}` | {median(frontier(folder, *shlex.split(command)) for _ in range(rounds))} |")
    empty = folder / "restored"
    empty.mkdir()
    shutil.copy(config, empty)
    print(f"| `restore` | {frontier(empty, 'restore', '../copy.db')} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--scale", type=int, default=1, help="times the usual number of papers, posts and notices")
    parser.add_argument("--history", type=int, default=0, help="items already in the store; times the day alone")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    print("| Command | Wall s | CPU s | Peak MB |\n|---|---|---|---|")
    costs = []
    for remaining in reversed(range(options.rounds)):
        with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
            costs.append(play(Path(folder), StarterWorld(stack, options.scale), options.history))
            frontier(Path(folder), "check")
            if not remaining:
                print(f"| `run` | {median(costs)} |", flush=True)
            if not remaining and not options.history:
                time_commands(Path(folder), options.rounds)


if __name__ == "__main__":
    main()
