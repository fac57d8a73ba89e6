"""Sends what is in the outbox. A row is marked before its provider is called, so a crash in between is noticed."""

import logging
import time
from datetime import date, datetime, timedelta
from pkgutil import resolve_name

from msgspec import Struct
from msgspec.structs import replace

from frontier_assets.delivery import outbox
from frontier_assets.delivery.channel import Channel, OutgoingMessage, Receipt, SendError, SendStatus
from frontier_assets.delivery.files import keep_digest
from frontier_assets.delivery.outbox import Attempt, Medium, PendingMessage
from frontier_assets.model import Cause, SourceError
from frontier_assets.settings import Settings
from frontier_assets.store import reports
from frontier_assets.store.database import CLOCK_ERROR, Statement
from frontier_assets.store.run import Run
from frontier_assets.text.plain import one_line

_BACKOFF_MINUTES = (1, 2, 5, 15, 30, 60)
_SEARCH_EVERY = timedelta(minutes=2)
_SHORT_WAIT_SECONDS = 3
_LONGEST_RETRY_AFTER_SECONDS = 3600
_INTERRUPTED = "the run was interrupted while sending"
# Imported on first use, like the fetcher in `_ping`: `frontier preview` would wait 0.1 s for their HTTP libraries.
_CHANNELS = {
    "file": "files:FileChannel",
    "postmark": "postmark:Postmark",
    "resend": "resend:Resend",
    "smtp": "smtp:Smtp",
    "telegram": "telegram:Telegram",
}

log = logging.getLogger(__name__)


class Sent(Struct, frozen=True):
    kind: str
    channel: str  # file, postmark, resend, smtp or telegram
    where: str  # the file, or the provider's receipt
    subject: str


class Delivered(Struct):
    sent: list[Sent] = []
    failures: list[str] = []


class ChannelCheck(Struct, frozen=True):
    name: str
    ok: bool
    detail: str


def deliver(run: Run) -> Delivered:
    sender = _Sender(run)
    # Email first, so that a mirror that hangs holds nothing up.
    for row in sorted(outbox.waiting(run.db), key=lambda row: row.channel is not Medium.EMAIL):
        sender.handle(row)
    return sender.delivered


def retire_stale_digests(run: Run) -> None:
    """Settle earlier days' digests, so that what they failed to tell is due again. Nothing is sent."""
    sender = _Sender(run)
    for row in outbox.waiting(run.db):
        if sender.is_stale(row):
            sender.handle(row)


def check_channels(settings: Settings) -> list[ChannelCheck]:
    """Try each channel's credentials without sending."""
    checks = []
    for via in [settings.email.via, *(["telegram"] if settings.telegram else [])]:
        try:
            ok, detail = True, _open_channel(via, settings).check()
        except SendError as error:
            ok, detail = False, str(error)
        checks.append(ChannelCheck(via, ok, one_line(settings.secrets.redact(detail))))
    try:
        settings.secrets.expand(settings.digest.ping_url or "")  # a ping would tell the monitor that a digest went
    except SourceError as error:
        checks.append(ChannelCheck("digest.ping_url", False, str(error)))
    return checks


class _Sender:
    """Takes each row one step on: finds out what became of its last attempt, then sends, waits or gives up."""

    def __init__(self, run: Run) -> None:
        self.run = run
        self.settings = run.settings
        self.delivered = Delivered()
        self._began = time.monotonic()

    @property
    def now(self) -> datetime:
        """The run's time, plus the time spent sending: an attempt's age decides whether to send again."""
        return self.run.now + timedelta(seconds=int(time.monotonic() - self._began))

    def is_stale(self, row: PendingMessage) -> bool:
        of_another_day = self._day(row.created_at) < self._day(self.now) or row.created_at > self.now + CLOCK_ERROR
        return row.message.kind == "digest" and of_another_day

    def handle(self, row: PendingMessage) -> None:
        found = self._trace(row)
        if isinstance(found, Receipt):
            self._mark_sent(row, found)
        elif found is SendStatus.TOO_SOON:
            self.run.db.apply([outbox.postpone(row.id, self.now + _SEARCH_EVERY)])
            cause = row.error or _INTERRUPTED
            self._report(row, f"{cause}; it goes again if the provider cannot find it in 15 minutes")
        elif row.message.kind == "digest" and (found is SendStatus.CANNOT_TELL or self.is_stale(row)):
            self._carry_over(row, certain=found is SendStatus.NOT_SENT)
        elif row.channel is Medium.TELEGRAM and not self.settings.telegram:
            self.run.db.apply([outbox.cancel(row.id, "Telegram was removed from the config")])
        elif row.not_before and self.now < row.not_before <= self.now + CLOCK_ERROR:
            self._report(row, f"{row.error}; asked to wait until {row.not_before:%H:%M} UTC")
        else:
            self._send(row, repeat=found is SendStatus.REPEATABLE)

    def _trace(self, row: PendingMessage) -> Receipt | SendStatus:
        if not row.last_attempt:
            return SendStatus.NOT_SENT
        if row.last_attempt.via != self._route(row):
            # The config no longer says how to reach that provider.
            return SendStatus.CANNOT_TELL if row.in_doubt else SendStatus.NOT_SENT
        found = _open_channel(row.last_attempt.via, self.settings).trace(row.addressed(row.last_attempt), self.now)
        if found is SendStatus.TOO_SOON and row.last_attempt.at > self.now + CLOCK_ERROR:
            found = SendStatus.CANNOT_TELL
        # After a refusal it is still worth a look: a provider can accept a message and then answer 500.
        return found if row.in_doubt or isinstance(found, Receipt) else SendStatus.NOT_SENT

    def _send(self, row: PendingMessage, *, repeat: bool) -> None:
        email, last = self.settings.email, row.last_attempt
        series = last.series if last and row.in_doubt else row.attempts
        attempt = last if last and repeat else Attempt(self._route(row), email.sender, email.to, self.now, series)
        if row.message.kind == "digest":
            try:
                keep_digest(self.settings, self._day(row.created_at), row.message)
            except SendError as error:
                self.delivered.failures.append(f"digest: {error}")
        self.run.db.apply([outbox.begin(row.id, attempt, self._retry_at(row))])
        row = replace(row, last_attempt=attempt)
        try:
            receipt = self._hand_over(row.addressed(attempt), attempt.via)
        except SendError as error:
            self._fail(row, error, in_doubt=repeat or error.in_doubt)
        else:
            self._mark_sent(row, receipt)

    def _hand_over(self, outgoing: OutgoingMessage, via: str) -> Receipt:
        provider = _open_channel(via, self.settings)
        try:
            return provider.send(outgoing)
        except SendError as error:
            # Several messages in a row can hit a per-second rate limit, which is worth waiting out.
            if error.cause != Cause.RATE_LIMITED or not 0 < (error.retry_after or 0) <= _SHORT_WAIT_SECONDS:
                raise
            time.sleep(error.retry_after or 0)
            return provider.send(outgoing)

    def _mark_sent(self, row: PendingMessage, receipt: Receipt) -> None:
        where = self._redacted(receipt.where)
        problems = [self._record_failure(row, receipt.problem, Cause.BLOCKED)] if receipt.problem else []
        self.run.db.apply([outbox.mark_sent(row.id, where, self.now), *problems])
        self.delivered.sent.append(Sent(row.message.kind, _via(row), where, one_line(row.message.subject)))
        if row.message.kind == "digest":
            _ping(self.settings)

    def _fail(self, row: PendingMessage, error: SendError, *, in_doubt: bool) -> None:
        detail = self._redacted(f"{error}; it may have arrived" if in_doubt else str(error))
        wait = timedelta(seconds=min(error.retry_after or 0, _LONGEST_RETRY_AFTER_SECONDS))
        not_before = self.now + wait if wait else None
        retry_at = max(self._retry_at(row), self.now + max(wait, error.least_backoff))
        failed = outbox.mark_failed(row.id, detail, retry_at, in_doubt=in_doubt, not_before=not_before)
        self.run.db.apply([failed, self._record_failure(row, detail, error.cause)])

    def _carry_over(self, row: PendingMessage, *, certain: bool) -> None:
        outcome = "was not sent that day" if certain else "may not have arrived"
        reason = f"the digest of {self._day(row.created_at)} {outcome}, so the next one carries its items"
        if cause := row.error or (row.in_doubt and _INTERRUPTED):
            reason += f" ({cause})"
        noted = self._record_failure(row, reason, Cause.OUT_OF_TIME if certain else Cause.UNREACHABLE)
        self.run.db.apply([outbox.cancel(row.id, reason), *reports.carry_over(row.message.id), noted])

    def _record_failure(self, row: PendingMessage, detail: str, cause: Cause) -> Statement:
        self._report(row, detail)
        return outbox.record_failure(row.message.kind, self._redacted(f"{_via(row)}: {detail}"), cause, self.now)

    def _report(self, row: PendingMessage, detail: str) -> None:
        self.delivered.failures.append(self._redacted(f"{row.message.kind} by {_via(row)}: {detail}"))

    def _route(self, row: PendingMessage) -> str:
        return self.settings.email.via if row.channel is Medium.EMAIL else row.channel

    def _retry_at(self, row: PendingMessage) -> datetime:
        return self.now + timedelta(minutes=_BACKOFF_MINUTES[min(row.attempts, len(_BACKOFF_MINUTES) - 1)])

    def _day(self, moment: datetime) -> date:
        return moment.astimezone(self.settings.timezone).date()

    def _redacted(self, text: str) -> str:
        return one_line(self.settings.secrets.redact(text))


def _via(row: PendingMessage) -> str:
    return row.last_attempt.via if row.last_attempt else row.channel


def _ping(settings: Settings) -> None:
    """Tell an outside monitor that a digest went. If this fails, it is the monitor that raises the alarm."""
    if not settings.digest.ping_url:
        return
    from frontier_assets.net.fetcher import Fetcher
    from frontier_assets.net.network import Network

    try:
        with Network(settings) as network:
            Fetcher.of(network).get(settings.digest.ping_url, configured=True)
    except SourceError as error:
        # The error's own words may hold the address, which is a secret.
        log.warning("digest.ping_url failed: %s", error.status or error.cause)


def _open_channel(via: str, settings: Settings) -> Channel:
    opened: Channel = resolve_name(f"{__package__}.{_CHANNELS[via]}")(settings)
    return opened
