"""Reads the rulebook: its rules as they stand today, and their timelines."""

import json
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from frontier_assets.model import BEIJING
from frontier_assets.readers.rule_names import name_key, official_name
from frontier_assets.rulebook.records import Role, Status
from frontier_assets.store.database import AMONG, Row, as_json
from frontier_assets.store.migrations import MIGRATIONS
from frontier_assets.store.run import Run
from frontier_assets.text.meaning import canonical

_RULES_A_QUERY = 500


class RuleOfItem(NamedTuple):
    id: int
    name: str
    status: Status
    role: Role  # what the item is to the rule


def with_rules(run: Run) -> str:
    """A WITH clause under which `rules` has the status of the run's day. The view itself asks the server's clock."""
    today = run.now.astimezone(BEIJING).date()
    return f"WITH rules AS ({_view()})".replace("date('now', '+8 hours')", f"'{today}'")


@cache
def _view() -> str:
    scripts = "\n".join(path.read_text(encoding="utf-8") for path in MIGRATIONS.values())
    return scripts.rpartition("CREATE VIEW rules (")[2].partition("\n) AS\n")[2].partition(";")[0]


def rules_of(run: Run, item_ids: Iterable[int]) -> dict[int, list[RuleOfItem]]:
    """For each item that has any, its rules; first those that it drafts, enacts, amends or repeals."""
    found = defaultdict(list)
    for row in run.db.rows(
        f"""{with_rules(run)} SELECT item_id, id, rules.name, status, role
            FROM rule_events CROSS JOIN rules ON id = rule_id WHERE item_id {AMONG}
            ORDER BY kind = 'related', kind = 'repeal', id""",
        as_json(item_ids),
    ):
        found[row["item_id"]].append(RuleOfItem(row["id"], row["name"], Status(row["status"]), Role(row["role"])))
    return dict(found)


def find_rules(run: Run, query: str = "", statuses: Iterable[Status] = ()) -> list[Row]:
    """Rows of `rules` by status, latest first. An id or a whole name chooses; other words must all occur."""
    rows = run.db.rows(
        f"{with_rules(run)} SELECT * FROM rules ORDER BY coalesce(published_on, deadline, draft_published_on) DESC, id"
    )
    wanted = set(statuses) or set(Status)
    rows = sorted((row for row in rows if row["status"] in wanted), key=lambda row: list(Status).index(row["status"]))
    if not query.strip():
        return rows
    key, words = name_key(official_name(query.strip("《》 "))), [_folded(word) for word in query.split()]
    return (
        [row for row in rows if str(row["id"]) == canonical(query).lstrip("Rr")]
        or [row for row in rows if key in map(name_key, (row["name"], *json.loads(row["earlier_names"])))]
        or [row for row in rows if all(word in _searched(row) for word in words)]
    )


def events_of(run: Run, rule_ids: Iterable[int]) -> dict[int, list[Row]]:
    """Each rule's timeline, with the `title`, `url` and `issues` of each notice."""
    ids, found = list(rule_ids), defaultdict(list)
    for start in range(0, len(ids), _RULES_A_QUERY):
        for row in run.db.rows(
            f"""SELECT rule_id, item_id, rule_events.kind, day, role, name, number, deadline, effective_on, title, url,
                       (SELECT json_group_array(DISTINCT issue) FROM uses WHERE uses.item_id IN (
                            SELECT items.id UNION SELECT id FROM items AS twin WHERE twin.link_key = items.link_key
                       )) AS issues
                FROM rule_events CROSS JOIN items ON items.id = item_id WHERE rule_id {AMONG}
                ORDER BY rule_id, position""",
            as_json(ids[start : start + _RULES_A_QUERY]),
        ):
            found[row["rule_id"]].append(row | {"issues": sorted(json.loads(row["issues"]))})
    return found


def comparison_of(run: Run, rule_id: int) -> Row | None:
    """The rule's row of `final_rules`."""
    rows = run.db.rows(
        """SELECT final_rules.*, draft.name AS draft_name FROM rule_events AS draft
           JOIN final_rules ON draft_id = draft.item_id
           JOIN rule_events AS final ON final.item_id = final_id AND final.rule_id = ?1 AND final.kind = 'final'
           WHERE draft.rule_id = ?1 AND draft.kind = 'draft' ORDER BY draft.position DESC""",
        rule_id,
    )
    return max(rows, key=lambda row: name_key(row["name"]) == name_key(row["draft_name"]), default=None)


def _searched(rule: Row) -> str:
    return _folded(" ".join(rule[column] or "" for column in ("name", "earlier_names", "issuer", "number")))


def _folded(text: str) -> str:
    return canonical(text).casefold().strip("《》").translate(str.maketrans("[]—", "〔〕-"))
