"""What every way of sending has in common."""

from abc import ABC, abstractmethod
from datetime import datetime, timedelta
from enum import Enum, auto

from msgspec import Struct

from frontier_assets.model import Cause, Message, SourceError, sha256
from frontier_assets.settings import Settings
from frontier_assets.text.plain import one_line


class OutgoingMessage(Struct, frozen=True):
    """A message with its sender and recipients, as a channel is given it. Equal ones make equal requests."""

    message: Message
    created_at: datetime
    sender: str
    to: tuple[str, ...]
    tried_at: datetime
    series: int  # see `outbox.Attempt`

    @property
    def subject(self) -> str:
        # Mail programs would decode "=?utf-8?…?=" in a source's title.
        return one_line(self.message.subject).replace("=?", "= ?")

    @property
    def reference(self) -> str:
        """Names the message at a provider, where another store's digest may have the same id."""
        digest = sha256(f"{self.created_at.isoformat()} {self.sender} {self.to} {self.message.html}")
        return f"{self.message.id[:60]}-{digest[:16]}"


class Receipt(Struct, frozen=True):
    where: str  # a file, or the provider's id
    problem: str | None = None  # it went, but not to everyone


def media_type(file_name: str) -> str:
    return "text/calendar" if file_name.endswith(".ics") else "text/html"


class SendStatus(Enum):
    """What can be said of a send of unknown outcome, short of a receipt."""

    NOT_SENT = auto()
    REPEATABLE = auto()  # the provider delivers the same request only once, so sending it again is the way to ask
    TOO_SOON = auto()
    CANNOT_TELL = auto()


class SendError(SourceError):
    """A send failed. Unless `in_doubt`, it is certain that nothing went."""

    def __init__(self, cause: Cause, detail: str, *, in_doubt: bool = False, retry_after: float | None = None):
        super().__init__(cause, detail, retry_after=retry_after)
        self.in_doubt = in_doubt
        self.least_backoff = timedelta()  # holds back the sensor, but not a run by hand


class Channel(ABC):
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.timeout = settings.email.timeout or settings.http.timeout

    @abstractmethod
    def send(self, outgoing: OutgoingMessage) -> Receipt:
        """Hand the message over, or raise SendError."""

    @abstractmethod
    def check(self) -> str:
        """Try the credentials without sending. Say what was found, or raise SendError."""

    def trace(self, outgoing: OutgoingMessage, now: datetime) -> Receipt | SendStatus:
        """Find out what became of a message, without sending it."""
        return SendStatus.CANNOT_TELL

    def expand(self, configured: str) -> str:
        try:
            return self.settings.secrets.expand(configured)
        except SourceError as error:
            raise SendError(error.cause, str(error)) from None

    def secret(self, name: str) -> str:
        if not (value := self.settings.secrets.get(name)):
            raise SendError(Cause.NEEDS_SECRET, f"needs {name}, in the environment or in .env")
        if not (value.isascii() and value.isprintable()):
            raise SendError(Cause.NEEDS_SECRET, f"{name} holds a line break or a character outside ASCII")
        return value
