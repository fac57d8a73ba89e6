"""Holds the language model to its cache and its daily cap: tokens are reserved before asking, and settled after."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from uuid import uuid4

from frontier_assets.enrich.answers import OVER_CAP, Answer, Tally
from frontier_assets.enrich.questions import Question
from frontier_assets.pipeline.run import Run
from frontier_assets.settings import Settings
from frontier_assets.store import glosses
from frontier_assets.store.database import Row, Statement


def has_model(settings: Settings) -> bool:
    return bool(settings.llm and settings.secrets.get("ANTHROPIC_API_KEY"))


def tally_of(rows: Iterable[Row]) -> Tally:
    return Tally(
        {
            row["key"]: Answer(json.loads(row["answer"] or "null"), row["problem"], row["tries"], bool(row["in_batch"]))
            for row in rows
        }
    )


def save(run: Run, purpose: str, answers: Mapping[str, Answer]) -> Statement:
    rows = (
        (key, json.dumps(one.value, ensure_ascii=False) if one.value else None, one.problem, one.tries, one.in_batch)
        for key, one in answers.items()
    )
    return glosses.save_answers(rows, purpose, run.now)


def tokens_left(run: Run) -> int:
    assert run.settings.llm
    return max(0, run.settings.llm.daily_tokens - glosses.tokens_spent(run.db, run.today))


@contextmanager
def metered(run: Run, purpose: str, tally: Tally, wanted: int) -> Iterator[None]:
    """Give `tally` an allowance. If the process dies inside, all of it stays spent for the day."""
    spend_id, tally.allowance = uuid4().hex, min(wanted, tokens_left(run))
    run.db.apply([glosses.reserve(spend_id, purpose, tally.allowance, run.today, run.now)])
    try:
        yield
    finally:
        tally.allowance = 0  # a fetch thread may outlive its run
        run.db.apply([glosses.settle(spend_id, tally.spent, tally.problem), save(run, purpose, tally.fresh)])


def ask(run: Run, purpose: str, questions: Sequence[Question], seconds: float) -> Tally:
    """Answer from the cache, and ask for the rest in order."""
    tally = tally_of(glosses.answers(run.db, (question.key for question in questions)))
    if unanswered := tally.still_to_ask(questions):
        with metered(run, purpose, tally, sum(map(tally.most_tokens, unanswered))):
            ask_within(run.settings, unanswered, tally, seconds)
            faults = [answer.problem for answer in tally.fresh.values()]
            if faults and all(faults):  # a model that answers and is never of use must not go unnoticed
                tally.problem = tally.problem or faults[0]
    return tally


def ask_within(settings: Settings, questions: Sequence[Question], tally: Tally, seconds: float) -> None:
    """Ask as far as the allowance goes. The store is not touched."""
    if any(map(tally.can_afford, questions)):
        from frontier_assets.enrich import direct

        direct.ask(settings, questions, tally, seconds)
    else:
        tally.problem = OVER_CAP
