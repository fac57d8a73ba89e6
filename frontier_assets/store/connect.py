"""Opens the configured store, for reading or as its one writer."""

import logging
import socket
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from frontier_assets.model import StoreError, sha256
from frontier_assets.settings import Settings
from frontier_assets.store.database import Database
from frontier_assets.store.local import LocalDatabase
from frontier_assets.store.lock import OnWait, file_lock, this_process
from frontier_assets.store.migrations import LATEST, migrate, schema_version

if TYPE_CHECKING:
    from frontier_assets.store.lease import Lease

log = logging.getLogger(__name__)


class NoStoreError(StoreError):
    """Nothing has been collected yet."""


def on_turso(settings: Settings) -> bool:
    return settings.secrets.get("TURSO_DATABASE_URL") is not None


def store_path(settings: Settings) -> Path:
    return settings.data_dir / "frontier.db"


def marker_path(settings: Settings) -> Path:
    return settings.path.with_suffix(".store")


def describe(settings: Settings) -> str:
    """Where the store is, in words that are safe to show."""
    return "Turso" if on_turso(settings) else str(store_path(settings))


def check_store(settings: Settings) -> str:
    """Say how the store is, or raise StoreError. Nothing is created or migrated."""
    try:
        with _existing(settings) as (_, version):
            return f"{describe(settings)}, schema {version}"
    except NoStoreError:
        return f"{describe(settings)}, to be created by the first run"


@contextmanager
def read_store(settings: Settings) -> Iterator[Database]:
    with _existing(settings) as (db, version):
        if version < LATEST:
            with write_store(settings):
                pass
        yield db


@contextmanager
def write_store(settings: Settings, on_wait: OnWait = lambda holder: None) -> Iterator[Database]:
    """Wait for the writer's lock, then create or migrate the store."""
    if marker_path(settings).exists() and not (on_turso(settings) or store_path(settings).exists()):
        raise _missing(settings)
    with locked(settings, on_wait) as db:
        version = schema_version(db) if isinstance(db, LocalDatabase) or not db.schema_is_latest else LATEST
        if not version and marker_path(settings).exists():
            raise _missing(settings)
        if isinstance(db, LocalDatabase):
            db.enable_wal()
        migrate(db, version)
        leave_marker(settings)
        yield db


@contextmanager
def locked(settings: Settings, on_wait: OnWait) -> Iterator["LocalDatabase | Lease"]:
    """The database under the writer's lock, though it may be empty, old or partly restored."""
    lock_path = store_path(settings).with_suffix(".lock")
    with file_lock(lock_path, on_wait):
        if on_turso(settings):
            from frontier_assets.store.lease import Lease  # with httpx, which a local store does without

            remote = Lease(settings.secrets, this_process(), sha256(f"{socket.gethostname()} {lock_path}"))
            with closing(remote), remote.held(on_wait):
                yield remote
        else:
            with closing(LocalDatabase(store_path(settings), writable=True)) as local:
                yield local


@contextmanager
def empty_store() -> Iterator[Database]:
    """A temporary store with the schema and nothing in it."""
    with TemporaryDirectory() as folder, closing(LocalDatabase(Path(folder, "empty.db"), writable=True)) as db:
        migrate(db, 0)
        yield db


def leave_marker(settings: Settings) -> None:
    """Note beside the config that it has had a store, so that a lost one is never silently begun again."""
    marker = marker_path(settings)
    try:
        if not marker.exists():
            marker.write_text("This config has had a store. While this file exists, a missing store is an error.\n")
    except OSError as error:
        log.warning("Cannot write %s (%s), so a lost store would not be noticed.", marker, error.strerror)


@contextmanager
def _existing(settings: Settings) -> Iterator[tuple[Database, int]]:
    # The marker is looked at first: a first run leaves it only after the store is whole.
    marked, path = marker_path(settings).exists(), store_path(settings)
    if on_turso(settings):
        from frontier_assets.store.turso import TursoDatabase

        opened: TursoDatabase | LocalDatabase | None = TursoDatabase(settings.secrets)
    else:
        opened = LocalDatabase(path, writable=False) if path.exists() else None
    if opened:
        with closing(opened):
            if version := schema_version(opened):
                yield opened, version
                return
    raise _missing(settings) if marked else NoStoreError("Nothing has been collected yet. Run `frontier run` first.")


def _missing(settings: Settings) -> StoreError:
    return StoreError(
        f"The store ({describe(settings)}) is missing or empty, though this config has had one. Check data_dir and "
        f"TURSO_DATABASE_URL, or run `frontier restore BACKUP`. To start from nothing, delete {marker_path(settings)}."
    )
