import io
import json
import zipfile
from base64 import b64encode

import pytest

from frontier_assets.readers.blocks import Paragraph, Table
from frontier_assets.readers.documents.read import read_document
from frontier_assets.readers.documents.unreadable import Unreadable
from frontier_assets.text.meaning import canonical, without_radicals
from frontier_assets_tests.readers.documents.files import (
    NAMESPACE,
    RULE,
    docx,
    ofd,
    paragraph,
    pdf,
    typeset,
    workbook,
    zipped,
)

PNG = b"\x89PNG\r\n\x1a\n"
HTML = f"<html><style>p{{}}</style><p>{RULE[0]}<table><tr><td>甲<td>10<sup>25</sup><tr><td><td><p>乙<p>丙</table>"
BLOCKS = [Paragraph(RULE[0]), Table((("甲", "10²⁵"), ("", "乙\n丙")))]
MHT = (
    'MIME-Version: 1.0\nContent-Type: multipart/related; boundary="b"\n\n--b\nContent-Type: text/html\n'
    f"Content-Transfer-Encoding: base64\n\n{b64encode(HTML.encode('gbk')).decode()}\n--b--"
)
RELATION = 'xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships"'


def with_part(element, name, content):
    return zipped(
        {
            "word/document.xml": f"<w:document {NAMESPACE} {RELATION}>{paragraph('标题')}{element}</w:document>",
            "word/_rels/document.xml.rels": f'<Relationships><Relationship Id="r1" Target="{name}"/></Relationships>',
            f"word/{name}": content,
        }
    )


def unread(data):
    return [str(part) for part in read_document(data).unread]


@pytest.mark.parametrize("data", [HTML.encode(), HTML.encode("gbk"), MHT.encode()])
def test_html_and_mht_alone_or_inserted_in_a_docx(data):
    assert read_document(data).blocks == BLOCKS
    assert read_document(with_part('<w:altChunk r:id="r1"/>', "chunk", data)).blocks == [Paragraph("标题"), *BLOCKS]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gbk", "utf-16"])
def test_plain_text(encoding):
    assert read_document("\r\n\r\n".join(RULE).encode(encoding)).text.splitlines() == RULE


def test_rtf():
    words = "".join(f"\\'{byte:02x}" for byte in "办法".encode("gbk"))
    data = rf"{{\rtf1\ansi\ansicpg936 {words}\par\trowd a\cell \u20057?\cell\row end}}".encode()
    assert read_document(data).blocks == [Paragraph("办法"), Table((("a", "乙"),)), Paragraph("end")]


def test_word_xml():
    data = f'<?xml version="1.0"?><w:wordDocument {NAMESPACE}><w:body>{paragraph("甲")}</w:body></w:wordDocument>'
    assert read_document(data.encode()).text == "甲"


def test_a_workbook_is_a_table_for_each_sheet():
    data = workbook({"清单": [["甲", "", 30, 0.1]]})
    assert read_document(data).blocks == [Paragraph("清单"), Table((("甲", "", "30", "0.1"),))]


def test_an_ofd_has_paragraphs_whatever_its_lines():
    data = ofd([one[at : at + 30] for one in RULE for at in range(0, len(one), 30)])
    assert list(map(canonical, read_document(data).text.splitlines())) == list(map(canonical, RULE))


def test_a_picture_in_a_docx_is_named_and_its_change_shows():
    one, other = (read_document(with_part('<w:blip r:embed="r1"/>', "media/a.png", PNG + end)) for end in (b"1", b"2"))
    assert [str(part) for part in one.unread] == ["picture 1 is an image"]
    assert (one.text, one.unread != other.unread) == (other.text, True)


def test_a_scanned_page_among_others_is_named():
    picture = "q 500 0 0 700 50 50 cm BI/W 1/H 1/BPC 8/CS/G ID a EI Q\n"
    data = pdf([[(72, 700, 12, RULE[0][:30])], [], [(72, 700, 12, RULE[1][:30])]], under=picture)
    assert "page 2 is a scan, with no text" in unread(data)


def test_a_zip_is_its_members_in_the_order_of_their_names():
    data = zipped({"b/乙.pdf": typeset(["乙。"], 30, 30), "a.docx": docx("甲"), "c.exe": b"MZ\0", "__MACOSX/._a": "x"})
    assert read_document(data).text.splitlines() == ["a.docx", "甲", "b/乙.pdf", "乙。", "c.exe"]
    assert unread(data) == ["c.exe is in a format that is not read"]


def test_names_in_gbk():
    data = zipped({"XXXX.txt": "甲"}).replace(b"XXXX", "附件".encode("gbk"))
    assert read_document(data).text == "附件.txt\n甲"


def test_a_zip_made_anew_reads_the_same_until_a_member_changes():
    def packed(members, year, method):
        with zipfile.ZipFile(out := io.BytesIO(), "w") as archive:
            for name, data in members:
                archive.writestr(zipfile.ZipInfo(name, (year, 1, 1, 0, 0, 0)), data, method)
        return read_document(out.getvalue())

    members = [("a.docx", docx(*RULE)), ("b.png", PNG)]
    first = packed(members, 2025, zipfile.ZIP_STORED)
    assert first == packed(members[::-1], 2026, zipfile.ZIP_DEFLATED)
    assert first.unread != packed([members[0], ("b.png", PNG + b"1")], 2025, zipfile.ZIP_STORED).unread


def test_a_zip_says_which_limit_it_met():
    many = read_document(zipped({f"{n:03}.txt": "甲" for n in range(205)}))
    assert (many.text.count("甲"), [part.reason for part in many.unread]) == (200, [Unreadable.BEYOND_ARCHIVE_LIMITS])
    assert unread(zipped({"a.txt": "甲", "b.txt": " " * 31_000_000})) == ["b.txt is too large to read"]
    nested = "深处".encode()
    for depth in range(1, 6):
        nested = zipped({"a.txt": "甲", "inner": nested})
        document = read_document(nested)
        assert ("深处" in document.text, bool(document.unread)) == (depth <= 3, depth > 3)


def test_a_damaged_member_spoils_only_itself():
    with zipfile.ZipFile(out := io.BytesIO(), "w") as archive:
        archive.writestr("a.txt", "intact")
        archive.writestr("b.txt", "spoilt")
    data = out.getvalue().replace(b"spoilt", b"spoilT")
    assert ("intact" in read_document(data).text, unread(data)) == (True, ["b.txt is damaged"])


def test_radicals_mean_the_characters_that_they_look_like():
    assert (
        canonical("部\u2ed4\u2edb险\u2f08\u2ea0") == without_radicals("部\u2ed4\u2edb险\u2f08\u2ea0") == "部门风险人民"
    )


def test_every_real_attachment_reads(samples):
    paths = [path for path in samples.rglob("*") if path.suffix in {".doc", ".xls"} or "attachments" in path.parts[-2]]
    texts = {path.name: read_document(path.read_bytes()).text for path in paths}
    assert [name for name, text in texts.items() if not text] == ["genai_interim_measures_no_text_layer.pdf"]
    for label in map(json.loads, (samples / "pages" / "expected.jsonl").read_text("utf-8").splitlines()):
        if label["kind"] == "document":
            assert all(words in texts[label["file"]] for words in label["must_contain"])
