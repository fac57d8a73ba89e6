"""`frontier run`."""

from datetime import datetime
from typing import TYPE_CHECKING

import click
from rich.text import Text

from frontier_assets.cli.options import console, say_waiting, with_settings
from frontier_assets.delivery.files import digest_path
from frontier_assets.digest.stage import DigestOutcome
from frontier_assets.ingest import polling
from frontier_assets.ingest.collect import PollSummary
from frontier_assets.ingest.history import BoardReport
from frontier_assets.model import FrontierError
from frontier_assets.settings import Settings
from frontier_assets.text.plain import counted, one_line

if TYPE_CHECKING:
    from frontier_assets.defs.one_shot import Summary


@click.command()
@click.option("--collectors", metavar="A,B", help="Poll only these sources.")
@click.option("--alerts-only", is_flag=True, help="Collect and alert, but make no digest.")
@click.option("--when-due", is_flag=True, help="Make the digest only after digest time.")
@click.option("--since", type=click.DateTime(["%Y-%m-%d"]), metavar="DAY", help="Also store history, unmailed.")
@with_settings
def run(settings: Settings, collectors: str | None, alerts_only: bool, when_due: bool, since: datetime | None) -> None:
    """Collect, alert, and send today's digest unless it has gone."""
    names = (collectors or "").replace(",", " ").replace("，", " ").split()
    polling.prepare(settings.sources[name] for name in settings.source_names(names))
    from frontier_assets.defs.one_shot import run_once  # Dagster loads while the workers do

    waiting = dict.fromkeys(names or settings.sources)
    pages_logged: set[tuple[str, int]] = set()  # a log has no status line, so it gets a line for each page
    with console(stderr=True).status(f"Polling {counted(len(waiting), 'source')}") as status:

        def show_progress(name: str, outcome: PollSummary) -> None:
            del waiting[name]
            status.console.print(_progress_line(name, outcome), style="red" if outcome.trouble else None)
            status.update(f"Waiting for {', '.join(waiting)}" if waiting else "Storing and classifying")

        def show_history(report: BoardReport) -> None:
            line = one_line(settings.secrets.redact(_history_line(report)))
            page = (report.url, report.progress.pages)
            is_logged = not (status.console.is_terminal or report.progress.done or page in pages_logged)
            pages_logged.add(page)
            if report.ended or is_logged:
                status.console.print(line, style="red" if report.failed else None, soft_wrap=True)
            status.update(Text(line.removeprefix("… ")))

        summary = run_once(
            settings,
            alerts_only=alerts_only,
            when_due=when_due,
            collectors=names,
            since=since.date() if since else None,
            on_wait=say_waiting,
            on_polled=show_progress,
            on_history=show_history,
        )
    _summarize(settings, summary)
    if summary.failures:
        raise FrontierError("\n".join(summary.failures))


def _progress_line(name: str, outcome: PollSummary) -> str:
    if outcome.trouble:
        return f"✗ {name}: {outcome.trouble}"
    if not outcome.results:
        return f"– {name}: not due yet"
    return f"✓ {name}: {counted(outcome.entries, 'entry', 'entries') if outcome.entries else 'nothing new'}"


def _history_line(report: BoardReport) -> str:
    progress, error = report.progress, report.error
    facts = [f"{counted(report.stored, 'older notice')} stored"]
    if day := progress.covered_from:
        facts.append(f"back to {day}, where its list ends" if progress.has_all else f"back to {day}")
    if not progress.done and progress.pages:
        facts.append(f"page {progress.pages}")
    if progress.unread:
        facts.append(f"{len(progress.unread):,} not read in full")
    if error:
        facts.append(f"stopped: {error}" if report.failed else "out of time")
    mark = "✗" if report.failed else "✓" if report.ended and progress.done else "…"
    return f"{mark} {report.source} {report.url}: {', '.join(facts)}"


def _summarize(settings: Settings, summary: "Summary") -> None:
    if stored := summary.stages.versioned:
        changes = summary.stages.docket_changes.changes
        click.echo(f"\nItems: {stored.new:,} new, {stored.changed:,} changed. Docket changes: {changes}.")
    if summary.history:
        click.echo(f"History: {counted(sum(report.stored for report in summary.history), 'notice')} stored, unmailed.")
    if left := sum(not one.progress.done or bool(one.progress.unread) for one in summary.history):
        click.echo(f"History is unfinished on {counted(left, 'board')}. Run the same command again to continue.")
    if failed := [check for check in summary.checks if not check.passed]:
        click.echo(f"{counted(len(failed), 'check')} failed. See `frontier check`, and `frontier doctor` for causes.")
    for sent in summary.delivered.sent:
        click.echo(f"Sent the {sent.kind} “{one_line(sent.subject)}” to {sent.where}")
    if (digest := summary.stages.digest) and digest.outcome is not DigestOutcome.QUEUED:
        click.echo(f"Digest {digest.status}.")
    if (path := digest_path(settings, summary.day)).exists():
        click.echo(f"Read today's digest at {path}")
