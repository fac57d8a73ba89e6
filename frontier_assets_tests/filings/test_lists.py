"""Tables in, rows out."""

import csv
import io
import json
import re
import zipfile
from datetime import date
from pathlib import Path
from xml.etree import ElementTree

import pytest
from fpdf import FPDF
from reportlab import platypus
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.cidfonts import UnicodeCIDFont

from frontier_assets.filings.lists import month_in, read_lists
from frontier_assets.filings.meaning import Companies, province_of
from frontier_assets.filings.totals import stated_totals
from frontier_assets.readers.blocks import Paragraph, Table
from frontier_assets.readers.documents.read import read_document
from frontier_assets.readers.filing_numbers import is_filing_list
from frontier_assets.settings.research import Lab
from frontier_assets_tests.filings.registry_site import DEEP, GENERATIVE, deep_rows, generative_rows, number
from frontier_assets_tests.readers.documents.files import workbook

WORD = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
CHINESE_FONT = Path("/usr/share/fonts/opentype/noto/NotoSansCJK-Regular.ttc")
WIDTHS = [36, 50, 70, 110, 110, 64, 50]


def read(*parts):
    return read_lists(Paragraph(it) if isinstance(it, str) else Table(tuple(map(tuple, it))) for it in parts)


def bare(text):
    return "".join((text or "").split())


def tsv(path):
    return list(csv.DictReader(io.StringIO(path.read_text(encoding="utf-8")), delimiter="\t"))


def test_every_row_of_the_real_lists_matches_their_xml(samples):
    paths, cancelled = sorted((samples / "filings").glob("*.docx")), set()
    assert len(paths) == 27
    for path in paths:
        xml = ElementTree.fromstring(zipfile.ZipFile(path).read("word/document.xml"))
        _, *rows = [
            [bare("".join(text.text or "" for text in cell.iter(f"{WORD}t"))) for cell in row.iter(f"{WORD}tc")]
            for row in xml.iter(f"{WORD}tr")
        ]
        document = read_document(path.read_bytes())
        [found] = read_lists(document.blocks)
        assert is_filing_list(document.text)
        assert (found.month, found.problems, found.first_serial) == (path.stem[-7:], [], 1)
        assert {one.series for one in found.filings} == {"algorithm" if "algo" in path.stem else "deep_synthesis"}
        assert [
            list(map(bare, (it.name, it.role or it.kind, it.company, it.products, it.purpose, it.number, it.remark)))
            for it in found.filings
        ] == [[cell if cell.strip("-—/无") else "" for cell in row[1:]] for row in rows], path.name
        cancelled |= {one.number for one in found.filings if one.status == "cancelled"}
    held = [
        row for row in tsv(samples / "filings/cancellations.tsv") if samples / "filings" / row["listed_in"] in paths
    ]
    assert cancelled == {row["备案编号"] for row in held if "已注销" in list(row.values())[3]}


def by_reportlab(parts):
    pdfmetrics.registerFont(UnicodeCIDFont("STSong-Light"))
    style = ParagraphStyle("", fontName="STSong-Light", fontSize=10, leading=13, wordWrap="CJK")
    ruled = [("GRID", (0, 0), (-1, -1), 0.5, "black"), ("VALIGN", (0, 0), (-1, -1), "MIDDLE")]
    story = []
    for heading, rows in parts:
        cells = [[platypus.Paragraph(cell, style) for cell in row] for row in rows]
        table = platypus.Table(cells, WIDTHS[: len(rows[0])], style=ruled, spaceBefore=6, spaceAfter=12)
        story += [platypus.Paragraph(heading, style), table]
    platypus.SimpleDocTemplate(out := io.BytesIO(), leftMargin=40, rightMargin=40).build(story)
    return out.getvalue()


def by_fpdf(parts):
    if not CHINESE_FONT.exists():
        pytest.skip("needs the font Noto Sans CJK")
    pdf = FPDF(unit="pt")
    pdf.add_font("chinese", fname=CHINESE_FONT)
    pdf.set_font("chinese", size=10)
    pdf.add_page()
    for heading, rows in parts:
        pdf.cell(text=heading, h=36, new_x="LMARGIN", new_y="NEXT")
        widths = WIDTHS[: len(rows[0])]
        with pdf.table(rows, col_widths=widths, width=sum(widths), first_row_as_headings=False, wrapmode="CHAR"):
            pass
    return bytes(pdf.output())


@pytest.mark.parametrize("write", [by_reportlab, pytest.param(by_fpdf, marks=pytest.mark.slow)])
def test_generative_lists_are_read_from_pdfs(samples, write):
    sample = tsv(samples / "filings/genai_sample.tsv")
    later = ["序号", "属地", "大模型名称", "备案单位", "备案编号", "备案时间"]
    tables = {
        "备案": ("生成式人工智能服务已备案信息", GENERATIVE),
        "端侧": ("端侧生成式人工智能服务已备案信息", [*later, "适用场景"]),
        "登记": ("生成式人工智能服务已登记信息", later),
    }
    parts = [
        (heading, [header, *(list(row.values())[2:][: len(header)] for row in sample if row["table"] == name)])
        for name, (heading, header) in tables.items()
    ]
    document = read_document(write(parts))
    lists = read_lists(document.blocks)
    assert is_filing_list(document.text)
    assert [one.first_serial for one in lists] == [1, None, 599]
    assert [
        (it.series, it.province, bare(it.name), bare(it.company), it.number, it.filed_on, it.products or "")
        for found in lists
        for it in found.filings
    ] == [
        (
            "generative_registered" if row["table"] == "登记" else "generative_filed",
            *(row[name] for name in ("属地", "模型名称", "备案单位", "备案号")),
            str(date(*map(int, row["备案时间"].split("/")))),
            row["适用场景"],
        )
        for row in sample
    ]


def test_the_real_notices_state_the_official_totals(samples):
    official = {row["as_of"]: row for row in tsv(samples / "filings/counts.tsv") if "notices.jsonl" in row["source"]}
    stated = {}
    for notice in map(json.loads, (samples / "filings/notices.jsonl").read_text(encoding="utf-8").splitlines()):
        for total in stated_totals(notice["full_text"], date.fromisoformat(notice["publication_date"])):
            if total.as_of in official:
                stated[total.as_of, total.series.removeprefix("generative_")] = total.count
    assert stated == {(day, key): int(row[key]) for day, row in official.items() for key in ("filed", "registered")}


def test_columns_may_be_reworded_reordered_and_under_a_title_row():
    header = ["备案 号", "备案主体", "算法\n名称", "所属省份", "算法类型（大类）"]
    [found] = read(
        [
            ["算法备案清单（二〇二六年七月）", "", "", "", ""],
            header,
            [number(1), "甲公司", "甲\n算法", "广西", "排序精选类"],
        ]
    )
    [one] = found.filings
    assert (found.month, one.series, one.name, one.company) == ("2026-07", "algorithm", "甲算法", "甲公司")
    assert (one.province, one.kind) == ("广西壮族自治区", "排序精选类")


def test_a_mistyped_number_among_good_ones_is_a_filing():
    header = ["序号", "属地", "大模型/应用名称", "单位名称", "备案（登记）号", "备案/登记时间"]
    rows = generative_rows(range(11, 16))
    rows[1][0], rows[1][4], rows[2][4] = "1 2", "Shanghai-ChaoSheng-2026081", "Shanghai_ChaoSheng_20260801"
    [found] = read([header, *rows])
    assert [(one.name, one.number, one.filed_on) for one in found.filings] == [(r[2], r[4], "2026-08-18") for r in rows]
    assert found.problems == []


def test_a_workbook_has_a_list_on_each_sheet():
    filed, registered = (
        [[title], GENERATIVE, *([int(row[0]), *row[1:]] for row in generative_rows(serials))]
        for title, serials in (("已备案信息（2026年8月）", [7, 8]), ("已登记信息（2026年8月）", [3]))
    )
    document = read_document(workbook({"Sheet1": filed, "Sheet2": registered}))
    assert is_filing_list(document.text)
    assert [
        (one.filings[0].series, len(one.filings), one.month, one.first_serial) for one in read_lists(document.blocks)
    ] == [
        ("generative_filed", 2, "2026-08", 7),
        ("generative_registered", 1, "2026-08", 3),
    ]


def test_other_registries_and_blank_forms_are_not_filings():
    assert not read(
        [
            ["序号", "属地", "主体名称", "服务名称", "备案编号"],
            ["1", "北京", "甲", "链", "京网信备11010820000000000001号"],
        ]
    )
    assert not read([DEEP, ["1", *[""] * 7]])


def test_a_table_runs_across_pages_and_a_heading_starts_another():
    filed, registered = generative_rows([7, 9, 8, 10]), generative_rows([3, 4])
    upper, lower = [*filed[1][:4], "Shanghai-Chao", filed[1][5]], ["", "", "", "", "Sheng-202608010009", ""]
    first, second = read(
        "已备案信息", [GENERATIVE, filed[0], upper], "- 1 -", [lower, *filed[2:]], "已登记信息", registered
    )
    assert [one.number for one in first.filings] == [row[4] for row in filed]
    assert (first.problems, first.first_serial, first.filings[0].series) == ([], 7, "generative_filed")
    assert [one.series for one in second.filings] == ["generative_registered"] * 2


def test_unreadable_rows_and_faults_of_numbering_are_named():
    rows = deep_rows(range(1, 7))
    rows[1][6], rows[5][0] = "待补", "5"
    del rows[2]
    [found] = read([DEEP, *rows])
    assert len(found.filings) == 4
    assert re.match("1 row could not be read: 2 示例2号生成算法", found.problems[0])
    assert found.problems[1:] == ["its numbering skips 3", "its numbering repeats 5"]


@pytest.mark.parametrize(
    ("remark", "status"),
    [
        *(
            (text, "cancelled")
            for text in ("已注销", "注销", "变更内容：产品变更；已于2026年5月6日注销", "2026年5月，已注销。")
        ),
        *((text, "active") for text in ("注销产品小样(APP)", "产品小样已注销", "未注销", "")),
    ],
)
def test_only_the_filing_itself_can_be_cancelled(remark, status):
    [found] = read([DEEP, [*deep_rows([1])[0][:7], remark]])
    assert found.filings[0].status == status


def test_months_and_provinces():
    assert [month_in(text) for text in ("（2025年9月至10月）", "2025年11月至2026年1月", "2025年")] == [
        "2025-10",
        "2026-01",
        None,
    ]
    numbers = (number(1, "440305"), number(1, "400000"), "ZheJiang-A-20260101", "Shanxi-A-20260101")
    assert [province_of(one, "") for one in numbers] == ["广东省", None, "浙江省", None]


def test_a_lab_is_credited_only_for_a_whole_name_that_is_its_alone():
    companies = Companies(
        {"A": Lab(companies=["北京甲（乙）科技有限公司", "合资有限公司"]), "B": Lab(companies=["合资有限公司"])}
    )
    assert companies.lab_of("北京甲(乙) 科技股份有限公司") == "A"
    assert not any(
        map(companies.lab_of, ("深圳甲（乙）科技有限公司", "北京甲（乙）科技服务有限公司", "合资有限公司", ""))
    )
