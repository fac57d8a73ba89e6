"""Calls the language model through Anthropic's SDK.

Importing the SDK takes about a second, so this module and those that use it are imported only when there is work.
"""

import asyncio
import re
from collections import deque
from collections.abc import Awaitable, Callable, Iterable
from typing import TypeVar

import anthropic
import tenacity
from anthropic.types import Message, OutputConfigParam
from anthropic.types.message_create_params import MessageCreateParamsNonStreaming

from frontier_assets.enrich.llm.questions import OVER_CAP, Answer, ModelError, Question, Tally
from frontier_assets.enrich.unlinked import unlinked
from frontier_assets.model import Json
from frontier_assets.net import tls
from frontier_assets.settings import Settings

T = TypeVar("T")
Client = anthropic.AsyncAnthropic
Request = MessageCreateParamsNonStreaming

_AT_ONCE = 6
# Claude 4.6 and later, and Opus 4.5. Other models refuse a request that sets an effort.
_TAKES_EFFORT = re.compile(r"claude-(?:[a-z]+-(?:[5-9]|[1-9]\d|4[-.][6-9])|opus-4[-.]5)(?!\d)")
_BACKOFF = tenacity.wait_random_exponential(1, 4)


def call(settings: Settings, seconds: float, work: Callable[[Client], Awaitable[T]]) -> T:
    """Do `work` under one deadline. Every failure is a ModelError."""
    assert settings.llm
    secrets, api_url, workspace = settings.secrets, settings.llm.api_url, settings.llm.workspace_id
    key = secrets.get("ANTHROPIC_API_KEY")
    assert key, "without one, the SDK would look for credentials of its own"

    async def bounded() -> T:
        headers = {"Authorization": f"Bearer {key}"}  # outranks ANTHROPIC_CUSTOM_HEADERS
        if workspace:
            headers["anthropic-workspace-id"] = secrets.expand(workspace)
        async with (
            asyncio.timeout(seconds),
            Client(
                api_key=key,
                base_url=secrets.expand(api_url or secrets.get("ANTHROPIC_BASE_URL") or "https://api.anthropic.com"),
                default_headers=headers,
                http_client=anthropic.DefaultAsyncHttpxClient(verify=tls.context()),
                # The SDK would repeat requests that may have been accepted, and each copy is paid for.
                max_retries=0,
                timeout=None,
                open_telemetry=False,
            ) as client,
        ):
            return await work(client)

    try:
        return asyncio.run(bounded())
    except TimeoutError:
        raise ModelError(f"no answer in {seconds:g} s") from None
    except Exception as error:  # the SDK does not validate replies, so a broken one can raise anything
        raise ModelError(_describe(error, settings), unpaid=_was_rejected(error)) from None


def _describe(error: Exception, settings: Settings) -> str:
    if isinstance(error, anthropic.APIStatusError):
        match error.body:
            case {"error": {"message": str(message)}} if "anthropic-workspace-id" in message:
                return "the key needs the right workspace_id under llm in the config"
            case _ if error.status_code == 401:
                said = "HTTP 401: ANTHROPIC_API_KEY is refused"
            case {"error": {"message": str(message)}}:
                said = f"HTTP {error.status_code}: {message}"
            case _:
                said = f"HTTP {error.status_code}"
    elif isinstance(error, anthropic.APIConnectionError):
        said = str(tls.handshake_error(error, None) or "the service cannot be reached")
    else:
        said = f"{type(error).__name__}: {error}"
    return unlinked(settings.secrets.redact(said), 200)


def _was_rejected(error: BaseException) -> bool:
    """Whether the service surely did no work. After another 5xx or a lost connection, it may have."""
    if isinstance(error, anthropic.APIStatusError):
        return error.status_code < 500 or error.status_code == 529
    return type(error.__cause__).__name__ == "ConnectError"


def request(question: Question, model: str, tries: int) -> Request:
    schema = {"type": "object", "properties": question.fields, "required": list(question.fields)}
    output: OutputConfigParam = {"format": {"type": "json_schema", "schema": anthropic.transform_schema(schema)}}
    if _TAKES_EFFORT.search(model):
        output["effort"] = "low"
    return {
        "model": model,
        "max_tokens": question.answer_tokens(tries),
        "system": question.instructions,
        "messages": [{"role": "user", "content": question.text}],
        "output_config": output,
    }


def tokens_used(message: Message) -> int:
    usage = message.usage
    cached = (usage.cache_creation_input_tokens or 0) + (usage.cache_read_input_tokens or 0)
    return usage.input_tokens + cached + usage.output_tokens


def read_answer(message: Message, read: Callable[[str], Json], earlier: Answer) -> Answer:
    if message.stop_reason == "refusal":
        return earlier.failed("the model refused", for_good=True)
    if message.stop_reason != "end_turn":
        return earlier.failed("the answer was cut off")
    try:
        return Answer(read("".join(block.text for block in message.content if block.type == "text")))
    except (ValueError, RecursionError):
        return earlier.failed("the answer did not have the form asked for")


def ask(settings: Settings, questions: Iterable[Question], tally: Tally, seconds: float) -> None:
    """Ask in order. Answers, their cost and any problem go into `tally` as they come."""
    try:
        call(settings, seconds, _Queue(settings, questions, tally).run)
    except ModelError as error:
        tally.problem = str(error)


class _Queue:
    """Asks several questions at once, for as long as the allowance covers the most that each can cost."""

    def __init__(self, settings: Settings, questions: Iterable[Question], tally: Tally) -> None:
        self._settings = settings
        self._waiting = deque(questions)
        self._tally = tally
        self._in_flight = 0

    async def run(self, client: Client) -> None:
        await asyncio.gather(*(self._work(client) for _ in range(_AT_ONCE)))

    async def _work(self, client: Client) -> None:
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

    async def _ask(self, client: Client, question: Question) -> None:
        assert self._settings.llm
        tally = self._tally
        earlier, held = tally.answer(question), tally.most_tokens(question)
        sent = request(question, self._settings.llm.model, earlier.tries)
        # Charged first, so that a call that is cut off at the deadline counts in full.
        tally.spent += held
        try:
            message = await _send(client, sent)
        except anthropic.APIError as error:
            tally.spent -= held if _was_rejected(error) else 0
            tally.problem = _describe(error, self._settings)
            if not isinstance(error, anthropic.BadRequestError):  # which may be this question's own fault
                self._waiting.clear()
        else:
            tally.spent += tokens_used(message) - held
            tally.fresh[question.key] = read_answer(message, question.read, earlier)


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
async def _send(client: Client, sent: Request) -> Message:
    return await client.messages.create(**sent)
