"""The rulebook stage: reads facts from new notices, and assembles again the rules that they bear on."""

from collections import deque
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from datetime import date
from functools import partial
from pathlib import Path

from msgspec import json

from frontier_assets.model import Item, beijing_day, code_hash
from frontier_assets.readers import provinces, rule_names
from frontier_assets.readers.diff import articles
from frontier_assets.rulebook import sql
from frontier_assets.rulebook.assemble import assemble, reach
from frontier_assets.rulebook.calendar import keep_calendar
from frontier_assets.rulebook.changes import describe_changes
from frontier_assets.rulebook.digest import NOTICE_PERIOD, queue_starts
from frontier_assets.rulebook.facts import articles_of, facts_of
from frontier_assets.rulebook.records import Fact, Rule
from frontier_assets.store import items, set_aside
from frontier_assets.store.database import Statement
from frontier_assets.store.run import Run
from frontier_assets.workers import PAGE, WORKERS, bounded_each

_NOTICES_A_CALL = 100
_CALLS_AHEAD = 6
_DECIDING_MODULES = ("facts", "formulas", "lists", "records", "assemble", "changes", "sql")


def update_rulebook(run: Run, *, rebuild: bool = False) -> int:
    """Returns the number of notices read. Their facts and the rules are one transaction."""
    today, reader = beijing_day(run.now), reader_hash()
    soon = today, today + NOTICE_PERIOD
    read, news, errors = _read(sql.unread(run.db, None if rebuild else reader))
    plan = partial(_plan, run, news=news, reader=reader, soon=soon, rebuild=rebuild)
    try:
        state, facts, statements = plan(read)
    except Exception:  # one odd notice must not stop the rest
        errors |= set_aside.culprits(list(read), lambda some: plan({item_id: read[item_id] for item_id in some}))
        if len(errors) == len(read) > 1:  # the fault is ours, and stored rules must not be lost to it
            raise
        state, facts, statements = plan(read | {item_id: [] for item_id in errors})
    if read:
        failures = [_failure(notice, errors[notice.id]) for notice in items.by_id(run.db, errors)]
        forgotten = set_aside.forget(f"rulebook {item_id}" for item_id in read)
        run.db.apply([forgotten, set_aside.add(run, failures), *statements])
    if state.starting_soon or any(fact.effective_on and soon[0] <= fact.effective_on <= soon[1] for fact in facts):
        queue_starts(run)
    keep_calendar(run, f"{reader} {state.last_version} {state.last_change}", force=bool(read))
    return len(read)


def _plan(
    run: Run, read: dict[int, list[Fact]], *, news: set[int], reader: str, soon: tuple[date, date], rebuild: bool
) -> tuple[sql.State, list[Fact], list[Statement]]:
    """The stored state, the facts that were assembled, and the statements that save the result."""
    facts = [fact for found in read.values() for fact in found]
    stored = _bearing_on(run, facts, read, soon)
    state, before = stored.state, list(stored.rules.values())
    if not read:
        return state, [], []
    if rebuild or state.reader != reader:
        news = news & sql.never_read(run.db)  # what was read before is history, however it is read now
    else:
        facts += [fact for one in stored.facts if (fact := json.decode(one, type=Fact)).item_id not in read]
    notices = _Notices(run)
    rules = assemble(facts, notices.articles)
    statements = [
        *sql.save_facts(read, reader),
        *sql.save_rules(_numbered(rules, before, state.last_rule), before),
        *_link_finals(rules, list(stored.links.values()), notices, read, news),
    ]
    return state, facts, statements


def reader_hash() -> str:
    """Of the code that decides what the rulebook holds."""
    here = [Path(__file__).with_name(f"{name}.py") for name in _DECIDING_MODULES]
    differences = Path(articles.__file__).parent.glob("*.py")
    return code_hash([*here, Path(rule_names.__file__), Path(provinces.__file__), *differences])


def _read(pages: Iterable[list[Item]]) -> tuple[dict[int, list[Fact]], set[int], dict[int, Exception]]:
    """The facts of each notice, those that came as news, and the errors of any that could not be read."""
    read: dict[int, list[Fact]] = {}
    news, errors = set[int](), {}
    for notice, found in _with_facts(pages):
        if notice.was_news:
            news.add(notice.id)
        if isinstance(found, Exception):
            errors[notice.id] = found
        read[notice.id] = [] if isinstance(found, Exception) else found
    return read, news, errors


def _with_facts(pages: Iterable[list[Item]]) -> Iterator[tuple[Item, list[Fact] | Exception]]:
    """The workers read one page while the next is loaded."""

    def read(share: list[Item]) -> list[tuple[Item, list[Fact] | Exception]]:
        return list(zip(share, bounded_each(facts_of, share, PAGE), strict=True))

    calls: deque[Future[list[tuple[Item, list[Fact] | Exception]]]] = deque()
    with ThreadPoolExecutor(WORKERS + 1) as pool:
        for page in pages:
            calls += (pool.submit(read, page[at : at + _NOTICES_A_CALL]) for at in range(0, len(page), _NOTICES_A_CALL))
            while len(calls) > _CALLS_AHEAD:
                yield from calls.popleft().result()
        for call in calls:
            yield from call.result()


def _bearing_on(run: Run, facts: Sequence[Fact], item_ids: Iterable[int], soon: tuple[date, date]) -> sql.Stored:
    """What the store holds under the names in these notices, and under any that may be the same rule."""
    asked = {fact.subject for fact in facts}
    stored = sql.stored(run.db, asked, item_ids, soon)
    asked |= stored.subjects
    subjects = reach(
        asked,
        stored.with_text | {fact.subject for fact in facts if fact.part is not None},
        stored.renamed | {(fact.subject, fact.new_subject) for fact in facts if fact.new_subject},
    )
    return stored if subjects == asked else sql.stored(run.db, subjects, item_ids, soon)


def _failure(notice: Item, error: Exception) -> set_aside.Failure:
    return set_aside.Failure.of_item(notice, f"rulebook {notice.id}", set_aside.Stage.RULEBOOK, error)


class _Notices:
    """Reads a notice from the store only when its text is to be compared."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self.by_id: dict[int, Item] = {}

    def articles(self, facts: Sequence[Fact]) -> Mapping[Fact, str]:
        missing = {fact.item_id for fact in facts} - self.by_id.keys()
        self.by_id |= {item.id: item for item in items.by_id(self._run.db, missing)}
        return {fact: articles_of(self.by_id[fact.item_id], fact.part) for fact in set(facts)}


def _numbered(rules: Sequence[Rule], before: Sequence[sql.StoredRule], last_id: int) -> dict[int, Rule]:
    """A rule keeps the lowest id that any of its notices had: under the same name, or else under any."""
    had: dict[tuple[int, str] | int, list[int]] = {}
    for old in before:
        for item_id, name in old.notices:
            had.setdefault((item_id, name), []).append(old.id)
            had.setdefault(item_id, []).append(old.id)
    ids: dict[Rule, int] = {}
    free = {old.id for old in before}
    for by_name in (True, False):
        for rule in (rule for rule in rules if rule not in ids):
            marks = ((fact.item_id, fact.name) if by_name else fact.item_id for fact in rule.own)
            if earlier := free.intersection(old for mark in marks for old in had.get(mark, ())):
                ids[rule] = min(earlier)
                free.remove(ids[rule])
    new = (rule for rule in rules if rule not in ids)
    return {rule_id: rule for rule, rule_id in ids.items()} | dict(enumerate(new, last_id + 1))


def _link_finals(
    rules: Sequence[Rule], links: Sequence[sql.Link], notices: _Notices, read: Container[int], news: set[int]
) -> Iterator[Statement]:
    """Keep in `final_rules` what changed since each draft. A digest tells a new link, if a notice in it is news."""
    wanted = []
    for rule in rules:
        if not (pair := rule.draft_and_final):
            continue
        draft, final = pair
        ids = {fact.item_id for fact in rule.own}
        named = (one for one in links if one.draft_id in ids and one.final_id in ids)
        own = [one for one in named if not draft.shared or rule_names.name_key(one.name) in rule.keys]
        link = max(own, key=lambda one: one.draft_id == draft.item_id, default=None)
        compared = draft.part is not None and final.part is not None
        same = link and (link.draft_id, link.final_id) == (draft.item_id, final.item_id)
        was_read = draft.item_id in read or final.item_id in read  # so its text may have changed
        if not (link and same) or (compared and (was_read or not link.compared)):
            wanted.append((link, draft, final, compared))
    text = notices.articles([fact for _, draft, final, _ in wanted for fact in (draft, final)])
    for link, draft, final, compared in wanted:
        summary = describe_changes(text[draft], text[final])
        yield sql.save_link(link.id if link else None, draft, final, summary, compared=compared)
        if not link and notices.by_id[final.item_id].was_news and not news.isdisjoint((draft.item_id, final.item_id)):
            yield sql.queue_link(draft)
