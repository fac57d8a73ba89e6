"""A DOCX file's text as Word shows it with all changes accepted. Headers, footers and comments are left out."""

import re
from collections.abc import Iterator
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

from lxml import etree
from lxml.etree import _Element as Element

from frontier_assets.readers.documents.docx_numbering import Numbering, attribute, setting
from frontier_assets.readers.documents.unreadable import Unreadable, UnreadableError
from frontier_assets.text.numerals import LOWERED, RAISED

_MAX_PART_BYTES = 30_000_000
# Fallback repeats a drawing's text for old versions of Word, and rt is a phonetic guide.
_NOT_SHOWN = {"del", "moveFrom", "Fallback", "rt", "pPr", "rPr", "tblPr", "trPr", "tcPr", "sdtPr"}
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_ENDS_WITH_PAGE = re.compile(r"\t\s*[-\dIVXⅠ-Ⅻ ]+$")


def docx_text(archive: ZipFile) -> str:
    main = next((name for name in archive.namelist() if re.fullmatch(r"word/document\d*\.xml", name)), None)
    if main is None:
        raise UnreadableError(Unreadable.ARCHIVE)
    reader = _Reader(Numbering(_part(archive, "word/numbering.xml"), _part(archive, "word/styles.xml")))
    parts = (_part(archive, name) for name in (main, "word/footnotes.xml", "word/endnotes.xml"))
    lines = (line.strip() for part in parts for block in reader.blocks(part) for line in block.splitlines())
    if not (text := "\n".join(filter(None, lines))):
        raise UnreadableError(Unreadable.EMPTY)
    return text


def _part(archive: ZipFile, name: str) -> Element:
    if name not in archive.namelist():
        return etree.Element("absent")
    entry = archive.getinfo(name)
    # Only these two methods inflate a little at a time.
    if entry.file_size > _MAX_PART_BYTES or entry.compress_type not in {ZIP_STORED, ZIP_DEFLATED}:
        raise UnreadableError(Unreadable.TOO_MUCH_TEXT)
    with archive.open(entry) as part:
        root = etree.fromstring(part.read(_MAX_PART_BYTES), etree.XMLParser(resolve_entities=False))
    if root.getroottree().docinfo.doctype:
        raise UnreadableError(Unreadable.DAMAGED)
    return root


def _children(parent: Element) -> Iterator[tuple[str, Element]]:
    for child in parent.iterchildren("*"):
        if (name := str(child.tag).rpartition("}")[2]) not in _NOT_SHOWN:
            yield name, child


def _is_on(run: Element, name: str) -> bool:
    switch = run.find(f"{{*}}rPr/{{*}}{name}")
    return switch is not None and attribute(switch) not in {"0", "false", "off"}


class _Reader:
    def __init__(self, numbering: Numbering):
        self._numbering = numbering

    def blocks(self, parent: Element) -> Iterator[str]:
        for name, child in _children(parent):
            if name == "p":
                yield self._paragraph(child)
            elif name == "tr":
                cells = list(self.blocks(child))
                # A table of one column is a frame around ordinary paragraphs.
                if any(cells):
                    yield cells[0] if len(cells) == 1 else " | ".join(" ".join(cell.split()) for cell in cells)
            elif name == "tc":
                yield "\n".join(self.blocks(child)).strip()
            else:
                yield from self.blocks(child)

    def _paragraph(self, paragraph: Element) -> str:
        text = self._inline(paragraph)
        if not text and any(
            paragraph.find(f"{{*}}pPr/{{*}}rPr/{{*}}{gone}") is not None for gone in ("del", "moveFrom")
        ):
            return ""
        if _ENDS_WITH_PAGE.search(text[-20:]) and b"PAGEREF" in etree.tostring(paragraph):
            return ""  # an entry in the table of contents
        return f"{self._numbering.next_number(paragraph)} {text}"

    def _inline(self, parent: Element) -> str:
        return "".join(self._piece(name, child) for name, child in _children(parent))

    def _piece(self, name: str, element: Element) -> str:
        match name:
            case "t":
                return element.text or ""
            case "r":
                return self._run(element)
            case "sym":
                return chr(int(attribute(element, "char") or "20", 16))
            case "sup" | "sub":  # in an equation
                return self._inline(element).translate(RAISED if name == "sup" else LOWERED)
            case "den":
                return "/" + self._inline(element)
            case "txbxContent":
                return "\n".join(["", *self.blocks(element), ""])
        return _CHARACTERS.get(name) or self._inline(element)

    def _run(self, run: Element) -> str:
        text = self._inline(run)
        if run.find("{*}rPr") is None:
            return text
        if _is_on(run, "vanish") or _is_on(run, "strike") or _is_on(run, "dstrike"):
            return ""
        shift = {"superscript": RAISED, "subscript": LOWERED}.get(setting(run, "rPr/vertAlign") or "")
        return text.translate(shift) if shift else text
