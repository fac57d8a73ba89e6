"""The order of search results.

FTS5's bm25() over every match takes seconds for a common word in a large store, and knows nothing of dates or of word
order. So the store only finds candidates, and they are scored here.
"""

from collections import defaultdict
from collections.abc import Sequence
from datetime import timedelta

from frontier_assets.store.search.query import Query, comparable

USUAL_TITLE_BYTES = 70
USUAL_TEXT_BYTES = 3000
TITLE_WEIGHT = 3
FUSION_DAMPING = 60


def relevance(query: Query, title: str, text: str, age: timedelta, *, mailed: bool) -> float:
    """How well the words fit, raised by up to a quarter for a recent item and a tenth for one that was mailed."""
    fit = TITLE_WEIGHT * _fit(query, title, USUAL_TITLE_BYTES) + _fit(query, text, USUAL_TEXT_BYTES)
    years = max(age.days, 0) / 365
    return fit * (1 + 0.25 / (1 + years)) * (1.1 if mailed else 1)


def fuse(*rankings: Sequence[int]) -> list[int]:
    """Reciprocal rank fusion, which needs no common scale. A tie goes to the earlier ranking."""
    scores: dict[int, float] = defaultdict(float)
    for ranking in rankings:
        for rank, item_id in enumerate(ranking, 1):
            scores[item_id] += 1 / (FUSION_DAMPING + rank)
    return sorted(scores, key=scores.__getitem__, reverse=True)


def _fit(query: Query, text: str, usual_bytes: int) -> float:
    """BM25 with the usual constants and equal word weights. The words in the order typed count as one more."""
    if not text:
        return 0
    lowered = comparable(text)
    damping = 1.2 * (0.25 + 0.75 * len(text.encode()) / usual_bytes)
    phrases = [*query.phrases, query.in_order] if len(query.wanted) > 1 else query.phrases
    counts = (len(phrase.spans(lowered)) for phrase in phrases)
    return sum(count / (count + damping) for count in counts)
