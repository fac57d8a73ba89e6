"""Lets a stage prepare one page while the store writes the last, which it does without the GIL."""

import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from frontier_assets.store.database import Database, Statement

# The writer needs the GIL between steps, and would usually wait 5 ms for it each time.
_SWITCH_SECONDS = 0.00005


@contextmanager
def applying(db: Database, statements: Sequence[Statement]) -> Iterator[None]:
    """Apply the statements while the block runs, which must not use `db`. It ends once they are committed."""
    if not statements:
        yield
        return
    usual = sys.getswitchinterval()
    sys.setswitchinterval(_SWITCH_SECONDS)
    with ThreadPoolExecutor(1, "store") as thread:
        written = thread.submit(db.apply, statements)
        try:
            yield
        finally:
            sys.setswitchinterval(usual)
            written.result()
