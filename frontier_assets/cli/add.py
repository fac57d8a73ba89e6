"""`frontier add`."""

from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

import click

from frontier_assets.admin.add import FoundFeeds, find, followers, name_source, subscribe
from frontier_assets.admin.add_boards import FoundBoard, as_source, board_follower, regulator_followers, try_regulator
from frontier_assets.admin.regulators import REGULATORS, Regulator, regulator_named
from frontier_assets.cli.options import config_option, mark
from frontier_assets.model import Category, InputError
from frontier_assets.settings import Settings
from frontier_assets.settings.edit import add_source
from frontier_assets.settings.load import load_settings
from frontier_assets.sources.feeds.parse import Feed
from frontier_assets.text.markdown import to_markdown, to_plain
from frontier_assets.text.plain import counted, one_line, shorten

_ENTRIES_SHOWN = 5
_UNTRIED = "untried against the live site"


@click.command()
@click.argument("target", metavar="URL|NAME", required=False)
@click.option("--list", "list_names", is_flag=True, help="List the regulators that are known by name.")
@click.option("--name", help="The source's name. Default: from the site's.")
@click.option(
    "--category",
    type=click.Choice([category.value for category in Category], case_sensitive=False),
    help="Its section of the digest. Default: regulation for a board, discourse for a feed.",
)
@config_option
def add(config: Path | None, target: str | None, list_names: bool, name: str | None, category: str | None) -> None:
    """Follow a regulator, a board, a site, a feed or an OPML file."""
    if list_names:
        _list_regulators()
        return
    if not target:
        raise InputError("Give an address, an OPML file, or a name from `frontier add --list`.")
    settings, section = load_settings(config, need_sources=False), Category(category) if category else None
    if regulator := regulator_named(target):
        _add_regulator(settings, regulator, name, section)
    elif isinstance(found := find(settings, target, any_list=section is Category.REGULATION), FoundBoard):
        _add_board(settings, found, name, section)
    else:
        _add_feeds(settings, found, name, section or Category.DISCOURSE)


def _list_regulators() -> None:
    width = max(len(regulator.name) for regulator in REGULATORS)
    for regulator in REGULATORS:
        click.echo(f"{click.style(regulator.name.ljust(width), bold=True)}  {regulator.about} (untried)")
    click.echo(f"\nEach comes from public records, and is {_UNTRIED}. Follow one with `frontier add NAME`.")


def _add_regulator(settings: Settings, regulator: Regulator, name: str | None, category: Category | None) -> None:
    chosen = name_source(settings, name, regulator.name)
    if not (boards := try_regulator(settings, regulator)):
        names = ", ".join(regulator_followers(settings, regulator))
        click.echo(f"Already following {regulator.name} as {names}. Nothing changed.")
        return
    click.secho(regulator.about, bold=True)
    _add_boards(settings, boards, chosen, category)
    click.echo(
        f"Its description comes from public records, and is {_UNTRIED}: check it with `frontier doctor {chosen}`."
    )


def _add_board(settings: Settings, board: FoundBoard, name: str | None, category: Category | None) -> None:
    if follower := board_follower(settings, board.url):
        click.echo(f"Already following {one_line(settings.secrets.redact(board.url))} as {follower}. Nothing changed.")
    else:
        _add_boards(settings, [board], name_source(settings, name, board.url), category)


def _add_boards(settings: Settings, boards: Sequence[FoundBoard], name: str, category: Category | None) -> None:
    for board in boards:
        outcome = board.error or (counted(len(board.rows), "row") if board.rows else "it says that it has nothing")
        click.echo(f"{mark(not board.error)} {one_line(settings.secrets.redact(f'{board.url}: {outcome}'))}")
        for row in board.rows[:_ENTRIES_SHOWN]:
            until = f" (until {row.deadline})" if row.deadline else ""
            _show_row(str(row.published or "undated"), shorten(row.title, 100) + until)
    add_source(settings, name, as_source(boards, category))
    click.echo(f"Added {counted(len(boards), 'board')} to {settings.path} as {name}, under {category or 'regulation'}.")
    if any(board.is_drawn for board in boards):
        click.echo("A script draws its list, so it has `browser: true`.")
    alerts = " Consultations with a keyword send an alert." if any(board.consultations for board in boards) else ""
    click.echo(f"Notices with a keyword reach the digest.{alerts}")
    click.echo(f"`frontier run --collectors {name} --since DAY` stores its history.")


def _add_feeds(settings: Settings, found: FoundFeeds, name: str | None, category: Category) -> None:
    if found.feed:
        _show_feed(found.feed, settings)
    followed = followers(settings, found.urls)
    what = counted(len(found.urls), "feed") if found.opml else one_line(settings.secrets.redact(found.urls[0]))
    if len(followed) == len(found.urls):
        click.echo(f"Already following {what} as {', '.join(sorted(set(followed.values())))}. Nothing changed.")
        return
    name = subscribe(settings, found, name, category)
    click.echo(f"Added {what} to {settings.path} as {name}, under {category}.")
    if found.opml:
        click.echo(f"The list is read from {found.opml} at every poll. `frontier doctor {name}` tries each feed.")
    if followed:
        click.echo(f"Other sources also read {len(followed)} of them; the digest shows a link once.")


def _show_feed(feed: Feed[datetime], settings: Settings) -> None:
    entries = counted(len(feed.entries), "entry", "entries")
    click.echo(f"{click.style(shorten(feed.title, 100) or 'Untitled', bold=True)} ({feed.dialect}, {entries})")
    undated = datetime.min.replace(tzinfo=UTC)
    for entry in sorted(feed.entries, key=lambda entry: entry.published or undated, reverse=True)[:_ENTRIES_SHOWN]:
        day = entry.published.astimezone(settings.timezone).date().isoformat() if entry.published else "undated"
        title = entry.title or to_plain(to_markdown(entry.summary or entry.content)) or entry.link or ""
        _show_row(day, shorten(title, 100))


def _show_row(day: str, title: str) -> None:
    click.echo(f"  {click.style(f'{day:10}', dim=True)}  {title}")
