from datetime import UTC, datetime
from pathlib import Path

import click

from frontier_assets.admin.add import find, followers, subscribe
from frontier_assets.cli.options import config_option
from frontier_assets.model import Category
from frontier_assets.settings import Settings
from frontier_assets.settings.load import load_settings
from frontier_assets.sources.feeds.parse import Feed
from frontier_assets.text.markdown import to_markdown, to_plain
from frontier_assets.text.plain import counted, one_line, shorten

_ENTRIES_SHOWN = 5


@click.command()
@click.argument("target", metavar="URL")
@click.option("--name", help="The source's name. Default: from the site's.")
@click.option(
    "--category",
    type=click.Choice([category.value for category in Category], case_sensitive=False),
    default=Category.DISCOURSE.value,
    show_default=True,
    help="Its section of the digest.",
)
@config_option
def add(config: Path | None, target: str, name: str | None, category: str) -> None:
    """Subscribe to a site, a feed or an OPML file."""
    settings = load_settings(config, need_sources=False)
    found = find(settings, target)
    if found.feed:
        _show(found.feed, settings)
    followed = followers(settings, found.urls)
    what = counted(len(found.urls), "feed") if found.opml else one_line(settings.secrets.redact(found.urls[0]))
    if len(followed) == len(found.urls):
        click.echo(f"Already following {what} as {', '.join(sorted(set(followed.values())))}. Nothing changed.")
        return
    name = subscribe(settings, found, name, Category(category))
    click.echo(f"Added {what} to {settings.path} as {name}, under {category}.")
    if found.opml:
        click.echo(f"The list is read from {found.opml} at every poll. `frontier doctor {name}` tries each feed.")
    if followed:
        click.echo(f"Other sources also read {len(followed)} of them; the digest shows a link once.")


def _show(feed: Feed[datetime], settings: Settings) -> None:
    entries = counted(len(feed.entries), "entry", "entries")
    click.echo(f"{click.style(shorten(feed.title, 100) or 'Untitled', bold=True)} ({feed.dialect}, {entries})")
    undated = datetime.min.replace(tzinfo=UTC)
    for entry in sorted(feed.entries, key=lambda entry: entry.published or undated, reverse=True)[:_ENTRIES_SHOWN]:
        day = entry.published.astimezone(settings.timezone).date().isoformat() if entry.published else "undated"
        title = entry.title or to_plain(to_markdown(entry.summary or entry.content)) or entry.link or ""
        click.echo(f"  {click.style(f'{day:10}', dim=True)}  {shorten(title, 100)}")
