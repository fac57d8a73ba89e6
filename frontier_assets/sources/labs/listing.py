"""What GitHub and the model hubs have in common: typed lists in linked pages, and entries for `tiers.releases`."""

from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Any, TypeVar

import msgspec

from frontier_assets.model import Cause, Entry, ItemKind, ReleaseDetails, ReleaseEvent, SourceError
from frontier_assets.net.fetcher import Fetcher, Reply
from frontier_assets.net.network import origin

T = TypeVar("T")
Moment = Annotated[datetime, msgspec.Meta(tz=True)]


@dataclass(frozen=True)
class Project:
    """A repository or a model."""

    hub: str
    org: str
    name: str

    def __str__(self) -> str:
        return f"{self.org}/{self.name}"

    def entry(self, event: ReleaseEvent, ref: str | None = None, **fields: Any) -> Entry:
        """`ref` tells apart events of one kind in one project, as a tag does."""
        details = ReleaseDetails(event, self.hub, self.org, self.name, ref or self.name)
        return Entry(kind=ItemKind.RELEASE, details=details.as_json(), **fields)


def read_as(shape: type[T], reply: Reply) -> T:
    try:
        return msgspec.convert(reply.json(), shape, strict=False)
    except msgspec.ValidationError as error:
        raise SourceError(Cause.RESTRUCTURED, f"the reply has an unknown shape: {error}") from None


def next_page(fetcher: Fetcher, reply: Reply) -> str | None:
    """The token goes with every page, so a link that leaves the service is not followed."""
    url = fetcher.network.unmirrored(reply.next_page, reply.url) if reply.next_page else None
    if url and origin(url) != origin(reply.url):
        raise SourceError(Cause.REFUSED_ADDRESS, f"the next page is on another site, {origin(url)}")
    return url
