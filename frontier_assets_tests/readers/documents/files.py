"""Small PDF and DOCX files, written by hand so that a test controls their layout."""

import io
import zipfile
from textwrap import wrap

NAMESPACE = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
_OFFICE = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"

RULE = [
    "第一条 为了促进示范模型服务健康发展和规范应用，维护社会公共利益，根据有关法律、行政法规，制定本办法。",
    "第二条 向境内公众提供文本、图片、音频等内容的服务，适用本办法。科研机构内部研发的，不适用本办法。",
    "第三条 提供者应当依法开展训练数据处理活动，使用具有合法来源的数据和基础模型，不得侵害他人知识产权。",
    "第四条 发现违法内容的，应当在30日内采取停止生成、停止传输、消除等处置措施，并向主管部门报告。",
    "第五条 国家鼓励行业组织、企业、教育机构在技术创新、资源建设、转化应用、风险防范等方面开展协作。",
    "第六条 本办法自2027年1月1日起施行。",
]


def run(text, properties=""):
    return f"<w:r><w:rPr>{properties}</w:rPr><w:t>{text}</w:t></w:r>"


def paragraph(*runs, properties=""):
    return f"<w:p><w:pPr>{properties}</w:pPr>{''.join(one if one[0] == '<' else run(one) for one in runs)}</w:p>"


def zipped(parts):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in parts.items():
            archive.writestr(name, text)
    return packed.getvalue()


def docx(*blocks, **parts):
    body = "".join(block if block[0] == "<" else paragraph(block) for block in blocks)
    parts["document"] = f"<w:body>{body}</w:body>"
    return zipped({f"word/{name}.xml": f"<w:{name} {NAMESPACE}>{xml}</w:{name}>" for name, xml in parts.items()})


def workbook(sheets):
    """Each sheet's rows, by its name."""

    def cell(place, value):
        inside = f' t="inlineStr"><is><t>{value}</t></is>' if isinstance(value, str) else f"><v>{value}</v>"
        return "" if value == "" else f'<c r="{place}"{inside}</c>'

    def relations(kind, *targets):
        each = (f'<Relationship Id="r{n}" Type="{_OFFICE}/{kind}" Target="{one}"/>' for n, one in enumerate(targets))
        return f"<Relationships>{''.join(each)}</Relationships>"

    names = "".join(f'<sheet name="{name}" r:id="r{n}"/>' for n, name in enumerate(sheets))
    parts = {
        "_rels/.rels": relations("officeDocument", "xl/workbook.xml"),
        "xl/workbook.xml": f'<workbook xmlns:r="{_OFFICE}"><sheets>{names}</sheets></workbook>',
        "xl/_rels/workbook.xml.rels": relations("worksheet", *(f"worksheets/{n}.xml" for n in range(len(sheets)))),
    }
    for n, rows in enumerate(sheets.values()):
        cells = ("".join(cell(f"{chr(65 + x)}{y}", it) for x, it in enumerate(row)) for y, row in enumerate(rows, 1))
        parts[f"xl/worksheets/{n}.xml"] = (
            f"<worksheet><sheetData><row>{'</row><row>'.join(cells)}</row></sheetData></worksheet>"
        )
    return zipped(parts)


def ofd(lines, lines_a_page=25):
    parts, pages = {"OFD.xml": "<OFD><DocBody><DocRoot>Document.xml</DocRoot></DocBody></OFD>"}, ""
    for number, start in enumerate(range(0, len(lines), lines_a_page), 1):
        objects = "".join(
            f'<TextObject ID="{n}" Boundary="20 {50 + 8 * n} 170 8" Size="5">'
            f'<TextCode X="0" Y="5" DeltaX="g {len(line) - 1} 5">{line}</TextCode></TextObject>'
            for n, line in enumerate(lines[start : start + lines_a_page])
        )
        parts[f"{number}.xml"] = f"<Page><Content><Layer>{objects}</Layer></Content></Page>"
        pages += f'<Page ID="{number}" BaseLoc="{number}.xml"/>'
    return zipped(parts | {"Document.xml": f"<Document><Pages>{pages}</Pages></Document>"})


def pdf(pages, trailer="", under=""):
    """Each page is a list of (x, y, size, text), drawn after `under`. Every character is one em wide."""
    font = (
        "<</Type/Font/Subtype/Type0/BaseFont/STSong-Light/Encoding/UniGB-UCS2-H/DescendantFonts[<</Type/Font"
        "/Subtype/CIDFontType0/BaseFont/STSong-Light/CIDSystemInfo<</Registry(Adobe)/Ordering(GB1)/Supplement 2>>>>]>>"
    )
    kids = " ".join(f"{4 + 2 * index} 0 R" for index in range(len(pages)))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>", font]
    for page in pages:
        ink = under + "".join(
            f"BT/F {size} Tf {x} {y} Td<{text.encode('utf-16-be').hex()}>Tj ET\n" for x, y, size, text in page
        )
        resources = f"/Resources<</Font<</F 3 0 R>>>>/Contents {len(objects) + 2} 0 R"
        objects.append(f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]{resources}>>")
        objects.append(f"<</Length {len(ink)}>>stream\n{ink}endstream")
    body = "".join(f"{number} 0 obj\n{one}\nendobj\n" for number, one in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R{trailer}>>\n%%EOF".encode()


def typeset(paragraphs, width, lines_a_page, head="", foot="— {page} —"):
    lines = [line for one in paragraphs for line in wrap(one.replace(" ", "\u3000"), width, drop_whitespace=False)]
    pages = []
    for start in range(0, len(lines), lines_a_page):
        page = [(72, 740 - 20 * row, 12, line) for row, line in enumerate(lines[start : start + lines_a_page])]
        furniture = [(72, 800, 9, head), (280, 40, 9, foot)]
        pages.append(page + [(x, y, size, text.format(page=len(pages) + 1)) for x, y, size, text in furniture if text])
    return pdf(pages)
