"""The source kind `capture`: links that the analyst pasted into a file. They are never fetched."""

from collections.abc import Iterator
from pathlib import Path

from frontier_assets.model import (
    CaptureDetails,
    Cause,
    Entry,
    InputError,
    ItemKind,
    Novelty,
    PollResult,
    SourceError,
    Subscription,
    Validators,
    sha256,
)
from frontier_assets.settings.feeds import CaptureSource
from frontier_assets.settings.load import read_user_file
from frontier_assets.sources.capture.parse import Capture, read_captures
from frontier_assets.sources.poll import Poll
from frontier_assets.text.markdown import text_as_html
from frontier_assets.workers import bounded


def collect(source: CaptureSource, poll: Poll) -> Iterator[PollResult]:
    return poll.each([str(source.file)], _read)


def _read(subscription: Subscription) -> PollResult:
    file, held = Path(subscription.url), subscription.validators
    if not held and not file.exists():
        return PollResult(url=subscription.url, warnings=[f"there is no {file.name} yet"])
    try:
        text = read_user_file(file)
    except InputError as error:
        raise SourceError(Cause.MALFORMED if file.exists() else Cause.MOVED, str(error)) from None
    validators = Validators(body_hash=sha256(text))
    if validators == held:
        return PollResult(url=subscription.url, unchanged=True)
    captures = bounded(read_captures)(text)
    return PollResult(url=subscription.url, entries=list(map(as_entry, captures)), validators=validators)


def as_entry(capture: Capture) -> Entry:
    return Entry(
        kind=ItemKind.CAPTURE,
        key=capture.key,
        title=capture.title,
        url=capture.url,
        content=text_as_html(capture.note),
        markup="html",
        details=CaptureDetails(capture.publisher).as_json(),
        novelty=Novelty.ALWAYS,
    )
