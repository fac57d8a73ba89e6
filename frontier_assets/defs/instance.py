"""The Dagster instance of `frontier run` and `frontier check`, whose history nobody could read.

An ephemeral instance loads SQLAlchemy and Alembic, builds two databases and writes every event to them. That takes a
quarter of a short run, and no setting spares it. So the few things that a run asks of its instance are answered here.
If a later Dagster asks for more, an ephemeral instance is made to answer.
"""

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any

import dagster as dg
from dagster._core.execution import api
from dagster._core.storage.noop_compute_log_manager import NoOpComputeLogManager


class UnrecordedInstance(dg.DagsterInstance):
    """Serves one run in this process."""

    is_ephemeral = True
    is_persistent = False
    telemetry_enabled = False
    compute_log_manager = NoOpComputeLogManager()

    def __init__(self) -> None:
        self._event_storage: Any = _EmptyEventLog(lambda: self._ephemeral)
        # Each step calls this telemetry hook, which loads SQLAlchemy before it finds that telemetry is off.
        api.log_dagster_event = lambda *_: None  # type: ignore[attr-defined]

    def get_settings(self, settings_key: str) -> Mapping[str, Any]:
        return {}

    def get_handlers(self) -> list[Any]:
        """Nothing stores log records or events. The run's result has its own list of the events."""
        return []

    def create_run_for_job(self, job_def: dg.JobDefinition, *_: Any, **run: Any) -> dg.DagsterRun:
        self._run = dg.DagsterRun(job_def.name, run_config=run["run_config"], tags=run["tags"])
        return self._run

    def get_run_by_id(self, run_id: str) -> dg.DagsterRun:
        return self._run

    @cached_property
    def _ephemeral(self) -> dg.DagsterInstance:
        return dg.DagsterInstance.ephemeral()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._ephemeral, name)


class _EmptyEventLog:
    asset_records_have_last_observation = True
    supports_global_concurrency_limits = False

    def __init__(self, ephemeral: Callable[[], dg.DagsterInstance]) -> None:
        self._ephemeral = ephemeral

    def get_pool_config(self) -> None:
        return None

    def get_asset_records(self, *_: Any, **__: Any) -> list[Any]:
        return []

    def __getattr__(self, name: str) -> Any:
        return getattr(self._ephemeral().event_log_storage, name)
