"""How much one input may cost."""

from collections.abc import Callable
from typing import NamedTuple

from msgspec import Struct

from frontier_assets.model import Cause, SourceError


class Limit(NamedTuple):
    seconds: float  # of CPU, so that a busy or sleeping machine refuses nothing
    megabytes: int = 750


ENTRY = Limit(3)
PAGE = Limit(10)
FILE = Limit(60)


class LimitError(SourceError):
    """An input passed its limit, or crashed its reader. The message completes "it …"."""

    def __init__(self, detail: str):
        super().__init__(Cause.TOO_LARGE, detail)


class Supervision(Struct):
    """What a run adds to the limits."""

    check_time: Callable[[], object] = lambda: None  # raises SourceError once no more may be read
    refused: dict[str, str] = {}  # calls that passed their limit, by digest, and how
