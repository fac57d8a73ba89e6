"""Whether a source can be trusted to have been read, and how the heartbeat says so."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from msgspec import Struct

from frontier_assets.model import Cause, Subscription
from frontier_assets.text.plain import counted

# A day, with room for a clock change and a late start.
_UNPOLLED_AFTER = timedelta(hours=27)
_WORDING = {
    Cause.EMPTY: "empty reply",
    Cause.TRUNCATED: "cut off",
    Cause.EXTRACTION: "extraction failed",
    Cause.TIMEOUT: "timed out",
    Cause.CERTIFICATE: "bad certificate",
    Cause.CIPHERS: "older ciphers",
    Cause.HTTP_ERROR: "HTTP error",
    Cause.REFUSED_ADDRESS: "address refused",
    Cause.INTERNAL: "internal error",
}


class SourceHealth(Struct, frozen=True):
    name: str
    trouble: str | None  # "blocked, last success 2 days ago"; None when all is well
    errors: Sequence[str] = ()
    warnings: Sequence[str] = ()

    @property
    def ok(self) -> bool:
        return self.trouble is None


def describe(cause: Cause, error: str) -> str:
    return error if cause in {Cause.NEEDS_SECRET, Cause.BAD_TOKEN} else _WORDING.get(cause, cause.replace("_", " "))


def ago(then: datetime, now: datetime) -> str:
    hours = round((now - then).total_seconds() / 3600)
    if hours < 1:
        return "minutes ago"
    return f"{counted(hours, 'hour') if hours < 24 else counted(round(hours / 24), 'day')} ago"


def judge(name: str, feeds: Sequence[Subscription], ttl: float, now: datetime) -> SourceHealth:
    """A source is healthy only if every one of its subscriptions was read, and lately."""
    active = [feed for feed in feeds if feed.active]
    several = len(active) > 1
    warnings = [f"{feed.title or feed.url}: {text}" if several else text for feed in active for text in feed.warnings]
    failing = [(feed, feed.cause) for feed in active if feed.cause]
    if not failing:
        return SourceHealth(name, _overdue(active, ttl, now), warnings=warnings)

    causes = ", ".join(dict.fromkeys(describe(cause, feed.error or "") for feed, cause in failing))
    if len(failing) < len(active):
        causes += f" ({len(failing)} of {len(active)})"
        last = min((feed.last_success_at for feed, _ in failing if feed.last_success_at), default=None)
    else:
        last = max((feed.last_success_at for feed in feeds if feed.last_success_at), default=None)
    errors = [
        f"{feed.url}: {feed.error}" + (f" ({_since(feed.last_success_at, now)})" if several else "")
        for feed, _ in failing
    ]
    if several and len(failing) == len(active) and len({feed.error for feed in active}) == 1:
        errors = [f"all {len(active)} addresses: {active[0].error}"]
    return SourceHealth(name, f"{causes}, {_since(last, now)}", errors, warnings)


def _since(last_success: datetime | None, now: datetime) -> str:
    return f"last success {ago(last_success, now)}" if last_success else "no success yet"


def _overdue(active: Sequence[Subscription], ttl: float, now: datetime) -> str | None:
    attempts = [feed.last_attempt_at for feed in active if feed.last_attempt_at]
    if not attempts:
        return "not polled yet"
    if now - min(attempts) > _UNPOLLED_AFTER + timedelta(seconds=ttl):
        return f"not polled, {_since(min(attempts), now)}"
    return None
