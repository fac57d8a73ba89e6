"""Stages that add to the digest must never keep it from going. Their failures are told in it instead."""

import logging
from collections.abc import Callable, Mapping

from frontier_assets.model import Cause, StoreError
from frontier_assets.pipeline.run import Run
from frontier_assets.store import subscriptions
from frontier_assets.text.plain import shorten

PREFIX = "stage:"  # of their names in source_runs

log = logging.getLogger(__name__)


def survive(run: Run, name: str, stage: Callable[[], Mapping[str, int]]) -> Mapping[str, int | str]:
    """The stage's counts, or its `failure`. Its input stays queued, so the next run tries again."""
    try:
        return stage()
    except StoreError:
        raise
    except Exception as error:
        log.debug("A stage failed", exc_info=error)
        failure = shorten(run.settings.secrets.redact(f"{type(error).__name__}: {error}"), 300)
        run.db.apply([subscriptions.record_run(PREFIX + name, run.now, Cause.INTERNAL, failure, [])])
        return {"failure": failure}
