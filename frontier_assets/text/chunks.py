"""Cuts text into pieces that an embedding model can read whole."""

import re
from collections.abc import Iterator
from itertools import islice

MAX_CHUNKS = 400

_SENTENCE_END = re.compile(r"(?<=[。！？；\n])|(?<=[.!?] )")
_DOCUMENT_NAME = re.compile("《([^《》]+)》")


def chunks(title: str, text: str, size: int) -> list[str]:
    """The title, each document that it names, then whole sentences packed into at most `size` bytes of UTF-8.

    Bytes track a model's tokens in both languages, where characters do not. A notice's title wraps its subject in
    thirty characters of formula, which would make all notices look alike; hence the names on their own.
    """
    return [title, *_DOCUMENT_NAME.findall(title), *islice(filter(None, _packed(text, size)), MAX_CHUNKS)]


def _packed(text: str, size: int) -> Iterator[str]:
    chunk = ""
    for sentence in _SENTENCE_END.split(text):
        if len((chunk + sentence).encode()) > size:
            yield chunk.strip()
            chunk = ""
        chunk += sentence
        while len(head := chunk[:size].encode()[:size].decode(errors="ignore")) < len(chunk):
            yield head.strip()
            chunk = chunk[len(head) :]
    yield chunk.strip()
