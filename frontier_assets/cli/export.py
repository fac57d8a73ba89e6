"""`frontier export`."""

from pathlib import Path

import click

from frontier_assets.archive.datasets import DATASETS
from frontier_assets.archive.export import FORMATS, write_dataset
from frontier_assets.archive.filters import Selection
from frontier_assets.cli.filters import with_selection
from frontier_assets.cli.options import with_settings
from frontier_assets.model import InputError
from frontier_assets.settings import Settings
from frontier_assets.store.connect import store_path
from frontier_assets.store.run import reading
from frontier_assets.text.plain import counted

_OTHER_NAMES = {"item_versions": "versions", "docket_changes": "changes", "ndjson": "jsonl"}


@click.command()
@click.argument("arguments", metavar="[DATASET] [FILE]", nargs=-1)
@click.option("--output", "-o", metavar="FILE", help="The same as FILE.")
@click.option(
    "--format", "file_format", type=click.Choice(FORMATS, case_sensitive=False), help="Default: FILE's ending."
)
@with_selection
@with_settings
def export(
    settings: Settings, arguments: tuple[str, ...], output: str | None, file_format: str | None, selection: Selection
) -> None:
    """Write a dataset as Parquet, CSV or JSON Lines.

    DATASET is items (the default), versions, changes, filings, rules, rule_events, people or authorships.
    FILE is by default named after it.

    \b
    frontier export items.parquet
    frontier export changes docket.csv --since 2026-01
    """
    name, path = _dataset_and_file([*arguments, *filter(None, [output])], file_format)
    ending = path.suffix.lower().removeprefix(".")
    file_format = file_format or _OTHER_NAMES.get(ending, ending)
    if file_format not in FORMATS:
        raise InputError(f"The format of {path} is not known. End its name with .parquet, .csv or .jsonl.")
    if str(path) == "-":
        raise InputError("An export goes to a file. `frontier sql --csv` and `--json` print.")
    if path.exists() and (not path.is_file() or path.resolve() in {store_path(settings), settings.path}):
        raise InputError(f"{path} is not a file that an export may replace.")
    with reading(settings) as run:
        rows, cut_cells = write_dataset(run, name, selection.filters(run), path.resolve(), file_format)
    click.echo(f"Wrote {counted(rows, 'row')} to {path}.")
    if cut_cells:
        cut = counted(cut_cells, "cell")
        click.echo(f"Cut {cut} to the length that Excel allows. Parquet and JSON Lines keep whole texts.", err=True)


def _dataset_and_file(arguments: list[str], file_format: str | None) -> tuple[str, Path]:
    first = _OTHER_NAMES.get(arguments[0], arguments[0]) if arguments else ""
    name, files = (first, arguments[1:]) if first in DATASETS else ("items", arguments)
    if len(files) > 1:
        raise InputError(f"Give one of {', '.join(DATASETS)}, then one file; not {' '.join(arguments)}.")
    return name, Path(files[0] if files else f"{name}.{file_format or 'parquet'}").expanduser()
