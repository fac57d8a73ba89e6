"""What assets are given: the open store, a listener for polls, and a hook that records a stage's failure."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import dagster as dg

from frontier_assets.digest.heartbeat import record_stage_failure
from frontier_assets.ingest.collect import PollSummary
from frontier_assets.settings import Settings
from frontier_assets.store.run import Run, writing

Store = dg.ResourceParam[Run]
OnPolled = Callable[[str, PollSummary], None]


class StoreResource(dg.ConfigurableResource[Run]):
    """The store, and the time at which the run began. It holds the writer lock, as Dagster's queue can be bypassed."""

    settings: dg.ResourceDependency[Settings]

    @contextmanager
    def yield_for_execution(self, context: dg.InitResourceContext) -> Iterator[Run]:
        def say_waiting(holder: str) -> None:
            if context.log:
                context.log.info(f"Waiting for the store, which is held by {holder}.")

        with writing(self.settings, on_wait=say_waiting) as run:
            yield run


def ignore_poll(name: str, outcome: PollSummary) -> None:
    """Only `frontier run` reports each poll as it ends."""


@dg.failure_hook(required_resource_keys={"store"})
def tell_the_digest(context: dg.HookContext) -> None:
    record_stage_failure(context.resources.store, context.op.name, context.op_exception)


def resources(store: Run | StoreResource, on_polled: OnPolled = ignore_poll) -> dict[str, object]:
    # No value passes between assets, and the default IO manager would leave a folder behind for every run.
    return {"store": store, "on_polled": on_polled, "io_manager": dg.mem_io_manager}
