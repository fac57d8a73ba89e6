"""Word's automatic numbers, such as 第三条 or 5.1.2, which a DOCX holds as counters and not as text."""

import re
from collections import defaultdict
from typing import NamedTuple

from lxml.etree import _Element as Element

from frontier_assets.text.numerals import in_chinese

_ROMAN = (("c", 100), ("xc", 90), ("l", 50), ("xl", 40), ("x", 10), ("ix", 9), ("v", 5), ("iv", 4), ("i", 1))


def attribute(element: Element | None, name: str = "val") -> str | None:
    """Word writes two namespaces, strict and transitional; an attribute shares its element's."""
    return None if element is None else element.get(f"{str(element.tag).partition('}')[0]}}}{name}")


def setting(element: Element | None, path: str) -> str | None:
    """The value at a path such as `pPr/pStyle`."""
    return None if element is None else attribute(element.find("{*}" + path.replace("/", "/{*}")))


class _Level(NamedTuple):
    start: int
    style: str
    pattern: str
    paragraph_style: str | None
    all_decimal: bool


def _levels(parent: Element) -> dict[int, _Level]:
    return {
        int(attribute(level, "ilvl") or 0): _Level(
            int(setting(level, "start") or 1),
            setting(level, "numFmt") or "decimal",
            (setting(level, "lvlText") or "")[:100],
            setting(level, "pStyle"),
            level.find("{*}isLgl") is not None,
        )
        for level in parent.iter("{*}lvl")
    }


class Numbering:
    """Ask for each paragraph's number once, in the document's order."""

    def __init__(self, numbering: Element, styles: Element):
        self._styles = {attribute(style, "styleId"): style for style in styles.iter("{*}style")}
        shapes = {attribute(shape, "abstractNumId"): _levels(shape) for shape in numbering.iter("{*}abstractNum")}
        self._lists: dict[str | None, tuple[str | None, dict[int, _Level]]] = {}
        self._restarts: dict[tuple[str | None, int], int] = {}
        for one in numbering.iter("{*}num"):
            list_id, shape = attribute(one, "numId"), setting(one, "abstractNumId")
            self._lists[list_id] = shape, shapes.get(shape, {}) | _levels(one)
            for override in one.iter("{*}lvlOverride"):
                if start := setting(override, "startOverride"):
                    self._restarts[list_id, int(attribute(override, "ilvl") or 0)] = int(start)
        # Lists of one shape count together.
        self._counts: dict[str | None, dict[int, int]] = defaultdict(dict)

    def next_number(self, paragraph: Element) -> str:
        list_id, depth = self._place(paragraph)
        shape, levels = self._lists.get(list_id, (None, {}))
        if not (level := levels.get(depth)) or level.style == "bullet":
            return ""
        counts = {above: count for above, count in self._counts[shape].items() if above <= depth}
        counts[depth] = self._restarts.pop((list_id, depth), counts.get(depth, level.start - 1) + 1)
        self._counts[shape] = counts

        def fill(slot: re.Match[str]) -> str:
            shown = levels.get(int(slot[1]) - 1, level)
            count = counts.setdefault(int(slot[1]) - 1, shown.start)
            return _written(count, "decimal" if level.all_decimal else shown.style)

        return re.sub(r"%(\d)", fill, level.pattern)

    def _place(self, paragraph: Element) -> tuple[str | None, int]:
        """The list and depth that the paragraph names, or else inherits from its styles."""
        chain, names = [paragraph], []
        name = setting(paragraph, "pPr/pStyle")
        while name in self._styles and name not in names:
            chain.append(self._styles[name])
            names.append(name)
            name = setting(chain[-1], "basedOn")
        list_id = next(filter(None, (setting(link, "pPr/numPr/numId") for link in chain)), None)
        if list_id not in self._lists:
            return None, 0
        if depth := next(filter(None, (setting(link, "pPr/numPr/ilvl") for link in chain)), None):
            return list_id, int(depth)
        levels = self._lists[list_id][1]
        return list_id, next((depth for depth, level in levels.items() if level.paragraph_style in names), 0)


def _written(count: int, style: str) -> str:
    if style == "none":
        return ""
    if style.startswith(("chinese", "japanese", "taiwanese", "ideographDigital")):
        return in_chinese(count)
    if style.startswith("decimalEnclosedCircle") and 0 < count <= 20:
        return chr(ord("①") + count - 1)
    if not (style.endswith(("Letter", "Roman")) and 0 < count < 400):
        return f"{count:02}" if style == "decimalZero" else str(count)
    letters = _roman(count) if style.endswith("Roman") else chr(ord("a") + (count - 1) % 26) * ((count + 25) // 26)
    return letters.upper() if style.startswith("upper") else letters


def _roman(count: int) -> str:
    written = ""
    for letters, value in _ROMAN:
        times, count = divmod(count, value)
        written += letters * times
    return written
