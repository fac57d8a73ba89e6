"""CPU seconds to poll 2,000 notice pages of 35 KB on 100 boards: `python -m benchmarks.docket`.

The server runs in another process, so its time is not counted.
"""

import multiprocessing
import tempfile
import time
from multiprocessing.connection import Connection
from pathlib import Path

from frontier_assets.demo.server import serve
from frontier_assets.pipeline.classify import classify
from frontier_assets.pipeline.collect import collect
from frontier_assets.pipeline.docket import detect_changes
from frontier_assets.pipeline.normalize import normalize
from frontier_assets.pipeline.run import writing
from frontier_assets.pipeline.version import version
from frontier_assets_tests.docket.regulator import Regulator, draft, poll_at
from frontier_assets_tests.project import Project

CLAUSE = "运营者应当建立健全管理制度，采取技术措施保障网络和数据安全，定期向主管部门报告有关情况，接受社会监督。"
LINKS = "".join(f'<li class="nav-item"><a href="/col/{at}/index.html">栏目名称{at}</a></li>' for at in range(320))
BODY_WITH_MENU = f'<body><ul class="nav">{LINKS}</ul>'.encode()
VIEWS = {"first poll": 1, "every counter moved": 2, "same bytes": 2}


def boards(views: int) -> list[Regulator]:
    made = [Regulator(f"b{at}", posts=[draft(n, 4 + n) for n in range(20)], views=views) for at in range(100)]
    for board in made:
        for post in board.posts:
            post.uploads = []
            post.lines += [f"第{at}条 {board.name}{CLAUSE}" for at in range(4, 64)]
    return made


def host(pipe: Connection) -> None:
    with serve() as web:
        pipe.send(web.origin)
        while views := pipe.recv():
            routes = (route for board in boards(views) for route in board.routes().items())
            web.routes = {path: page.replace(b"<body>", BODY_WITH_MENU) for path, page in routes}
            pipe.send(len(web.routes["/b0/art/0.html"]))


def main() -> None:
    pipe, far_end = multiprocessing.Pipe()
    multiprocessing.Process(target=host, args=(far_end,), daemon=True).start()
    origin = pipe.recv()
    with tempfile.TemporaryDirectory() as folder:
        entries = [board.source(origin)["boards"][0] for board in boards(1)]
        project = Project(Path(folder)).configure(sources={"gov": {"kind": "notices", "boards": entries}})
        for step, (name, views) in enumerate(VIEWS.items()):
            pipe.send(views)
            size = pipe.recv()
            with writing(project.settings, poll_at(step)) as run:
                started = time.process_time()
                collect(run, ["gov"])
                collected = time.process_time()
                for stage in (normalize, version, detect_changes, classify):
                    stage(run)
                later = time.process_time() - collected
            print(f"{name}: fetch and read {collected - started:.1f} s, later stages {later:.1f} s ({size:,} B a page)")
        print(f"{len(project.column('SELECT id FROM item_versions')):,} versions")


if __name__ == "__main__":
    main()
