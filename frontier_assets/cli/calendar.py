"""`frontier calendar`."""

from pathlib import Path

import click

from frontier_assets.cli.options import with_settings
from frontier_assets.model import InputError
from frontier_assets.rulebook import calendar as dates
from frontier_assets.settings import Settings
from frontier_assets.store.run import reading
from frontier_assets.text.plain import counted


@click.command()
@click.option("--output", "-o", type=click.Path(dir_okay=False, path_type=Path), metavar="FILE", help="Write to FILE.")
@with_settings
def calendar(settings: Settings, output: Path | None) -> None:
    """Print the deadlines and effective dates of rules with a keyword, as iCalendar.

    Each run also keeps them in calendar.ics in the data folder.
    """
    with reading(settings) as run:
        data = dates.calendar(run).encode()
    if output is None or str(output) == "-":
        click.echo(data, nl=False)
        return
    output = output.expanduser()
    if output.is_file() and output.suffix.lower() != ".ics" and output.stat().st_size:
        with output.open("rb") as file:
            if b"BEGIN:VCALENDAR" not in file.read(100):
                raise InputError(f"{output} holds something other than a calendar. Choose another name.")
    output.write_bytes(data)
    events = data.splitlines().count(b"BEGIN:VEVENT")
    click.echo(f"Wrote {counted(events, 'event')} to {output}.")
