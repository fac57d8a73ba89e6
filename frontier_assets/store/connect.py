"""Opens the configured store, for reading or as its one writer."""

import socket
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from secrets import token_hex
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from frontier_assets.model import StoreError, sha256
from frontier_assets.settings import Settings
from frontier_assets.store import integrity
from frontier_assets.store.database import Database, each
from frontier_assets.store.local import LocalDatabase
from frontier_assets.store.lock import OnWait, file_lock, this_process
from frontier_assets.store.marker import Marker
from frontier_assets.store.migrations import LATEST, migrate, schema_version
from frontier_assets.store.published import redate

if TYPE_CHECKING:
    from frontier_assets.store.lease import Lease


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
        with _existing(settings) as (db, version):
            return f"{describe(settings)}, schema {version}, {_soundness(settings, db)}"
    except NoStoreError:
        return f"{describe(settings)}, to be created by the first run"


def _soundness(settings: Settings, db: Database) -> str:
    try:
        damage = integrity.find_damage(db)
    except StoreError as error:
        if on_turso(settings):  # the service allows few PRAGMAs, and little time
            return f"not checked for damage ({error})"
        raise
    if on_turso(settings):
        advice = "Restore the newest backup into a new database."
    else:
        integrity.note_damage(store_path(settings), damage)
        advice = integrity.ADVICE
    if damage:
        raise StoreError(f"{describe(settings)} is damaged ({damage}). {advice}")
    return "no damage found"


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
        version, state = LATEST, None if isinstance(db, LocalDatabase) else db.state
        if state is None:
            version = schema_version(db)
            state = _state(db, version)
        if marker := Marker.read(marker_path(settings)):
            if not version:
                raise _missing(settings)
            _refuse_other_store(settings, marker, state)
        if isinstance(db, LocalDatabase):
            db.enable_wal()
        migrate(db, version, in_parts=on_turso(settings))
        _settle(settings, db, state)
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


def take_as_new(settings: Settings, db: Database) -> None:
    """Make a restored store this config's own. It gets a new id, so that the one it was copied from is refused."""
    _settle(settings, db, {})


def _state(db: Database, version: int) -> dict[str, str]:
    if version < LATEST and not db.rows("SELECT 1 FROM sqlite_master WHERE name = 'store_state'"):
        return {}
    return {row["name"]: row["value"] for row in db.rows("SELECT name, value FROM store_state")}


def _settle(settings: Settings, db: Database, state: dict[str, str]) -> None:
    """Give the store an id, its items their days in the config's time zone, and the config its marker."""
    wanted = {"id": state.get("id") or token_hex(8), "timezone": settings.timezone.key}
    if state.get("timezone") != wanted["timezone"]:
        redate(db, settings.timezone)
    db.apply([each("REPLACE INTO store_state VALUES (?, ?)", wanted.items() - state.items())])
    if (marker := Marker(wanted["id"], on_turso(settings))) != Marker.read(marker_path(settings)):
        marker.write(marker_path(settings))


def _refuse_other_store(settings: Settings, marker: Marker, state: dict[str, str]) -> None:
    # A file that was uploaded to Turso by other means has the same id there.
    left_behind = marker.on_turso and not on_turso(settings)
    if marker.store_id and (left_behind or marker.store_id != state.get("id")):
        advice = (
            "Set TURSO_DATABASE_URL and TURSO_AUTH_TOKEN" if left_behind else "Check data_dir and TURSO_DATABASE_URL"
        )
        raise StoreError(
            f"The store ({describe(settings)}) is not the one that this config last used, which is {marker.place}. "
            f"It may be out of date, and was not touched. {advice}. "
            f"To use this store from now on, delete {marker_path(settings)}."
        )


@contextmanager
def _existing(settings: Settings) -> Iterator[tuple[Database, int]]:
    # The marker is looked at first: a first run leaves it only after the store is whole.
    marker, path = Marker.read(marker_path(settings)), store_path(settings)
    if on_turso(settings):
        from frontier_assets.store.turso import TursoDatabase

        opened: TursoDatabase | LocalDatabase | None = TursoDatabase(settings.secrets)
    else:
        opened = LocalDatabase(path, writable=False) if path.exists() else None
    if opened:
        with closing(opened):
            if version := schema_version(opened):
                if marker:
                    _refuse_other_store(settings, marker, _state(opened, version))
                yield opened, version
                return
    raise _missing(settings) if marker else NoStoreError("Nothing has been collected yet. Run `frontier run` first.")


def _missing(settings: Settings) -> StoreError:
    return StoreError(
        f"The store ({describe(settings)}) is missing or empty, though this config has had one. Check data_dir and "
        f"TURSO_DATABASE_URL, or run `frontier restore BACKUP`. To start from nothing, delete {marker_path(settings)}."
    )
