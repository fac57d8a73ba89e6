"""What a reader makes of a document: a sequence of paragraphs and tables."""

from collections.abc import Iterable

from msgspec import Struct


class Paragraph(Struct, frozen=True):
    text: str  # with no line break


class Table(Struct, frozen=True):
    rows: tuple[tuple[str, ...], ...]  # the text of each cell, one paragraph to a line; rows may differ in length


Block = Paragraph | Table


def paragraphs_of(text: str) -> list[Paragraph]:
    return [Paragraph(line) for line in map(str.strip, text.splitlines()) if line]


def table_of(rows: Iterable[Iterable[str]]) -> list[Table]:
    """The table, or nothing if all its cells are empty."""
    cells = tuple(map(tuple, rows))
    return [Table(cells)] if any(map(any, cells)) else []


def text_of(blocks: Iterable[Block]) -> str:
    """The text that is stored, searched and compared: one paragraph or row to a line, with ` | ` between cells."""
    lines: list[str] = []
    for block in blocks:
        if isinstance(block, Paragraph):
            lines.append(block.text)
        else:
            lines += map(_row_text, filter(any, block.rows))
    return "\n".join(lines)


def _row_text(row: tuple[str, ...]) -> str:
    return row[0] if len(row) == 1 else " | ".join([" ".join(cell.split()) for cell in row]).strip()
