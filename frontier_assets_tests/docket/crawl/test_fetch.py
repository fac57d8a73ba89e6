from datetime import UTC, date, datetime

import pytest

from frontier_assets.demo.server import Response
from frontier_assets_tests.docket.paged_board import PagedBoard, page
from frontier_assets_tests.docket.regulator import word_file

TITLE = "人工智能旧办法"


@pytest.fixture
def board(project, web):
    board = PagedBoard(web, 3)
    text = "第一条 为了规范人工智能服务，制定本办法。" * 9 + '</p><p>附件：<a href="/a.docx">说明.docx</a>'
    board.notice(77, datetime.now(UTC).date(), TITLE, text)
    web.routes["/a.docx"] = word_file(["起草经过"])
    project.configure(sources={"gov": {"kind": "notices", "boards": [board.url]}}, keywords=["人工智能"])
    return board


def test_fetch_stores_one_notice_with_its_attachments_and_mails_nothing(project, web, board):
    link = f"{web.origin}/notice/77.html"
    project.poll(None)
    for command in (["show", link], ["diff", link], ["use", link, "--issue", 1]):
        assert f"frontier fetch {link}" in project.cli(*command).stderr

    assert f"Stored #4 {TITLE}" in project.cli("fetch", link).stdout
    assert "起草经过" in project.cli("show", link).stdout
    web.requests.clear()
    assert "Already stored as #4" in project.cli("fetch", f"{link}?utm_source=x").stdout
    assert not web.requests
    project.run(None)
    assert [TITLE in mail.text for mail in project.new_mail()] == [False]


@pytest.mark.parametrize("followed_before", [True, False])
def test_a_poll_that_lists_it_later_does_not_store_it_again(project, web, board, followed_before):
    sources = project.config["sources"]
    project.configure(sources=sources if followed_before else {"notes": {"kind": "capture", "file": "notes.md"}})
    assert project.cli("fetch", f"{web.origin}/notice/77.html").exit_code == 0
    board.rows.insert(0, 77)
    board.publish()
    project.configure(sources=sources).poll(None)
    web.requests.clear()
    project.poll(None, since=date(2020, 1, 1))
    assert project.rows("SELECT id, source FROM items WHERE title = ?", TITLE) == [{"id": 1, "source": "gov"}]
    assert project.column("SELECT count(*) FROM item_versions WHERE item_id = 1") == [1]
    assert not board.fetched()


@pytest.mark.parametrize(
    ("link", "said"),
    [("/gone.html", "404"), ("/wall.html", "403"), ("/blank.html", "Cannot fetch"), ("/list/", "frontier add")],
)
def test_what_is_no_notice_is_refused_and_not_stored(project, web, board, link, said):
    web.routes |= {"/wall.html": Response("", 403), "/blank.html": page("", "")}
    project.poll(None)
    result = project.cli("fetch", web.origin + link)
    assert result.exit_code and said in result.stderr
    assert project.column("SELECT count(*) FROM items") == [3]


def test_a_real_board_is_refused_and_a_real_notice_has_its_day(project, web, board, samples):
    folder = samples / "regulators" / "cac"
    web.routes["/l.htm"] = (folder / "list_full_department_rules_2026-09.html").read_bytes()
    web.routes["/n.htm"] = (folder / "detail_full_content_ecosystem_2019.html").read_bytes()
    assert "frontier add" in project.cli("fetch", f"{web.origin}/l.htm").stderr
    assert "published 2019-12-20" in project.cli("fetch", f"{web.origin}/n.htm").stdout
