"""Prepares text for a word index that splits on spaces and punctuation, which Chinese does not have between words.

Each Chinese character becomes a term, so a word of any length is a phrase. Punctuation that ends a clause becomes a
term too, so 计算，法律 does not hold 算法. Every stored text passes through here, so each step is one scan in C.
"""

import re
import unicodedata

HAN = "\u3007\u3041-\u30fa\u3400-\u9fff\U00020000-\U000323af"  # with kana, which has no spaces either
BREAK = "。"
SYMBOLS = {"++": "plusplus", "C#": "csharp", "c#": "csharp"}

_EMOJI = "\U0001f000-\U0001faff"  # SQLite takes the newer ones for letters, and would join them to a word
_WIDE_STOPS = "。，、；：！？"
STOPS = _WIDE_STOPS + ",.;:!?—…｜|/"  # not quotes or brackets, which people leave out of a name
_LINK_TARGET = re.compile(r"\]\((?:[^()\s]++|\([^()\s]*\))*+\)")
# Radicals that PDFs use for characters, compatibility ideographs, ligatures, and full-width letters, digits and signs.
_VARIANT = "[\u2e80-\u2fdf\uf900-\ufb06＃＋．０-９Ａ-Ｚａ-ｚ]"
# Each pattern opens with one plain set of characters, which `re` finds far sooner than a repeat or a choice.
_VARIANTS = re.compile(f"{_VARIANT}{_VARIANT}*")
_EAST_ASIAN = re.compile("[\u2e80-\U000323af]")
_DIGIT_AFTER_LETTER = re.compile(r"[0-9](?<=[A-Za-z][0-9])")
_CHINESE_RUN = re.compile(f"([{HAN}{_EMOJI}{_WIDE_STOPS}][{HAN}{STOPS}\n]*)")
_CLAUSE_END = re.compile(f"[{STOPS}\n](?:(?<!\n)[{STOPS}\n]*|\n+)")  # a stop, or a blank line


def searchable(text: str) -> str:
    text = _LINK_TARGET.sub("", text).replace("\0", " ")
    if not text.isascii() and _EAST_ASIAN.search(text):
        return _space_chinese(_space_latin(fold(text)))
    return _space_latin(text)


def fold(text: str) -> str:
    """One spelling for characters that have several. NFKC on all of the text would be slow, and make 10²⁵ 1025."""
    return _VARIANTS.sub(lambda run: unicodedata.normalize("NFKC", run[0]), text)


def _space_latin(text: str) -> str:
    for symbol, name in SYMBOLS.items():
        text = text.replace(symbol, f" {name} ")
    # Qwen finds Qwen3, and GPT4 finds GPT-4.
    return _DIGIT_AFTER_LETTER.sub(lambda digit: " " + digit[0], text)


def _space_chinese(text: str) -> str:
    parts = _CHINESE_RUN.split(text)
    if runs := parts[1::2]:
        # Unlike `join`, `replace` makes no object for each character.
        parts[1::2] = _CLAUSE_END.sub(BREAK, "\0".join(runs)).replace("", " ")[1:-1].split("\0")
    return " ".join(parts)
