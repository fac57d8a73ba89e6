"""Keeps count of what the model has answered and what that cost."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from frontier_assets.enrich.llm.questions import Question
from frontier_assets.model import Json

OVER_CAP = "llm.daily_tokens is used up"
_MOST_TRIES = 2


class ModelError(Exception):
    """The service could not be used. `unpaid` if it surely did no work."""

    def __init__(self, problem: str, *, unpaid: bool = False) -> None:
        super().__init__(problem)
        self.unpaid = unpaid


@dataclass(frozen=True, slots=True)
class Answer:
    """Where one question stands: answered, failed so far, or waiting in a batch."""

    value: Json | None = None
    problem: str | None = None  # why the last try gave no value
    tries: int = 0  # those that gave no value
    in_batch: bool = False

    @property
    def given_up(self) -> bool:
        return self.tries >= _MOST_TRIES

    def failed(self, problem: str, *, for_good: bool = False) -> "Answer":
        return Answer(problem=problem, tries=_MOST_TRIES if for_good else self.tries + 1)


@dataclass
class Tally:
    """The answers and tokens of one round of questions. It is loaded from the store before, and saved after."""

    stored: Mapping[str, Answer]  # by the question's key
    allowance: int = 0
    spent: int = 0
    fresh: dict[str, Answer] = field(default_factory=dict)
    problem: str | None = None

    def answer(self, question: Question) -> Answer:
        return self.fresh.get(question.key) or self.stored.get(question.key) or Answer()

    def still_to_ask(self, questions: Iterable[Question]) -> list[Question]:
        """Each question once, unless it has been answered, given up or sent in a batch."""
        return [
            question
            for question in {question.key: question for question in questions}.values()
            if (answer := self.answer(question)).value is None and not answer.given_up and not answer.in_batch
        ]

    def most_tokens(self, question: Question) -> int:
        return question.most_tokens(self.answer(question).tries)

    def can_afford(self, question: Question) -> bool:
        return self.spent + self.most_tokens(question) <= self.allowance
