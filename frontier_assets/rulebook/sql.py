"""Stores facts and the rules that are assembled from them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date
from typing import Any, NamedTuple

from msgspec import Struct, field, json, to_builtins

from frontier_assets.docket.tracking import OPEN_WITHOUT_DEADLINE
from frontier_assets.model import Item, sha256
from frontier_assets.rulebook.facts import is_binding
from frontier_assets.rulebook.records import Fact, Role, Rule
from frontier_assets.store import items
from frontier_assets.store.database import AMONG, Database, Row, Statement, as_json, each, once

_LAST_READ = "version_id = (SELECT max(version_id) FROM rule_notices)"
_NOTICES_AFTER = """items.id IN (
    SELECT id FROM items INDEXED BY notices_by_version
    WHERE kind = 'notice' AND version_id > coalesce((SELECT version_id FROM rule_notices WHERE {}), 0))"""
_STORED = """
    WITH read AS (SELECT value FROM json_each(?2)),
         subjects AS (SELECT value FROM json_each(?1) UNION SELECT subject FROM rule_facts WHERE item_id IN read)
    SELECT 'fact' AS part, subject AS key, fact AS value FROM rule_facts WHERE subject IN subjects
    UNION ALL SELECT 'rule', id, json_array(id, digest, json((
        SELECT json_group_array(json_array(item_id, name)) FROM rule_events
        WHERE rule_id = id AND kind IN ('draft', 'final', 'amendment')))) FROM rule_records WHERE subject IN subjects
    UNION ALL SELECT 'link', id, json_object('id', id, 'draft_id', draft_id, 'name', name, 'final_id', final_id,
                                             'compared', compared)
        FROM final_rules
        WHERE final_id IN (SELECT item_id FROM rule_facts WHERE subject IN subjects UNION SELECT * FROM read)
    UNION ALL SELECT DISTINCT 'name', subject, new_subject FROM rule_facts INDEXED BY rule_facts_that_link
        WHERE (has_text OR new_subject IS NOT NULL) AND ?2 != '[]'
    UNION ALL SELECT 'state', NULL, json_array(
        (SELECT reader FROM rule_notices ORDER BY version_id DESC LIMIT 1),
        (SELECT coalesce(max(version_id), 0) FROM items INDEXED BY notices_by_version WHERE kind = 'notice'),
        (SELECT coalesce(max(id), 0) FROM rule_records),
        (SELECT coalesce(max(id), 0) FROM docket_changes),
        (SELECT count(*) FROM rule_events WHERE effective_on BETWEEN ?3 AND ?4))"""


class StoredRule(NamedTuple):
    id: int
    digest: str
    notices: set[tuple[int, str]]  # the item and name of each draft, final and amendment


class Link(Struct, frozen=True):
    """A row of `final_rules`: a draft, and the final text that it became."""

    id: int
    draft_id: int
    name: str
    final_id: int
    compared: bool


class State(NamedTuple):
    reader: str | None = None  # the hash of the code that read the last notice
    last_version: int = 0
    last_rule: int = 0
    last_change: int = 0
    starting_soon: int = 0


class Stored(Struct):
    state: State = field(default_factory=State)
    facts: list[str] = []  # JSON, which an earlier reader may have written in another shape
    rules: dict[int, StoredRule] = {}
    links: dict[int, Link] = {}
    subjects: set[str] = set()  # of those facts
    with_text: set[str] = set()  # these two are of the whole rulebook
    renamed: set[tuple[str, str]] = set()


def unread(db: Database, reader: str | None) -> Iterator[list[Item]]:
    """The notices that are new or changed; all of them, if another reader read the last."""
    return items.read(db, _NOTICES_AFTER.format(f"{_LAST_READ} AND reader = ?"), reader)


def never_read(db: Database) -> set[int]:
    """The notices whose current version no reader has read."""
    return {row["id"] for row in db.rows(f"SELECT id FROM items WHERE {_NOTICES_AFTER.format(_LAST_READ)}")}


def stored(db: Database, subjects: Iterable[str], item_ids: Iterable[int], soon: tuple[date, date]) -> Stored:
    """All that is held under these subjects, and under those that the items had when they were last read."""
    found = Stored()
    for row in db.rows(_STORED, as_json(subjects), as_json(item_ids), *map(str, soon)):
        key, value = row["key"], row["value"]
        match row["part"]:
            case "fact":
                found.subjects.add(key)
                found.facts.append(value)
            case "rule":
                found.rules[key] = json.decode(value, type=StoredRule)
            case "link":
                found.links[key] = json.decode(value, type=Link, strict=False)
            case "state":
                found.state = json.decode(value, type=State)
            case _ if value:
                found.renamed.add((key, value))
            case _:
                found.with_text.add(key)
    return found


def save_facts(read: Mapping[int, Sequence[Fact]], reader: str) -> list[Statement]:
    drafts = {item: [one.name for one in facts if one.role is Role.DRAFT] for item, facts in read.items()}
    return [
        once(f"DELETE FROM rule_facts WHERE item_id {AMONG}", as_json(read)),
        each(
            """INSERT OR REPLACE INTO rule_notices (item_id, version_id, drafts, reader)
               SELECT id, version_id, nullif(?, '[]'), ? FROM items WHERE id = ?""",
            ((as_json(drafts[item_id]), reader, item_id) for item_id in read),
        ),
        each(
            """INSERT INTO rule_facts (item_id, role, key, subject, new_subject, has_text, fact)
               VALUES (?, ?, ?, ?, ?, ?, ?)""",
            (
                (it.item_id, it.role, it.key, it.subject, it.new_subject, it.part is not None, json.encode(it).decode())
                for facts in read.values()
                for it in facts
            ),
        ),
    ]


def save_rules(rules: Mapping[int, Rule], before: Sequence[StoredRule]) -> list[Statement]:
    """Replace `before` with `rules`, writing only what differs."""
    digests, records, events = {one.id: one.digest for one in before}, [], []
    for rule_id, rule in rules.items():
        record, timeline = to_builtins(_record(rule)), to_builtins([_event(fact) for fact in rule.facts])
        digest = sha256(json.encode([record, timeline]))[:16]
        if digests.get(rule_id) == digest:
            del digests[rule_id]
        else:
            records.append({"id": rule_id, **record, "digest": digest})
            events += [{"rule_id": rule_id, "position": at, **event} for at, event in enumerate(timeline)]
    return [
        once(f"DELETE FROM rule_events WHERE rule_id {AMONG}", as_json(digests)),
        once(f"DELETE FROM rule_records WHERE id {AMONG}", as_json(digests)),
        *(_insert(table, rows) for table, rows in (("rule_records", records), ("rule_events", events)) if rows),
    ]


def save_link(link_id: int | None, draft: Fact, final: Fact, summary: str, *, compared: bool) -> Statement:
    """A link that is replaced keeps its id, so that a digest does not tell it again."""
    sql = """INSERT OR REPLACE INTO final_rules (id, draft_id, name, final_id, compared, summary)
             VALUES (?, ?, ?, ?, ?, ?)"""
    return once(sql, link_id, draft.item_id, draft.name, final.item_id, compared, summary)


def queue_link(draft: Fact) -> Statement:
    return once(
        """INSERT INTO reports (kind, ref) SELECT 'final_rule', id FROM final_rules WHERE draft_id = ? AND name = ?
           ON CONFLICT DO NOTHING""",
        draft.item_id,
        draft.name,
    )


def _insert(table: str, rows: Sequence[Row]) -> Statement:
    marks = ", ".join("?" * len(rows[0]))
    return each(f"INSERT INTO {table} ({', '.join(rows[0])}) VALUES ({marks})", (tuple(row.values()) for row in rows))


def _record(rule: Rule) -> dict[str, Any]:
    drafts, finals, (name, *earlier) = rule.of(Role.DRAFT), rule.of(Role.FINAL), rule.names
    deadline, effective_on = rule.deadline, rule.effective_on
    dated = (fact.effective_on or fact.when for fact in rule.of(Role.REPEAL))
    return {
        "subject": rule.own[0].subject,
        "name": name,
        "earlier_names": as_json(earlier),
        "issuer": "、".join(rule.issuers) or None,
        "number": rule.number,
        "draft_published_on": next((fact.day for fact in drafts if fact.day), None),
        "deadline": deadline,
        "published_on": next((fact.day for fact in finals if fact.day), None),
        "effective_on": effective_on,
        "repealed_on": min(dated, default=None),
        "draft_id": drafts[-1].item_id if drafts else None,
        "open_until": deadline or (drafts[-1].when + OPEN_WITHOUT_DEADLINE if drafts else None),
        "withdrawn": bool(drafts) and rule.of(Role.DRAFT, Role.WITHDRAWAL)[-1].role is Role.WITHDRAWAL,
        "enacted": bool(rule.enacted),
        "in_force_from": effective_on or _in_force_from(rule),
    }


def _in_force_from(rule: Rule) -> date | None:
    """For one that states no effective date. A rule is in force by the time that it is amended."""
    finals = rule.of(Role.FINAL)
    applies_at_once = finals and not (is_binding(rule.names[0]) or (rule.number or "").startswith("GB"))
    signs = finals if applies_at_once else rule.of(Role.AMENDMENT)
    return signs[0].when if signs else None


def _event(fact: Fact) -> dict[str, Any]:
    fields = ("item_id", "day", "role", "name", "number", "deadline", "effective_on", "part", "shared")
    return {"kind": fact.role.kind} | {name: getattr(fact, name) for name in fields}
