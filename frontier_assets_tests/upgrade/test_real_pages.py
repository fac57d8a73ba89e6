"""The last release itself polls real pages and files, and today's code takes over from it."""

import re
import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from frontier_assets_tests.docket.events import SHALL
from frontier_assets_tests.docket.regulator import Regulator, Upload, draft, word_file

pytestmark = pytest.mark.slow

RELEASE = "d999b50"
OTHER_SITE = re.compile(rb"(?:https?:)?//[\w.-]+\.\w+(?::\d+)?", re.I)
# Whatever a page links is there, so a reader that follows more links finds more files.
ANY_FILE = {"*": lambda request: word_file([request.path])}
# The release runs outside pytest, so it is kept on loopback here.
POLL = """
import socket
def on_loopback(host, *rest, resolve=socket.getaddrinfo, **options):
    if host not in ("127.0.0.1", b"127.0.0.1"):
        raise socket.gaierror(socket.EAI_NONAME, host)
    return resolve(host, *rest, **options)
socket.getaddrinfo = on_loopback
from frontier_assets.cli import main
main()
"""


@pytest.fixture
def release(tmp_path_factory):
    folder, root = tmp_path_factory.mktemp("release"), Path(__file__).parents[2]
    archive = subprocess.run(["git", "archive", RELEASE], cwd=root, capture_output=True, check=False)
    if archive.returncode:
        pytest.skip(f"the history does not hold {RELEASE}")
    subprocess.run(["tar", "-x"], input=archive.stdout, cwd=folder, check=True)
    return folder


def test_the_upgrade_raises_nothing_and_edits_made_meanwhile_alert(samples, release, project, web):
    files = [*samples.glob("pages/notice_*.html"), *samples.glob("regulators/*/detail_*.html")]
    pages = {f"/{number}/{file.name}": OTHER_SITE.sub(b"/site", file.read_bytes()) for number, file in enumerate(files)}
    first, second = (file.read_bytes() for file in sorted(samples.glob("pages/document_*.doc"))[:2])
    board = Regulator(
        "gov", posts=[replace(draft(n, 4), uploads=[Upload("草案.doc", f"{n}.doc", first)]) for n in range(3)]
    )
    board.posts[2].lines = ["详见附件。"]
    real = {"kind": "notices", "pages": [{"url": web.origin + path, "docket": True} for path in pages]}
    project.configure(sources={"gov": board.source(web.origin), "real": real})
    web.routes = pages | board.routes() | ANY_FILE
    command = [sys.executable, "-c", POLL, "run", "--alerts-only", "--config", project.path]
    old = subprocess.run(command, cwd=release, capture_output=True, text=True, check=False)
    with closing(sqlite3.connect(project.data / "frontier.db")) as db:
        assert db.execute("SELECT max(version) FROM schema_version").fetchone() == (8,), old.stderr

    [edited] = (path for path in pages if path.endswith("notice_cac_genai_measures.html"))
    pages[edited] = pages[edited].replace("第12次室务会".encode(), "第13次室务会".encode())
    board.posts[0].rewrite(*SHALL)
    board.posts[1].uploads[0].answer = second
    web.routes = pages | board.routes() | ANY_FILE
    for hours in (4, 8, 12):
        project.poll(datetime.now(UTC) + timedelta(hours=hours))

    assert len(project.column("SELECT item_id FROM docket")) > 0.9 * len(pages)
    changes = project.rows("SELECT url, kind, summary FROM docket_changes")
    expected = [(edited, "text"), ("/gov/art/0.html", "text"), ("/gov/art/1.html", "attachment")]
    assert sorted((row["url"].removeprefix(web.origin), row["kind"]) for row in changes) == expected, changes
    assert project.rows("SELECT * FROM docket_doubts") == []
    assert len(project.new_mail()) == 1
