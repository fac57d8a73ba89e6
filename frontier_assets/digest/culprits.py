"""Leaves out of a digest whatever breaks it, so that the rest is still sent."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from frontier_assets.store import set_aside
from frontier_assets.store.database import as_json
from frontier_assets.store.reports import Refs, ReportKind
from frontier_assets.store.run import Run
from frontier_assets.workers import is_machines_fault

T = TypeVar("T")
_Report = tuple[ReportKind, int | str]

_ITEM_ID = {
    ReportKind.ITEM: "?",
    ReportKind.CHANGE: "SELECT item_id FROM docket_changes WHERE id = ?",
    ReportKind.DOUBT: "SELECT item_id FROM docket_doubts WHERE id = ?",
    ReportKind.FINAL_RULE: "SELECT final_id FROM final_rules WHERE id = ?",
    ReportKind.FILINGS: "SELECT item_id FROM filing_summaries WHERE version_id = ?",
}


def without_culprits(
    run: Run, due: Refs, compose: Callable[[Run, Refs, Sequence[str]], T]
) -> tuple[T, list[set_aside.Failure]]:
    """The digest, and what it left out. `compose` is given a warning that names each of those."""
    try:
        return compose(run, due, ()), []
    except Exception as error:
        if is_machines_fault(error):
            raise
    compose(run, _by_kind(()), ())  # if even an empty digest fails, no report is to blame
    every = [(kind, ref) for kind, refs in due.items() for ref in refs]
    broken = dict(set_aside.culprits(every, lambda some: compose(run, _by_kind(some), ())))
    failures = [_failure(run, report, error) for report, error in broken.items()]
    warnings = ["Set aside {}: it {}".format(*set_aside.describe(run, one)) for one in failures]
    return compose(run, _by_kind(one for one in every if one not in broken), warnings), failures


def _by_kind(reports: Iterable[_Report]) -> Refs:
    refs = defaultdict(list)
    for kind, ref in reports:
        refs[kind].append(ref)
    return refs


def _failure(run: Run, report: _Report, error: Exception) -> set_aside.Failure:
    kind, ref = report
    item_id = _ITEM_ID.get(kind)
    found = run.db.rows(f"SELECT source, title, url FROM items WHERE id = ({item_id})", ref) if item_id else []
    named = found[0] if found else {"title": str(ref)}
    key, stage = f"digest {kind} {ref}", set_aside.Stage.DIGEST
    return set_aside.Failure(key=key, stage=stage, error=error, payload=as_json(report), **named)
