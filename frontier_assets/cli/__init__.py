"""The `frontier` command. Each module here parses its arguments, calls the code that does the work, and prints."""

import atexit
import gc
import io
import sys
from importlib import import_module
from typing import Any

import click

from frontier_assets.model import FrontierError
from frontier_assets.text.plain import printable

# Each command is the function of that name in the module of that name. Its line in `frontier --help` stands here, so
# that help imports none of them and a command pays only for its own imports.
COMMANDS = {
    "init": "Write the starter config, capture file and Dagster home.",
    "demo": "Play two days of a made-up world, and show the mail.",
    "run": "Collect, alert, and send today's digest unless it has gone.",
    "preview": "Render the next digest.",
    "check": "Run the asset checks against the store, fetching nothing.",
    "doctor": "Try each source, channel and the store.",
    "add": "Follow a regulator, a board, a site, a feed or an OPML file.",
    "fetch": "Store one notice with its attachments, unmailed.",
    "read": "Show what the reader makes of a page or document, and store nothing.",
    "capture": "Record a link found by hand, with a note.",
    "reclassify": "Apply today's rules to history.",
    "search": "Search titles, texts, attachments and notes.",
    "show": "Show an item: why it was placed, its versions, and its text.",
    "rules": "List the rules by status, or show one rule's timeline.",
    "calendar": "Print deadlines and effective dates as iCalendar.",
    "diff": "Compare two files, items or versions, article by article.",
    "sql": "Run a read-only query, or describe the tables.",
    "export": "Write items, versions, docket changes or filings to a file.",
    "use": "Mark items as used in an issue.",
    "review": "Write a Markdown skeleton of the fortnight, with citations.",
    "filings": "Find or count filed algorithms and AI services.",
    "people": "Show who publishes with which lab.",
    "backup": "Write the whole store to one SQLite file.",
    "restore": "Load a backup into an empty store, local or on Turso.",
}


class _Commands(click.Group):
    """Imports a command only when it is called, and turns our errors into a message and an exit status."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        # httpx would import its own command, with a syntax highlighter. It does without when that import fails.
        sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]
        # Imports make a million objects that live to the end. Searching them for garbage, during the run and again
        # at exit, took a third of a short command's time.
        gc.disable()
        command: click.Command = getattr(import_module(f"{__name__}.{cmd_name}"), cmd_name)
        gc.freeze()
        gc.set_threshold(200_000, 20, 20)
        gc.enable()
        atexit.register(gc.freeze)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly on this one
        except (FrontierError, OSError) as error:
            click.echo(f"Error: {printable(str(error))}", err=True)
            sys.exit(error.exit_code if isinstance(error, FrontierError) else 1)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="parallel-frontier")
def main() -> None:
    """Chinese AI regulation and research: one store, one daily digest, rare alerts."""
    for stream in (sys.stdout, sys.stderr):  # cron and Windows pipes often have a locale with no Chinese
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="replace")
