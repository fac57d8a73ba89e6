"""Rebuilds 10,000 filings from stored files, and times a day with no new list: python -m benchmarks.filings."""

import time
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.measure import frontier, median
from frontier_assets.demo.server import serve
from frontier_assets.filings.stage import read_filings
from frontier_assets.store.run import writing
from frontier_assets_tests.filings.registry_site import Site, deep_file, deep_rows
from frontier_assets_tests.project import Project

BATCHES, ROWS = 20, 500


def main() -> None:
    with TemporaryDirectory() as name, serve() as web:
        site, project = Site(web), Project(Path(name))
        for batch in range(BATCHES):
            day = date(2024 + batch // 12, batch % 12 + 1, 10)
            file = deep_file(f"{day.year}年{day.month}月", deep_rows(range(batch * ROWS, (batch + 1) * ROWS)))
            site.add(f"关于发布第{batch + 1}批深度合成服务算法备案信息的公告", day, {"深度合成服务算法备案清单": file})
        site.publish()
        project.configure(sources={"cac": {"kind": "cac", "boards": [site.board]}}).poll()

        print("| Step | Wall s | CPU s | MB |\n|---|---|---|---|")
        for arguments in (["--rebuild"], ["--by", "province"], ["示例77"]):
            cost = median(frontier(project.folder, "filings", *arguments) for _ in range(3))
            print(f"| `frontier filings {' '.join(arguments)}` | {cost} |")
        assert project.column("SELECT count(*) FROM filings") == [BATCHES * ROWS]
        with writing(project.settings) as run:
            started = time.perf_counter()
            read_filings(run)
            print(f"\nThe stage on a day with no new list: {1000 * (time.perf_counter() - started):.1f} ms")


if __name__ == "__main__":
    main()
