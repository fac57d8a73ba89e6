"""`frontier filings`."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date

import click
from msgspec import structs
from rich.bar import Bar
from rich.table import Column, Table

from frontier_assets.cli.filters import Day
from frontier_assets.cli.options import console, print_json, say_waiting, with_settings
from frontier_assets.filings.meaning import ENGLISH
from frontier_assets.filings.query import GROUPINGS, HistoryLine, Wanted, count_by, find, history
from frontier_assets.filings.records import Filing, Series, Status
from frontier_assets.settings import Settings
from frontier_assets.store.run import Run, reading, writing
from frontier_assets.text.plain import counted, one_line, printable, shorten

_IN_FULL = 3  # with no more matches than this, each is shown with its purpose and history
_CHART_WIDTH = 100
_NONE_STORED = "No filings are stored yet. `frontier run --collectors cac,filings --since DAY` fetches CAC's lists."


@click.command()
@click.argument("words", metavar="[QUERY]", nargs=-1)
@click.option("--by", type=click.Choice(GROUPINGS), help="Count them by this.")
@click.option("--lab", metavar="LAB", help="Only this lab of the roster.")
@click.option("--series", type=click.Choice([one.value for one in Series]), help="Only this registry.")
@click.option("--status", type=click.Choice([one.value for one in Status]), help="Default: both.")
@click.option("--since", type=Day(last=False), metavar="DAY", help="Only batches from this day on.")
@click.option("--limit", type=click.IntRange(1, 10**9), metavar="N", help="Default: 20 rows or 40 bars; in JSON, all.")
@click.option("--json", "as_json", is_flag=True, help="Print a JSON list, for scripts.")
@click.option("--rebuild", is_flag=True, help="First read every stored list again. Nothing is mailed.")
@with_settings
def filings(
    settings: Settings,
    words: tuple[str, ...],
    by: str | None,
    lab: str | None,
    series: str | None,
    status: str | None,
    since: date | None,
    limit: int | None,
    as_json: bool,
    rebuild: bool,
) -> None:
    """Find or count filed algorithms and AI services. QUERY is part of a company, name, product or number."""
    wanted = Wanted(
        words=printable(" ".join(words)).split(),
        lab=_roster_name(settings, lab) if lab else None,
        series=Series(series) if series else None,
        status=Status(status) if status else None,
        since=since,
    )
    if rebuild:
        # Imported here because it loads the document readers, which would double the time to start.
        from frontier_assets.filings import stage

        with writing(settings, on_wait=say_waiting) as run:
            stage.rebuild(run)
    with reading(settings) as run:
        if not as_json:
            _show(run, wanted, by, limit)
            return
        if by:
            records = [{by: value, "count": count} for value, count in count_by(run.db, wanted, by).items()]
        else:
            records = list(map(structs.asdict, find(run.db, wanted)))
        print_json(records[:limit])


def _roster_name(settings: Settings, typed: str) -> str:
    name = settings.arxiv.lab_named(typed)
    if not settings.arxiv.roster[name].companies:
        click.echo(f"arxiv.roster.{name}.companies is empty, so no filing is credited to it.", err=True)
    return name


def _show(run: Run, wanted: Wanted, by: str | None, limit: int | None) -> None:
    counts = count_by(run.db, wanted, by or "series")
    if not (total := sum(counts.values())):
        click.echo("Nothing found." if find(run.db, Wanted(), 1) else _NONE_STORED)
    elif by:
        _show_bars(counts, by, limit or 40)
    else:
        found = find(run.db, wanted, min(limit or 20, total))
        for filing in found:
            events = history(run.db, filing) if total <= _IN_FULL else None
            click.echo("\n  ".join(_entry(filing, events)) + "\n")
        click.echo(", ".join(counted(count, Series(str(name)).noun) for name, count in counts.items()) + ".")
        if total > len(found):
            click.secho(f"These are the newest {len(found)}; --limit shows more, and --by counts them.", dim=True)


def _show_bars(counts: Mapping[str | None, int], by: str, limit: int) -> None:
    total, terminal = sum(counts.values()), console()
    named = [(name, count) for name, count in counts.items() if name]
    shown = named[-limit:] if by == "batch" else named[:limit]
    numbers = (Column(justify="right", no_wrap=True), Column(justify="right", no_wrap=True, style="dim"))
    table = Table.grid(Column(no_wrap=True, max_width=40), *numbers, Column(ratio=1), padding=(0, 2), expand=True)
    most = max((count for _, count in shown), default=0)
    for name, count in shown:
        label = one_line(f"{name} {ENGLISH.get(name, '')}")
        table.add_row(label, f"{count:,}", f"{count / total:.1%}", Bar(most, 0, count, color="cyan"))
    terminal.print(table, width=min(terminal.width, _CHART_WIDTH))
    notes = [counted(total, "filing")]
    notes += [f"{counts[None]:,} with no {by}"] if None in counts else []
    notes += [f"--limit shows {len(named) - limit:,} more bars"] if len(named) > limit else []
    click.secho("; ".join(notes) + ".", dim=True)


def _entry(filing: Filing, events: Sequence[HistoryLine] | None) -> Iterator[str]:
    cancelled = click.style(" cancelled", fg="red") if filing.status is Status.CANCELLED else ""
    yield click.style(one_line(filing.name), bold=True) + cancelled
    lab = click.style(f" [{one_line(filing.lab)}]", fg="cyan") if filing.lab else ""
    yield one_line(" · ".join(filter(None, (filing.company, filing.province, filing.role or filing.kind)))) + lab
    texts = {"Products": filing.products, "Purpose": events is not None and filing.purpose, "Remark": filing.remark}
    yield from (f"{label}: {shorten(text, 1000 if events else 60)}" for label, text in texts.items() if text)
    facts = (filing.number, filing.series.noun, filing.batch, f"#{filing.item_id}")
    yield click.style(one_line(" · ".join(facts)), dim=True)
    for one in events if events and len(events) > 1 else ():
        yield one_line(f"Seen {one.day} in #{one.item_id}: {one.event}, {one.name}, {one.company}")
