"""What a source is handed for one poll, with the scheduling and conditional requests that all kinds share."""

import logging
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from datetime import date, datetime, timedelta
from itertools import islice

from msgspec import Struct, field
from msgspec.structs import replace

from frontier_assets.model import Cause, Json, PollResult, SourceError, Subscription, Validators, sha256
from frontier_assets.net.fetcher import Fetcher, Reply
from frontier_assets.net.network import Allowance, allowance
from frontier_assets.settings import Settings
from frontier_assets.sources.spool import Spool
from frontier_assets.workers import LimitError

# A stored retry time further off than this was set by a clock that was ahead, and is ignored.
LONGEST_RETRY_AFTER = timedelta(hours=24)
_THREADS_A_SOURCE = 64
_READ_AHEAD = 256

log = logging.getLogger(__name__)


class Poll(Struct, frozen=True, kw_only=True):
    """One poll of one source."""

    name: str
    settings: Settings
    fetcher: Fetcher
    now: datetime
    stored: Mapping[str, Subscription] = {}  # by the SHA-256 of the address
    since: date | None = None  # fill the archive back to this day, without mailing it
    extract: Callable[[str, Json], list[Json]] | None = None  # the language model: text and a schema to records
    listed: set[str] = set()  # every address asked about; the rest have left the config
    downloads: Spool = field(default_factory=Spool)  # the bytes of entries' originals, unless the store has them
    trust_validators_for: timedelta = timedelta(days=7)  # some servers answer 304 for ever

    def subscription(self, url: str) -> Subscription:
        self.listed.add(url)
        return replace(self.stored.get(sha256(url), Subscription(url=url)), url=url)

    def due(self, urls: Iterable[str]) -> list[Subscription]:
        """The subscriptions that neither `ttl` nor a server's Retry-After holds back."""
        ttl = timedelta(seconds=0 if self.since else self.settings.sources[self.name].ttl)
        return [
            subscription
            for subscription in map(self.subscription, dict.fromkeys(urls))
            if not (subscription.retry_at and timedelta(0) < subscription.retry_at - self.now <= LONGEST_RETRY_AFTER)
            and not (subscription.last_attempt_at and timedelta(0) <= self.now - subscription.last_attempt_at < ttl)
        ]

    def each(self, urls: Iterable[str], read: Callable[[Subscription], PollResult]) -> Iterator[PollResult]:
        """Read the due subscriptions concurrently. Each fails alone. Results are in order, except for large ones."""

        def guarded(subscription: Subscription, own: Allowance) -> PollResult:
            allowance.set(own)
            try:
                return read(subscription)
            except Exception as error:
                return PollResult(url=subscription.url, error=as_source_error(error))

        due = iter(self.due(urls))
        begun: dict[Future[PollResult], Allowance] = {}
        with ThreadPoolExecutor(_THREADS_A_SOURCE, thread_name_prefix=self.name) as pool:
            while True:
                for subscription in islice(due, _READ_AHEAD - len(begun)):
                    own = Allowance()
                    begun[pool.submit(guarded, subscription, own)] = own
                if not begun:
                    return
                ready = _next_ready(begun)
                yield ready.result()
                self.fetcher.network.free_room(begun.pop(ready))

    def fetch(self, subscription: Subscription, headers: Mapping[str, str] | None = None) -> Reply:
        """A conditional GET of the subscription's own address. Put `reply.validators` in the result."""
        held = self.trusted(subscription.validators)
        return self.fetcher.get(subscription.url, configured=True, headers=headers, validators=held)

    def trusted(self, held: Validators | None) -> Validators:
        """The validators to send: those held, or now and then only the hash of the last body."""
        if held and held.fetched_in_full_at and abs(self.now - held.fetched_in_full_at) < self.trust_validators_for:
            return held
        return Validators(body_hash=held.body_hash if held else None, fetched_in_full_at=self.now)


def _next_ready(begun: Mapping[Future[PollResult], Allowance]) -> Future[PollResult]:
    """The first poll once it is done, or a finished one that holds memory for which the first may be waiting."""
    first = next(iter(begun))
    while not first.done():
        unfinished = {future for future in begun if not future.done()}
        if large := next((future for future, own in begun.items() if own.granted and future not in unfinished), None):
            return large
        if first in unfinished:
            wait(unfinished, return_when=FIRST_COMPLETED)
    return first


def as_source_error(error: Exception) -> SourceError:
    """Name a failure. A bug in one reader must blind one source, visibly, and not stop the run."""
    if isinstance(error, LimitError):
        return SourceError(error.cause, f"it {error}")
    if isinstance(error, SourceError):
        return error.without_traceback()
    log.debug("A source's reader failed", exc_info=error)
    return SourceError(Cause.INTERNAL, f"{type(error).__name__}: {error}")
