"""Numerals: Chinese ones read and written, and digits raised or lowered."""

from datetime import date

_DIGITS = "零一二三四五六七八九"
_VALUES = {digit: value for value, digit in enumerate(_DIGITS)} | {"〇": 0, "○": 0, "两": 2}
_UNITS = {"千": 1000, "百": 100, "十": 10}

NUMERAL = r"[\d零〇○一二两三四五六七八九十百千]"
RAISED = str.maketrans("0123456789+-−=()ni", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁼⁽⁾ⁿⁱ")
LOWERED = str.maketrans("0123456789+-−=()", "₀₁₂₃₄₅₆₇₈₉₊₋₋₌₍₎")


def read_number(written: str) -> int:
    """The value of a run of `NUMERAL`: 21, 二十一 or 二〇二六."""
    total = digits = 0
    for character in written:
        if character in _UNITS:
            total, digits = total + (digits or 1) * _UNITS[character], 0
        else:
            digits = digits * 10 + (int(character) if character.isdecimal() else _VALUES[character])
    return total + digits


def day_of(year: str, month: str, day: str) -> date | None:
    """The day that these runs of `NUMERAL` name, or None if the calendar has no such day."""
    try:
        return date(read_number(year), read_number(month), read_number(day))
    except ValueError:
        return None


def in_chinese(number: int) -> str:
    if not 0 < number < 10_000:
        return str(number)
    written = ""
    for digit, unit in zip(f"{number:04}", [*_UNITS, ""], strict=True):
        if digit != "0":
            written += _DIGITS[int(digit)] + unit
        elif not written.endswith("零"):
            written += "零"
    written = written.strip("零")
    return written[1:] if written.startswith("一十") else written
