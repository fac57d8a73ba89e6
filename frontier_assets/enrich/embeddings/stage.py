"""Embeds stored text, and ranks items by their nearness to a query."""

import heapq
import logging
from collections.abc import Iterator

from frontier_assets.enrich.embeddings import sql
from frontier_assets.enrich.embeddings.encoder import MAX_CHUNKS, NoModelError, chunks, load
from frontier_assets.settings.search import Search
from frontier_assets.store.filters import Filters
from frontier_assets.store.run import Run
from frontier_assets.text.markdown import to_plain

log = logging.getLogger(__name__)


def embed(run: Run) -> int:
    """Embed what is new, then some of the backlog, and count the items. A missing model does not fail the run."""
    settings = run.settings.search
    if not settings.by_meaning:
        return 0
    pending = sql.pending(run.db, settings.method, settings.chunks_per_run)
    if not (version_ids := list(_within_budget(pending, settings))):
        return 0
    try:
        embedder = load(settings.model)
    except NoModelError as error:
        log.warning("Nothing was embedded: %s", run.settings.secrets.redact(str(error)))
        return 0
    vectors: list[tuple[int, bytes]] = []
    for page in sql.texts(run.db, version_ids, MAX_CHUNKS * settings.chunk_size):
        documents = [chunks(row["title"], to_plain(row["text"]), settings.chunk_size) for row in page]
        vectors += zip((row["id"] for row in page), embedder.pack(documents), strict=True)
    run.db.apply(sql.save(settings.method, vectors))
    return len(vectors)


def nearest(run: Run, text: str, filters: Filters, limit: int) -> list[int]:
    """Item ids, nearest first."""
    settings = run.settings.search
    if sql.stored_method(run.db) != settings.method:
        raise NoModelError("nothing is embedded with this model and chunk size yet; `frontier run` does that")
    question = load(settings.model).question(text)
    scored = (
        (similarity, row["item_id"])
        for page in sql.read(run.db, filters)
        for row, similarity in zip(page, question.similarities([row["vectors"] for row in page]), strict=True)
        if similarity >= settings.min_similarity
    )
    return [item_id for _, item_id in heapq.nlargest(limit, scored)]


def has_backlog(run: Run) -> bool:
    return bool(sql.pending(run.db, run.settings.search.method, 1))


def _within_budget(pending: list[sql.Pending], settings: Search) -> Iterator[int]:
    left = settings.chunks_per_run
    for version_id, size in pending:
        if left <= 0:
            return
        left -= 1 + min(size // settings.chunk_size + 1, MAX_CHUNKS)
        yield version_id
