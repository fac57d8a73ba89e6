"""Runs Parallel Frontier beside `reader` and `urlwatch` on loopback, as whole processes, and prints median ratios.

python -m benchmarks.peers BIN [--rounds 3] [--only feeds]   # BIN holds the peers' python and urlwatch
"""

import argparse
import json
import sqlite3
import statistics
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path

from benchmarks.measure import Cost, frontier, measure, median
from benchmarks.sites import COUNTER, Sites
from frontier_assets.demo.server import Request, Response, serve
from frontier_assets.model import Json

READER = """
import sys
from reader import make_reader
reader = make_reader("reader.sqlite")
for url in open("urls.txt").read().split():
    reader.add_feed(url, exist_ok=True)
reader.update_feeds(workers=8, scheduled=False)
reader.update_search()
assert reader.get_entry_counts().total == int(sys.argv[1])
"""
Race = Iterator[tuple[str, Cost, Cost]]  # the work, our cost, the peer's


def ours(folder: Path, sources: Json, hosts: list[str], items: int) -> Callable[[], Cost]:
    # No pause between requests, and 8 at once to a host: `reader` has 8 workers and `urlwatch` 10, and neither pauses.
    http = {"allow_hosts": hosts, "delay": 0, "per_host": 8}
    (folder / "config.yaml").write_text(json.dumps({"data_dir": "data", "http": http, "sources": sources}))

    def run() -> Cost:
        cost = frontier(folder, "run", "--alerts-only")
        with closing(sqlite3.connect(folder / "data/frontier.db")) as db:
            checks = "(SELECT count(*) FROM item_versions), (SELECT min(ok) FROM source_runs)"
            assert db.execute(f"SELECT {checks}").fetchone() == (items, 1)
        return cost

    return run


def feed_readers(folder: Path, peers: Path, urls: list[str], hosts: list[str]) -> list[Callable[[], Cost]]:
    (folder / "urls.txt").write_text("\n".join(urls))
    items = 50 * len(urls)
    reader = partial(measure, [peers / "python", "-c", READER, str(items)], folder)
    return [ours(folder, {"feeds": {"kind": "feed", "urls": urls}}, hosts, items), reader]


def feeds(folder: Path, peers: Path, sites: Sites) -> Race:
    with serve() as server:
        server.routes = {f"/{number}.xml": sites.feed(f"site{number}") for number in range(200)}
        us, peer = feed_readers(folder, peers, [server.origin + path for path in server.routes], ["127.0.0.1"])
        yield "200 feeds of 50 entries, first run (`reader`)", us(), peer()
        yield "The same feeds again, no validators (`reader`)", us(), peer()


def slow_hosts(folder: Path, peers: Path, sites: Sites) -> Race:
    def answer(body: bytes, request: Request) -> Response:
        time.sleep(0.2)
        return Response(status=304) if request.headers["If-None-Match"] else Response(body, headers={"ETag": '"1"'})

    hosts = [f"127.0.0.{number}" for number in range(2, 52)]
    with ExitStack() as stack:
        servers = [stack.enter_context(serve(host)) for host in hosts]
        for server in servers:
            server.routes = {f"/{n}.xml": partial(answer, sites.feed(f"s{server.server_port}-{n}")) for n in range(4)}
        urls = [server.origin + path for server in servers for path in server.routes]
        us, peer = feed_readers(folder, peers, urls, hosts)
        us(), peer()
        yield "200 feeds on 50 hosts, 200 ms latency, all 304 (`reader`)", us(), peer()


def notices(folder: Path, peers: Path, sites: Sites) -> Race:
    pages = {path: page for number in range(100) for path, page in sites.board(f"board{number}").items()}
    with serve() as server:
        boards = [{"url": server.origin + path, "docket": True} for path in pages if path.endswith("index.html")]
        us = ours(folder, {"boards": {"kind": "notices", "boards": boards}}, ["127.0.0.1"], 2000)
        jobs = [{"url": server.origin + path, "filter": [{"css": "#zoom"}]} for path in pages if "index" not in path]
        (folder / "urls.yaml").write_text("\n---\n".join(map(json.dumps, jobs)))
        files = ["--urls", "urls.yaml", "--config", "urlwatch.yaml", "--cache", "cache.db", "--hooks", "hooks.py"]
        for visits, work in (
            (b"1001", "2,000 notice pages on 100 boards, first run"),
            (b"2002", "The same pages again, a counter moved"),
        ):
            server.routes = {path: page.replace(COUNTER, visits) for path, page in pages.items()}
            yield f"{work} (`urlwatch`)", us(), measure([peers / "urlwatch", *files], folder)


def main() -> None:
    races = {race.__name__: race for race in (feeds, notices, slow_hosts)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("peers", type=Path)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--only", choices=races)
    options = parser.parse_args()
    print("| Work (peer) | Ours: wall s | CPU s | MB | Peer: wall s | CPU s | MB | Times faster |\n" + "|---" * 8 + "|")
    for name in [options.only] if options.only else races:
        results = defaultdict(list)
        for seed in range(options.rounds):
            with tempfile.TemporaryDirectory() as folder:
                for work, *costs in races[name](Path(folder), options.peers.absolute(), Sites(seed)):
                    results[work].append(costs)
        for work, pairs in results.items():
            ratio = statistics.median(peer.wall / us.wall for us, peer in pairs)
            us, peer = map(median, zip(*pairs, strict=True))
            print(f"| {work} | {us} | {peer} | {ratio:.2f} |", flush=True)


if __name__ == "__main__":
    main()
