"""The channels by name. A provider's library is imported only when it is used."""

from pkgutil import resolve_name

from frontier_assets.delivery.channel import Channel
from frontier_assets.settings import Settings

_CLASSES = {
    "file": "files:FileChannel",
    "postmark": "postmark:Postmark",
    "resend": "resend:Resend",
    "smtp": "smtp:Smtp",
    "telegram": "telegram:Telegram",
}


def channel(via: str, settings: Settings) -> Channel:
    opened: Channel = resolve_name(f"{__package__}.{_CLASSES[via]}")(settings)
    return opened
