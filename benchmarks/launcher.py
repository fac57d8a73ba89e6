"""Runs a command, and prints the wall seconds, CPU seconds and peak bytes of it and every process that it starts.

A child's peak memory starts at its parent's size, so this parent imports little.
"""

import ctypes
import os
import resource
import subprocess
import sys
import threading
import time
from contextlib import suppress

import psutil

_PR_SET_CHILD_SUBREAPER = 36
_SAMPLE_EVERY = 0.02
_SAMPLES_BETWEEN_SEARCHES = 10  # a search for new processes reads the whole process table


def sample_memory(totals: list[int]) -> None:
    while True:
        processes = psutil.Process().children(recursive=True)
        for _ in range(_SAMPLES_BETWEEN_SEARCHES):
            time.sleep(_SAMPLE_EVERY)
            totals.append(sum(map(resident_bytes, processes)))


def resident_bytes(process: psutil.Process) -> int:
    try:
        return int(process.memory_info().rss)
    except psutil.Error:
        return 0


def main() -> None:
    if sys.platform == "linux":  # adopt orphans, since only a process that was waited for has its CPU counted
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    totals: list[int] = []
    started = time.perf_counter()
    command = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL)
    threading.Thread(target=sample_memory, args=(totals,), daemon=True).start()
    status = command.wait()
    wall = time.perf_counter() - started
    with suppress(ChildProcessError):
        while True:
            os.wait()
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    largest = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(wall, usage.ru_utime + usage.ru_stime, max([largest, *totals]))
    sys.exit(status)


if __name__ == "__main__":
    main()
