"""The writer's lock on Turso: one row, which expires by the server's clock and is checked in every write."""

import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from secrets import token_hex

from frontier_assets.model import StoreError
from frontier_assets.settings.secrets import Secrets
from frontier_assets.store.database import Row, Statement, once
from frontier_assets.store.lock import OnWait, wait_for
from frontier_assets.store.migrations import LATEST, UnfinishedRestoreError, schema_version
from frontier_assets.store.turso import TursoDatabase

LEASE_SECONDS = 180
RENEW_SECONDS = 75

# It is no migration, because migrating needs it.
_CREATE = """
    CREATE TABLE IF NOT EXISTS writer_lease (
        id INTEGER PRIMARY KEY CHECK (id = 1), -- There is one lease.
        token TEXT NOT NULL, -- Made at random by its holder.
        holder TEXT NOT NULL, -- The process and machine.
        seat TEXT NOT NULL, -- The file lock that the holder also has.
        batch INTEGER NOT NULL, -- The holder's last committed batch.
        expires_at INTEGER NOT NULL -- Unix time on the server.
    )"""
_TAKE = """
    REPLACE INTO writer_lease SELECT 1, ?1, ?2, ?3, 0, unixepoch() + ?4
    WHERE NOT EXISTS (SELECT 1 FROM writer_lease WHERE id = 1 AND seat != ?3 AND expires_at > unixepoch())"""
_TAKE_AT_SCHEMA = f"{_TAKE} AND (SELECT max(version) = ?5 AND min(version) > 0 FROM schema_version)"
# The token is NULL, which aborts the transaction, if the lease is lost or this batch is already in.
_CHECK = """
    REPLACE INTO writer_lease
    VALUES (1, (SELECT token FROM writer_lease WHERE id = 1 AND token = ?1 AND batch < ?5),
            ?2, ?3, ?5, unixepoch() + ?4)"""
_RELEASE = "DELETE FROM writer_lease WHERE id = 1 AND token = ?"
_READ = "SELECT token, holder, batch FROM writer_lease WHERE id = 1"
_READ_WITH_STATE = "SELECT token, name, value FROM writer_lease LEFT JOIN store_state WHERE id = 1"


class Lease(TursoDatabase):
    """A Turso database as its one writer sees it.

    `lock_id` names a file lock that the caller holds. An earlier lease under the same lock belongs to a dead process,
    and is taken over at once.
    """

    def __init__(self, secrets: Secrets, holder: str, lock_id: str) -> None:
        super().__init__(secrets)
        # The rows of `store_state`, if the lease was taken at the first try. The schema is then the latest.
        self.state: dict[str, str] | None = None
        self._token = token_hex(16)
        self._terms = (self._token, holder, lock_id, LEASE_SECONDS)
        self._batch = 0
        self._renewed_at = 0.0
        self._one_batch_at_a_time = threading.Lock()

    @contextmanager
    def held(self, on_wait: OnWait) -> Iterator[None]:
        """Wait for the lease, renew it whenever no write has done so for a while, and give it up at the end."""
        # Usually one round trip: the lease is free, and the store is whole and has the latest schema.
        _, rows = self.transact([once(_TAKE_AT_SCHEMA, *self._terms, LATEST)], _READ_WITH_STATE)
        if self._is_mine(rows):
            self.state = {row["name"]: row["value"] for row in rows if row["name"]}
        else:
            with suppress(UnfinishedRestoreError):
                schema_version(self)  # not even a lease is written to a database that would be refused
            wait_for(self._try_to_take, on_wait, longest_pause=10)
        done = threading.Event()
        self._renewed_at = time.monotonic()

        def renew() -> None:
            while not done.wait(RENEW_SECONDS / 5):
                if time.monotonic() - self._renewed_at >= RENEW_SECONDS:
                    with suppress(StoreError):  # the next write will say so
                        self._commit([])

        renewer = threading.Thread(target=renew, name="lease", daemon=True)
        renewer.start()
        try:
            yield
        finally:
            done.set()
            renewer.join()
            with suppress(StoreError):  # it will expire
                self.rows(_RELEASE, self._token)

    def apply(self, statements: Iterable[Statement]) -> None:
        if pending := [statement for statement in statements if statement.rows]:
            self._commit(pending)

    def _try_to_take(self) -> str | None:
        """Take the lease, or say who has it."""
        failure, rows = self.transact([once(_CREATE), once(_TAKE, *self._terms)], _READ)
        if failure:
            raise failure
        if self._is_mine(rows):
            return None
        return str(rows[0]["holder"]) if rows else "a writer that is just finishing"

    def _is_mine(self, rows: list[Row]) -> bool:
        return any(row["token"] == self._token for row in rows)

    def _commit(self, statements: list[Statement]) -> None:
        with self._one_batch_at_a_time:
            self._batch += 1
            failure, rows = self.transact([once(_CHECK, *self._terms, self._batch), *statements], _READ)
            if failure:
                if not self._is_mine(rows):
                    raise StoreError("This run lost its lease on the store to another writer, and has stopped.")
                if rows[0]["batch"] != self._batch:  # otherwise it went in before, and only the reply was lost
                    raise failure
            self._renewed_at = time.monotonic()
