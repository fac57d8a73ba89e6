"""What every stage is given: the settings, the open store and the time."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, date, datetime

from msgspec import Struct

from frontier_assets.model import StoreError
from frontier_assets.settings import Settings
from frontier_assets.store import items
from frontier_assets.store.connect import read_store, write_store
from frontier_assets.store.database import Database
from frontier_assets.store.lock import OnWait


class Run(Struct, frozen=True):
    settings: Settings
    db: Database
    now: datetime

    @property
    def today(self) -> date:
        return self.now.astimezone(self.settings.timezone).date()


@contextmanager
def writing(settings: Settings, now: datetime | None = None, on_wait: OnWait = lambda holder: None) -> Iterator[Run]:
    """Become the store's one writer. The clock is read after any wait for the lock."""
    with write_store(settings, on_wait) as db:
        yield Run(settings, db, now or datetime.now(UTC))


@contextmanager
def reading(settings: Settings, now: datetime | None = None) -> Iterator[Run]:
    with read_store(settings) as db:
        yield Run(settings, db, now or datetime.now(UTC))


def first_day(settings: Settings) -> date:
    """The local date of the oldest item; today, if there is none or the store cannot be read just now."""
    try:
        with read_store(settings) as db:
            oldest = items.oldest_seen(db)
    except StoreError:
        oldest = None
    now = datetime.now(UTC)
    return min(oldest or now, now).astimezone(settings.timezone).date()
