"""A store with the schema and nothing in it, gone afterwards."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from frontier_assets.store.database import Database
from frontier_assets.store.local import LocalDatabase
from frontier_assets.store.migrations import migrate


@contextmanager
def empty_store() -> Iterator[Database]:
    with TemporaryDirectory() as folder, closing(LocalDatabase(Path(folder, "empty.db"), writable=True)) as db:
        migrate(db, 0)
        yield db
