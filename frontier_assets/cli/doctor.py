"""`frontier doctor`."""

from pathlib import Path

import click

from frontier_assets.admin.doctor import Results, advice, try_sources
from frontier_assets.cli.options import console, mark, with_settings
from frontier_assets.delivery.stage import check_channels
from frontier_assets.enrich.stage import try_model
from frontier_assets.ingest.health import describe
from frontier_assets.model import FrontierError, SourceError, StoreError, beijing_day
from frontier_assets.net.browser import chromium_path
from frontier_assets.readers.documents.unreadable import OCR_ADVICE, has_ocr
from frontier_assets.settings import Settings
from frontier_assets.settings.boards import NoticesSource
from frontier_assets.store.connect import check_store
from frontier_assets.text.plain import counted, shorten


@click.command()
@click.argument("sources", metavar="[SOURCE]...", nargs=-1)
@click.option(
    "--save", type=click.Path(file_okay=False, path_type=Path), metavar="DIR", help="Keep the replies, for a report."
)
@with_settings
def doctor(settings: Settings, sources: tuple[str, ...], save: Path | None) -> None:
    """Try each source and channel, the model and the store. Nothing is stored or sent."""
    names = settings.source_names(sources)
    failing, spared, waiting, terminal = 0, 0, dict.fromkeys(names), console()
    with terminal.status(f"Reading {counted(len(names), 'source')}; a board takes a second for each notice") as status:
        for name, results in try_sources(settings, names, save, spare_quotas=not sources):
            del waiting[name]
            status.update(f"Waiting for {', '.join(waiting)}")
            if reason := next((result.spared for result in results.values() if result.spared), None):
                spared += 1
                terminal.print(f"- {name}", style="bold")
                terminal.print(f"  Not read: {reason}. `frontier doctor {name}` reads it now.", soft_wrap=True)
                continue
            ok = not any(result.error for result in results.values())
            failing += not ok
            terminal.print(f"{'✓' if ok else '✗'} {name}", style="bold green" if ok else "bold red")
            for line in _report(settings, name, results):
                terminal.print(line, soft_wrap=True)
    tried, untried = len(names) - spared, f"; {spared} not tried" if spared else ""
    click.echo(f"\n{tried - failing} of {counted(tried, 'source')} can be read{untried}.")
    if save:
        click.echo(f"The replies are in {save}")
    if not sources and settings.llm:
        problem = try_model(settings)
        click.echo(f"{mark(not problem)} language model: {problem or f'{settings.llm.model} answers'}")
    if not sources and not _check_mail_and_store(settings):
        raise FrontierError("Mail or the store needs mending before a run can succeed.")


def _report(settings: Settings, name: str, results: Results) -> list[str]:
    lines = []
    for url, found in results.items():
        lines += [f"  {url}"] if url != name else []
        if found.count or not found.error:
            lines.append(f"    read {counted(found.count, 'entry', 'entries')}")
        for entry in found.first:
            day = beijing_day(entry.published_at) if entry.published_at else "no date   "
            lines.append(f"      {day}  {shorten(entry.title, 70)}")
        lines += [f"    note: {shorten(remark, 300)}" for remark in dict.fromkeys(found.remarks)]
        if found.error:
            said = dict.fromkeys((describe(found.error.cause, str(found.error)), str(found.error)))
            lines.append(f"    {shorten(': '.join(said), 500)}")
    lines += dict.fromkeys(f"  → {advice(found.error.cause, name)}" for found in results.values() if found.error)
    return [settings.secrets.redact(line) for line in lines]


def _check_mail_and_store(settings: Settings) -> bool:
    checks = [(check.ok, f"{check.name}: {check.detail}") for check in check_channels(settings)]
    try:
        checks.append((True, f"store: {check_store(settings)}"))
    except StoreError as error:
        checks.append((False, f"store: {error}"))
    for ok, text in checks:
        click.echo(f"{mark(ok)} {text}")
    click.echo(f"{mark(True)} scans: read by OCR" if has_ocr() else f"- scans: their text is not read. {OCR_ADVICE}")
    if any(isinstance(source, NoticesSource) and source.browser for source in settings.sources.values()):
        try:
            click.echo(f"{mark(True)} pages that a script draws: read with {chromium_path(settings)}")
        except SourceError as error:
            click.echo(f"- pages that a script draws: not read, because {error}")
    return all(ok for ok, _ in checks)
