"""The asset `raw/<source>` for each source. They are one step, so that sources are polled side by side."""

from collections import Counter
from collections.abc import Iterator
from datetime import date
from typing import TypeVar, cast

import dagster as dg
from pydantic import Field

from frontier_assets.defs.metadata import ROW_COUNT, count_rows, covers_today, is_for_ui, show, verbatim
from frontier_assets.defs.resources import OnPolled, Store, tell_the_digest
from frontier_assets.ingest.addresses import addresses_of
from frontier_assets.ingest.collect import PollSummary, collect
from frontier_assets.ingest.history import queue_walks, walks_back_to
from frontier_assets.ingest.sql.staging import count_new
from frontier_assets.settings import Settings, Source
from frontier_assets.settings.feeds import FeedSource
from frontier_assets.settings.research import ArxivSource
from frontier_assets.store.days import DatedRows
from frontier_assets.store.run import Run

_Definition = TypeVar("_Definition", bound=dg.AssetsDefinition)
_ITEMS = DatedRows("items", "first_seen", group="source")
_FAILED_POLLS = DatedRows("source_runs", "run_at", group="source", where="NOT ok")


class RawConfig(dg.Config):
    since: str | None = Field(default=None, description="Also fetch history back to this day, as YYYY-MM-DD.")


def raw_key(source: str) -> dg.AssetKey:
    return dg.AssetKey(["raw", source])


def ascii_key(source: str) -> dg.AssetKey:
    """Dagster names a step's inputs and outputs after their keys, and allows only ASCII in those names."""
    return raw_key(source if source.isascii() else f"xn--{source.encode('punycode').decode()}")


def with_source_names(definition: _Definition, settings: Settings) -> _Definition:
    """Once a step has its ASCII names, each Chinese source can have its own name as its key."""
    keys = {ascii_key(name): raw_key(name) for name in settings.sources if not name.isascii()}
    return cast(_Definition, definition.with_attributes(asset_key_replacements=keys)) if keys else definition


def build_raw(settings: Settings) -> dg.AssetsDefinition:
    specs = [
        dg.AssetSpec(
            ascii_key(name),
            description=f"{name} is read from:\n\n{verbatim(settings.secrets.redact(_addresses(source, settings)))}",
            group_name="sources",
            kinds={source.kind},
            skippable=True,
        )
        for name, source in settings.sources.items()
    ]

    @dg.multi_asset(
        specs=specs, can_subset=True, backfill_policy=dg.BackfillPolicy.single_run(), hooks={tell_the_digest}
    )
    def raw(
        context: dg.AssetExecutionContext, config: RawConfig, store: Store, on_polled: dg.ResourceParam[OnPolled]
    ) -> Iterator[dg.MaterializeResult[None]]:
        selected = context.selected_asset_keys
        names = [name for name in settings.sources if raw_key(name) in selected]
        since = date.fromisoformat(config.since) if config.since else None
        # The past cannot be observed again.
        outcomes = collect(store, names, since, on_polled) if covers_today(context, store) else {}
        if is_for_ui(context):
            if since:  # `frontier run` reads the boards' history itself, once it has let go of the lock
                queue_walks(store, walks_back_to(store, names, since))
            _show_days(context, store, names, outcomes)
        # A failed source materializes too, or Dagster would skip all that follows. Its check fails instead.
        for name in names:
            yield dg.MaterializeResult(asset_key=raw_key(name))

    return raw


def _show_days(context: dg.AssetExecutionContext, run: Run, names: list[str], outcomes: dict[str, PollSummary]) -> None:
    items, failed = count_rows(context, run, _ITEMS), count_rows(context, run, _FAILED_POLLS)
    new = count_new(run) if outcomes else Counter()
    for name in names:
        key = raw_key(name)
        context.add_asset_metadata({ROW_COUNT: 0}, key)
        for day in items.keys() | failed.keys():
            if items[day][name] or failed[day][name]:
                show(context, day, {ROW_COUNT: items[day][name], "failed polls": failed[day][name] or None}, key)
        if outcome := outcomes.get(name):
            poll = {"addresses polled": len(outcome.results), "entries": outcome.entries, "error": outcome.errors}
            show(
                context, run.today, {ROW_COUNT: items[run.today][name] + new[name], "new items": new[name], **poll}, key
            )


def _addresses(source: Source, settings: Settings) -> str:
    """An OPML file is named and not read, so that the definitions load without it."""
    match source:
        case FeedSource(opml=opml) if opml:
            places = [*source.addresses, str(opml)]
        case ArxivSource():
            places = [f"https://arxiv.org/list/{category}" for category in settings.arxiv.categories]
        case _:
            places = addresses_of(source)
    return "\n".join(places)
