"""Message Batches: half the price, and answered within a day.

Creating a batch is not idempotent. So the caller notes the account's newest batch before submitting; if the new
batch's id is then lost, it is among those listed after that one, and its results' keys prove which it is.
"""

from collections.abc import Sequence
from enum import Enum, auto

import anthropic
from anthropic.types.messages import MessageBatch, MessageBatchResult

from frontier_assets.enrich.llm import service
from frontier_assets.enrich.llm.questions import Answer, Question, Tally, read_gloss


class State(Enum):
    RUNNING = auto()
    ENDED = auto()
    MISSING = auto()


async def newest(client: service.Client) -> str | None:
    try:
        page = await client.messages.batches.list(limit=1)
    except anthropic.NotFoundError:  # a gateway may take batches and not list them
        return None
    return page.data[0].id if page.data else None


async def submit(client: service.Client, model: str, questions: Sequence[Question], tally: Tally) -> str:
    batch = await client.messages.batches.create(
        requests=[
            {"custom_id": question.key, "params": service.request(question, model, tally.answer(question).tries)}
            for question in questions
        ]
    )
    return batch.id


async def collect(client: service.Client, batch_id: str | None, follows: str | None, tally: Tally) -> State:
    """If the batch has ended, read the answers to `tally.stored` into `tally`."""
    try:
        found = [await client.messages.batches.retrieve(batch_id)] if batch_id else await _since(client, follows)
        candidates = [batch for batch in found if batch_id or _size(batch) == len(tally.stored)]
        ended = [batch for batch in candidates if batch.processing_status == "ended"]
        for batch in ended:
            if await _read_if_ours(client, batch.id, tally):
                return State.ENDED
    except anthropic.NotFoundError:  # deleted, or made under another key
        return State.MISSING
    return State.RUNNING if len(ended) < len(candidates) else State.MISSING


async def _since(client: service.Client, follows: str | None) -> list[MessageBatch]:
    newer = []
    async for batch in client.messages.batches.list(limit=100):
        if batch.id == follows:
            break
        newer.append(batch)
    return newer


def _size(batch: MessageBatch) -> int:
    counts = batch.request_counts
    return counts.processing + counts.succeeded + counts.errored + counts.canceled + counts.expired


async def _read_if_ours(client: service.Client, batch_id: str, tally: Tally) -> bool:
    async for line in await client.messages.batches.results(batch_id):
        if line.custom_id not in tally.stored:
            return False
        tally.fresh[line.custom_id] = _read(line.result, tally.stored[line.custom_id], tally)
    tally.note_failures()
    return True


def _read(result: MessageBatchResult, earlier: Answer, tally: Tally) -> Answer:
    if result.type == "succeeded":
        tally.spent += service.tokens_used(result.message)
        return service.read_answer(result.message, read_gloss, earlier)
    if result.type == "errored" and result.error.error.type == "invalid_request_error":
        tally.problem = "the service rejected requests in a batch"
    # Nothing was paid for it, so it goes into a later batch.
    return Answer(problem=f"its batch request {result.type}", tries=earlier.tries)
