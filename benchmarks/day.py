"""Times a day with the starter config, and then every command, as whole processes.

python -m benchmarks.day [--scale 10] [--history 1500000] [--rounds 3]
"""

import argparse
import os
import shlex
import shutil
import tempfile
from collections.abc import Iterable
from contextlib import ExitStack
from datetime import UTC, datetime, timedelta
from pathlib import Path

from benchmarks.large_store import fill
from benchmarks.measure import Cost, frontier, median
from benchmarks.sites import Sites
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
search 算法 --sort date
search --lab DeepSeek
rules
calendar
filings
read notice.html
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
add --list
backup copy.db --force
init
demo
"""
# A second time, these would find their work done.
ONCE = ("add https://added.example/feed", "fetch https://added.example/notice.html")


def prepare(world: StarterWorld, histories: dict[Path, int]) -> None:
    """Give each folder its history and two unmeasured days, so that the third, which is now served, is a usual one."""
    now = datetime.now(UTC)
    for days_ago in (2, 1):
        world.advance(then := now - timedelta(days=days_ago))
        for folder, history in histories.items():
            folder.mkdir(exist_ok=True)
            world.write_config(folder)
            settings = load_settings(folder / "config.yaml", {"JIQIZHIXIN_TOKEN": "made-up-token"})
            if history and days_ago == 2:
                with writing(settings) as run:
                    fill(run.db, history, then - timedelta(days=1), span=timedelta(days=3650))
            summary = run_once(settings, now=then)
            assert not summary.failures, summary.failures
    for folder in histories:
        (folder / "data").rename(folder / "yesterday")
    world.advance(now)


def time_day(folder: Path, all_folders: Iterable[Path]) -> Cost:
    """Every store is copied before each run, because a large copy slows the next process, whichever store it opens."""
    for one in all_folders:
        shutil.rmtree(one / "data", ignore_errors=True)
        shutil.copytree(one / "yesterday", one / "data")
    os.sync()  # or the run's first commit would wait for the copy to reach the disk
    return frontier(folder, "run")


def time_commands(folder: Path, rounds: int) -> None:
    with writing(load_settings(folder / "config.yaml", {})) as run:
        notice, other = (row["id"] for row in run.db.rows("SELECT id FROM items WHERE kind = 'notice' LIMIT 2"))
    with serve() as site:
        site.routes["/feed"] = rss("Added", [Post("A post", "https://added.example/1", run.now)])
        page = site.routes["/notice.html"] = Sites().notice("关于《示例办法》公开征求意见的通知", run.today)
        (folder / "notice.html").write_bytes(page)
        config = folder / "config.yaml"
        mirrored = config.read_text().replace("  mirrors:\n", f"  mirrors:\n    https://added.example: {site.origin}\n")
        config.write_text(mirrored)
        for command in COMMANDS.format(notice=notice, other=other).strip().splitlines():
            print(f"| `{command}` | {median(frontier(folder, *shlex.split(command)) for _ in range(rounds))} |")
        for command in ONCE:
            print(f"| `{command}` | {frontier(folder, *command.split())} |")
    empty = folder / "restored"
    empty.mkdir()
    shutil.copy(config, empty)
    print(f"| `restore` | {frontier(empty, 'restore', '../copy.db')} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--scale", type=int, default=1, help="times the usual number of papers, posts and notices")
    parser.add_argument("--history", type=int, default=0, help="also time the day on this many items, and no command")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    print("| Command | Wall s | CPU s | Peak MB |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as name, ExitStack() as stack:
        histories = {Path(name, str(history)): history for history in (0, options.history)}
        prepare(StarterWorld(stack, options.scale), histories)
        rounds = [[time_day(folder, histories) for folder in histories] for _ in range(options.rounds)]
        for (folder, history), costs in zip(histories.items(), zip(*rounds, strict=True), strict=True):
            frontier(folder, "check")
            print(f"| `run`{f', on {history:,} stored items' if history else ''} | {median(costs)} |", flush=True)
        if not options.history:
            time_commands(Path(name, "0"), options.rounds)


if __name__ == "__main__":
    main()
