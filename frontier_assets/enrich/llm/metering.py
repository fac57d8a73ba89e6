"""Holds the language model to its cache and its daily cap: tokens are reserved before asking, and settled after."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import timedelta
from enum import StrEnum
from uuid import uuid4

from frontier_assets.enrich.llm.questions import OVER_CAP, Answer, Question, Tally
from frontier_assets.settings import Settings
from frontier_assets.store.database import AMONG, Statement, Value, as_json, each, once, stamp
from frontier_assets.store.run import Run


class Purpose(StrEnum):
    """What tokens were spent on."""

    DIGEST = "digest"
    ALERT = "alert"
    HISTORY = "history"
    RECIPE = "recipe"


def has_model(settings: Settings) -> bool:
    return bool(settings.llm and settings.secrets.get("ANTHROPIC_API_KEY"))


def load_tally(run: Run, which: str, *arguments: Value) -> Tally:
    """The stored answers that the SQL condition `which` selects, and all that is left of the day's cap."""
    assert run.settings.llm
    rows = run.db.rows(
        f"""SELECT * FROM (SELECT total(tokens) AS spent FROM llm_spend WHERE day = ?)
            LEFT JOIN (SELECT key, answer, problem, tries, in_batch FROM llm_answers WHERE {which})""",
        run.today.isoformat(),
        *arguments,
    )
    stored = {
        row["key"]: Answer(json.loads(row["answer"] or "null"), row["problem"], row["tries"], bool(row["in_batch"]))
        for row in rows
        if row["key"]
    }
    return Tally(stored, allowance=max(0, run.settings.llm.daily_tokens - int(rows[0]["spent"])))


def tally_for(run: Run, questions: Iterable[Question]) -> Tally:
    return load_tally(run, f"key {AMONG}", as_json(question.key for question in questions))


def latest_recipe_tally(run: Run) -> Tally:
    return load_tally(run, "purpose = 'recipe' ORDER BY used_at DESC LIMIT 100")


def save_answers(run: Run, purpose: Purpose, answers: Mapping[str, Answer]) -> Statement:
    rows = (
        (key, json.dumps(one.value, ensure_ascii=False) if one.value else None, one.problem, one.tries, one.in_batch)
        for key, one in answers.items()
    )
    return each(
        """INSERT OR REPLACE INTO llm_answers (key, answer, problem, tries, in_batch, purpose, used_at)
           VALUES (?, ?, ?, ?, ?, ?, ?)""",
        ((*row, purpose, stamp(run.now)) for row in rows),
    )


def reserve(run: Run, spend_id: str, purpose: Purpose, tokens: int) -> Statement:
    sql = "INSERT INTO llm_spend (id, day, started_at, purpose, tokens) VALUES (?, ?, ?, ?, ?)"
    return once(sql, spend_id, run.today.isoformat(), stamp(run.now), purpose, tokens)


def settle(spend_id: str, tokens: int, problem: str | None = None) -> Statement:
    return once("UPDATE llm_spend SET tokens = ?, problem = ?, settled = 1 WHERE id = ?", tokens, problem, spend_id)


def latest_problems(run: Run) -> dict[Purpose, str]:
    """For each purpose, what went wrong the last time within a day, if anything did."""
    rows = run.db.rows(
        """SELECT purpose, problem, max(rowid) FROM llm_spend
           WHERE day >= date(?1, '-1 day') AND started_at > ?1 AND settled GROUP BY purpose""",
        stamp(run.now - timedelta(days=1)),
    )
    return {Purpose(row["purpose"]): row["problem"] for row in rows if row["problem"]}


@contextmanager
def metered(run: Run, purpose: Purpose, tally: Tally, wanted: int) -> Iterator[list[Statement]]:
    """Reserve part of `tally`'s allowance. If the process dies inside, all of it stays spent for the day.

    Statements added to the yielded list are applied with the settlement.
    """
    spend_id, tally.allowance = uuid4().hex, min(wanted, tally.allowance)
    run.db.apply([reserve(run, spend_id, purpose, tally.allowance)])
    results: list[Statement] = []
    try:
        yield results
    finally:
        tally.allowance = 0  # a fetch thread may outlive its run
        run.db.apply([settle(spend_id, tally.spent, tally.problem), save_answers(run, purpose, tally.fresh), *results])


def ask(
    run: Run,
    purpose: Purpose,
    questions: Sequence[Question],
    seconds: float,
    to_store: Callable[[Tally], list[Statement]] = lambda tally: [],
) -> Tally:
    """Answer from the cache, ask for the rest in order, and apply what `to_store` makes of the answers."""
    tally = tally_for(run, questions)
    if not (unanswered := tally.still_to_ask(questions)):
        run.db.apply(to_store(tally))
        return tally
    with metered(run, purpose, tally, sum(map(tally.most_tokens, unanswered))) as results:
        ask_within(run.settings, unanswered, tally, seconds)
        tally.note_failures()
        results += to_store(tally)
    return tally


def ask_within(settings: Settings, questions: Sequence[Question], tally: Tally, seconds: float) -> None:
    """Ask as far as the allowance goes. The store is not touched."""
    if any(map(tally.can_afford, questions)):
        from frontier_assets.enrich.llm import service  # with the SDK, which takes a second to import

        service.ask(settings, questions, tally, seconds)
    else:
        tally.problem = OVER_CAP
