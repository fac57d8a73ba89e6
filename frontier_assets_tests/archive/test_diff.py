import json
from datetime import timedelta

import pytest
from click.testing import CliRunner

from frontier_assets.cli import main
from frontier_assets_tests.docket.simple_board import Board
from frontier_assets_tests.project import MONDAY
from frontier_assets_tests.readers.documents.files import RULE, docx, pdf, typeset

AMENDED = [article.replace("30日", "15日") for article in RULE]
TITLE = "关于《示范模型服务管理办法（征求意见稿）》公开征求意见的通知"
FORMATS = {
    "txt": lambda lines: "\r\n".join(lines).encode("gb18030"),
    "md": lambda lines: "\n\n".join(f"**{line[:3]}**{line[3:]}" for line in lines).encode(),
    "html": lambda lines: (
        f"<html><body><div>{''.join(f'<p>{line}</p>' for line in lines)}</div></body></html>".encode()
    ),
    "docx": lambda lines: docx(*lines),
    "pdf": lambda lines: typeset(lines, 24, 5),
}


def diff(*arguments):
    return CliRunner().invoke(main, ["diff", *map(str, arguments)], catch_exceptions=False)


def outline(result):
    return [(one["old"], one["new"], one["change"]) for one in json.loads(result.stdout)]


@pytest.fixture
def old(tmp_path):
    (tmp_path / "old.txt").write_text("\n".join(RULE), "utf-8")
    return tmp_path / "old.txt"


@pytest.mark.parametrize("suffix", FORMATS)
def test_files_are_compared_with_no_config(old, suffix):
    new = old.with_name(f"new.{suffix}")
    new.write_bytes(FORMATS[suffix](AMENDED))
    assert outline(diff(old, new, "--json")) == [("第四条", "第四条", "changed")]


def test_the_terminal_and_the_page_mark_the_change_and_keep_text_as_text(old):
    new, page = old.with_name("new.txt"), old.with_name("page.html")
    new.write_text("\n".join(AMENDED) + "<script>\x1b]0;title\x07", "utf-8")
    shown = diff(old, new).stdout
    assert "[-30-]" in shown and "{+15+}" in shown and "\x1b" not in shown and "\x07" not in shown
    assert diff(old, new, "--html", page).exit_code == 0
    html = page.read_text("utf-8")
    assert "<del>30</del>" in html and "<ins>15</ins>" in html and "<script>" not in html


def test_equal_files_say_so(old):
    assert "No differences" in diff(old, old).stdout
    assert outline(diff(old, old, "--json")) == []


def test_what_cannot_be_compared_is_a_wrong_call(old):
    old.with_name("scan.pdf").write_bytes(pdf([[]]))
    for arguments, cause in [
        (["scan.pdf"], "a scan"),
        (["no.txt"], "no.txt"),
        ([], "two files"),
        ([old, "--html", old], "one of"),
    ]:
        result = diff(old, *arguments)
        assert (result.exit_code, cause in result.stderr) == (2, True)


def test_versions_are_shown_compared_and_written_out_after_the_page_is_gone(project, web, old):
    board, form = Board(web, project), docx("意见反馈表", "姓名")
    link = board.publish(1, TITLE, RULE, "2026-10-04", {"../../表:1.docx": form})
    first_page = web.routes["/notice/1.html"].encode()
    project.poll()
    board.publish(1, TITLE, AMENDED, "2026-10-04", {"../../表:1.docx": form})
    project.poll(MONDAY + timedelta(hours=4))
    web.routes.clear()
    [item] = project.column("SELECT id FROM items WHERE url = ?", link)

    shown = project.cli("show", link).stdout
    for content_hash in project.column("SELECT content_hash FROM item_versions WHERE item_id = ?", item):
        assert content_hash in shown
    assert "2026-10-05 08:00" in shown and "2026-10-05 12:00" in shown and "15日" in shown
    assert "30日" in project.cli("show", f"{item}@1").stdout
    assert project.cli("show", f"{item}@3").exit_code == 2

    for operands in ([f"{item}@1", f"{item}@2"], [item]):
        assert outline(project.cli("diff", *operands, "--json")) == [("第四条", "第四条", "changed")]
    assert ("第四条", "第四条", "changed") in outline(project.cli("diff", old, item, "--json"))

    folder = project.folder / "evidence"
    assert project.cli("show", f"{item}@1", "--originals", folder).exit_code == 0
    assert [(path.suffix, path.read_bytes()) for path in sorted(folder.iterdir())] == [
        (".html", first_page),
        (".docx", form),
    ]
