"""A thread pool whose tasks make their calls to workers in batches.

A task that fetches a page, has it read and works on the result runs more code than a processor's caches hold. Here a
thread takes several tasks through each of those steps together, which costs a fifth less CPU. Each task is a greenlet,
so it is still written as one straight function. It must hold no lock while it calls a worker.
"""

import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import ParamSpec, TypeVar

from greenlet import getcurrent, greenlet

from frontier_assets.workers.pool import BATCH_BYTES, Call, shared_pool

P = ParamSpec("P")
T = TypeVar("T")

_SLOW_STEP_SECONDS = 0.1  # as for a site that is paced or far away; no call is then held back for another task


class _Task(greenlet):
    """Its class tells it from other libraries' greenlets."""


class BatchingExecutor(ThreadPoolExecutor):
    def __init__(self, threads: int, name: str) -> None:
        super().__init__(threads, name)
        self._unstarted: deque[Callable[[], None]] = deque()

    def submit(self, function: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> Future[T]:
        future: Future[T] = Future()
        self._unstarted.append(partial(_settle, future, partial(function, *args, **kwargs)))
        super().submit(self._work)
        return future

    def _work(self) -> None:
        """Finish the tasks that this thread has begun before it begins more."""
        paused: deque[_Task] = deque()
        while paused or self._unstarted:
            for task, call in _run_for_a_batch(_drain(paused) if paused else map(_Task, _drain(self._unstarted))):
                shared_pool.submit(call)
                paused.append(task)


def submit(call: Call) -> None:
    """Hand a call to the workers. In a task, this returns once the task's thread has handed over its whole batch."""
    if isinstance(task := getcurrent(), _Task) and task.parent is not None:
        task.parent.switch(call)
    else:
        shared_pool.submit(call)


def _run_for_a_batch(tasks: Iterator[_Task]) -> list[tuple[_Task, Call]]:
    """Run each task until it ends or calls a worker, and stop when the calls should wait no longer."""
    batch, size = [], 0
    for task in tasks:
        started = time.monotonic()
        if call := task.switch():
            batch.append((task, call))
            size += len(call.request)
        if size >= BATCH_BYTES or time.monotonic() - started > _SLOW_STEP_SECONDS:
            break
    return batch


def _drain(queue: deque[T]) -> Iterator[T]:
    """Other threads may be taking from it too."""
    with suppress(IndexError):
        while True:
            yield queue.popleft()


def _settle(future: Future[T], function: Callable[[], T]) -> None:
    if future.set_running_or_notify_cancel():
        try:
            future.set_result(function())
        except BaseException as error:
            future.set_exception(error)
