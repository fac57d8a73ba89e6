"""A DOCX file's text as Word shows it with all changes accepted. Headers, footers and comments are left out."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from io import BytesIO
from typing import NamedTuple
from zipfile import ZipFile

from lxml import etree
from lxml.etree import _Element as Element
from roman import toRoman

from frontier_assets.model import sha256
from frontier_assets.readers.blocks import Block, paragraphs_of, table_of, text_of
from frontier_assets.readers.documents.archive import Allowance, ReadInner, digest_of, unpack, unread_pictures
from frontier_assets.readers.documents.unreadable import (
    Part,
    Unreadable,
    UnreadableError,
    UnreadPart,
    numbered_pictures,
)
from frontier_assets.text.numerals import LOWERED, RAISED, in_chinese

_MAX_PARAGRAPHS = 200_000
_MAX_TAGS = 2_000_000
# Fallback repeats a drawing's text for old versions of Word, and rt is a phonetic guide.
_NOT_SHOWN = {"del", "moveFrom", "Fallback", "rt", "pPr", "rPr", "tblPr", "trPr", "tcPr", "sdtPr", "hdr", "ftr"}
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_FORMATS = ("{*}vanish", "{*}strike", "{*}dstrike", "{*}vertAlign")
_OFF = {"0", "false", "off"}
_SHIFTS = {"superscript": RAISED, "subscript": LOWERED}
_ENDS_WITH_PAGE = re.compile(r"\t\s*[-\dIVXⅠ-Ⅻ ]+$")


def read_docx(data: bytes, read_inner: ReadInner, allowance: Allowance) -> list[Part]:
    archive = ZipFile(BytesIO(data))
    names = set(archive.namelist())
    main = min(name for name in names if re.fullmatch(r"word/document\d*\.xml", name))
    relations = _part(archive, main.replace("/", "/_rels/") + ".rels")
    paths = {one.get("Id"): posixpath.normpath(posixpath.join("/word", one.get("Target", "")))[1:] for one in relations}
    unread: list[UnreadPart] = []

    def target(element: Element) -> str | None:
        """The part that the element's `r:id` or `r:embed` names."""
        ids = (value for key, value in element.items() if key.endswith(("}id", "}embed")))
        return next((path for value in ids if (path := paths.get(value)) in names), None)

    def read_chunk(chunk: Element) -> list[Block]:
        entry = archive.getinfo(target(chunk) or "")
        try:
            parts = read_inner(allowance.unpack(archive, entry))
        except UnreadableError as error:
            parts = [UnreadPart("an inserted file", error.reason, digest_of(entry))]
        unread.extend(part for part in parts if isinstance(part, UnreadPart))
        return [part for part in parts if not isinstance(part, UnreadPart)]

    reader = _Reader(_Numbering(_part(archive, "word/numbering.xml"), _part(archive, "word/styles.xml")), read_chunk)
    body, *notes = (_part(archive, name) for name in (main, "word/footnotes.xml", "word/endnotes.xml"))
    blocks = [block for part in (body, *notes) for block in reader.blocks(part)]
    pictures = filter(None, map(target, body.iter("{*}blip", "{*}imagedata", "{*}chart")))
    return [*blocks, *unread, *unread_pictures(archive, list(pictures))]


def read_word_xml(data: bytes) -> Iterator[Part]:
    """A document saved as one XML file, as many export buttons do under the name .doc."""
    root = _parsed(data)
    reader = _Reader(_Numbering(root, root), read_chunk=lambda _: [])
    yield from (block for body in root.iter("{*}body") for block in reader.blocks(body))
    yield from numbered_pictures(sha256(one.text or "") for one in root.iter("{*}binData", "{*}binaryData"))


def _part(archive: ZipFile, name: str) -> Element:
    return _parsed(unpack(archive, archive.getinfo(name))) if name in archive.namelist() else etree.Element("absent")


def _parsed(xml: bytes) -> Element:
    if xml.count(b"<") > _MAX_TAGS or sum(map(xml.count, (b"<w:p>", b"<w:p ", b"<w:p/"))) > _MAX_PARAGRAPHS:
        raise UnreadableError(Unreadable.TOO_MUCH_TEXT)
    root = etree.fromstring(xml, etree.XMLParser(resolve_entities=False))
    if root.getroottree().docinfo.doctype:
        raise UnreadableError(Unreadable.DAMAGED)
    return root


def _children(parent: Element) -> Iterator[tuple[str, Element]]:
    for child in parent.iterchildren("*"):
        if (name := str(child.tag).rpartition("}")[2]) not in _NOT_SHOWN:
            yield name, child


def _find(parent: Element, wanted: str) -> Iterator[Element]:
    """The outermost elements of that name. Content controls and tracked changes may wrap them."""
    for name, child in _children(parent):
        yield from [child] if name == wanted else _find(child, wanted)


def _format_of(run: Element) -> dict[str, str | None]:
    """The settings that hide, strike, raise or lower a run's text, by name."""
    found = [one for group in run.iterchildren("{*}rPr") for one in group.iterchildren(*_FORMATS)]
    return {etree.QName(one).localname: _attribute(one) for one in reversed(found)}  # the first of a name counts


class _Reader:
    def __init__(self, numbering: "_Numbering", read_chunk: Callable[[Element], list[Block]]):
        self._numbering = numbering
        self._read_chunk = read_chunk

    def blocks(self, parent: Element) -> Iterator[Block]:
        for name, child in _children(parent):
            if name == "p":
                yield from paragraphs_of(self._paragraph(child)) if len(child) else ()
            elif name == "altChunk":  # a file that Word merges in when it opens the document
                yield from self._read_chunk(child)
            elif name == "tbl":
                yield from self._table(child)
            else:
                yield from self.blocks(child)

    def _table(self, table: Element) -> Iterator[Block]:
        cells = [list(_find(row, "tc")) for row in _find(table, "tr")]
        if all(len(row) < 2 for row in cells):  # one column is a frame around ordinary text
            yield from self.blocks(table)
        else:
            yield from table_of([text_of(self.blocks(cell)) for cell in row] for row in cells)

    def _paragraph(self, paragraph: Element) -> str:
        text = self._inline(paragraph)
        deletions = (paragraph.find(f"{{*}}pPr/{{*}}rPr/{{*}}{name}") for name in ("del", "moveFrom"))
        if not text and any(mark is not None for mark in deletions):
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
                return chr(int(_attribute(element, "char") or "20", 16))
            case "sup" | "sub":  # in an equation
                return self._inline(element).translate(RAISED if name == "sup" else LOWERED)
            case "den":
                return "/" + self._inline(element)
            case "txbxContent":
                return f"\n{text_of(self.blocks(element))}\n"
        return _CHARACTERS.get(name) or self._inline(element)

    def _run(self, run: Element) -> str:
        text, settings = self._inline(run), _format_of(run)
        shift = _SHIFTS.get(settings.pop("vertAlign", None) or "")
        if not _OFF.issuperset(settings.values()):
            return ""
        return text.translate(shift) if shift else text


def _attribute(element: Element | None, name: str = "val") -> str | None:
    """Word writes two namespaces, strict and transitional; an attribute shares its element's."""
    return None if element is None else element.get(f"{str(element.tag).partition('}')[0]}}}{name}")


def _setting(element: Element, path: str) -> str | None:
    """The value at a path such as `pPr/pStyle`."""
    name, _, rest = path.partition("/")
    for child in element.iterchildren("{*}" + name):  # several times faster than `find`
        if (value := _setting(child, rest) if rest else _attribute(child)) is not None:
            return value
    return None


class _Level(NamedTuple):
    start: int
    style: str
    pattern: str
    paragraph_style: str | None
    all_decimal: bool


def _levels(parent: Element) -> dict[int, _Level]:
    return {
        int(_attribute(level, "ilvl") or 0): _Level(
            int(_setting(level, "start") or 1),
            _setting(level, "numFmt") or "decimal",
            (_setting(level, "lvlText") or "")[:100],
            _setting(level, "pStyle"),
            level.find("{*}isLgl") is not None,
        )
        for level in parent.iter("{*}lvl")
    }


class _Numbering:
    """Word keeps numbers such as 第三条 as counters, not as text. Ask for each paragraph's once, in order."""

    def __init__(self, numbering: Element, styles: Element):
        self._styles = {_attribute(style, "styleId"): style for style in styles.iter("{*}style")}
        definitions = {_attribute(one, "abstractNumId"): _levels(one) for one in numbering.iter("{*}abstractNum")}
        self._lists: dict[str | None, tuple[str | None, dict[int, _Level]]] = {}
        self._restarts: dict[tuple[str | None, int], int] = {}
        for one in numbering.iter("{*}num"):
            list_id, definition = _attribute(one, "numId"), _setting(one, "abstractNumId")
            self._lists[list_id] = definition, definitions.get(definition, {}) | _levels(one)
            for override in one.iter("{*}lvlOverride"):
                if start := _setting(override, "startOverride"):
                    self._restarts[list_id, int(_attribute(override, "ilvl") or 0)] = int(start)
        # Lists with one definition count together.
        self._counts: dict[str | None, dict[int, int]] = defaultdict(dict)

    def next_number(self, paragraph: Element) -> str:
        list_id, depth = self._list_and_depth(paragraph)
        definition, levels = self._lists.get(list_id, (None, {}))
        if not (level := levels.get(depth)) or level.style == "bullet":
            return ""
        counts = {above: count for above, count in self._counts[definition].items() if above <= depth}
        counts[depth] = self._restarts.pop((list_id, depth), counts.get(depth, level.start - 1) + 1)
        self._counts[definition] = counts

        def fill(slot: re.Match[str]) -> str:
            shown = levels.get(int(slot[1]) - 1, level)
            count = counts.setdefault(int(slot[1]) - 1, shown.start)
            return _format_number(count, "decimal" if level.all_decimal else shown.style)

        return re.sub(r"%(\d)", fill, level.pattern)

    def _list_and_depth(self, paragraph: Element) -> tuple[str | None, int]:
        """The list and depth that the paragraph names, or else inherits from its styles."""
        chain, names = [paragraph], []
        name = _setting(paragraph, "pPr/pStyle")
        while name in self._styles and name not in names:
            chain.append(self._styles[name])
            names.append(name)
            name = _setting(chain[-1], "basedOn")
        list_id = next(filter(None, (_setting(link, "pPr/numPr/numId") for link in chain)), None)
        if list_id not in self._lists:
            return None, 0
        if depth := next(filter(None, (_setting(link, "pPr/numPr/ilvl") for link in chain)), None):
            return list_id, int(depth)
        levels = self._lists[list_id][1]
        return list_id, next((depth for depth, level in levels.items() if level.paragraph_style in names), 0)


def _format_number(count: int, style: str) -> str:
    if style == "none":
        return ""
    if style.startswith(("chinese", "japanese", "taiwanese", "ideographDigital")):
        return in_chinese(count)
    if style.startswith("decimalEnclosedCircle") and 0 < count <= 20:
        return chr(ord("①") + count - 1)
    if not (style.endswith(("Letter", "Roman")) and 0 < count < 400):
        return f"{count:02}" if style == "decimalZero" else str(count)
    letters = (
        toRoman(count).lower() if style.endswith("Roman") else chr(ord("a") + (count - 1) % 26) * ((count + 25) // 26)
    )
    return letters.upper() if style.startswith("upper") else letters
