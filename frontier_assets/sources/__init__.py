"""One module per source kind, from the network to readings. Nothing here touches the store.

A kind's module has one entry point: `collect(source, poll) -> Iterable[Reading]`.
"""

from collections.abc import Iterable
from importlib import import_module

from frontier_assets.model import Reading
from frontier_assets.settings import Source
from frontier_assets.sources.poll import Poll

_SHARED_MODULES = {"cac": "notices", "tc260": "notices", "miit": "notices"}


def collect(source: Source, poll: Poll) -> Iterable[Reading]:
    # Imported on use, so that a run pays only for the parsers of the kinds it polls.
    module = import_module(f"{__name__}.{_SHARED_MODULES.get(source.kind, source.kind)}")
    readings: Iterable[Reading] = module.collect(source, poll)
    return readings
