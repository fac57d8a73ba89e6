"""What is fetched, parsed and stored, and what survives a crash or an upgrade."""

from dataclasses import replace
from datetime import timedelta

import pytest
from msgspec import structs

from frontier_assets.demo.server import Response
from frontier_assets.docket.crawl import files, notices
from frontier_assets.ingest.collect import collect
from frontier_assets.readers.blocks import Paragraph
from frontier_assets.store import evidence
from frontier_assets.store.run import reading, writing
from frontier_assets_tests.docket.events import SHALL
from frontier_assets_tests.docket.regulator import (
    CHALLENGE,
    NOT_FOUND,
    Upload,
    bulletin,
    draft,
    poll_at,
    with_etag,
    word_file,
)
from frontier_assets_tests.project import MONDAY


def paths(web):
    return [request.path.removeprefix("/gov/") for request in web.requests]


def told_items(project):
    return project.column("SELECT title FROM reports JOIN items ON items.id = ref WHERE reports.kind = 'item'")


def test_bytes_seen_before_are_neither_parsed_nor_stored_again(project, web, poll, board, monkeypatch):
    tagged = {"/gov/files/0.docx": with_etag(board.newest.uploads[0].answer)}
    poll(routes=tagged)
    blobs = project.column("SELECT sha256 FROM blobs")
    monkeypatch.setattr(files, "read_document", None)
    board.views += 1
    poll(routes=tagged)
    monkeypatch.setattr(notices, "read_page", None)
    poll(routes=tagged)

    [download] = [request for request in web.requests if request.path in tagged]
    assert download.headers["If-None-Match"]
    assert download.headers["Referer"] == f"{web.origin}/gov/art/0.html"
    assert project.column("SELECT ok FROM source_runs") == [1, 1, 1]
    assert project.column("SELECT number FROM item_versions") == [1, 1, 1]
    assert project.column("SELECT sha256 FROM blobs") == blobs


def test_a_server_that_answers_304_for_ever_hides_a_change_for_a_week(poll, board):
    def stuck(request):
        fresh = Response(board.routes()["/gov/art/0.html"], headers={"ETag": '"1"'})
        return Response(b"", 304) if request.headers["If-None-Match"] else fresh

    poll(routes={"/gov/art/0.html": stuck})
    board.newest.rewrite(*SHALL)
    assert poll(routes={"/gov/art/0.html": stuck}) == []
    assert len(poll(MONDAY + timedelta(days=7), {"/gov/art/0.html": stuck})) == 1


def test_a_change_fetched_by_a_run_that_died_is_told_once(project, web, poll, board):
    def tagged():
        return {path: with_etag(answer) for path, answer in board.routes().items()}

    poll(routes=tagged())
    board.newest.rewrite(*SHALL)
    board.posts.insert(0, draft(4, 0))
    web.routes = tagged()
    with writing(project.settings, poll_at(1)) as run:
        collect(run, ["gov"])

    assert len(poll(poll_at(2), tagged())) == 1
    assert poll(poll_at(3), tagged()) == []
    assert sorted(project.column("SELECT kind FROM docket_changes")) == ["new", "text"]


def test_an_upgraded_reader_sends_nothing_and_still_sees_edits(project, poll, board, monkeypatch):
    read_page, read_document = notices.read_page, files.read_document

    def weaker(*arguments, **options):
        notice = read_page(*arguments, **options)
        body, found = notice.body.split("\n", 2)[2], notice.attachments if "语音" in notice.title else ()
        return structs.replace(notice, title=f"{notice.title}_首页", body=body, sure=None, attachments=found)

    with monkeypatch.context() as earlier:
        earlier.setattr(notices, "read_page", weaker)
        earlier.setattr(
            files, "read_document", lambda data: structs.replace(read_document(data), blocks=[Paragraph("乱码")])
        )
        poll()
    board.views += 1
    board.posts[1].uploads[0].answer = word_file(
        read_document(board.posts[1].uploads[0].answer).text.split("\n"), "again"
    )
    board.posts[2].rewrite(*SHALL)

    [mail] = poll()
    assert project.column("SELECT max(number) FROM item_versions GROUP BY item_id") == [2, 2, 2]
    assert project.column("SELECT summary FROM docket_changes") == ["Clauses: 1 changed"]
    assert "art/2.html" in mail.text


@pytest.mark.parametrize(("keeps_deadline", "last_day"), [(True, 36 + 30), (False, 90 - 4)])
def test_a_notice_off_the_first_page_is_read_until_its_window_ends(web, poll, board, keeps_deadline, last_day):
    if not keeps_deadline:
        del board.newest.lines[1]
    poll()
    board.newest.listed = False

    poll(MONDAY + timedelta(days=last_day))
    assert "art/0.html" in paths(web)
    poll(MONDAY + timedelta(days=last_day + 1))
    assert sorted(path for path in paths(web) if "art" in path) == ["art/1.html", "art/2.html"]


def test_a_plain_notice_is_fetched_once_and_placed_by_its_attachment(project, web, poll, board):
    poll()
    upload = Upload("名单.docx", "files/8.docx", word_file(["大模型备案名单"]))
    board.posts[:0] = [replace(bulletin(8, 0), uploads=[upload], answer=NOT_FOUND), bulletin(9, 0)]
    assert poll() == []
    board.newest.answer = None
    assert poll() == []
    assert told_items(project) == [board.newest.title]
    poll()
    assert {"art/8.html", "art/9.html"}.isdisjoint(paths(web))


def test_a_notice_on_two_boards_is_one_item_that_alerts_when_it_reaches_the_docket(project, web, poll, board):
    boards = [f"{web.origin}/gov/all.html", *board.source(web.origin)["boards"]]
    project.configure(sources={"gov": {"kind": "notices", "boards": boards}})
    poll(routes={"/gov/all.html": board.routes()["/gov/list.html"]})
    assert paths(web).count("art/0.html") == 1
    board.posts.insert(0, draft(4, 0))
    everything = {"/gov/all.html": board.routes()["/gov/list.html"]}

    board.newest.listed = False
    assert poll(routes=everything) == []
    board.newest.listed = True
    assert "New consultation" in poll(routes=everything)[0].subject
    board.newest.listed = False
    board.newest.rewrite(*SHALL)
    assert "Text changed" in poll(routes=everything)[0].subject
    assert len(project.column("SELECT id FROM items")) == 4


@pytest.mark.parametrize("docket", [True, False])
def test_a_standing_page_is_read_at_every_poll(project, web, poll, board, docket):
    board.posts = [bulletin(1, 900, "算法备案")]
    project.configure(
        sources={"gov": {"kind": "cac", "pages": [{"url": f"{web.origin}/gov/art/1.html", "docket": docket}]}}
    )
    assert poll() == []
    assert told_items(project) == []
    board.newest.uploads.append(Upload("第九批.docx", "files/9.docx", word_file(["备案编号"])))

    assert ["Attachment added: 第九批" in mail.text for mail in poll()] == [True] * docket
    assert told_items(project) == [board.newest.title] * (not docket)
    assert poll(routes={"/gov/art/1.html": CHALLENGE}) == poll(routes={"/gov/art/1.html": NOT_FOUND}) == []
    assert project.column("SELECT error_kind FROM source_runs") == [None, None, "blocked", "moved"]


def test_every_version_keeps_its_page_and_files(project, poll, board):
    poll()
    board.newest.uploads[0].answer = word_file(["4.1 抽查比例不低于百分之五。"])
    poll()
    with reading(project.settings) as run:
        [version_id] = project.column("SELECT version_id FROM docket_changes")
        hashes = [one.sha256 for one in evidence.originals_of(run.db, version_id)]
        kept = list(map(evidence.original_bytes(run.db, hashes).get, hashes))
    assert kept == [board.routes()["/gov/art/0.html"], board.newest.uploads[0].answer]


def test_files_beyond_the_limit_are_named_but_not_fetched(web, poll, board):
    board.newest.uploads += [Upload(f"表{n}.docx", f"files/form{n}.docx", word_file([f"表{n}"])) for n in range(59)]
    poll()
    board.newest.uploads.append(Upload("说明.docx", "files/more.docx", word_file(["说明"])))

    [mail] = poll()
    assert "Attachment added: 说明.docx (not read, as it is beyond the first 60 files)" in mail.text
    assert "files/more.docx" not in paths(web)


def test_a_moved_notice_keeps_its_item_and_gets_the_new_link(project, web, poll, board):
    poll()
    board.newest.path = "moved/0.html"
    assert poll() == []
    assert project.column("SELECT url FROM items WHERE id = 1") == [f"{web.origin}/gov/moved/0.html"]


def test_a_notice_moves_though_a_plain_board_still_lists_its_old_address(project, web, poll, board):
    boards = [f"{web.origin}/gov/all.html", *board.source(web.origin)["boards"]]
    project.configure(sources={"gov": {"kind": "notices", "boards": boards}})
    before = board.routes()
    old = {"/gov/all.html": before["/gov/list.html"], "/gov/art/0.html": before["/gov/art/0.html"]}
    poll(routes=old)
    items = project.column("SELECT id FROM items ORDER BY id")
    board.newest.path = "moved/0.html"
    assert poll(routes=old) == []
    assert project.column("SELECT id FROM items ORDER BY id") == items
    assert project.column("SELECT url FROM items WHERE id = 1") == [f"{web.origin}/gov/moved/0.html"]
