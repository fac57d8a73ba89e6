"""What changed from a draft to its final text."""

from collections.abc import Iterable

from msgspec import Struct

from frontier_assets.model import Item
from frontier_assets.readers.diff.comparison import Difference, compare, summarise
from frontier_assets.rulebook.facts import articles_of
from frontier_assets.store import items
from frontier_assets.store.database import AMONG, as_json
from frontier_assets.store.run import Run
from frontier_assets.workers import FILE, LimitError, bounded

_LABELS_SHOWN = 6


class FinalRule(Struct, frozen=True):
    """A draft and the final text that it became, as the digest and the review show them."""

    final: Item
    draft: Item
    summary: str
    compared: bool


def final_rules(run: Run, refs: Iterable[int]) -> list[FinalRule]:
    wanted = list(refs)
    rows = run.db.rows(f"SELECT * FROM final_rules WHERE id {AMONG} ORDER BY id", as_json(wanted)) if wanted else []
    held = {item.id: item for item in items.by_id(run.db, {row[it] for row in rows for it in ("final_id", "draft_id")})}
    return [FinalRule(held[it["final_id"]], held[it["draft_id"]], it["summary"], bool(it["compared"])) for it in rows]


def describe_changes(draft: str, final: str) -> str:
    """The counts, and the articles with the largest changes."""
    if not (draft and final):
        return f"The {'final text' if draft else 'draft'} could not be read as articles, so nothing was compared."
    try:
        differences = bounded(compare, FILE)(draft, final)
    except LimitError as error:
        return f"Nothing was compared: the text {error}."
    if not differences:
        return "The same as the draft."
    sentences = [f"Against the draft: {summarise(differences)}."]
    for change in ("added", "removed", "changed"):
        found = sorted((one for one in differences if one.change == change), key=_size, reverse=True)
        labels = list(dict.fromkeys(filter(None, (one.new or one.old for one in found))))
        if labels:
            more = f" and {len(labels) - _LABELS_SHOWN} more" if len(labels) > _LABELS_SHOWN else ""
            sentences.append(f"{change.capitalize()}: {', '.join(labels[:_LABELS_SHOWN])}{more}.")
    return " ".join(sentences)


def compared_texts(run: Run, draft: Item, final: Item) -> tuple[str, str] | None:
    """What a rule's summary compares. None unless the two hold the draft and the final text of exactly one rule."""
    rows = run.db.rows(
        """SELECT draft.part AS draft_part, final.part AS final_part
           FROM rule_events AS draft JOIN rule_events AS final USING (rule_id)
           WHERE draft.item_id = ? AND draft.kind = 'draft' AND final.item_id = ? AND final.kind = 'final'""",
        draft.id,
        final.id,
    )
    if len(rows) != 1:
        return None
    texts = articles_of(draft, rows[0]["draft_part"]), articles_of(final, rows[0]["final_part"])
    return texts if all(texts) else None


def largest_changes(run: Run, rule: FinalRule, count: int = 3) -> list[Difference]:
    if not (texts := compared_texts(run, rule.draft, rule.final)):
        return []
    try:
        differences = bounded(compare, FILE)(*texts)
    except LimitError:  # the rule's summary says so
        return []
    return sorted(filter(_size, differences), key=_size, reverse=True)[:count]


def _size(difference: Difference) -> int:
    return sum(len(span.text) for span in (*difference.before, *difference.after) if span.changed)
