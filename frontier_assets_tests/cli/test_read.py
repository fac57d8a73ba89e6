import json

import pytest
from click.testing import CliRunner

from frontier_assets.cli import main
from frontier_assets_tests.readers.html.skins import BOARD_URL, ROWS, TITLE, URL, Page, board, portal, rows


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("FRONTIER_CONFIG", raising=False)

    def run(html, *options):
        (tmp_path / "saved").write_bytes(html.encode())
        return CliRunner().invoke(main, ["read", "saved", *options])

    return run


def test_a_notice_as_json(read):
    found = json.loads(read(portal(Page()), "--url", URL, "--json").stdout)
    assert (found["title"], found["published_on"], found["deadline"]) == (TITLE, "2026-03-02", "2026-04-01")
    assert found["attachments"][0] == {"name": "评测规程.pdf", "url": "https://wxb.example.gov.cn/files/a1.pdf"}


def test_a_list_is_known_by_its_look(read):
    found = json.loads(read(board(rows("summaries")), "--url", BOARD_URL, "--json").stdout)
    assert [(row["title"], row["published_on"]) for row in found["rows"]] == [(title, day) for title, _, day in ROWS]


def test_a_list_with_no_rows_is_no_failure(read):
    result = read('<div id="app"></div><script src="a.js"></script>', "--as", "list")
    assert (result.exit_code, "browser: true" in result.stdout) == (0, True)


def test_the_terminal_view_names_what_was_not_read(read):
    shown = read(portal(Page(inside='<iframe src="/inner.html"></iframe>')), "--url", URL).stdout
    assert shown.endswith("Not read\n  the frame https://wxb.example.gov.cn/inner.html\n")


def test_a_page_that_cannot_be_read_says_why(read):
    result = read("<h1>系统维护中</h1>")
    assert (result.exit_code != 0, "系统维护中" in result.stderr) == (True, True)


def test_an_address_is_followed_under_the_usual_guard(read, web, tmp_path):
    web.routes |= {"/a.html": '<meta http-equiv="refresh" content="0;url=/b.html">', "/b.html": portal(Page())}
    command = ["read", f"{web.origin}/a.html", "--json"]
    assert "allow_hosts" in CliRunner().invoke(main, command).stderr
    assert not web.requests
    (tmp_path / "c.yaml").write_text("http: {allow_hosts: [127.0.0.1], delay: 0}")
    assert json.loads(CliRunner().invoke(main, [*command, "--config", "c.yaml"]).stdout)["title"] == TITLE
