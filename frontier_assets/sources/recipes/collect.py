"""The source kind `recipe`: one address, and a description of how to get items out of it."""

from collections.abc import Collection, Iterator
from datetime import datetime
from functools import partial
from typing import Self

from msgspec import Struct, convert, to_builtins
from msgspec.structs import replace

from frontier_assets.model import Cause, Json, Novelty, PollResult, SourceError, Subscription, sha256
from frontier_assets.net.fetcher import Reply
from frontier_assets.settings import templates
from frontier_assets.settings.recipes import ROLES, Calendar, Css, JsonRecords, LlmSchema, RecipeSource
from frontier_assets.settings.secrets import PLACEHOLDER
from frontier_assets.sources.feeds.collect import feed_in
from frontier_assets.sources.feeds.identity import FeedMemory
from frontier_assets.sources.feeds.parse import Feed, FeedEntry
from frontier_assets.sources.poll import Poll, as_source_error
from frontier_assets.sources.recipes import records
from frontier_assets.sources.recipes.entries import entries_from
from frontier_assets.text.decode import decode
from frontier_assets.text.markdown import to_markdown
from frontier_assets.workers import bounded

_POLLS_REMEMBERED = 10
_FAILURES_WORTH_A_WARNING = 3


class _RecipeMemory(Struct, frozen=True):
    """What is kept between polls, to warn when the page no longer fits the recipe."""

    recipe: str = ""  # a hash of the settings that decide an item's identity
    matched: Collection[str] = ()  # the fields that have ever matched under those settings
    missing: Collection[str] = ()  # the fields that matched nothing in the last page read
    feed: FeedMemory | None = None  # when the reply is a feed
    failures: Collection[bool] = ()  # of the last polls, oldest first

    def updated(self, recipe: str, matched: Collection[str], missing: Collection[str]) -> Self:
        kept = self if recipe == self.recipe else replace(self, recipe=recipe, matched=(), feed=None)
        return replace(kept, matched=sorted({*kept.matched, *matched}), missing=sorted(missing))

    @property
    def warnings(self) -> list[str]:
        warnings = [
            f"field {name} {'has stopped matching' if name in self.matched else 'matches nothing'}"
            for name in self.missing
        ]
        if (failed := sum(self.failures)) >= _FAILURES_WORTH_A_WARNING:
            warnings.append(f"error rate is up: {failed} of the last {len(self.failures)} polls failed")
        return warnings


def collect(source: RecipeSource, poll: Poll) -> Iterator[PollResult]:
    return poll.each([source.url], partial(_poll, source, poll))


def _poll(source: RecipeSource, poll: Poll, subscription: Subscription) -> PollResult:
    memory = convert(subscription.state, _RecipeMemory)
    try:
        result, memory = _read(source, poll, subscription, memory)
    except SourceError as error:
        result = PollResult(url=source.url, error=as_source_error(error))
    memory = replace(memory, failures=[*memory.failures, bool(result.error)][-_POLLS_REMEMBERED:])
    stalled = memory.feed.stall_warnings(poll.now) if memory.feed else []
    return replace(result, state=to_builtins(memory), warnings=[*memory.warnings, *stalled])


def _read(
    source: RecipeSource, poll: Poll, subscription: Subscription, before: _RecipeMemory
) -> tuple[PollResult, _RecipeMemory]:
    # A calendar is read even if it is unchanged, because further events have come within `window_days`.
    reply = poll.fetch(replace(subscription, validators=None) if source.extract.kind == "ical" else subscription)
    if reply.unchanged:
        return PollResult(url=source.url, unchanged=True, validators=reply.validators), before
    if not reply.body.strip():
        raise SourceError(Cause.EMPTY, "the reply is empty")
    page_url = _public_address(source, reply)
    feed = _whole_feed(source, poll, reply) if source.extract.kind == "feed" else None
    found = list(map(_feed_record, feed.entries)) if feed else _records(source, poll, reply, page_url)
    recipe = sha256(source.model_dump_json(include={"extract": True, "link": True, "dedupe": {"key"}}))
    matched = {name for name in source.named_fields if any(records.as_text(record.get(name)) for record in found)}
    memory = before.updated(recipe, matched, set(source.named_fields) - matched if found else ())
    _require_identity(source, memory)
    # The address may have been read before by another recipe, or by another kind of source.
    edited = before.recipe != recipe and bool(subscription.state and subscription.first_read_at)
    entries, left_out = entries_from(found, source, page_url, edited=edited)
    if edited:  # items that only the edited recipe finds are old ones, and no news
        entries = [replace(entry, novelty=Novelty.BACKLOG) for entry in entries]
    incidents = left_out
    if feed:
        last = memory.feed or FeedMemory()
        incidents = [*feed.left_out, *left_out, *last.gap_incidents(entries)]
        memory = replace(memory, feed=last.updated(entries, (), poll.now))
    return PollResult(url=source.url, entries=entries, validators=reply.validators, incidents=incidents), memory


def _public_address(source: RecipeSource, reply: Reply) -> str:
    """Where relative links start, and where an item with no link points: never an address with a secret in it."""
    if not PLACEHOLDER.search(source.url):
        return reply.url.partition("#")[0]
    return "" if source.url.startswith("${") else source.url.partition("?")[0].partition("${")[0]


def _require_identity(source: RecipeSource, memory: _RecipeMemory) -> None:
    """Without the fields that identify them, every row would be stored again as a new item."""
    in_key = templates.fields_in(source.key)
    identifying = {*ROLES["id"], *ROLES["title"], *ROLES["url"], *in_key, *templates.fields_in(source.link or "")}
    if lost := [name for name in memory.missing if name in memory.matched and name in identifying]:
        raise SourceError(Cause.EXTRACTION, f"field {', '.join(lost)} has stopped matching")
    if memory.missing and not memory.matched:
        raise SourceError(Cause.EXTRACTION, f"no field matches: {', '.join(memory.missing)}")


def _records(source: RecipeSource, poll: Poll, reply: Reply, page_url: str) -> list[Json]:
    extract = source.extract
    if isinstance(extract, JsonRecords):
        return bounded(records.json_records)(reply.json(), extract)
    text = poll.settings.secrets.scrub(decode(reply.body))
    if not source.lists_items and records.is_html(text):
        bounded(records.check_page)(text)
    match extract:
        case Css():
            return bounded(records.css_records)(text, extract, page_url)
        case Calendar():
            return bounded(records.event_records)(text, poll.now, extract.window_days, source.timezone)
        case LlmSchema():
            page = bounded(to_markdown)(text, page_url) if records.is_html(text) else text
            return _model_records(poll, page, extract.record)
    record = bounded(records.article_record if extract.kind == "readability" else records.whole_record)(text)
    return [record | {"url": page_url}]


def _model_records(poll: Poll, page: str, schema: Json) -> list[Json]:
    if not poll.extract:
        raise SourceError(Cause.EXTRACTION, "llm_schema needs the language model, which this command does not use")
    if not (found := poll.extract(page, schema)):
        raise SourceError(Cause.EXTRACTION, "the language model found no records")
    return found


def _whole_feed(source: RecipeSource, poll: Poll, reply: Reply) -> Feed[datetime]:
    feed = feed_in(reply, source.url, poll.settings.secrets, source.timezone)
    if feed.cut_off:
        raise SourceError(Cause.TRUNCATED, "the feed was cut off")
    return feed


def _feed_record(entry: FeedEntry[datetime]) -> Json:
    return {
        "id": entry.id,
        "title": entry.title,
        "url": entry.link,
        "date": str(entry.published or entry.updated or ""),
        "updated": str(entry.updated or ""),
        "author": entry.author,
        "summary": entry.summary and f"<div>{entry.summary}</div>",
        "content": entry.content and f"<div>{entry.content}</div>",
        "categories": entry.categories,
    }
