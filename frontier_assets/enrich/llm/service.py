"""What direct calls and batches share: the client, a request's form and a reply's reading.

Importing the SDK takes about a second, so this module and those that use it are imported only when there is work.
"""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TypeVar

import anthropic
from anthropic.types import Message
from anthropic.types.message_create_params import MessageCreateParamsNonStreaming

from frontier_assets.enrich.llm.answers import Answer, ModelError
from frontier_assets.enrich.llm.questions import Question
from frontier_assets.enrich.unlinked import unlinked
from frontier_assets.model import Json
from frontier_assets.settings import Settings

T = TypeVar("T")
Client = anthropic.AsyncAnthropic
Request = MessageCreateParamsNonStreaming


def call(settings: Settings, seconds: float, work: Callable[[Client], Awaitable[T]]) -> T:
    """Do `work` under one deadline. Every failure is a ModelError."""
    assert settings.llm
    secrets, api_url = settings.secrets, settings.llm.api_url
    key = secrets.get("ANTHROPIC_API_KEY")
    assert key, "without one, the SDK would look for credentials of its own"

    async def bounded() -> T:
        async with (
            asyncio.timeout(seconds),
            Client(
                api_key=key,
                base_url=secrets.expand(api_url or secrets.get("ANTHROPIC_BASE_URL") or "https://api.anthropic.com"),
                default_headers={"Authorization": f"Bearer {key}"},  # outranks ANTHROPIC_CUSTOM_HEADERS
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
        raise ModelError(describe(error, settings), unpaid=was_turned_away(error)) from None


def describe(error: Exception, settings: Settings) -> str:
    if isinstance(error, anthropic.APIStatusError):
        match error.body:
            case {"error": {"message": str(message)}}:
                said = f"HTTP {error.status_code}: {message}"
            case _:
                said = f"HTTP {error.status_code}"
    elif isinstance(error, anthropic.APIConnectionError):
        said = "the service cannot be reached"
    else:
        said = f"{type(error).__name__}: {error}"
    return unlinked(settings.secrets.redact(said), 200)


def was_turned_away(error: BaseException) -> bool:
    """Whether the service surely did no work. After another 5xx or a lost connection, it may have."""
    if isinstance(error, anthropic.APIStatusError):
        return error.status_code < 500 or error.status_code == 529
    return type(error.__cause__).__name__ == "ConnectError"


def request(question: Question, model: str, tries: int) -> Request:
    schema = {"type": "object", "properties": question.fields, "required": list(question.fields)}
    return {
        "model": model,
        "max_tokens": question.answer_tokens(tries),
        "system": question.instructions,
        "messages": [{"role": "user", "content": question.text}],
        "output_config": {"format": {"type": "json_schema", "schema": anthropic.transform_schema(schema)}},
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
