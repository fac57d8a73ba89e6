"""Where messages go: the `email`, `telegram` and `digest` sections. Also the source kind `telegram`."""

import datetime
import re
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, PositiveFloat, model_validator

from frontier_assets.model import Category
from frontier_assets.settings.base import AnyCase, BaseSource, CategoryName, Many, Section, Tls, Url, as_list

_MAILBOX = r"[A-Za-z0-9.!#$%&'*+/=?^_`{|}~-]+@[\w-]+(?:\.[\w-]+)*"
_ADDRESS = re.compile(rf'(?:"(?P<quoted>[^"\\]*)"|(?P<name>[^"<>@\\]*?)) *<(?P<inner>{_MAILBOX})>|(?P<bare>{_MAILBOX})')
_LOOPBACK = re.compile(r"localhost|::1|127(\.\d+){3}")
_IMPLICIT_TLS_PORT = 465


def _clock_time(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    if not (match := re.fullmatch(r"(\d{1,2})[:：](\d\d)(?::00)?", value.strip())):
        raise ValueError('write hours and minutes on the 24-hour clock, such as "07:30"')
    return datetime.time(int(match[1]), int(match[2]))


def _address(text: str) -> str:
    """One spelling of an address, which every provider reads the same way."""
    if not text.isprintable() or not (match := _ADDRESS.fullmatch(text)):
        raise ValueError(f"{text!r} is not an address; write name@example.org or Name <name@example.org>")
    user, _, domain = (match["inner"] or match["bare"]).partition("@")
    mailbox = f"{user}@{domain.encode('idna').decode()}"
    name = match["quoted"] or match["name"]
    if not name:
        return mailbox
    return f"{name} <{mailbox}>" if re.fullmatch(r"[\w -]+", name) else f'"{name}" <{mailbox}>'


def _split_addresses(value: Any) -> Any:
    values = as_list(value)
    if not all(isinstance(one, str) for one in values):
        return value
    parts = (part.strip() for one in values for part in re.findall(r'(?:"[^"]*"|[^,;，；、])+', one))
    return [part for part in parts if part]


Address = Annotated[str, AfterValidator(_address)]


class Digest(Section):
    time: Annotated[datetime.time, BeforeValidator(_clock_time)] = datetime.time(7, 30)
    ping_url: Url | None = None


class Email(Tls):
    via: Annotated[Literal["file", "postmark", "resend", "smtp"], AnyCase] = "file"
    sender: Address = Field(default="frontier@example.org", alias="from")
    to: Annotated[Many[Address], BeforeValidator(_split_addresses)] = ("analyst@example.org",)
    timeout: PositiveFloat | None = None
    api_url: Url | None = None
    host: str | None = None
    port: int = Field(default=587, gt=0, lt=65536)
    username: str | None = None
    tls: Annotated[Literal["starttls", "implicit", "none"] | None, AnyCase] = None

    @model_validator(mode="after")
    def _usable(self) -> Self:
        if not self.to:
            raise ValueError("`to` needs at least one address")
        if self.via == "smtp" and not self.host:
            raise ValueError("`via: smtp` needs `host`, the mail server's name")
        if self.tls == "none" and not _LOOPBACK.fullmatch(self.host or ""):
            raise ValueError("`tls: none` is only for a mail server on this machine, such as `host: localhost`")
        return self

    @property
    def encryption(self) -> str:
        return self.tls or ("implicit" if self.port == _IMPLICIT_TLS_PORT else "starttls")


class Telegram(Section):
    chat_id: str = Field(min_length=1, coerce_numbers_to_str=True)
    api_url: Url = "https://api.telegram.org"


class TelegramSource(BaseSource):
    """Captures the links that are sent to the bot in the chat that `Telegram` names."""

    kind: Literal["telegram"]
    category: CategoryName = Category.DISCOURSE
    url: ClassVar[str] = "Telegram"  # names its one subscription
