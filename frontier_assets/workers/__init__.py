"""Runs a reader in a worker process, so that no input can take more than its limit or crash the run.

    notice = bounded(read_notice)(html, url)

The function, its arguments and its result are pickled, and the worker imports the function's module: keep that light.
The pools of `multiprocessing` and its wrappers do not serve: they limit neither a call's memory nor its CPU time, and
their workers start by running the user's main script again.
"""

import pickle
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib import import_module
from typing import Any, ParamSpec, TypeVar

from frontier_assets.model import Cause, SourceError, StoreError, sha256
from frontier_assets.workers import batching, process
from frontier_assets.workers.limits import ENTRY, FILE, PAGE, Limit, LimitError, Supervision
from frontier_assets.workers.pool import WORKERS, Call, shared_pool

__all__ = ["ENTRY", "FILE", "PAGE", "WORKERS", "Limit", "LimitError", "Supervision"]

P = ParamSpec("P")
T = TypeVar("T")
Item = TypeVar("Item")

_supervision = Supervision()


def bounded(function: Callable[P, T], limit: Limit = PAGE) -> Callable[P, T]:
    """`function`, run in a worker. It raises what the function raises, or LimitError. Any thread may call it."""

    def call(*args: P.args, **kwargs: P.kwargs) -> T:
        if process.is_worker:
            return function(*args, **kwargs)
        supervision, request = _supervision, _request(limit, function, args, kwargs)
        if supervision.refused and (reason := supervision.refused.get(sha256(request))):
            raise LimitError(reason)
        batching.submit(waiting := Call(request, limit, supervision))
        if isinstance(reply := waiting.outcome.get(), Exception):
            if isinstance(reply, LimitError):
                supervision.refused[sha256(request)] = str(reply)
            raise reply
        result: T
        result, raised = pickle.loads(reply)
        if raised:
            raise raised
        return result

    return call


def bounded_each(function: Callable[[Item], T], items: Sequence[Item], limit: Limit = ENTRY) -> Iterator[T | Exception]:
    """Each item's result, or its error. All go in one call; if that fails, each gets its own when asked for."""
    refused = _supervision.refused
    if len(items) > 1 and not (
        refused and any(sha256(_request(limit, function, (one,), {})) in refused for one in items)
    ):
        with suppress(Exception):
            yield from bounded(_map, limit)(function, items)
            return
    for item in items:
        try:
            yield bounded(function, limit)(item)
        except Exception as error:
            if is_machines_fault(error):
                raise
            yield error


def warm_up(modules: Sequence[str], expected_calls: int) -> None:
    """Have the workers start and import these readers now, on another core, for calls that are sure to come."""
    shared_pool.prepare(Call(_request(PAGE, _load, tuple(modules), {}), PAGE, _supervision), expected_calls)


def _load(*modules: str) -> None:
    for module in modules:
        import_module(module)


def _map(function: Callable[[Item], T], items: Sequence[Item]) -> list[T]:
    return list(map(function, items))


def _request(limit: Limit, function: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> bytes:
    return pickle.dumps((limit.seconds, function, args, kwargs))


def is_machines_fault(error: Exception) -> bool:
    """Such an error says nothing of the item that met it, which the next run must try again."""
    if isinstance(error, SourceError):
        return error.cause in {Cause.OUT_OF_TIME, Cause.INTERNAL}
    return isinstance(error, StoreError)


def reason_for(error: Exception) -> str:
    """Why an item failed, as words that complete "it …"."""
    return str(error) if isinstance(error, LimitError) else f"could not be read ({type(error).__name__}: {error})"


@contextmanager
def supervised(supervision: Supervision) -> Iterator[None]:
    """Apply it to every thread's calls. A process makes one run at a time."""
    global _supervision
    before, _supervision = _supervision, supervision
    try:
        yield
    finally:
        _supervision = before
