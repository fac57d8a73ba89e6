"""Glosses items: directly for the coming digest, and in batches for history."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial
from uuid import uuid4

from frontier_assets.enrich.glossary import vocabulary
from frontier_assets.enrich.llm import sql
from frontier_assets.enrich.llm.answers import Answer, ModelError, Tally
from frontier_assets.enrich.llm.metering import ask, recall, save, tally_of
from frontier_assets.enrich.llm.questions import Question, gloss_question
from frontier_assets.model import Category, Item, ItemKind, Tier
from frontier_assets.settings.enrich import Llm
from frontier_assets.store.database import Row, Statement
from frontier_assets.store.run import Run
from frontier_assets.text.plain import has_chinese
from frontier_assets.tiers.papers import arrange

_MOST_FOR_A_DIGEST = 150
_MOST_IN_A_BATCH = 500
# History leaves this share of the cap for the day's alerts and recipes.
_KEPT_BACK = 0.25
# A batch whose submission went unconfirmed may take a while to be listed.
_LISTED_WITHIN = timedelta(hours=1)


Asked = Sequence[tuple[Item, Question]]


def gloss_due(run: Run, llm: Llm, due: Sequence[Item]) -> tuple[int, str | None]:
    """Gloss what the digest will show, regulation first. Returns how many, and any problem."""
    own_papers = [line.item for line in arrange(item for item in due if item.kind is ItemKind.PAPER).own]
    wanted = [item for item in (*own_papers, *filter(_needs_english, due)) if not item.summary_en]
    wanted.sort(key=lambda item: (list(Category).index(item.placement.category), item.placement.tier != Tier.ALERT))
    if not (asked := _questions(run, wanted[:_MOST_FOR_A_DIGEST])):
        return 0, None
    tally = ask(run, "digest", [question for _, question in asked], llm.deadline, partial(_to_store, asked))
    return _answered(asked, tally), tally.problem


def gloss_history(run: Run, llm: Llm) -> tuple[int, int]:
    """Collect the open batch and submit the next. Returns how many items were glossed, and how many submitted."""
    try:
        if (batch := sql.open_batch(run.db)) and not _collect(run, llm, batch):
            return 0, 0
    except ModelError as error:
        _record(run, str(error))
        return 0, 0
    if llm.history == "none":
        return 0, 0
    asked = _questions(run, sql.history(run.db, _MOST_IN_A_BATCH, archive_too=llm.history == "all"))
    if not asked:
        return 0, 0
    tally = recall(run, llm, (question for _, question in asked))
    run.db.apply(_to_store(asked, tally))
    glossed = _answered(asked, tally)
    try:
        return glossed, _submit(run, llm, tally.still_to_ask(question for _, question in asked), tally)
    except ModelError as error:
        _record(run, str(error))
        return glossed, 0


def _needs_english(item: Item) -> bool:
    """A capture's title and text are the analyst's own notes, and never leave the machine."""
    return item.kind not in {ItemKind.CAPTURE, ItemKind.PAPER} and has_chinese(item.title)


def _questions(run: Run, items: Sequence[Item]) -> Asked:
    return [(item, gloss_question(item, vocabulary(run.settings.glossary))) for item in items]


def _answered(asked: Asked, tally: Tally) -> int:
    return sum(bool(tally.answer(question).value) for _, question in asked)


def _to_store(asked: Asked, tally: Tally) -> list[Statement]:
    rows = [
        ((has_chinese(item.title) and gloss["title_en"]) or None, gloss["summary"] or None, gloss["category"], item.id)
        for item, question in asked
        if (gloss := tally.answer(question).value)
    ]
    given_up = [item.id for item, question in asked if tally.answer(question).given_up]
    return [sql.write(rows), sql.give_up(given_up)]


def _collect(run: Run, llm: Llm, batch: Row) -> bool:
    """Move an ended batch's answers into the cache. False while it is still out."""
    from frontier_assets.enrich.llm import batches, service

    tally = tally_of(llm, sql.answers_in_batch(run.db, run.today))
    ended = service.call(
        run.settings,
        llm.deadline,
        lambda client: batches.collect(client, batch["batch_id"], batch["follows_batch"], tally),
    )
    if ended is False or (ended is None and run.now - datetime.fromisoformat(batch["started_at"]) < _LISTED_WITHIN):
        return False
    # A batch that was accepted and then vanished may have been paid for.
    spent = batch["tokens"] if batch["batch_id"] and not ended else tally.spent
    answers = _marked(tally.stored, in_batch=False) | tally.fresh
    run.db.apply([sql.settle(batch["id"], spent, None), save(run, "history", answers)])
    if tally.problem:
        _record(run, tally.problem)
    return True


def _submit(run: Run, llm: Llm, questions: Sequence[Question], tally: Tally) -> int:
    tally.allowance -= int(llm.daily_tokens * _KEPT_BACK)
    chosen = []
    for question in questions:
        if tally.can_afford(question):
            tally.spent += tally.most_tokens(question)
            chosen.append(question)
    if not chosen:
        return 0
    from frontier_assets.enrich.llm import batches, service

    spend_id, sent = uuid4().hex, {question.key: tally.answer(question) for question in chosen}
    follows = service.call(run.settings, llm.deadline, batches.newest)
    # The intent is stored first, so that after a crash the batch is looked for and not sent again.
    run.db.apply(
        [
            sql.reserve(spend_id, "history", tally.spent, run.today, run.now),
            sql.note_batch(spend_id, None, follows),
            save(run, "history", _marked(sent, in_batch=True)),
        ]
    )
    try:
        batch_id = service.call(run.settings, llm.deadline, lambda to: batches.submit(to, llm.model, chosen, tally))
    except ModelError as error:
        if error.unpaid:
            run.db.apply([sql.settle(spend_id, 0, None), save(run, "history", sent)])
        raise
    run.db.apply([sql.note_batch(spend_id, batch_id, follows)])
    return len(chosen)


def _marked(answers: Mapping[str, Answer], *, in_batch: bool) -> dict[str, Answer]:
    return {key: replace(answer, in_batch=in_batch) for key, answer in answers.items()}


def _record(run: Run, problem: str) -> None:
    spend_id = uuid4().hex
    run.db.apply([sql.reserve(spend_id, "history", 0, run.today, run.now), sql.settle(spend_id, 0, problem)])
