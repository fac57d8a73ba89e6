"""The bound on every item: time, memory, crashes, the run's deadline, and workers that never outlive their parent."""

import os
import re
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from operator import mul

import psutil
import pytest

from frontier_assets.model import Cause, SourceError
from frontier_assets.workers import WORKERS, Limit, LimitError, Supervision, batching, bounded, pool, supervised
from frontier_assets.workers.batching import BatchingExecutor
from frontier_assets.workers.pool import BATCH_BYTES

ENDLESS = (r"(a+)+$", "a" * 60 + "b")  # in C, holding the interpreter's lock


def hoard():
    held = []
    while True:
        held.append(b"x" * 5_000_000)
        time.sleep(0.005)


def refuse():
    raise SourceError(Cause.RATE_LIMITED, "slow down", status=429, retry_after=3)


def crash_and_count(path):
    with path.open("a") as file:
        file.write("x")
    os.abort()


def pid_within():
    return os.getpid(), bounded(os.getpid)()


def test_results_and_errors_come_back_from_reused_workers():
    assert bounded(int)("ff", base=16) == 255
    assert bounded(print)("a library's chatter") is None
    with pytest.raises(ValueError, match="invalid literal"):
        bounded(int)("ff")
    with pytest.raises(SourceError, match=r"^slow down$") as raised:
        bounded(refuse)()
    assert (raised.value.cause, raised.value.status, raised.value.retry_after) == (Cause.RATE_LIMITED, 429, 3)
    outer, inner = bounded(pid_within)()
    assert os.getpid() != outer == inner
    assert len({outer, *(bounded(os.getpid)() for _ in range(20))}) <= WORKERS


@pytest.mark.parametrize(
    ("function", "arguments", "limit", "reason"),
    [
        (re.match, ENDLESS, Limit(0.2), "takes more than 0.2 s"),
        (hoard, (), Limit(10, 150), "needs more than 150 MB"),
        (bytearray, (2**60,), Limit(10), "ran out of memory"),
        (os.abort, (), Limit(10), "crashed its reader"),
        (time.sleep, (600,), Limit(0.02), "crashed its reader"),
    ],
)
def test_a_call_past_its_limit_fails_alone(function, arguments, limit, reason):
    with ThreadPoolExecutor(8) as threads:
        costly = threads.submit(bounded(function, limit), *arguments)
        assert list(threads.map(bounded(abs), range(0, -50, -1))) == list(range(50))
        with pytest.raises(LimitError, match=reason):
            costly.result()
    assert sum("import serve" in " ".join(one.cmdline()) for one in psutil.Process().children()) <= WORKERS


def test_a_reply_that_could_not_be_taken_never_answers_another_call(monkeypatch):
    def no_room(pipe):
        raise MemoryError

    for _ in range(WORKERS):
        assert bounded(abs)(-1) == 1
        with monkeypatch.context() as patch:
            patch.setattr(pool, "receive", no_room)
            with pytest.raises(MemoryError):
                bounded(abs)(-2)
    assert [bounded(abs)(-number) for number in (3, 4)] == [3, 4]


def test_a_refused_input_is_not_tried_again(tmp_path):
    with supervised(Supervision()):
        for _ in range(2):
            with pytest.raises(LimitError, match="crashed"):
                bounded(crash_and_count)(tmp_path / "tries")
    assert (tmp_path / "tries").read_text() == "x"


def test_the_deadline_stops_a_call_and_is_not_held_against_its_input():
    checks = iter(range(3))

    def check_time():
        if next(checks, None) is None:
            raise SourceError(Cause.OUT_OF_TIME, "no time left")

    with supervised(supervision := Supervision(check_time)), pytest.raises(SourceError, match="no time left"):
        bounded(re.match, Limit(600))(*ENDLESS)
    assert not supervision.refused


def test_a_script_needs_no_main_guard_and_its_busy_worker_ends_when_it_is_killed(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "import os, time\nfrom frontier_assets.workers import FILE, bounded\n"
        "print(bounded(os.getpid)(), flush=True)\nbounded(time.sleep, FILE)(600)\n"
    )
    with subprocess.Popen([sys.executable, script], stdout=subprocess.PIPE) as parent:
        worker = psutil.Process(int(parent.stdout.readline()))
        parent.kill()
    assert has_ended(worker)


def has_ended(process, seconds=20):
    """Not `wait`, since a container may have nothing that reaps an orphan."""
    for _ in range(seconds * 20):
        try:
            if process.status() == psutil.STATUS_ZOMBIE:
                return True
        except psutil.NoSuchProcess:
            return True
        time.sleep(0.05)
    return False


def test_tasks_in_batches_each_get_their_own_results_and_errors():
    def task(number):
        doubled = bounded(mul)(number, 2)
        if number == 7:
            bounded(os.abort)()
        return bounded(int)("x" if number == 9 else str(doubled))

    with BatchingExecutor(3, "test") as threads:
        futures = [threads.submit(task, number) for number in range(200)]
    assert isinstance(futures[7].exception(), LimitError)
    assert isinstance(futures[9].exception(), ValueError)
    assert all(future.result() == 2 * number for number, future in enumerate(futures) if number not in {7, 9})


@pytest.mark.parametrize(
    ("slow_step", "size", "order"), [(600, 1, "aaabbb"), (-1, 1, "ababab"), (600, BATCH_BYTES, "ababab")]
)
def test_a_call_is_held_back_only_while_steps_are_quick_and_small(monkeypatch, slow_step, size, order):
    monkeypatch.setattr(batching, "_SLOW_STEP_SECONDS", slow_step)
    steps, all_submitted = [], threading.Event()

    def task():
        steps.append("a")
        bounded(len)(bytes(size))
        steps.append("b")

    with BatchingExecutor(1, "test") as thread:
        thread.submit(all_submitted.wait)
        for _ in range(3):
            thread.submit(task)
        all_submitted.set()
    assert "".join(steps) == order


@pytest.mark.parametrize(("expected_calls", "workers"), [(1, 1), (1000, WORKERS)])
def test_warming_up_starts_as_many_workers_as_the_calls_will_need(expected_calls, workers):
    program = f"""
import time, psutil
from frontier_assets.workers import bounded, warm_up
warm_up(["colorsys"], {expected_calls})
assert bounded(eval)("'colorsys' in __import__('sys').modules")
while len(psutil.Process().children()) < {workers}:
    time.sleep(0.01)
assert len(psutil.Process().children()) == {workers}
"""
    subprocess.run([sys.executable, "-c", program], check=True, timeout=60)
