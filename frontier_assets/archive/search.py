"""Searches the archive by words and, where it is set up, by meaning.

FTS5's bm25() over every match takes seconds for a common word in a large store, and knows nothing of dates or of word
order. So the store only finds candidates, and they are scored here.
"""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import datetime, timedelta
from functools import partial
from itertools import chain

from msgspec import Struct
from msgspec.structs import replace

from frontier_assets.archive.filters import cited_day
from frontier_assets.archive.lookup import items_with_link
from frontier_assets.archive.snippets import MarkedText, mark, snippet
from frontier_assets.enrich.embeddings.encoder import NoModelError
from frontier_assets.enrich.embeddings.stage import has_backlog, nearest
from frontier_assets.enrich.glossary import translations
from frontier_assets.filings.query import matching, matching_only_later
from frontier_assets.filings.records import Filing
from frontier_assets.model import BEIJING, Item, Tier
from frontier_assets.readers.documents.unreadable import OCR_MARK
from frontier_assets.store import items
from frontier_assets.store.filters import Filters
from frontier_assets.store.run import Run
from frontier_assets.store.search.index import Finder, Match, body
from frontier_assets.store.search.query import Query, comparable, parse_query
from frontier_assets.text.links import web_link
from frontier_assets.text.markdown import to_plain
from frontier_assets.text.plain import counted
from frontier_assets.tiers.roster import Roster

# How many of the newest matches are ranked, at the least.
TITLE_CANDIDATES = 1000
TEXT_CANDIDATES = 200
FUSED_CANDIDATES = 50
SCORED_LENGTH = 20_000  # characters of each text
USUAL_TITLE_BYTES = 70
USUAL_TEXT_BYTES = 3000
TITLE_WEIGHT = 3
FUSION_DAMPING = 60


class Hit(Struct, frozen=True):
    item: Item
    title: MarkedText
    snippet: MarkedText
    is_earlier: bool = False  # `item` holds a version that has since been replaced


def search_archive(
    run: Run,
    text: str,
    filters: Filters,
    limit: int,
    *,
    words_only: bool = False,
    history: bool = False,
    lab: str | None = None,
    by_date: bool = False,
    on_note: Callable[[str], None] = lambda note: None,
) -> list[Hit]:
    """The best items first, or the newest with `by_date` or no words.

    `on_note` hears when the search was not quite the one asked for.
    """
    typed = parse_query(text)
    if text.strip() and not typed.wanted:
        return []
    glossary = translations(run.settings.glossary)
    query, by_date = typed.translated(glossary), by_date or not typed.wanted
    if not (filters or lab) and (link := web_link(text)) and (linked := items_with_link(run, link)):
        return [_hit(query, item) for item in linked[:limit]]

    narrowed = replace(filters, item_ids=_own_items(run, lab)) if lab else filters
    finder = Finder(run.db, narrowed)
    by_meaning = run.settings.search.by_meaning and not (words_only or by_date or query.exact)
    depth = max(limit, FUSED_CANDIDATES) if by_meaning else limit
    rank = finder.newest if by_date else partial(_by_words, run, finder)
    ranking = rank(query, depth)
    if not ranking and typed.loosened() and (ranking := rank(looser := replace(query, split=True), depth)):
        query = looser
        on_note("No item has those characters together; these have them in two parts.")
    if by_meaning:
        try:
            ranking = fuse(ranking, nearest(run, text, narrowed, depth))
            if has_backlog(run):
                on_note("Some items can be found only by their words so far. Each `frontier run` embeds more.")
        except NoModelError as error:
            on_note(f"Searched by words alone: {run.settings.secrets.redact(str(error))}.")
    found = {item.id: item for item in items.by_id(run.db, ranking[:limit])}
    too_late = matching_only_later(run.db, query, [*found.values()], filters.before) if filters.before else set()
    hits = [_hit(query, found[item_id]) for item_id in ranking[:limit] if item_id not in too_late]
    if typed.wanted or lab:
        hits = _with_filings(run, query, matching(run.db, typed, filters, lab), hits)
    if by_date:
        hits.sort(key=lambda hit: cited_day(hit.item, run.settings.timezone), reverse=True)
    if history and typed.wanted and len(hits) < limit:
        hits += [hit for hit in _in_history(run, finder, query, limit) if hit.item.id not in found]
    return hits[:limit]


def _own_items(run: Run, lab: str) -> tuple[int, ...]:
    """The ids of a lab's own papers, and of what its accounts released."""
    papers = run.db.rows("SELECT item_id FROM lab_papers WHERE lab = ?", lab)
    releases = run.db.rows(
        """SELECT json_extract(details, '$.org') AS org, json_group_array(items.id) AS ids
           FROM items JOIN item_versions ON item_versions.id = version_id
           WHERE source IN (SELECT name FROM feeds WHERE kind IN ('github', 'huggingface', 'modelscope'))
           GROUP BY org"""
    )
    roster = Roster(run.settings.arxiv.roster)
    released = (json.loads(row["ids"]) for row in releases if roster.lab_of_org(row["org"] or "") == lab)
    return (*(row["item_id"] for row in papers), *chain.from_iterable(released))


def _with_filings(run: Run, query: Query, rows: Mapping[int, list[Filing]], hits: list[Hit]) -> list[Hit]:
    """A notice that matches by a row of its lists is shown with that row, and under the date of the row's batch."""
    known = {hit.item.id for hit in hits}
    more = [_hit(query, item) for item in items.by_id(run.db, rows.keys() - known)]
    more.sort(key=lambda hit: rows[hit.item.id][0].listed_on, reverse=True)

    def with_row(hit: Hit) -> Hit:
        if hit.item.id not in rows or (hit.title.marks and hit.item.id in known):
            return hit
        newest, *others = rows[hit.item.id]
        text = newest.line + (f" (and {counted(len(others), 'more row')})" if others else "")
        listed = datetime.fromisoformat(newest.listed_on).replace(tzinfo=BEIJING)
        return replace(hit, item=replace(hit.item, published_at=listed), snippet=mark(query, text))

    return list(map(with_row, [*hits, *more]))


def _in_history(run: Run, finder: Finder, query: Query, limit: int) -> Iterator[Hit]:
    versions = finder.in_earlier_versions(query, limit)
    current = {item.id: item for item in items.by_id(run.db, (version.item_id for version in versions))}
    for item_id, number, title, content in versions:
        then = replace(current[item_id], version=number, title=title, content=content, recognised="")
        yield replace(_hit(query, then), is_earlier=True)


def _by_words(run: Run, finder: Finder, query: Query, limit: int) -> list[int]:
    """Items with all the words in their title, then the rest. Texts are read only if the titles are too few."""

    def score(match: Match, text: str = "") -> float:
        title = f"{match.title} {match.title_en or ''}"
        return relevance(query, title, text, run.now - match.dated, mailed=match.tier != Tier.ARCHIVE)

    titled: dict[int, Match] = {}
    # Only the index of texts can tell that an item lacks a word.
    if not query.unwanted:
        wanted = max(limit, TITLE_CANDIDATES)
        for match in (*finder.in_titles(query, wanted), *finder.in_english(query, wanted)):
            titled[match.item_id] = match
    ranking = [match.item_id for match in sorted(titled.values(), key=score, reverse=True)]
    if len(ranking) < limit:
        matches = finder.in_texts(query, limit + TEXT_CANDIDATES)
        others = {match.item_id: match for match in matches if match.item_id not in titled}
        scores = {
            item.id: score(others[item.id], (_text(item) + item.recognised)[:SCORED_LENGTH])
            for item in items.by_id(run.db, others)
        }
        ranking += sorted(others, key=scores.__getitem__, reverse=True)
    return ranking[:limit]


def _hit(query: Query, item: Item) -> Hit:
    texts = (to_plain(_text(item)), item.summary_en, item.title_en, item.title)
    snippets = [snippet(query, text) for text in texts if text]
    if item.recognised and (scanned := snippet(query, to_plain(item.recognised))).marks:
        snippets.insert(1 if _text(item) else 0, MarkedText(f"{scanned.text} {OCR_MARK}", scanned.marks))
    best = next((one for one in snippets if one.marks), snippets[0] if snippets else MarkedText("", []))
    return Hit(item, mark(query, item.title), best)


def _text(item: Item) -> str:
    return body(item.content, item.summary, item.author)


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
