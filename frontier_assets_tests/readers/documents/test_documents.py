from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from frontier_assets.readers.blocks import Paragraph, Table
from frontier_assets.readers.documents.read import read_document
from frontier_assets.readers.documents.unreadable import Unreadable
from frontier_assets.text.meaning import canonical
from frontier_assets_tests.readers.documents.files import NAMESPACE, RULE, docx, paragraph, pdf, run, typeset, zipped


def lines(data):
    document = read_document(data)
    assert document.unreadable is None
    return document.text.splitlines()


def test_tables_keep_their_cells_apart():
    rows = "".join(f"<w:tr><w:tc>{paragraph(a)}</w:tc><w:tc>{paragraph(b)}</w:tc></w:tr>" for a, b in ["甲乙", "15"])
    assert lines(docx("前文", f"<w:tbl>{rows}</w:tbl>")) == ["前文", "甲 | 乙", "1 | 5"]


def table(*rows):
    cells = ("".join(f"<w:tc>{cell}</w:tc>" for cell in row) for row in rows)
    return f"<w:tbl>{''.join(f'<w:tr>{row}</w:tr>' for row in cells)}</w:tbl>"


def test_a_table_is_rows_of_cells_and_a_single_column_is_only_a_frame():
    a, b, c = map(paragraph, "甲乙丙")
    document = read_document(docx(table([a + table([a + b], ["", b + c], ["", ""])]), table(["", ""])))
    assert document.blocks == [Paragraph("甲"), Table((("甲\n乙",), ("", "乙\n丙"), ("", "")))]
    assert document.text == "甲\n甲\n乙\n| 乙 丙"


def test_a_pdf_is_paragraphs():
    assert read_document(typeset(["甲。", "乙。"], 30, 20)).blocks == [Paragraph("甲。"), Paragraph("乙。")]


def test_only_damage_may_be_a_bad_download():
    stored = ["damaged", "damaged, or too large to read", "too large to read", "encrypted"]
    assert [Unreadable(wording).may_be_bad_download for wording in stored] == [True, True, False, False]


def test_an_exponent_stays_an_exponent():
    assert lines(docx(paragraph("超过10", run("25", '<w:vertAlign w:val="superscript"/>'), "次"))) == ["超过10²⁵次"]
    raised = pdf([[(72, 700, 12, "超过10"), (120, 705, 8, "25"), (136, 700, 12, "次")]])
    assert canonical(read_document(raised).text) == "超过10²⁵次"


def test_tracked_changes_are_read_as_accepted():
    edited = paragraph(
        "应当在", "<w:del><w:r><w:delText>30</w:delText></w:r></w:del>", f"<w:ins>{run('15')}</w:ins>", "日内"
    )
    moved, hidden = paragraph(f"<w:moveFrom>{run('旧处')}</w:moveFrom>"), paragraph(run("隐藏", "<w:vanish/>"))
    assert lines(docx(edited, moved, hidden)) == ["应当在15日内"]


def test_footnotes_are_read_but_not_running_heads_or_the_contents():
    entry = paragraph("范围", "<w:r><w:tab/><w:instrText>PAGEREF _Toc1</w:instrText></w:r>", "3")
    data = docx(entry, "正文", footnotes=paragraph("脚注"), header1=paragraph("页眉"))
    assert lines(data) == ["正文", "脚注"]


def test_automatic_numbers_are_written_out():
    def level(depth, style, pattern):
        return f'<w:lvl w:ilvl="{depth}"><w:numFmt w:val="{style}"/><w:lvlText w:val="{pattern}"/></w:lvl>'

    def numbered(text, list_id, depth=0):
        return paragraph(text, properties=f'<w:numPr><w:ilvl w:val="{depth}"/><w:numId w:val="{list_id}"/></w:numPr>')

    shapes = [
        level(0, "chineseCountingThousand", "第%1条") + level(1, "lowerLetter", "%2)"),
        level(0, "decimal", "%1") + level(1, "decimal", "%1.%2"),
    ]
    numbering = "".join(
        f'<w:abstractNum w:abstractNumId="{n}">{shape}</w:abstractNum>'
        f'<w:num w:numId="{n}"><w:abstractNumId w:val="{n}"/></w:num>'
        for n, shape in enumerate(shapes, 1)
    )
    styles = '<w:style w:styleId="Art"><w:pPr><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr></w:style>'
    by_style = paragraph("丙", properties='<w:pStyle w:val="Art"/>')
    blocks = [
        numbered("甲", 1),
        numbered("乙", 1, 1),
        by_style,
        numbered("丁", 1, 1),
        numbered("戊", 2),
        numbered("己", 2, 1),
    ]
    data = docx(*blocks, numbering=numbering, styles=styles)
    assert lines(data) == ["第一条 甲", "a) 乙", "第二条 丙", "a) 丁", "1 戊", "1.1 己"]


@pytest.mark.parametrize(
    "layout",
    [
        {"width": 36, "lines_a_page": 30, "head": "示范文件"},
        {"width": 20, "lines_a_page": 4, "head": "GB/T XXXXX—2027", "foot": "{page}"},
        {"width": 24, "lines_a_page": 6, "foot": "示范办法 {page}"},
        {"width": 28, "lines_a_page": 5, "head": "示范办法 第{page}页", "foot": "第 {page} 页 共 3 页"},
    ],
)
def test_a_pdf_laid_out_again_has_the_same_paragraphs(layout):
    assert list(map(canonical, lines(typeset(RULE, **layout)))) == list(map(canonical, RULE))


def test_a_number_that_ends_a_page_is_not_taken_for_the_page_number():
    assert canonical(read_document(pdf([[(72, 110, 12, "上限为"), (72, 90, 12, "30")]])).text) == "上限为30"


def test_a_watermark_is_left_out_and_a_sideways_page_is_read():
    page = [(72, 500, 12, "第一条 甲乙丙丁。"), (72, 480, 12, "第二条 戊己。")]
    watermark = f"BT/F 60 Tf .7 .7 -.7 .7 150 200 Tm<{'征求意见稿'.encode('utf-16-be').hex()}>Tj ET\n"
    for under in (watermark, "0 1 -1 0 595 0 cm\n"):
        assert lines(pdf([page], under=under)) == ["第一条 甲乙丙丁。", "第二条 戊己。"]


def test_threads_may_read_pdfs_at_once():
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lines, (pdf([[(72, 700, 12, word)]]) for word in "甲乙丙丁"))) == [[w] for w in "甲乙丙丁"]


ENTITY = f'<!DOCTYPE d [<!ENTITY a "text">]><w:document {NAMESPACE}>{paragraph("&a;")}</w:document>'
LOCK = f"/ID[<00><00>]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'11' * 32}>/U<{'22' * 32}>>>"


@pytest.mark.parametrize(
    ("make", "found", "reason"),
    [
        (lambda: b"\n<!DOCTYPE html><html><!--%PDF- -->", "html", "empty"),
        (lambda: b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", "doc", ".wps"),
        (lambda: b"Rar!\x1a\x07", "rar", "archive"),
        (lambda: b"", "other", "not read"),
        (lambda: docx(*RULE)[:200], "docx", "damaged"),
        (lambda: zipped({"word/document.xml": ENTITY}), "docx", "damaged"),
        (lambda: zipped({"word/document.xml": " " * 31_000_000}), "docx", "too large"),
        (lambda: docx("<w:p/>" * 1_000_000), "docx", "too large"),
        (lambda: b"%PDF-1.7\nnothing", "pdf", "damaged"),
        (lambda: pdf([[]]), "pdf", "scan"),
        (lambda: pdf([[]], LOCK), "pdf", "encrypted"),
        (lambda: pdf([[]] * 1001), "pdf", "pages"),
    ],
)
def test_an_unreadable_file_says_why(make, found, reason):
    document = read_document(make())
    assert (document.format, document.text) == (found, "")
    assert reason in document.unreadable


@given(st.integers(0, 700), st.binary(min_size=1, max_size=8))
def test_damage_gives_text_or_a_reason(position, noise):
    whole = docx(*RULE)
    document = read_document(whole[:position] + noise + whole[position + len(noise) :])
    assert document.unreadable or document.text.splitlines() == RULE


def test_real_pdfs(samples):
    folder = samples / "regulators" / "attachments"
    standard = lines((folder / "tc260-003_genai_security_requirements.pdf").read_bytes())
    assert (
        "本文件规定了生成式人工智能服务在安全方面的基本要求，包括语料安全、模型安全、安全措施等，并给出了安全评估要求。"
        in standard
    )
    assert not any(line.isdecimal() or "......" in line for line in standard)
    assert "scan" in read_document((folder / "genai_interim_measures_no_text_layer.pdf").read_bytes()).unreadable


def test_short_lines_of_a_pdf_are_not_joined():
    lines = ["5.1.1 应保存六个月", "5.1.2 应加密后传输"]
    assert read_document(typeset(lines, 30, 20)).text.splitlines() == lines
