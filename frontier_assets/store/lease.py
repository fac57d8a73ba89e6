"""The writer's lock on Turso: one row, which expires by the server's clock and is checked in every write."""

import secrets
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from frontier_assets.model import StoreError
from frontier_assets.store.database import Row, Statement, Value, once

if TYPE_CHECKING:
    from frontier_assets.store.turso import TursoDatabase

TABLE = "writer_lease"
LEASE_SECONDS = 180
RENEW_SECONDS = 75

# It is no migration, because migrating needs it.
_CREATE = f"""
    CREATE TABLE IF NOT EXISTS {TABLE} (
        id INTEGER PRIMARY KEY CHECK (id = 1), -- There is one lease.
        token TEXT NOT NULL, -- Made at random by its holder.
        holder TEXT NOT NULL, -- The process and machine.
        seat TEXT NOT NULL, -- The file lock that the holder also has.
        batch INTEGER NOT NULL, -- The holder's last committed batch.
        expires_at INTEGER NOT NULL -- Unix time on the server.
    )"""
_TAKE = f"""
    REPLACE INTO {TABLE} SELECT 1, ?1, ?2, ?3, 0, unixepoch() + ?4
    WHERE NOT EXISTS (SELECT 1 FROM {TABLE} WHERE id = 1 AND seat != ?3 AND expires_at > unixepoch())"""
_TAKE_AT_SCHEMA = f"{_TAKE} AND (SELECT max(version) = ?5 AND min(version) > 0 FROM schema_version)"
# The token is NULL, which aborts the transaction, if the lease is lost or this batch is already in.
_FENCE = f"""
    REPLACE INTO {TABLE}
    VALUES (1, (SELECT token FROM {TABLE} WHERE id = 1 AND token = ?1 AND batch < ?5), ?2, ?3, ?5, unixepoch() + ?4)"""
_RELEASE = f"DELETE FROM {TABLE} WHERE id = 1 AND token = ?"
_READ = f"SELECT token, holder, batch FROM {TABLE} WHERE id = 1"


class Lease:
    """A Turso database as its one writer sees it.

    `seat` names a file lock that the caller holds. An earlier lease from the same seat belongs to a dead process,
    and is taken over at once.
    """

    def __init__(self, db: "TursoDatabase", holder: str, seat: str) -> None:
        self._db = db
        self._token = secrets.token_hex(16)
        self._terms = (self._token, holder, seat, LEASE_SECONDS)
        self._batch = 0
        self._renewed_at = 0.0
        self._one_batch_at_a_time = threading.Lock()

    def take(self) -> str | None:
        """Take the lease, or say who has it."""
        failure, rows = self._db.transact([once(_CREATE), once(_TAKE, *self._terms)], _READ)
        if failure:
            raise failure
        if self._is_mine(rows):
            return None
        return str(rows[0]["holder"]) if rows else "a writer that is just finishing"

    def take_at_schema(self, version: int) -> bool:
        """The usual case in one round trip: the lease is free, and the store is whole and has this schema."""
        _, rows = self._db.transact([once(_TAKE_AT_SCHEMA, *self._terms, version)], _READ)
        return self._is_mine(rows)

    @contextmanager
    def kept(self) -> Iterator[None]:
        """Renew the lease whenever no write has done so for a while, and give it up at the end."""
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
                self._db.rows(_RELEASE, self._token)

    def rows(self, sql: str, *arguments: Value) -> list[Row]:
        return self._db.rows(sql, *arguments)

    def apply(self, statements: Iterable[Statement]) -> None:
        if pending := [statement for statement in statements if statement.rows]:
            self._commit(pending)

    def _is_mine(self, rows: list[Row]) -> bool:
        return any(row["token"] == self._token for row in rows)

    def _commit(self, statements: list[Statement]) -> None:
        with self._one_batch_at_a_time:
            self._batch += 1
            failure, rows = self._db.transact([once(_FENCE, *self._terms, self._batch), *statements], _READ)
            if failure:
                if not self._is_mine(rows):
                    raise StoreError("This run lost its lease on the store to another writer, and has stopped.")
                if rows[0]["batch"] != self._batch:  # otherwise it went in before, and only the reply was lost
                    raise failure
            self._renewed_at = time.monotonic()
