"""Times search, export and re-classification, as whole commands, on a large made-up store.

python -m benchmarks.archive [--items 1000000] [--folder DIR]   # a store already in DIR is used again
"""

import argparse
import shlex
import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

from benchmarks.large_store import fill
from benchmarks.measure import frontier, median
from frontier_assets.settings.load import load_settings
from frontier_assets.store.run import writing

CONFIG = """
data_dir: .
sources:
  arxiv: {kind: arxiv}
  qbitai: {kind: feed, url: "https://qbitai.example.org/feed", category: discourse}
  rivals: {kind: feed, urls: ["https://rivals.example.org/feed"], category: rivals}
  miit: {kind: miit, boards: [{url: "https://miit.example.org/"}]}
  cac: {kind: cac, boards: [{url: "https://cac.example.org/"}]}
"""
LONG_AGO = (datetime.now(UTC) - timedelta(days=3 * 365)).date()
SEARCHES = (
    "nowhere",
    "算法",
    "的",
    "人工智能 备案",
    "人工智能备案标准",
    "the",
    "'\"large language models\"'",
    "the of and model",
    "the 算法",
    "model -the",
    "mod*",
    "算法 --source cac",
    "the --source cac",
    "the --category discourse",
    "the --tier alert",
    f"the --until {LONG_AGO}",
    f"benchmark --source arxiv --tier digest --since {LONG_AGO}",
)
BULK = ("export items.parquet", "export items.csv", "export versions versions.jsonl", "reclassify --dry-run")


def build(folder: Path, items: int) -> None:
    (folder / "config.yaml").write_text(CONFIG, encoding="utf-8")
    with writing(load_settings(folder / "config.yaml", {})) as run:
        if not run.db.rows("SELECT 1 FROM items LIMIT 1"):
            fill(run.db, items, run.now)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--items", type=int, default=1_000_000)
    parser.add_argument("--folder", type=Path)
    parser.add_argument("--only", default="", help="run the commands that start with this")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.folder or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        build(folder, options.items)
        print("| Command | Wall s | CPU s | Peak MB |\n|---|---|---|---|")
        for command, repeats in [*((f"search {query}", 3) for query in SEARCHES), *((one, 1) for one in BULK)]:
            if command.startswith(options.only):
                cost = median(frontier(folder, *shlex.split(command)) for _ in range(repeats))
                print(f"| `{command}` | {cost} |", flush=True)


if __name__ == "__main__":
    main()
