"""Writes either store to one SQLite file, and loads such a file into either."""

import tempfile
from contextlib import closing
from pathlib import Path

from frontier_assets.model import InputError, StoreError
from frontier_assets.settings import Settings
from frontier_assets.store import connect, transfer
from frontier_assets.store.database import Database
from frontier_assets.store.errors import UnfinishedRestoreError
from frontier_assets.store.local import LocalDatabase
from frontier_assets.store.lock import OnWait
from frontier_assets.store.migrations import migrate, schema_version
from frontier_assets.store.transfer import OnCopied


def back_up(settings: Settings, path: Path, on_wait: OnWait, on_copied: OnCopied) -> int:
    """The file appears only when it is whole. Returns the number of items."""
    if path.resolve() == connect.store_path(settings) and not connect.on_turso(settings):
        raise InputError(f"{path} is the store itself. Choose another file.")
    with connect.read_store(settings) as store:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".unfinished-backup-", dir=path.parent) as folder:
            draft = Path(folder, path.name)
            with closing(LocalDatabase(draft, writable=True)) as copy:
                if isinstance(store, LocalDatabase):
                    store.copy_to(copy)
                    copy.disable_wal()
                else:
                    # No snapshot lasts across requests, so writers are kept out instead.
                    with connect.locked(settings, on_wait) as still:
                        transfer.copy(still, copy, copy, on_copied)
                items = _count_items(copy)
            draft.replace(path)
    return items


def restore(settings: Settings, path: Path, on_wait: OnWait, on_copied: OnCopied) -> int:
    """Load a backup into a store that holds nothing. Returns the number of items."""
    _check(path)
    with closing(LocalDatabase(path, writable=False)) as backup, connect.locked(settings, on_wait) as store:
        _make_room(store, connect.describe(settings))
        if isinstance(store, LocalDatabase):
            backup.copy_to(store)
            migrate(store, schema_version(store))
        else:
            transfer.copy(backup, store, backup, on_copied)
        connect.leave_marker(settings)
        return _count_items(backup)


def _check(path: Path) -> None:
    try:
        with closing(LocalDatabase(path, writable=False)) as backup:
            if not schema_version(backup):
                raise StoreError("It is empty.")
            if (verdict := backup.rows("SELECT quick_check FROM pragma_quick_check(1)")[0]["quick_check"]) != "ok":
                raise StoreError(f"It is damaged: {verdict}")
    except StoreError as error:
        raise StoreError(f"{path.name} cannot be restored. {error}") from None


def _make_room(store: Database, name: str) -> None:
    try:
        if not schema_version(store):
            return
        if transfer.holds_data(store):
            raise StoreError(
                f"The store ({name}) already holds data, and was not touched. "
                "Restore into an empty database or a new data_dir, or move frontier.db aside."
            )
    except UnfinishedRestoreError:
        pass
    transfer.clear(store)


def _count_items(db: Database) -> int:
    return int(db.rows("SELECT count(*) AS items FROM items")[0]["items"])
