"""Scans, from the board to search. The quick tests stand in for the engine; the slow one runs it."""

import io
from datetime import timedelta

import pytest
from PIL import Image

from frontier_assets.archive import diff
from frontier_assets.cli import doctor
from frontier_assets.defs.build import build_definitions
from frontier_assets.ingest import recognise
from frontier_assets.readers.documents import ocr, pdf
from frontier_assets.readers.documents.unreadable import OCR_ADVICE, OCR_MARK, has_ocr
from frontier_assets.store.run import writing
from frontier_assets.store.search import index
from frontier_assets_tests.docket.simple_board import Board
from frontier_assets_tests.project import MONDAY
from frontier_assets_tests.readers.documents import files

DRAFT = "关于《示范服务管理办法（征求意见稿）》公开征求意见的通知"
PAGES = ["第一条 大模型服务应当备案。", "意见反馈截止时间为2026年11月30日。"]


def scan(*images):
    images[0].save(out := io.BytesIO(), "PDF", save_all=True, append_images=images[1:])
    return out.getvalue()


def blank(*shades):
    return scan(*(Image.new("L", (300, 400), shade) for shade in shades))


def publish(board, data, title=DRAFT):
    return board.publish(1, title, ["现予公布，有关内容详见附件，请遵照办理。"], "2026-10-05", {"草案.pdf": data})


@pytest.fixture
def board(project, web):
    board = Board(web, project)
    project.poll()
    return board


@pytest.fixture
def engine(monkeypatch):
    """The pages that were asked for."""
    asked = []
    monkeypatch.setattr(recognise, "has_ocr", lambda: True)
    monkeypatch.setattr(ocr, "recognise", lambda data, index: asked.append(index) or PAGES[index])
    return asked


def test_recognised_text_serves_search_show_and_the_deadline_and_is_marked(project, board, engine):
    link = publish(board, blank(250, 251))
    project.poll(MONDAY + timedelta(hours=1))
    assert OCR_MARK in project.cli("search", "应当备案").output
    shown = project.cli("show", link).output
    assert f"2026-11-30 {OCR_MARK}" in shown and f"草案.pdf {OCR_MARK}\n{PAGES[0]}" in shown
    assert project.column("SELECT deadline FROM docket WHERE deadline IS NOT NULL") == ["2026-11-30"]
    project.new_mail()
    project.run(MONDAY + timedelta(days=1))
    [whole] = project.new_mail()[-1].message.iter_attachments()
    assert "due 2026-11-30 (by OCR)" in whole.get_content()
    with writing(project.settings) as run:
        index.rebuild(run.db)
    assert "应当备案" in project.cli("search", "示范服务 应当备案").output


def test_the_alert_is_sent_first_and_the_bytes_alone_decide_a_change(project, board, engine, monkeypatch):
    sent_by_then = []
    monkeypatch.setattr(ocr, "recognise", lambda data, index: sent_by_then.append(len(project.new_mail())) or PAGES[1])
    for hour, data in enumerate([*[blank(250)] * 2, blank(240)], 1):
        publish(board, data)
        project.poll(MONDAY + timedelta(hours=hour))
    assert sent_by_then == [1, 1]
    assert project.column("SELECT kind FROM docket_changes") == ["new", "attachment"]


def test_each_run_resumes_where_its_budget_ended_and_a_file_is_read_once(project, board, engine):
    project.configure(ocr={"seconds_per_run": 1e-6})
    publish(board, data := blank(250, 251))
    project.poll(MONDAY + timedelta(hours=1))
    assert engine == [0]
    board.publish(2, "关于转发有关文件的通知", ["现予转发，有关内容详见附件。"], "2026-10-05", {"同一份.pdf": data})
    for hour in (2, 3):
        project.poll(MONDAY + timedelta(hours=hour))
    assert engine == [0, 1]
    assert project.column("SELECT count(*) FROM recognised_versions WHERE text LIKE '%备案%'") == [2]


def test_a_keyword_in_a_scan_brings_its_notice_to_the_digest(project, board, engine):
    publish(board, blank(250), "关于印发示范服务工作安排的通知")
    project.poll(MONDAY + timedelta(hours=1))
    project.run(MONDAY + timedelta(days=1))
    assert "示范服务工作安排" in project.new_mail()[-1].text


def test_a_keyword_in_a_scan_puts_its_consultation_on_a_docket_of_keywords(project, web, board, engine):
    boards = [{"url": f"{web.origin}/list/", "docket": "keywords"}]
    project.configure(keywords=["大模型"], sources={"office": {"kind": "notices", "boards": boards}})
    publish(board, blank(250))
    board.publish(2, DRAFT.replace("示范", "档案"), ["现予公布，有关内容详见正文，请遵照办理。"], "2026-10-05")
    mails = []
    for hour in (1, 2, 3):
        project.poll(MONDAY + timedelta(hours=hour))
        mails.append(project.new_mail())
    assert list(map(len, mails)) == [0, 1, 0]
    assert "示范服务" in mails[1][0].text and "档案" not in mails[1][0].text


def test_diff_compares_two_scans_and_says_so(project, engine, monkeypatch):
    old, new = project.folder / "old.pdf", project.folder / "new.pdf"
    old.write_bytes(blank(250))
    new.write_bytes(blank(250, 251))
    monkeypatch.setattr(ocr, "has_ocr", lambda: True)
    shown = project.cli("diff", old, new).output
    assert f"new.pdf {OCR_MARK}" in shown and PAGES[1] in shown

    monkeypatch.setattr(ocr, "has_ocr", lambda: False)
    monkeypatch.setattr(diff, "has_ocr", lambda: False)
    assert OCR_ADVICE in project.cli("diff", old, new).output


@pytest.mark.parametrize(("installed", "said"), [(True, "scans: read by OCR"), (False, OCR_ADVICE)])
def test_doctor_says_whether_scans_are_read(project, board, monkeypatch, installed, said):
    monkeypatch.setattr(doctor, "has_ocr", lambda: installed)
    assert said in project.cli("doctor").output


def test_the_asset_reads_what_waits_and_gives_way_to_another_run(project, board, engine):
    project.configure(ocr={"seconds_per_run": 0})
    publish(board, blank(250, 251))
    project.poll(MONDAY + timedelta(hours=1))
    settings = project.configure(ocr={"seconds_per_run": 60}).settings
    assert recognise.recognise_scans(settings, must_yield=lambda: bool(engine)) == 1
    job = build_definitions(settings).resolve_job_def("read_scans")
    assert job.execute_in_process(partition_key=job.partitions_def.get_last_partition_key()).success
    assert engine == [0, 1]


def test_without_the_extra_the_heartbeat_says_how_to_get_it(project, board, monkeypatch):
    monkeypatch.setattr(recognise, "has_ocr", lambda: False)
    publish(board, blank(250))
    project.run(MONDAY + timedelta(days=1))
    text = " ".join(project.new_mail()[-1].text.split())
    assert "1 recent notice have not been read" in text and "'.[ocr]'" in text


def test_scans_are_found_inside_other_files():
    Image.new("L", (300, 400)).save(picture := io.BytesIO(), "PNG")
    Image.new("L", (30, 40)).save(icon := io.BytesIO(), "PNG")
    members = {"a.pdf": blank(1, 2), "b.png": picture.getvalue(), "c.png": icon.getvalue(), "d.png": b"\x89PNG"}
    assert ocr.count_scans(files.zipped(members)) == 3


@pytest.mark.slow
@pytest.mark.skipif(not has_ocr(), reason="needs the extra `ocr`; run by `make test-ocr`")
def test_the_real_engine(project, board):
    lines = ["Providers shall keep records", "Comments close in November"]
    writer = pytest.importorskip("fpdf").FPDF(format=(120, 50))
    writer.add_page()
    writer.set_font("helvetica", size=16)
    for row, line in enumerate(lines):
        writer.text(10, 20 + 12 * row, line)
    link = publish(board, scan(pdf.draw_page(bytes(writer.output()), 1, 700)))
    project.poll(MONDAY + timedelta(hours=1))
    shown = project.cli("show", link).output
    assert OCR_MARK in shown and all(line in shown for line in lines)
