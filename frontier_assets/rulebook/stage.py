"""The final_rules stage: links each final rule to the draft that we hold, for the digest to say what changed."""

from collections.abc import Iterable
from dataclasses import dataclass

from frontier_assets.model import Item
from frontier_assets.rulebook import sql
from frontier_assets.rulebook.match import Draft, candidates, draft_names, links
from frontier_assets.store import items
from frontier_assets.store.run import Run

_NOTICES_A_BATCH = 500


@dataclass(frozen=True, slots=True)
class FinalRule:
    """A draft and the final text that it became, as the digest and the review show them."""

    final: Item
    draft: Item
    summary: str
    compared: bool


def link_final_rules(run: Run) -> int:
    """Checks each new or changed notice of any tier: a draft needs no keyword to alert, so its final needs none."""
    count = 0
    while waiting := {row["id"]: row["version_id"] for row in sql.unchecked(run.db, _NOTICES_A_BATCH)}:
        notices = items.by_id(run.db, waiting)
        names = {notice.id: draft_names(notice) for notice in notices}
        drafts = [draft for draft in sql.drafts(run.db) if draft.item_id not in waiting]
        drafts += [Draft(one.id, name, one.published_at or one.first_seen) for one in notices for name in names[one.id]]
        proposed = [(notice, likely) for notice in notices if (likely := candidates(notice, drafts))]
        held = _by_id(run, (draft.item_id for _, likely in proposed for draft in likely))
        found = [link for notice, likely in proposed for link in links(notice, likely, held)]
        run.db.apply(
            [
                sql.mark_checked((item_id, version_id, names[item_id]) for item_id, version_id in waiting.items()),
                sql.link(found),
                sql.queue_reports([link for link in found if link.final.was_news]),
            ]
        )
        count += len(found)
        if len(waiting) < _NOTICES_A_BATCH:
            break
    return count


def final_rules(run: Run, refs: Iterable[int]) -> list[FinalRule]:
    rows = sql.by_id(run.db, wanted) if (wanted := list(refs)) else []
    held = _by_id(run, (row[side] for row in rows for side in ("final_id", "draft_id")))
    return [FinalRule(held[it["final_id"]], held[it["draft_id"]], it["summary"], bool(it["compared"])) for it in rows]


def _by_id(run: Run, ids: Iterable[int]) -> dict[int, Item]:
    return {item.id: item for item in items.by_id(run.db, set(ids))}
