"""Gives items a gloss (an English title and summary): at once for the coming digest, and in batches for history."""

from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from functools import partial
from uuid import uuid4

from msgspec.structs import replace

from frontier_assets.enrich.glossary import vocabulary
from frontier_assets.enrich.llm.metering import Purpose, ask, load_tally, reserve, save_answers, settle, tally_for
from frontier_assets.enrich.llm.questions import Answer, ModelError, Question, Tally, gloss_question
from frontier_assets.model import Category, Item, ItemKind, Tier
from frontier_assets.settings.enrich import Llm
from frontier_assets.store import items
from frontier_assets.store.database import Row, Statement, each, once
from frontier_assets.store.run import Run
from frontier_assets.text.plain import has_chinese

_MOST_FOR_A_DIGEST = 150
_MOST_IN_A_BATCH = 500
# History leaves this share of the cap for the day's alerts and recipes.
_RESERVED_SHARE = 0.25
# A batch whose submission went unconfirmed may take a while to be listed.
_LISTED_WITHIN = timedelta(hours=1)
_OPEN_BATCH = "SELECT * FROM llm_spend WHERE purpose = 'history' AND NOT settled"  # there is at most one
_NOTE_BATCH = "UPDATE llm_spend SET batch_id = ?, follows_batch = ? WHERE id = ?"

Asked = Sequence[tuple[Item, Question]]


def gloss_due(run: Run, llm: Llm, due: Sequence[Item]) -> tuple[int, str | None]:
    """Gloss what the digest will show, regulation first. Returns how many, and any problem."""
    own_papers = sorted((item for item in due if item.placement.lab), key=lambda item: -item.placement.score)
    wanted = [item for item in (*own_papers, *filter(_needs_english, due)) if not item.summary_en]
    wanted.sort(key=lambda item: (list(Category).index(item.placement.category), item.placement.tier != Tier.ALERT))
    if not (asked := _questions(run, wanted[:_MOST_FOR_A_DIGEST])):
        return 0, None
    tally = ask(run, Purpose.DIGEST, [question for _, question in asked], llm.deadline, partial(_to_store, asked))
    return _answered(asked, tally), tally.problem


def gloss_history(run: Run, llm: Llm) -> tuple[int, int]:
    """Collect the open batch and submit the next. Returns how many items were glossed, and how many submitted."""
    glossed = submitted = 0
    try:
        none_running = all(_collect(run, llm, batch) for batch in run.db.rows(_OPEN_BATCH))
        if none_running and (asked := _questions(run, _unglossed(run, llm))):
            tally = tally_for(run, (question for _, question in asked))
            run.db.apply(_to_store(asked, tally))
            glossed = _answered(asked, tally)
            submitted = _submit(run, llm, tally.still_to_ask(question for _, question in asked), tally)
    except ModelError as error:
        _record_problem(run, str(error))
    return glossed, submitted


def _unglossed(run: Run, llm: Llm) -> list[Item]:
    """The newest items with a Chinese title and no gloss that no digest is about to tell, the archive tier last."""
    if llm.history == "none":
        return []
    rows = run.db.rows(
        """SELECT id FROM items INDEXED BY items_to_gloss
           WHERE kind NOT IN ('paper', 'capture') AND suggested_category IS NULL AND title GLOB '*[一-鿿]*'
             AND (tier = 'archive') <= ? AND version_id NOT IN (SELECT version_id FROM unglossed)
             AND NOT EXISTS (SELECT 1 FROM reports WHERE reports.kind = 'item' AND ref = +items.id
                             AND message_id IS NULL)
           ORDER BY tier = 'archive', id DESC LIMIT ?""",
        llm.history == "all",
        _MOST_IN_A_BATCH,
    )
    found = {item.id: item for item in items.by_id(run.db, (row["id"] for row in rows))}
    return [found[row["id"]] for row in rows]


def _needs_english(item: Item) -> bool:
    """A capture's title and text are the analyst's own notes, and never leave the machine."""
    return item.kind not in {ItemKind.CAPTURE, ItemKind.PAPER} and has_chinese(item.title)


def _questions(run: Run, wanted: Sequence[Item]) -> Asked:
    return [(item, gloss_question(item, vocabulary(run.settings.glossary))) for item in wanted]


def _answered(asked: Asked, tally: Tally) -> int:
    return sum(bool(tally.answer(question).value) for _, question in asked)


def _to_store(asked: Asked, tally: Tally) -> list[Statement]:
    rows = [
        ((has_chinese(item.title) and gloss["title_en"]) or None, gloss["summary"] or None, gloss["category"], item.id)
        for item, question in asked
        if (gloss := tally.answer(question).value)
    ]
    given_up = [(item.id,) for item, question in asked if tally.answer(question).given_up]
    return [
        each("UPDATE items SET title_en = ?, summary_en = ?, suggested_category = ? WHERE id = ?", rows),
        each("INSERT OR IGNORE INTO unglossed SELECT version_id FROM items WHERE id = ?", given_up),
    ]


def _collect(run: Run, llm: Llm, batch: Row) -> bool:
    """Move an ended batch's answers into the cache. False while it is still out."""
    from frontier_assets.enrich.llm import batches, service  # with the SDK, which is slow to import

    tally, batch_id, follows = load_tally(run, "in_batch"), batch["batch_id"], batch["follows_batch"]
    state = service.call(run.settings, llm.deadline, lambda client: batches.collect(client, batch_id, follows, tally))
    missing, age = state is batches.State.MISSING, run.now - datetime.fromisoformat(batch["started_at"])
    if state is batches.State.RUNNING or (missing and age < _LISTED_WITHIN):
        return False
    # A batch that was accepted and then vanished may have been paid for.
    spent = batch["tokens"] if batch_id and missing else tally.spent
    answers = _marked(tally.stored, in_batch=False) | tally.fresh
    run.db.apply([settle(batch["id"], spent), save_answers(run, Purpose.HISTORY, answers)])
    if tally.problem:
        _record_problem(run, tally.problem)
    return True


def _submit(run: Run, llm: Llm, questions: Sequence[Question], tally: Tally) -> int:
    tally.allowance -= int(llm.daily_tokens * _RESERVED_SHARE)
    chosen = []
    for question in questions:
        if tally.can_afford(question):
            tally.spent += tally.most_tokens(question)
            chosen.append(question)
    if not chosen:
        return 0
    from frontier_assets.enrich.llm import batches, service  # with the SDK, which is slow to import

    spend_id, sent = uuid4().hex, {question.key: tally.answer(question) for question in chosen}
    follows = service.call(run.settings, llm.deadline, batches.newest)
    # The intent is stored first, so that after a crash the batch is looked for and not sent again.
    intent = [reserve(run, spend_id, Purpose.HISTORY, tally.spent), once(_NOTE_BATCH, None, follows, spend_id)]
    run.db.apply([*intent, save_answers(run, Purpose.HISTORY, _marked(sent, in_batch=True))])
    try:
        batch_id = service.call(run.settings, llm.deadline, lambda to: batches.submit(to, llm.model, chosen, tally))
    except ModelError as error:
        if error.unpaid:
            run.db.apply([settle(spend_id, 0), save_answers(run, Purpose.HISTORY, sent)])
        raise
    run.db.apply([once(_NOTE_BATCH, batch_id, follows, spend_id)])
    return len(chosen)


def _marked(answers: Mapping[str, Answer], *, in_batch: bool) -> dict[str, Answer]:
    return {key: replace(answer, in_batch=in_batch) for key, answer in answers.items()}


def _record_problem(run: Run, problem: str) -> None:
    spend_id = uuid4().hex
    run.db.apply([reserve(run, spend_id, Purpose.HISTORY, 0), settle(spend_id, 0, problem)])
