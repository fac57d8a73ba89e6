"""`frontier sql`."""

import csv
import sys
import textwrap
from pathlib import Path

import click
from rich import box
from rich.table import Table
from rich.text import Text

from frontier_assets.archive.catalogue import DOCUMENTED, ORIGINS, catalogue
from frontier_assets.archive.spreadsheet import BYTE_ORDER_MARK, as_cell
from frontier_assets.archive.user_sql import QueryResult, select
from frontier_assets.cli.options import config_option, console, print_json
from frontier_assets.model import InputError
from frontier_assets.rulebook.lookup import with_rules
from frontier_assets.settings.load import load_settings
from frontier_assets.store.run import reading
from frontier_assets.text.plain import counted, printable, shorten

_TABLE_ROWS = 200
_SHOWN_LENGTH = 300


@click.command(context_settings={"ignore_unknown_options": True})  # a query may start with a -- comment
@click.argument("query", required=False)
@click.option("--json", "output", flag_value="json", help="Print a JSON list of objects.")
@click.option("--csv", "output", flag_value="csv", help="Print CSV that is safe to open in Excel.")
@click.option(
    "--limit", type=click.IntRange(1, 10**12), metavar="N", help=f"Default: {_TABLE_ROWS} in a table, else all."
)
@click.option("--schema", is_flag=True, help="Describe every table, the internal ones too.")
@config_option
def sql(query: str | None, output: str | None, limit: int | None, schema: bool, config: Path | None) -> None:
    """Run a read-only query, or describe the tables.

    With no QUERY, describes each column of the documented tables. A table's name describes that table,
    and - reads the query from standard input.
    """
    if query is None or query in catalogue():
        internal = [table for table in catalogue() if schema and table not in DOCUMENTED]
        _describe([query] if query else [*DOCUMENTED, *internal], output)
        return
    if schema:
        raise InputError(f"There is no table named {query!r}. The tables are: {', '.join(catalogue())}.")

    with reading(load_settings(config)) as run:
        text = printable(sys.stdin.read() if query == "-" else query)
        result = select(run.db, text, limit or (None if output else _TABLE_ROWS + 1), with_rules(run))
    if output:
        _print_for_machines(result, output)
    else:
        _print_table(result, limit or _TABLE_ROWS)


def _describe(tables: list[str], output: str | None) -> None:
    rows = [
        [table, *column, "\n".join(f"{dialect}: {field}" for dialect, field in origins.items())]
        for table in tables
        for column in catalogue()[table]
        for origins in [ORIGINS.get(f"{table}.{column.name}", {})]
    ]
    if output:
        _print_for_machines(QueryResult(["table", "column", "type", "description", "in_feeds"], rows), output)
        return
    for table in tables:
        click.secho(table, bold=True, underline=True)
        for _, name, kind, description, in_feeds in (row for row in rows if row[0] == table):
            click.echo(f"  {click.style(name.ljust(20), fg='cyan')}{kind.lower():9}{description}")
            if in_feeds:
                click.secho(textwrap.indent(in_feeds, " " * 33), dim=True)
        click.echo()


def _print_for_machines(result: QueryResult, output: str) -> None:
    rows = [[value.hex() if isinstance(value, bytes) else value for value in row] for row in result.rows]
    if output == "json":
        records = [dict(zip(result.columns, row, strict=True)) for row in rows]
        print_json(records)
        return
    if not sys.stdout.isatty():
        sys.stdout.write(BYTE_ORDER_MARK)
    writer = csv.writer(sys.stdout, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(map(as_cell, result.columns))
    writer.writerows([as_cell(printable(value)) if isinstance(value, str) else value for value in row] for row in rows)


def _print_table(result: QueryResult, most: int) -> None:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for position, name in enumerate(result.columns):
        numeric = all(isinstance(row[position], int | float | None) for row in result.rows)
        table.add_column(Text(printable(name)), justify="right" if numeric else "left", overflow="fold")
    for row in result.rows[:most]:
        table.add_row(*(Text(_shown(value)) for value in row))
    terminal = console()
    if not terminal.is_terminal:
        terminal.width = 100_000  # one line a row, for grep
    terminal.print(table)
    more = f"The first {most} rows; --limit shows more."
    click.secho(more if len(result.rows) > most else counted(len(result.rows), "row"), dim=True, err=True)


def _shown(value: object) -> str:
    if isinstance(value, bytes):
        return f"<{counted(len(value), 'byte')}>"
    return "" if value is None else shorten(str(value), _SHOWN_LENGTH)
