"""Holds the language model to its cache and its daily cap: tokens are reserved before asking, and settled after."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from uuid import uuid4

from frontier_assets.enrich.llm import sql
from frontier_assets.enrich.llm.answers import OVER_CAP, Answer, Tally
from frontier_assets.enrich.llm.questions import Question
from frontier_assets.settings import Settings
from frontier_assets.settings.enrich import Llm
from frontier_assets.store.database import Statement
from frontier_assets.store.run import Run


def has_model(settings: Settings) -> bool:
    return bool(settings.llm and settings.secrets.get("ANTHROPIC_API_KEY"))


def tally_of(llm: Llm, memory: sql.Memory) -> Tally:
    """Its allowance is all that is left of the day's cap."""
    stored = {
        row["key"]: Answer(json.loads(row["answer"] or "null"), row["problem"], row["tries"], bool(row["in_batch"]))
        for row in memory.answers
    }
    return Tally(stored, allowance=max(0, llm.daily_tokens - memory.tokens_spent))


def recall(run: Run, llm: Llm, questions: Iterable[Question]) -> Tally:
    return tally_of(llm, sql.answers(run.db, run.today, (question.key for question in questions)))


def save(run: Run, purpose: str, answers: Mapping[str, Answer]) -> Statement:
    rows = (
        (key, json.dumps(one.value, ensure_ascii=False) if one.value else None, one.problem, one.tries, one.in_batch)
        for key, one in answers.items()
    )
    return sql.save_answers(rows, purpose, run.now)


@contextmanager
def metered(run: Run, purpose: str, tally: Tally, wanted: int) -> Iterator[list[Statement]]:
    """Reserve part of `tally`'s allowance. If the process dies inside, all of it stays spent for the day.

    Statements added to the yielded list are applied with the settlement.
    """
    spend_id, tally.allowance = uuid4().hex, min(wanted, tally.allowance)
    run.db.apply([sql.reserve(spend_id, purpose, tally.allowance, run.today, run.now)])
    results: list[Statement] = []
    try:
        yield results
    finally:
        tally.allowance = 0  # a fetch thread may outlive its run
        run.db.apply([sql.settle(spend_id, tally.spent, tally.problem), save(run, purpose, tally.fresh), *results])


def ask(
    run: Run,
    purpose: str,
    questions: Sequence[Question],
    seconds: float,
    to_store: Callable[[Tally], list[Statement]] = lambda tally: [],
) -> Tally:
    """Answer from the cache, ask for the rest in order, and apply what `to_store` makes of the answers."""
    assert run.settings.llm
    tally = recall(run, run.settings.llm, questions)
    if not (unanswered := tally.still_to_ask(questions)):
        run.db.apply(to_store(tally))
        return tally
    with metered(run, purpose, tally, sum(map(tally.most_tokens, unanswered))) as results:
        ask_within(run.settings, unanswered, tally, seconds)
        faults = [answer.problem for answer in tally.fresh.values()]
        if faults and all(faults):  # a model that answers and is never of use must not go unnoticed
            tally.problem = tally.problem or faults[0]
        results += to_store(tally)
    return tally


def ask_within(settings: Settings, questions: Sequence[Question], tally: Tally, seconds: float) -> None:
    """Ask as far as the allowance goes. The store is not touched."""
    if any(map(tally.can_afford, questions)):
        from frontier_assets.enrich.llm import direct

        direct.ask(settings, questions, tally, seconds)
    else:
        tally.problem = OVER_CAP
