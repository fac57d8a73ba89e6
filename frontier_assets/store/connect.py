"""Opens the configured store, for reading or as its one writer."""

import os
import socket
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from frontier_assets.model import StoreError
from frontier_assets.settings import Settings
from frontier_assets.store.database import Database
from frontier_assets.store.local import LocalDatabase
from frontier_assets.store.migrations import LATEST, migrate, schema_version

LOCK_WAIT_SECONDS = 1500


class NoStoreError(StoreError):
    """Nothing has been collected yet."""


def store_path(settings: Settings) -> Path:
    return settings.data_dir / "frontier.db"


def marker_path(settings: Settings) -> Path:
    return settings.path.with_suffix(".store")


@contextmanager
def read_store(settings: Settings) -> Iterator[Database]:
    path = store_path(settings)
    if not path.exists():
        _refuse_if_missing(settings)
        raise NoStoreError("Nothing has been collected yet. Run `frontier run` first.")
    with closing(LocalDatabase(path, writable=False)) as db:
        if schema_version(db) < LATEST:
            with write_store(settings):
                pass
        yield db


@contextmanager
def write_store(settings: Settings, on_wait: Callable[[str], None] = lambda holder: None) -> Iterator[Database]:
    """Wait for the writer lock, then create or migrate the store."""
    from filelock import FileLock, Timeout

    path = store_path(settings)
    path.parent.mkdir(parents=True, exist_ok=True)
    lock, holder = FileLock(path.with_suffix(".lock")), path.with_suffix(".holder")
    try:
        lock.acquire(timeout=1)
    except Timeout:
        on_wait(holder.read_text())
        try:
            lock.acquire(timeout=LOCK_WAIT_SECONDS)
        except Timeout:
            raise StoreError(f"The store is locked by {holder.read_text()}.") from None
    try:
        holder.write_text(f"process {os.getpid()} on {socket.gethostname()}")
        if not path.exists():
            _refuse_if_missing(settings)
        with closing(LocalDatabase(path, writable=True)) as db:
            version = schema_version(db)
            db.enable_wal()
            migrate(db, version)
            marker_path(settings).touch()
            yield db
    finally:
        lock.release()


def _refuse_if_missing(settings: Settings) -> None:
    if marker_path(settings).exists():
        raise StoreError(
            f"The store at {store_path(settings)} is missing. Restore a backup, or delete {marker_path(settings)} "
            "to start again from nothing."
        )
