"""Plain text for a mail, a header or a terminal: outside text made safe, and phrases that messages share."""

import html
import re

HTML_TAG = re.compile(r"</?[a-zA-Z][^<>]*>")
# Control characters, lone surrogates, and the marks that reorder text.
_UNSAFE = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\ud800-\udfff\u202a-\u202e\u2066-\u2069\ufeff]")
_HAN = "[\u4e00-\u9fff]"  # compiled on first use: so wide a range would slow every command's start
_ENTITY = re.compile(r"&#?\w+;")


def printable(text: str) -> str:
    return _UNSAFE.sub("", text)


def join_surrogates(text: str) -> str:
    """Each pair of UTF-16 halves as its character, and a lone half as U+FFFD."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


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
    return bool(re.search(_HAN, text))


def counted(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def install_command(extra: str) -> str:
    """Both forms that docs/install.md gives, to follow the word "run" in a message."""
    packaged = f"pip install 'parallel-frontier[{extra}] @ git+YOUR_REPOSITORY'"
    return f"`.venv/bin/pip install -e '.[{extra}]'` in a checkout, or else `{packaged}`"
