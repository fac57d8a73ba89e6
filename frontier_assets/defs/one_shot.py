"""Runs the assets and checks without a daemon, for `frontier run` and `frontier check`."""

import signal
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from datetime import UTC, date, datetime

import dagster as dg
from msgspec import Struct, convert
from msgspec.structs import replace

from frontier_assets.defs.assets import ClassifiedConfig, DigestConfig, digest
from frontier_assets.defs.build import build_assets
from frontier_assets.defs.instance import UnrecordedInstance
from frontier_assets.defs.jobs import DAILY, POLL
from frontier_assets.defs.resources import OnPolled, ignore_poll, resources
from frontier_assets.defs.sources import RawConfig, raw_key
from frontier_assets.delivery.stage import Delivered, deliver
from frontier_assets.digest.stage import DigestOutcome, is_due
from frontier_assets.ingest.history import BoardReport, Walks, queue_walks, queued_walks, read_history, walks_back_to
from frontier_assets.ingest.recognise import recognise_scans
from frontier_assets.ingest.version import Versioned
from frontier_assets.model import StoreError
from frontier_assets.settings import Settings
from frontier_assets.store.lock import OnWait
from frontier_assets.store.run import Run, reading, writing

_JOB = "one_shot"
_NOTICES_A_SLICE = 200  # the later assets hold the lock, so they never get more history than this at once
_SECONDS_A_SLICE = 120  # of unfinished history, in a run that did not ask for any
_INTERRUPTS = {"DagsterExecutionInterruptedError", "KeyboardInterrupt"}
_QUIET = {"console": {"config": {"log_level": "CRITICAL"}}}


class Check(Struct, frozen=True):
    name: str
    passed: bool
    description: str


class DocketReport(Struct, frozen=True):
    changes: int = 0


class DigestReport(Struct, frozen=True):
    outcome: DigestOutcome
    status: str  # the same, in words to show


class StageReports(Struct, frozen=True):
    """The metadata of the assets of these names. One that did not run has its default."""

    versioned: Versioned | None = None
    docket_changes: DocketReport = DocketReport()
    digest: DigestReport | None = None


class Summary(Struct, frozen=True):
    day: date
    stages: StageReports
    checks: list[Check]
    delivered: Delivered
    failures: list[str]  # of stages and of delivery; a failed source is not one
    history: Sequence[BoardReport] = ()


def run_once(
    settings: Settings,
    *,
    now: datetime | None = None,
    alerts_only: bool = False,
    when_due: bool = False,
    collectors: Sequence[str] | None = None,
    since: date | None = None,
    on_wait: OnWait = lambda holder: None,
    on_polled: OnPolled = ignore_poll,
    on_history: Callable[[BoardReport], None] = lambda report: None,
) -> Summary:
    names = settings.source_names(collectors or ())
    left_out = settings.sources.keys() - names
    with writing(settings, now, on_wait) as run:
        ends_at = time.monotonic() + settings.http.run_deadline
        with_digest = not alerts_only and (not when_due or is_due(settings, run.now))
        selection = DAILY if with_digest else POLL
        if left_out:
            selection -= dg.AssetSelection.assets(*map(raw_key, left_out))
        config = {
            "raw": RawConfig(since=since.isoformat() if since else None),
            "classified": ClassifiedConfig(reclassify=False),
            "digest": DigestConfig(early=not when_due),
        }
        results = [_execute(run, selection, config, on_polled)]
        if with_digest and results[0].is_node_untouched("digest"):
            # A stage before it failed. Silence would hide that, so the digest goes with what there is.
            results.append(_execute(run, dg.AssetSelection.assets(digest), config))
        delivered = deliver(replace(run, now=now or datetime.now(UTC)))
        if since:
            queue_walks(run, walks := walks_back_to(run, names, since))
        else:
            walks = {name: boards for name, boards in queued_walks(run).items() if name in names}
            ends_at = min(ends_at, time.monotonic() + _SECONDS_A_SLICE)
    failures = [failure for result in results for failure in _failures(result, run)]
    history: list[BoardReport] = []
    if walks and not failures:  # last, and without the lock, so that no mail waits for it
        history, failures = _read_history(settings, walks, ends_at - time.monotonic(), now, on_history)
    try:
        recognise_scans(settings, now)  # the `recognised` asset's work, after the mail and outside the lock
    except ImportError as error:
        failures.append(f"recognised: the extra `ocr` is installed but does not load: {error}")
    failures += delivered.failures
    return Summary(run.today, _stage_reports(results), _checks(results[0]), delivered, failures, history)


def derive_once(settings: Settings, now: datetime | None = None, on_wait: OnWait = lambda holder: None) -> list[str]:
    """Bring the assets after `raw` up to date with notices that were stored outside a poll. Returns their failures."""
    with writing(settings, now, on_wait) as run:
        selection = POLL - dg.AssetSelection.groups("sources")
        return _failures(_execute(run, selection, {"classified": ClassifiedConfig(reclassify=False)}), run)


def _read_history(
    settings: Settings,
    walks: Walks,
    seconds: float,
    now: datetime | None,
    on_history: Callable[[BoardReport], None],
) -> tuple[list[BoardReport], list[str]]:
    reports, failures, derived = {}, [], 0
    for report in read_history(settings, walks, seconds=seconds, now=now):
        on_history(report)
        reports[report.source, report.url] = report
        if (stored := sum(one.stored for one in reports.values())) >= derived + _NOTICES_A_SLICE:
            failures, derived = derive_once(settings, now), stored
    if sum(one.stored for one in reports.values()) > derived:
        failures = derive_once(settings, now)
    return list(reports.values()), failures


def check_once(settings: Settings, now: datetime | None = None) -> list[Check]:
    with reading(settings, now) as run:
        result = _execute(run, dg.AssetSelection.all_asset_checks(), {})
    if failures := _failures(result, run):
        raise StoreError("\n".join(failures))
    return _checks(result)


def _execute(
    run: Run, selection: dg.AssetSelection, config: Mapping[str, dg.Config], on_polled: OnPolled = ignore_poll
) -> dg.ExecuteInProcessResult:
    running = dg.Definitions(jobs=[dg.define_asset_job(_JOB, selection)], resources=resources(run, on_polled))
    job = dg.Definitions.merge(build_assets(run.settings), running).resolve_job_def(_JOB)
    run_config = dg.RunConfig(
        {node.name: config[node.name] for node in job.nodes if node.name in config}, loggers=_QUIET
    )
    _heed_signals()
    result = job.execute_in_process(run_config, UnrecordedInstance(), raise_on_error=False)
    # Dagster reports Ctrl-C and SIGTERM as a failure, after which we would go on to spend the day's digest.
    errors = (getattr(event.event_specific_data, "error", None) for event in result.all_events)
    if any(error and error.cls_name in _INTERRUPTS for error in errors):
        raise KeyboardInterrupt
    return result


def _heed_signals() -> None:
    """Dagster leaves SIGTERM with SIGINT's handler, and a script's `&` starts a process with SIGINT ignored."""
    if signal.getsignal(signal.SIGINT) is signal.SIG_IGN and threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGINT, signal.default_int_handler)


def _stage_reports(results: Sequence[dg.ExecuteInProcessResult]) -> StageReports:
    metadata = {
        event.asset_key.to_user_string(): {
            key: value.value for key, value in event.step_materialization_data.materialization.metadata.items()
        }
        for result in results
        for event in result.get_asset_materialization_events()
        if event.asset_key
    }
    return convert(metadata, StageReports)


def _checks(result: dg.ExecuteInProcessResult) -> list[Check]:
    return [
        Check(f"{check.asset_key.to_user_string()} {check.check_name}", check.passed, check.description or "")
        for check in result.get_asset_check_evaluations()
    ]


def _failures(result: dg.ExecuteInProcessResult, run: Run) -> list[str]:
    failures = []
    for event in result.get_step_failure_events():
        if error := event.step_failure_data.error:
            cause = error.cause or error
            # Our own errors explain themselves; anything else is a bug, and a report needs its traceback.
            ours = cause.message.startswith(("frontier_assets.", "OSError"))
            text = cause.message.partition(": ")[2] if ours else cause.to_string()
            failures.append(run.settings.secrets.redact(f"{event.step_key}: {text.strip()}"))
    return failures
