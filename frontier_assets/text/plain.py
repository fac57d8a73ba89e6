"""Text from outside, made safe for one line of a mail, a header or a terminal."""

import html
import re

# Control characters, lone surrogates, and the marks that reorder text.
_UNSAFE = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\ud800-\udfff\u202a-\u202e\u2066-\u2069\ufeff]")
_HAN = re.compile("[\u4e00-\u9fff]")
_ENTITY = re.compile(r"&#?\w+;")


def printable(text: str) -> str:
    return _UNSAFE.sub("", text)


def one_line(text: str) -> str:
    return " ".join(printable(text).split())


def shorten(text: str, length: int) -> str:
    line = one_line(text[: length * 4])
    return line if len(line) <= length else line[: length - 1].rstrip() + "…"


def cut_to_utf16(text: str, units: int, mark: str) -> str:
    """Excel and Telegram count length in UTF-16 code units. A text that is too long ends with `mark`."""
    if len(text) * 2 <= units or len(encoded := text.encode("utf-16-le", errors="replace")) <= 2 * units:
        return text
    return encoded[: 2 * (units - len(mark))].decode("utf-16-le", errors="ignore") + mark


def unescaped(text: str) -> str:
    """Only entities that end in a semicolon, so that `&copy=1` stays in a link."""
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)


def has_chinese(text: str) -> bool:
    return bool(_HAN.search(text))


def counted(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
