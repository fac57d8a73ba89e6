"""Tables as two real PDF writers lay them out."""

import io
import random

import pytest
from fpdf import FPDF
from reportlab import platypus
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfbase import cidfonts, pdfmetrics

from frontier_assets.readers.blocks import Paragraph, Table
from frontier_assets.readers.documents.read import read_document
from frontier_assets_tests.readers.documents.files import RULE, pdf

pdfmetrics.registerFont(cidfonts.UnicodeCIDFont("STSong-Light"))
HEADER = ("序号", "属地", "模型名称", "备案单位", "备案号", "备注")


def registry(count, seed):
    pick = random.Random(seed)
    return (
        HEADER,
        *(
            (
                str(number),
                pick.choice(["北京市", "内蒙古自治区"]),
                "示例" * pick.randint(1, 7) + "模型",
                "某某" * pick.randint(1, 16) + "有限公司",
                f"Beijing-ShiLi{'MoXing' * pick.randint(0, 3)}-2026{number:04}",
                pick.choice(["", "", "", "已注销"]),
            )
            for number in range(1, count + 1)
        ),
    )


def by_reportlab(parts, rules="GRID", align="TOP", **options):
    style = ParagraphStyle("", fontName="STSong-Light", fontSize=10, leading=13, wordWrap="CJK")
    commands = [("VALIGN", (0, 0), (-1, -1), align)] + [(rules, (0, 0), (-1, -1), 0.5, "black")] * bool(rules)
    story = [
        platypus.Paragraph(part, style)
        if isinstance(part, str)
        else platypus.Table(
            [[platypus.Paragraph(cell, style) for cell in row] for row in part],
            [36, 56, 90, 120, 100, 48],
            style=commands,
            spaceBefore=6,
            spaceAfter=12,
            **options,
        )
        for part in parts
    ]

    def number_page(canvas, document):
        canvas.drawString(290, 30, f"- {document.page} -")

    platypus.SimpleDocTemplate(out := io.BytesIO()).build(story, number_page, number_page)
    return out.getvalue()


@pytest.mark.parametrize("rules", ["GRID", "INNERGRID", "LINEBELOW", None])
@pytest.mark.parametrize("align", ["TOP", "MIDDLE"])
@pytest.mark.parametrize("options", [{}, {"repeatRows": 1}])
def test_tables_run_across_pages_under_their_headings(rules, align, options):
    first, second = registry(45, 1), registry(20, 2)
    data = by_reportlab(
        ["一、已备案的服务", first, "二、已登记的服务", second, "以上信息持续更新。"], rules, align, **options
    )
    assert read_document(data).blocks == [
        Paragraph("一、已备案的服务"),
        Table(first),
        Paragraph("二、已登记的服务"),
        Table(second),
        Paragraph("以上信息持续更新。"),
    ]


@pytest.mark.parametrize("rules", ["GRID", None])
def test_a_row_that_a_page_break_cuts_is_one_row(rules):
    rows = registry(60, 3)
    assert read_document(by_reportlab([rows], rules, splitInRow=1, splitByRow=0)).blocks == [Table(rows)]


@pytest.mark.parametrize("borders", ["ALL", "HORIZONTAL_LINES", "NONE"])
@pytest.mark.parametrize("align", ["LEFT", "CENTER"])
def test_a_second_writer(borders, align):
    pick = random.Random(4)
    rows = (
        ("No", "Company", "Purpose"),
        *((f"{n}", f"Firm {n}", "writes text " * pick.randint(1, 9) + "well") for n in range(70)),
    )
    writer = FPDF()
    writer.set_font("helvetica", size=10)
    writer.add_page()
    with writer.table(rows, borders_layout=borders, text_align=align, col_widths=(1, 2, 4), line_height=5, padding=1):
        pass
    assert read_document(bytes(writer.output())).blocks == [Table(rows)]


def test_a_merged_cell_has_its_text_in_its_first_row_on_a_sideways_page_too():
    rules = "100 400 200 60 re 200 400 m 200 460 l 200 430 m 300 430 l S\n"
    page = [(110, 420, 12, "甲类"), (210, 440, 12, "乙"), (210, 410, 12, "丙")]
    for turn in ("", "0 1 -1 0 595 0 cm\n"):
        assert read_document(pdf([page], under=turn + rules)).blocks == [Table((("甲类", "乙"), ("", "丙")))]


def test_numbered_clauses_and_a_frame_are_no_table():
    page = [run for n in range(5) for run in [(72, 700 - 20 * n, 12, f"5.{n}"), (140, 700 - 20 * n, 12, "应加密。")]]
    blocks = read_document(pdf([page], under="60 500 400 250 re S\n")).blocks
    assert blocks == [Paragraph(f"5.{n} 应加密。") for n in range(5)]


@pytest.mark.parametrize(("margin", "step"), [(30, 1), (540, 1), (30, 5)])
def test_line_numbers_are_left_out(margin, step):
    lines = [one[at : at + 26] for one in RULE for at in range(0, len(one), 26)]
    page = [(90, 740 - 20 * row, 12, line) for row, line in enumerate(lines)]
    numbers = [(margin, y, 12, str(row)) for row, (_, y, _, _) in enumerate(page, 1) if row % step == 0]
    assert read_document(pdf([page + numbers])).text == read_document(pdf([page])).text


def test_the_numbers_of_items_are_kept():
    page = [
        (50, 700, 12, "1"),
        (90, 700, 12, "甲" * 30),
        (90, 680, 12, "乙。"),
        (50, 660, 12, "2"),
        (90, 660, 12, "丙。"),
    ]
    assert read_document(pdf([page])).text.splitlines() == [f"1 {'甲' * 30}乙。", "2 丙。"]


def test_a_cut_row_does_not_join_the_repeated_header():
    def row(y, *cells):
        return [(x, y, 12, text) for x, text in zip((72, 172, 372), cells, strict=True) if text]

    header = ("序号", "单位", "属地")
    first = [*row(200, *header), *row(170, "1", "甲公司", "北京"), *row(140, "2", "乙研究", "上海")]
    second = [*row(700, *header), *row(680, "", "所", ""), *row(650, "3", "丙公司", "天津")]
    rows = (header, ("1", "甲公司", "北京"), ("2", "乙研究所", "上海"), ("3", "丙公司", "天津"))
    assert read_document(pdf([first, second])).blocks == [Table(rows)]


def test_a_level_watermark_and_a_browsers_foot_are_left_out():
    pages = [
        [(72, 500 - 20 * row, 12, f"第{page}页的第{row}句话。") for row in range(count)]
        for page, count in ((1, 5), (2, 1))
    ]
    marked = [
        [*page, (72, 440, 50, "内部资料"), (20, 20, 8, "list.html"), (540, 20, 8, f"{number}/2")]
        for number, page in enumerate(pages, 1)
    ]
    assert read_document(pdf(marked)).blocks == read_document(pdf(pages)).blocks


def test_narrow_columns_drawn_glyph_by_glyph_get_no_spaces():
    glyphs = list(zip((72, 84, 96, 400, 412, 424), "甲公司北京市", strict=True))
    page = [(x, 700 - 12 * row, 12, character) for row in range(20) for x, character in glyphs]
    assert read_document(pdf([page])).blocks == [Table((("甲公司", "北京市"),) * 20)]
