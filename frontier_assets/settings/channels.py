"""Where messages go: the `email`, `telegram` and `digest` sections."""

import datetime
import re
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from frontier_assets.settings.base import AnyCase, Section, Url, Words


def _clock_time(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    if not (match := re.fullmatch(r"(\d{1,2})[:：](\d\d)(?::00)?", value.strip())):
        raise ValueError('write hours and minutes on the 24-hour clock, such as "07:30"')
    return datetime.time(int(match[1]), int(match[2]))


class Digest(Section):
    time: Annotated[datetime.time, BeforeValidator(_clock_time)] = datetime.time(7, 30)
    ping_url: Url | None = None


class Email(Section):
    via: Annotated[Literal["file", "postmark", "resend", "smtp"], AnyCase] = "file"
    sender: str = Field(default="frontier@example.org", alias="from")
    to: Words = ("analyst@example.org",)
    api_url: Url | None = None


class Telegram(Section):
    chat_id: str
