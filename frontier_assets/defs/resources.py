"""What assets are given besides their partition: the open store, and what the caller asked for."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date

import dagster as dg

from frontier_assets.ingest.collect import PollSummary
from frontier_assets.settings import Settings
from frontier_assets.store.run import Run, writing


@dataclass(frozen=True)
class Request:
    """What `frontier run` may ask for beyond a scheduled run."""

    digest_now: bool = False
    previews: bool = True  # for the UI
    since: date | None = None
    on_polled: Callable[[str, PollSummary], None] = lambda name, outcome: None


def resources(store: Run | dg.ResourceDefinition, request: Request) -> dict[str, object]:
    # No value passes between assets, and the default IO manager would leave a folder behind for every run.
    return {"store": store, "request": request, "io_manager": dg.mem_io_manager}


def store_resource(settings: Settings) -> dg.ResourceDefinition:
    """Holds the writer lock for a whole run, because Dagster's queue can be bypassed."""

    @dg.resource(description="The store, its writer lock and the time at which the run began.")
    def store(context: dg.InitResourceContext) -> Iterator[Run]:
        def say_waiting(holder: str) -> None:
            if context.log:
                context.log.info(f"Waiting for the store, which is held by {holder}.")

        with writing(settings, on_wait=say_waiting) as run:
            yield run

    return store
