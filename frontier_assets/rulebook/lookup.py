"""Reads the rulebook: its rules as they stand today, and their timelines."""

import json
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import date
from functools import cache
from typing import NamedTuple

from msgspec import Struct, convert
from rapidfuzz import fuzz, process

from frontier_assets.enrich.glossary import translations
from frontier_assets.model import beijing_day
from frontier_assets.readers.rule_names import SERIES, abbreviates, name_key, official_name, subject
from frontier_assets.rulebook.formulas import STANDARD_NUMBER
from frontier_assets.rulebook.records import Role, Status
from frontier_assets.store.database import AMONG, Row, as_json
from frontier_assets.store.migrations import MIGRATIONS
from frontier_assets.store.run import Run
from frontier_assets.text.meaning import canonical
from frontier_assets.text.plain import has_chinese

_RULES_A_QUERY = 500
_CLOSE_NAME = 80
_ORIGINS = """
    SELECT rule_id, group_concat(DISTINCT source) AS sources, max(title GLOB '*[国行][家业]标准*') AS says_standard
    FROM rule_events CROSS JOIN items ON items.id = item_id WHERE rule_events.kind != 'related' GROUP BY rule_id"""


class RuleRecord(Struct, frozen=True):
    """A row of `rules`: a rule as it stands today."""

    id: int
    name: str
    issuer: str | None
    number: str | None
    status: Status
    draft_published_on: date | None
    deadline: date | None
    published_on: date | None
    effective_on: date | None
    repealed_on: date | None
    earlier_names: str  # a JSON list

    @property
    def names(self) -> list[str]:
        """The latest first."""
        return [self.name, *json.loads(self.earlier_names)]


class RuleEvent(Struct, frozen=True):
    """One notice in a rule's timeline."""

    rule_id: int
    item_id: int
    kind: str
    day: date | None
    role: Role
    name: str
    number: str | None
    deadline: date | None
    effective_on: date | None
    title: str
    url: str | None
    issues: list[int]  # of the newsletter, that used the notice


class SimilarRule(NamedTuple):
    id: int
    name: str
    number: str | None
    subject: str


class Comparison(Struct, frozen=True):
    """What changed from a rule's draft to its final text."""

    draft_id: int
    final_id: int
    summary: str
    compared: bool  # both texts could be read


class RuleOfItem(NamedTuple):
    id: int
    name: str
    status: Status
    role: Role  # what the item is to the rule


def with_rules(run: Run) -> str:
    """A WITH clause under which `rules` has the status of the run's day. The view itself asks the server's clock."""
    today = beijing_day(run.now)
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


def rules_by_id(run: Run, ids: Iterable[int]) -> dict[int, RuleRecord]:
    rows = run.db.rows(f"{with_rules(run)} SELECT * FROM rules WHERE id {AMONG}", as_json(ids))
    return {rule.id: rule for rule in convert(rows, list[RuleRecord])}


def find_rules(run: Run, query: str = "", statuses: Collection[Status] = ()) -> list[RuleRecord]:
    """By status, latest first. The strictest way of matching the query that finds any rule is taken."""
    rows = run.db.rows(
        f"{with_rules(run)} SELECT * FROM rules ORDER BY coalesce(published_on, deadline, draft_published_on) DESC, id"
    )
    rules = convert(rows, list[RuleRecord])
    if query.strip():
        rules = next(filter(None, _matches(run, query, rules)), [])
    order = {status: place for place, status in enumerate(Status) if status in statuses or not statuses}
    return sorted((rule for rule in rules if rule.status in order), key=lambda rule: order[rule.status])


def _matches(run: Run, query: str, rules: Sequence[RuleRecord]) -> Iterator[list[RuleRecord]]:
    """As an id, as a whole name, as words that must all occur, and as a short name such as 算法推荐规定."""
    yield [rule for rule in rules if str(rule.id) == canonical(query).lstrip("Rr")]
    key = name_key(official_name(query.strip("《》 ")))
    yield [rule for rule in rules if key in map(name_key, rule.names)]
    origins = {row["rule_id"]: row for row in run.db.rows(_ORIGINS)}
    searched = [(rule, _searched(rule, origins[rule.id])) for rule in rules if rule.id in origins]
    words = [_spellings(run, word) for word in query.split()]
    yield [rule for rule, text in searched if all(any(one in text for one in word) for word in words)]
    yield [rule for rule in rules if has_chinese(key) and any(abbreviates(key, name_key(name)) for name in rule.names)]


def _spellings(run: Run, word: str) -> set[str]:
    """The word, and for an English one the glossary's Chinese words whose English has it."""
    if has_chinese(word):
        return {_folded(word)}
    english = re.compile(rf"\b{re.escape(word.casefold().removesuffix('s'))}s?\b", re.I)
    glossary = translations(run.settings.glossary)
    return {_folded(word), *(_folded(chinese) for chinese, meaning in glossary if english.search(meaning))}


def possible_finals(run: Run, rule: RuleRecord) -> list[SimilarRule]:
    """Later rules with no draft and a name close to this draft's. Nothing proves that it became one of them."""
    later = run.db.rows(
        """SELECT id, name, number, subject FROM rule_records
           WHERE draft_id IS NULL AND published_on > ? ORDER BY published_on, id""",
        rule.draft_published_on.isoformat() if rule.draft_published_on else None,
    )
    ours, theirs = subject(name_key(rule.name)), [row["subject"] for row in later]
    close = process.extract(ours, theirs, scorer=fuzz.ratio, score_cutoff=_CLOSE_NAME, limit=2)
    return [SimilarRule(**later[at]) for *_, at in close]


def events_of(run: Run, rule_ids: Iterable[int]) -> dict[int, list[RuleEvent]]:
    """Each rule's timeline."""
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
            found[row["rule_id"]].append(convert(row | {"issues": sorted(json.loads(row["issues"]))}, RuleEvent))
    return found


def comparison_of(run: Run, rule_id: int) -> Comparison | None:
    rows = run.db.rows(
        """SELECT final_rules.*, draft.name AS draft_name FROM rule_events AS draft
           JOIN final_rules ON draft_id = draft.item_id
           JOIN rule_events AS final ON final.item_id = final_id AND final.rule_id = ?1 AND final.kind = 'final'
           WHERE draft.rule_id = ?1 AND draft.kind = 'draft' ORDER BY draft.position DESC""",
        rule_id,
    )
    best = max(rows, key=lambda row: name_key(row["name"]) == name_key(row["draft_name"]), default=None)
    return convert(best, Comparison, strict=False) if best else None


def _searched(rule: RuleRecord, origin: Row) -> str:
    """A standard's name does not say that it is one. Its series, its number or a notice's title does."""
    is_standard = origin["says_standard"] or SERIES.match(rule.name) or STANDARD_NUMBER.match(rule.number or "")
    kind = ["标准", "standards"] if is_standard else []
    return _folded("|".join([*rule.names, rule.issuer or "", rule.number or "", origin["sources"], *kind]))


def _folded(text: str) -> str:
    return canonical(text).casefold().strip("《》").translate(str.maketrans("[]—", "〔〕-"))
