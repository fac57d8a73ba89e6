"""What the other stages may ask of the language model and the glossary. None of it can hold up a message."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from frontier_assets.enrich.glossary import vocabulary
from frontier_assets.enrich.llm import metering
from frontier_assets.enrich.llm.glosses import gloss_due, gloss_history
from frontier_assets.enrich.llm.metering import Purpose, has_model
from frontier_assets.enrich.llm.questions import (
    LONGEST_CLAUSE,
    MOST_PAGE_TOKENS,
    Tally,
    clause_question,
    records_question,
)
from frontier_assets.model import Cause, Json, SourceError
from frontier_assets.settings import Settings
from frontier_assets.store import items
from frontier_assets.store.run import Run
from frontier_assets.text.plain import has_chinese

_ALERT_SECONDS = 15
_PAGE_DEADLINES = 3  # a page's records are many times longer than a gloss
_WORK = {
    Purpose.DIGEST: "glosses for this digest",
    Purpose.ALERT: "the English of an alert",
    Purpose.HISTORY: "glosses for history",
}
_DUE = "items.id IN (SELECT ref FROM reports WHERE message_id IS NULL AND kind = 'item')"  # for the next digest
# A paper that was looked up in vain holds an empty list.
_UNTRIED = f"SELECT id FROM items WHERE {_DUE} AND kind = 'paper' AND affiliations IS NULL"

Extract = Callable[[str, Json], list[Json]]


def enrich(run: Run) -> dict[str, int]:
    """The stage between classify and digest. It is bounded in time, and no service can make it fail."""
    settings = run.settings
    counts: dict[str, int] = {}
    untried = {row["id"] for row in run.db.rows(_UNTRIED)} if settings.affiliations.enabled else set()
    due = [item for page in items.read(run.db, _DUE) for item in page] if untried or has_model(settings) else []
    # Affiliations come first, because they decide which papers are shown in full.
    if untried:
        from frontier_assets.enrich.affiliations.lookup import look_up_affiliations  # `preview` must not load httpx

        counts, due = look_up_affiliations(run, due, untried)
    if (llm := settings.llm) and has_model(settings):
        counts["glossed"], problem = gloss_due(run, llm, due)
        if not problem:
            counts["history_glossed"], counts["history_submitted"] = gloss_history(run, llm)
    return counts


def translate_clauses(run: Run, clauses: Sequence[str]) -> dict[str, str]:
    """Machine-made English for those of the clauses that could be done in time, the first ones first."""
    if not (llm := run.settings.llm) or not has_model(run.settings):
        return {}
    questions = {
        clause: clause_question(clause, vocabulary(run.settings.glossary))
        for clause in clauses
        if has_chinese(clause) and len(clause) <= LONGEST_CLAUSE
    }
    tally = metering.ask(run, Purpose.ALERT, list(questions.values()), min(llm.deadline, _ALERT_SECONDS))
    return {clause: done["english"] for clause, question in questions.items() if (done := tally.answer(question).value)}


def english_label(settings: Settings, title: str) -> str | None:
    """Issuer, kind of document and topics, from the glossary. It is no translation."""
    return vocabulary(settings.glossary).label(title)


def model_warnings(run: Run) -> list[str]:
    """What the heartbeat says when a configured model is not doing its job. A recipe reports for itself."""
    if not run.settings.llm:
        return []
    if not has_model(run.settings):
        return ["The language model needs ANTHROPIC_API_KEY, so nothing was glossed."]
    problems = metering.latest_problems(run)
    return [
        f"The language model could not finish {work}: {problems[purpose].rstrip('.')}."
        for purpose, work in _WORK.items()
        if purpose in problems
    ]


def try_model(settings: Settings) -> str | None:
    """Ask one short question, as a run would. Returns what went wrong, if anything did."""
    assert settings.llm
    if not has_model(settings):
        return "needs ANTHROPIC_API_KEY"
    question = clause_question("本办法自公布之日起施行。", vocabulary(settings.glossary))
    tally = Tally({}, allowance=settings.llm.daily_tokens)
    metering.ask_within(settings, [question], tally, settings.llm.deadline)
    return tally.problem or tally.answer(question).problem


@contextmanager
def llm_extractor(run: Run) -> Iterator[Extract | None]:
    """Lets recipes ask the model from any thread. The store is used only on entering and leaving."""
    settings = run.settings
    recipes = sum(1 for source in settings.sources.values() if getattr(source, "llm_schema", None))
    if not (llm := settings.llm) or not recipes:
        yield None
        return
    tally, one_at_a_time = metering.latest_recipe_tally(run), threading.Lock()

    def extract(page: str, schema: Json) -> list[Json]:
        if not has_model(settings):
            raise SourceError(Cause.NEEDS_SECRET, "needs ANTHROPIC_API_KEY")
        question = records_question(page, schema)
        with one_at_a_time:
            tally.problem = None
            if tally.still_to_ask([question]):
                metering.ask_within(settings, [question], tally, llm.deadline * _PAGE_DEADLINES)
            answer = tally.fresh[question.key] = tally.answer(question)  # saved again, to stay among the latest
            if answer.value is None:
                raise SourceError(Cause.EXTRACTION, f"llm_schema: {tally.problem or answer.problem}")
        return list(answer.value["records"])

    with metering.metered(run, Purpose.RECIPE, tally, recipes * MOST_PAGE_TOKENS):
        yield extract
