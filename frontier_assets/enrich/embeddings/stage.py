"""Embeds stored text, and ranks items by their nearness to a query.

The embedded versions always form one range of ids, so finding the next needs no scan. All were made by one method.
"""

import heapq
import logging
from collections.abc import Iterator

from frontier_assets.enrich.embeddings.encoder import MAX_CHUNKS, NoModelError, chunks, load
from frontier_assets.store.database import AMONG, as_json, each, once, pages
from frontier_assets.store.filters import Filters
from frontier_assets.store.run import Run
from frontier_assets.text.markdown import to_plain

log = logging.getLogger(__name__)

_CURRENT = "SELECT version_id, size FROM items JOIN item_versions AS version ON version.id = version_id"
_EDGE = "SELECT version_id FROM embeddings WHERE version_id = (SELECT {}(version_id) FROM embeddings) AND method = ?1"
# Current versions with no vectors: those after the range, going up, then those before it, going down.
_PENDING = f"""
    SELECT * FROM ({_CURRENT} WHERE version_id > ({_EDGE.format("max")}) ORDER BY version_id LIMIT ?2)
    UNION ALL
    SELECT * FROM ({_CURRENT} WHERE version_id < coalesce(({_EDGE.format("min")}), 1 << 62)
                   ORDER BY version_id DESC LIMIT ?2)"""


def embed(run: Run) -> int:
    """Embed what is new, then some of the backlog, and count the items. A missing model does not fail the run."""
    settings = run.settings.search
    if not settings.by_meaning or not (version_ids := list(_next_versions(run))):
        return 0
    try:
        embedder = load(settings.model)
    except NoModelError as error:
        log.warning("Nothing was embedded: %s", run.settings.secrets.redact(str(error)))
        return 0
    longest = MAX_CHUNKS * settings.chunk_size
    select = f"""SELECT version.id, version.title, substr(summary || char(10) || content, 1, {longest}) AS text
                 FROM item_versions AS version JOIN items ON items.id = item_id WHERE version.id"""
    sizes = f"SELECT id, size FROM item_versions WHERE id {AMONG}"
    rows = []
    for page in pages(run.db, select, sizes, as_json(version_ids), limit=len(version_ids) + 1):
        packed = embedder.pack([chunks(row["title"], to_plain(row["text"]), settings.chunk_size) for row in page])
        rows += [(row["id"], settings.method, len(one), one) for row, one in zip(page, packed, strict=True)]
    # Vectors made another way go in the same transaction, so the old ones serve until there are new ones.
    drop = once("DELETE FROM embeddings WHERE (SELECT method FROM embeddings LIMIT 1) != ?", settings.method)
    run.db.apply([drop, each("INSERT INTO embeddings (version_id, method, size, vectors) VALUES (?, ?, ?, ?)", rows)])
    return len(rows)


def nearest(run: Run, text: str, filters: Filters, limit: int) -> list[int]:
    """Item ids, nearest first."""
    settings = run.settings.search
    if run.db.rows("SELECT method FROM embeddings LIMIT 1") != [{"method": settings.method}]:
        raise NoModelError("nothing is embedded with this model and chunk size yet; `frontier run` does that")
    query = load(settings.model).query(text)
    where, arguments = filters.where()
    current = "embeddings CROSS JOIN items INDEXED BY items_by_version USING (version_id)"
    select = f"SELECT version_id AS id, items.id AS item_id, vectors FROM {current} WHERE version_id"
    scored = (
        (similarity, row["item_id"])
        for page in pages(run.db, select, f"SELECT version_id AS id, size FROM {current} WHERE {where}", *arguments)
        for row, similarity in zip(page, query.similarities([row["vectors"] for row in page]), strict=True)
        if similarity >= settings.min_similarity
    )
    return [item_id for _, item_id in heapq.nlargest(limit, scored)]


def has_backlog(run: Run) -> bool:
    return bool(run.db.rows(_PENDING, run.settings.search.method, 1))


def _next_versions(run: Run) -> Iterator[int]:
    """As many of the pending versions as `chunks_per_run` allows."""
    settings = run.settings.search
    left = settings.chunks_per_run
    for row in run.db.rows(_PENDING, settings.method, left):
        if left <= 0:
            return
        left -= 1 + min(row["size"] // settings.chunk_size + 1, MAX_CHUNKS)
        yield row["version_id"]
