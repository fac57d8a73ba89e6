"""What a recipe remembers between polls, so as to say when its page has drifted."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import Self

from frontier_assets.model import Json

_POLLS_REMEMBERED = 10
_FAILURES_WORTH_A_WARNING = 3


@dataclass(frozen=True)
class RecipeMemory:
    recipe: str = ""  # a hash of the settings that decide an item's identity
    matched: Collection[str] = ()  # the fields that have ever matched under those settings
    missing: Collection[str] = ()  # the fields that matched nothing in the last page read
    feed: Json = field(default_factory=dict)  # a FeedMemory, when the reply is a feed
    failures: Collection[bool] = ()  # of the last polls, oldest first

    def polled(self, *, failed: bool) -> Self:
        return replace(self, failures=[*self.failures, failed][-_POLLS_REMEMBERED:])

    def read(self, recipe: str, matched: Collection[str], missing: Collection[str]) -> Self:
        kept = self if recipe == self.recipe else replace(self, recipe=recipe, matched=(), feed={})
        return replace(kept, matched=sorted({*kept.matched, *matched}), missing=sorted(missing))

    @property
    def lost(self) -> list[str]:
        return [name for name in self.missing if name in self.matched]

    @property
    def warnings(self) -> list[str]:
        warnings = [
            f"field {name} {'has stopped matching' if name in self.matched else 'matches nothing'}"
            for name in self.missing
        ]
        if (failed := sum(self.failures)) >= _FAILURES_WORTH_A_WARNING:
            warnings.append(f"error rate is up: {failed} of the last {len(self.failures)} polls failed")
        return warnings
