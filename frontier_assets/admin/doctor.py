"""Polls sources as a first run would. It stores nothing, and leaves their quotas to the next run."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import partial
from itertools import count
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from frontier_assets.enrich.stage import llm_extractor
from frontier_assets.ingest.polling import poll_all
from frontier_assets.model import Cause, Entry, PollResult, SourceError
from frontier_assets.net.fetcher import Fetcher
from frontier_assets.net.network import Network
from frontier_assets.settings import Settings
from frontier_assets.sources.labs.github_api import Api
from frontier_assets.sources.poll import Poll
from frontier_assets.store.connect import empty_store
from frontier_assets.store.run import Run

_ENTRIES_SHOWN = 3
_PROXY = "Set sources.{name}.proxy to a proxy that the site accepts, or map its origin in http.mirrors."
_REPORT = "Run `frontier doctor {name} --save DIR` and attach the saved replies to a bug report."
_ADVICE = {
    Cause.BLOCKED: f"The site refuses this machine. {_PROXY}",
    Cause.UNREACHABLE: f"Check the address and this machine's network. {_PROXY}",
    Cause.CERTIFICATE: "If a browser accepts the site, save the issuer's certificate from there and name the file in "
    "sources.{name}.ca_file. A certificate that has expired, or is for another name, only the site can mend.",
    Cause.CIPHERS: "Set sources.{name}.older_ciphers: true. It still needs TLS 1.2 and a good certificate.",
    Cause.BAD_TOKEN: "Put a new token under that name in .env. GitHub and the model hubs also work with none.",
    Cause.IN_USE: "Stop the other program or delete its webhook, or make a bot for this alone with @BotFather.",
    Cause.NEEDS_BROWSER: "Pages that a script draws need the extra `browser` and a Chromium: see docs/browser.md.",
    Cause.TIMEOUT: f"Raise sources.{{name}}.timeout. {_PROXY}",
    Cause.MOVED: "Find the new address in a browser, and change it under sources.{name}. The gap is caught up.",
    Cause.RESTRUCTURED: "The page is not as expected. If it has moved, change the address; if not, set `selectors`.",
    Cause.EMPTY: "Open the address in a browser. If a script draws the page, set sources.{name}.browser: true for "
    "notices, and otherwise use the address that the script fetches.",
    Cause.NOT_A_FEED: "`frontier add SITE` looks for the site's feed. If it has none, use `kind: recipe`.",
    Cause.EXTRACTION: "Compare sources.{name}.extract with the page; `--save DIR` keeps the page as it was served.",
    Cause.RATE_LIMITED: "Raise sources.{name}.delay or sources.{name}.ttl, or give the service a token in .env.",
    Cause.REFUSED_ADDRESS: "If the host is private and you trust it, list it in http.allow_hosts.",
    Cause.NEEDS_SECRET: "Set it in .env or the environment.",
    Cause.OUT_OF_TIME: "Raise http.run_deadline, or lower http.delay.",
    Cause.HTTP_ERROR: "The server has a fault of its own. Try again later.",
    Cause.TRUNCATED: f"Try again, or raise sources.{{name}}.retries. {_PROXY}",
    Cause.MALFORMED: f"If it is your own file, save it as the message says. If not, try again later. {_REPORT}",
    Cause.TOO_LARGE: "Use an address that returns less; the limits are far above ordinary use.",
}


class AddressResult(Struct):
    """What one of a source's addresses gave."""

    count: int = 0
    first: list[Entry] = []
    error: SourceError | None = None
    remarks: list[str] = []
    spared: str | None = None  # why it was not read

    def add(self, reading: PollResult) -> None:
        self.count += len(reading.entries)
        self.first = [*self.first, *reading.entries][:_ENTRIES_SHOWN]
        self.error = self.error or reading.error
        self.remarks += [*reading.warnings, *(reading.conformance_notes or ())]


Results = dict[str, AddressResult]  # by address


def try_sources(
    settings: Settings, names: list[str], save: Path | None, *, spare_quotas: bool
) -> Iterator[tuple[str, Results]]:
    """Each source's name and results, as it finishes. Replies are written under `save`, if given."""
    now, numbers = datetime.now(UTC), count(1)
    results: dict[str, Results] = {name: {} for name in names}

    def keep(folder: Path, url: str, status: int, body: bytes) -> None:
        label = re.sub(r"\W+", "-", settings.secrets.redact(url).partition("://")[2])[:60]
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"{next(numbers):03}-{status}-{label}").write_bytes(settings.secrets.scrub_bytes(body))

    with Network(settings) as network, empty_store() as db, llm_extractor(Run(settings, db, now)) as extract:
        polls = []
        for name in names:
            on_reply = partial(keep, save / name) if save else None
            fetcher = replace(Fetcher.of(network, settings.sources[name]), retries=0, on_reply=on_reply)
            poll = Poll(name=name, settings=settings, fetcher=fetcher, now=now, extract=extract)
            if spare_quotas and (result := _without_reading(poll)):
                yield name, {name: result}
            else:
                polls.append(poll)
        for poll, reading in poll_all(network, polls):
            if reading:
                results[poll.name].setdefault(reading.url, AddressResult()).add(reading)
            else:
                yield poll.name, results[poll.name]


def _without_reading(poll: Poll) -> AddressResult | None:
    """The result for a source whose quota a poll would use up before the next run. None if it can be polled."""
    source = poll.settings.sources[poll.name]
    try:
        if source.kind == "github" and not Api(poll).has_requests_to_spare():
            return AddressResult(spared="GitHub answers, but its hourly limit is left for the next run")
        if source.ttl:
            poll.settings.secrets.expand(source.model_dump_json())
            return AddressResult(spared="it has a ttl, so its request is left for the next run")
    except SourceError as error:
        return AddressResult(error=error)
    return None


def advice(cause: Cause, source: str) -> str:
    """The setting that is most likely to mend this kind of failure."""
    return _ADVICE.get(cause, _REPORT).format(name=source)
