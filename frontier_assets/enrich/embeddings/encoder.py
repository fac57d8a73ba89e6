"""The embedding model, which comes with the `meaning` extra. Nothing heavy is imported until one is loaded."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from importlib.util import find_spec
from itertools import accumulate, islice, pairwise

from frontier_assets.model import FrontierError
from frontier_assets.text.plain import install_command, shorten

MAX_CHUNKS = 400

_SENTENCE_END = re.compile(r"(?<=[。！？；\n])|(?<=[.!?] )")
_DOCUMENT_NAME = re.compile("《([^《》]+)》")


class NoModelError(FrontierError):
    """Search by meaning is configured, but cannot work here or now."""


class Embedder:
    """Vectors are stored as signed bytes, a quarter of the size of floats. Only their direction matters."""

    def __init__(self, name: str) -> None:
        if not find_spec("sentence_transformers"):
            raise NoModelError(f"search by meaning needs the extra: run {install_command('meaning')}")
        try:
            from sentence_transformers import SentenceTransformer
            from transformers.utils.logging import disable_progress_bar

            disable_progress_bar()
            try:
                self._model = SentenceTransformer(name, local_files_only=True)
            except OSError:
                self._model = SentenceTransformer(name)
        except Exception as error:  # the hub, torch and the model's own files each fail in their own ways
            raise NoModelError(f"the model {name} could not be loaded: {shorten(str(error), 200)}") from error

    def pack(self, documents: Sequence[Sequence[str]]) -> list[bytes]:
        """For each document, the vectors of its chunks, end to end."""
        vectors = self._model.encode_document([chunk for chunks in documents for chunk in chunks])
        scaled = (vectors * 127 / abs(vectors).max(axis=1, keepdims=True)).round().astype("int8")
        edges = pairwise(accumulate(map(len, documents), initial=0))
        return [scaled[start:end].tobytes() for start, end in edges]

    def query(self, text: str) -> "QueryVector":
        return QueryVector(self._model.encode_query(text, normalize_embeddings=True).tolist())


class QueryVector:
    def __init__(self, unit_vector: list[float]) -> None:
        self._vector = unit_vector

    def similarities(self, packed: Sequence[bytes]) -> list[float]:
        """The cosine of each document's nearest chunk."""
        import numpy as np

        width = len(self._vector)
        vectors = np.frombuffer(b"".join(packed), np.int8).reshape(-1, width).astype(np.float32)
        cosines = vectors @ np.array(self._vector, np.float32) / np.linalg.norm(vectors, axis=1)
        starts = list(accumulate((len(document) // width for document in packed[:-1]), initial=0))
        return list(map(float, np.maximum.reduceat(cosines, starts)))


@lru_cache(maxsize=1)
def load(name: str) -> Embedder:
    return Embedder(name)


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
