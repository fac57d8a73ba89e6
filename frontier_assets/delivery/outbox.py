"""Messages on their way out: one frozen row for each message and channel."""

import zlib
from datetime import datetime
from enum import StrEnum, auto

from msgspec import Struct, json

from frontier_assets.delivery.channel import OutgoingMessage
from frontier_assets.model import Cause, Message
from frontier_assets.settings import Settings
from frontier_assets.store.database import CLOCK_ERROR, Database, Statement, each, moment, once, pages, stamp
from frontier_assets.store.run import Run
from frontier_assets.text.plain import one_line

_OPEN = "outbox INDEXED BY outbox_open WHERE body IS NOT NULL"


class Medium(StrEnum):
    EMAIL = auto()  # by whichever provider the config names
    TELEGRAM = auto()


class Attempt(Struct, frozen=True):
    """How a message was handed over. The config may have changed by the time that the provider is asked about it."""

    via: str
    sender: str
    to: tuple[str, ...]
    at: datetime
    series: int  # shared by the attempts since the last certain refusal


class PendingMessage(Struct, frozen=True):
    """A row that is neither sent nor cancelled."""

    id: int
    channel: Medium
    message: Message
    created_at: datetime
    attempts: int
    last_attempt: Attempt | None
    in_doubt: bool  # the last attempt may have been accepted
    error: str | None
    not_before: datetime | None  # as the provider asked

    def addressed(self, attempt: Attempt) -> OutgoingMessage:
        return OutgoingMessage(self.message, self.created_at, attempt.sender, attempt.to, attempt.at, attempt.series)


def enqueue(message: Message, settings: Settings, now: datetime) -> list[Statement]:
    """Freeze a message. Apply this in the batch that marks its contents as told."""
    channels = list(Medium) if settings.telegram and message.kind == "alert" else [Medium.EMAIL]
    body = zlib.compress(json.encode(message))
    sql = "INSERT INTO outbox (message_id, channel, kind, subject, created_at, size, body) VALUES (?, ?, ?, ?, ?, ?, ?)"
    subject = one_line(message.subject)
    return [each(sql, ((message.id, to, message.kind, subject, stamp(now), len(body), body) for to in channels))]


def waiting(db: Database) -> list[PendingMessage]:
    return [
        PendingMessage(
            id=row["id"],
            channel=Medium(row["channel"]),
            message=json.decode(zlib.decompress(row["body"]), type=Message),
            created_at=datetime.fromisoformat(row["created_at"]),
            attempts=row["attempts"],
            last_attempt=json.decode(row["attempt"] or "null", type=Attempt | None),
            in_doubt=row["state"] == "sending",
            error=row["error"],
            not_before=moment(row["not_before"]),
        )
        for page in pages(db, "SELECT * FROM outbox WHERE id", f"SELECT id, size FROM {_OPEN}")
        for row in page
    ]


def has_due(run: Run) -> bool:
    """Whether the sensor should ask for a delivery. This is where the backoff applies: a run by hand tries at once."""
    due = f"SELECT 1 FROM {_OPEN} AND (coalesce(retry_at, '') <= ? OR retry_at > ?) LIMIT 1"
    return bool(run.db.rows(due, stamp(run.now), stamp(run.now + CLOCK_ERROR)))


def begin(row_id: int, attempt: Attempt, retry_at: datetime) -> Statement:
    """Say that a provider is about to be called, so that a crash leaves the doubt on record."""
    sql = """UPDATE outbox SET state = 'sending', attempts = attempts + 1, attempt = ?, retry_at = ?,
                               error = NULL, not_before = NULL WHERE id = ?"""
    return once(sql, json.encode(attempt).decode(), stamp(retry_at), row_id)


def mark_failed(
    row_id: int, error: str, retry_at: datetime, *, in_doubt: bool, not_before: datetime | None
) -> Statement:
    sql = "UPDATE outbox SET state = ?, error = ?, retry_at = ?, not_before = ? WHERE id = ?"
    return once(sql, "sending" if in_doubt else "pending", error, stamp(retry_at), stamp(not_before), row_id)


def postpone(row_id: int, retry_at: datetime) -> Statement:
    return once("UPDATE outbox SET retry_at = ? WHERE id = ?", stamp(retry_at), row_id)


def mark_sent(row_id: int, receipt: str, now: datetime) -> Statement:
    sql = "UPDATE outbox SET state = 'sent', body = NULL, sent_at = ?, receipt = ? WHERE id = ?"
    return once(sql, stamp(now), receipt, row_id)


def cancel(row_id: int, reason: str) -> Statement:
    return once("UPDATE outbox SET state = 'cancelled', body = NULL, error = ? WHERE id = ?", reason, row_id)


def record_failure(kind: str, error: str, cause: Cause, now: datetime) -> Statement:
    """The row from which the next digest's heartbeat learns of it."""
    sql = "INSERT INTO source_runs (source, run_at, ok, status, error, error_kind) VALUES (?, ?, 0, 'error', ?, ?)"
    return once(sql, kind, stamp(now), error, cause)
