"""Asks the model directly: several questions at once, within an allowance of tokens and one deadline."""

import asyncio
from collections import deque
from collections.abc import Iterable

import anthropic
import tenacity

from frontier_assets.enrich.llm import service
from frontier_assets.enrich.llm.answers import OVER_CAP, ModelError, Tally
from frontier_assets.enrich.llm.questions import Question
from frontier_assets.settings import Settings

_AT_ONCE = 6
_BACKOFF = tenacity.wait_random_exponential(1, 4)


def ask(settings: Settings, questions: Iterable[Question], tally: Tally, seconds: float) -> None:
    """Ask in order. Answers, their cost and any problem go into `tally` as they come."""
    try:
        service.call(settings, seconds, _Queue(settings, questions, tally).work_off)
    except ModelError as error:
        tally.problem = str(error)


class _Queue:
    def __init__(self, settings: Settings, questions: Iterable[Question], tally: Tally) -> None:
        self._settings = settings
        self._waiting = deque(questions)
        self._tally = tally
        self._in_flight = 0

    async def work_off(self, client: service.Client) -> None:
        await asyncio.gather(*(self._work(client) for _ in range(_AT_ONCE)))

    async def _work(self, client: service.Client) -> None:
        while self._waiting:
            if self._tally.can_afford(self._waiting[0]):
                self._in_flight += 1
                await self._ask(client, self._waiting.popleft())
                self._in_flight -= 1
            elif self._in_flight:
                return  # those calls will hand back what they did not use, and their workers go on
            else:
                self._waiting.popleft()
                self._tally.problem = OVER_CAP

    async def _ask(self, client: service.Client, question: Question) -> None:
        assert self._settings.llm
        tally = self._tally
        earlier, held = tally.answer(question), tally.most_tokens(question)
        request = service.request(question, self._settings.llm.model, earlier.tries)
        # Charged first, so that a call that is cut off at the deadline counts in full.
        tally.spent += held
        try:
            message = await _send(client, request)
        except anthropic.APIError as error:
            tally.spent -= held if service.was_turned_away(error) else 0
            tally.problem = service.describe(error, self._settings)
            if not isinstance(error, anthropic.BadRequestError):  # which may be this question's own fault
                self._waiting.clear()
        else:
            tally.spent += service.tokens_used(message) - held
            tally.fresh[question.key] = service.read_answer(message, question.read, earlier)


def _wait(state: tenacity.RetryCallState) -> float:
    error = state.outcome.exception() if state.outcome else None
    asked = error.response.headers.get("Retry-After", "") if isinstance(error, anthropic.APIStatusError) else ""
    return float(asked) if asked.isdecimal() else _BACKOFF(state)


@tenacity.retry(
    retry=tenacity.retry_if_exception_type((anthropic.RateLimitError, anthropic.OverloadedError)),
    stop=tenacity.stop_after_attempt(3),
    wait=_wait,
    reraise=True,
)
async def _send(client: service.Client, request: service.Request) -> anthropic.types.Message:
    return await client.messages.create(**request)
