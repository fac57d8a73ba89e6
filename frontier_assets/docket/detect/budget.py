"""How often the reader may be interrupted."""

from dataclasses import dataclass
from datetime import timedelta

_WEEKS = 4
WINDOW = timedelta(weeks=_WEEKS)


@dataclass(frozen=True, slots=True)
class Budget:
    sent: int  # alert messages within the window
    per_week: int

    @property
    def limit(self) -> int:
        return _WEEKS * self.per_week

    @property
    def spent(self) -> bool:
        return self.sent >= self.limit

    def allows(self, *, matches_keyword: bool) -> bool:
        return matches_keyword or not self.spent
