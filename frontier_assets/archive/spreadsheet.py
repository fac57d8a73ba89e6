"""Text for a CSV file that will be opened in Excel."""

import re

from frontier_assets.text.plain import cut_to_utf16

BYTE_ORDER_MARK = "\ufeff"  # without it, Excel reads UTF-8 as the system's code page
CELL_LENGTH = 32_767  # Excel spills a longer cell into the next rows, where its text could become a formula
CUT = "… [cut to fit a cell]"

_FORMULA = re.compile(r"[\t\r]|[\s\x00-\x1f\ufeff]*[-=+@－＝＋＠]")


def as_cell(text: str) -> str:
    return cut_to_utf16(f"'{text}" if _FORMULA.match(text) else text, CELL_LENGTH, CUT)
