"""Recall at 10 of word search and fused search, for English queries over real Chinese titles.

python -m benchmarks.recall TITLES.tsv [--model NAME]...   # needs the `meaning` extra; columns: title, url

The queries in recall_queries.jsonl, and the links that answer each, are model-labelled.
"""

import argparse
import csv
import json
import statistics
import tempfile
from pathlib import Path

import msgspec

from frontier_assets.archive.search import search_archive
from frontier_assets.enrich.embeddings.stage import embed
from frontier_assets.ingest.normalize import normalize
from frontier_assets.ingest.sql import staging
from frontier_assets.ingest.version import version
from frontier_assets.model import Batch, Category, Entry, ItemKind
from frontier_assets.settings.enrich import Search
from frontier_assets.settings.load import load_settings
from frontier_assets.store.filters import Filters
from frontier_assets.store.run import Run, writing

QUERIES = Path(__file__).with_name("recall_queries.jsonl")


def store_titles(run: Run, titles: Path) -> None:
    rows = csv.DictReader(titles.read_text(encoding="utf-8").splitlines(), delimiter="\t")
    entries = [
        Entry(kind=ItemKind.NOTICE, key=str(n), title=row["title"], url=row["url"]) for n, row in enumerate(rows)
    ]
    raw = Batch(
        source="titles", category=Category.REGULATION, seen_at=run.now, baseline=True, entries=entries, sightings=[]
    )
    run.db.apply([staging.append_raw(run.settings, msgspec.json.encode(raw))])
    normalize(run)
    version(run)


def report(run: Run, name: str, *, words_only: bool) -> None:
    recalls, reciprocal_ranks, missed = [], [], []
    for case in map(json.loads, QUERIES.read_text(encoding="utf-8").splitlines()):
        hits = search_archive(run, case["query"], Filters(), 10, words_only=words_only, on_note=print)
        ranks = [rank for rank, hit in enumerate(hits, 1) if hit.item.url in case["relevant"]]
        recalls.append(len(ranks) / len(case["relevant"]))
        reciprocal_ranks.append(1 / ranks[0] if ranks else 0)
        missed += [case["query"]] if recalls[-1] < 1 and not words_only else []
    recall, mrr = statistics.mean(recalls), statistics.mean(reciprocal_ranks)
    print(f"| {name} | {len(recalls)} | {recall:.3f} | {mrr:.3f} | {'; '.join(missed)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("titles", type=Path)
    parser.add_argument("--model", action="append")
    options = parser.parse_args()
    print("| Search | Queries | Recall at 10 | MRR at 10 | Missed |\n|---|---|---|---|---|")
    for number, model in enumerate(options.model or [Search().model]):
        with tempfile.TemporaryDirectory() as folder:
            config = Path(folder, "config.yaml")
            sections = {"data_dir": ".", "search": {"model": model}, "sources": {"titles": {"kind": "capture"}}}
            config.write_text(json.dumps(sections))
            with writing(load_settings(config, {})) as run:
                store_titles(run, options.titles)
                if not embed(run):
                    raise SystemExit(1)
                if number == 0:
                    report(run, "Words", words_only=True)
                report(run, f"Fused, {model}", words_only=False)


if __name__ == "__main__":
    main()
