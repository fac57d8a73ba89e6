"""Text for a CSV file that will be opened in Excel."""

import re

BYTE_ORDER_MARK = "\ufeff"  # without it, Excel reads UTF-8 as the system's code page
CELL_LENGTH = 32_767  # Excel spills a longer cell into the next rows, where its text could become a formula
CUT = "… [cut to fit a cell]"

_FORMULA = re.compile(r"[\t\r]|[\s\x00-\x1f\ufeff]*[-=+@－＝＋＠]")


def as_cell(text: str) -> str:
    if _FORMULA.match(text):
        text = f"'{text}"
    if len(text) * 2 > CELL_LENGTH and len(units := text.encode("utf-16-le")) > 2 * CELL_LENGTH:
        return units[: 2 * (CELL_LENGTH - len(CUT))].decode("utf-16-le", errors="ignore") + CUT
    return text
