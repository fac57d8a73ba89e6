"""`frontier read`."""

from pathlib import Path
from typing import Any

import click
from msgspec import to_builtins

from frontier_assets.archive.read import Kind, Reading, read_bytes
from frontier_assets.cli.options import browser_option, config_option, print_json
from frontier_assets.model import InputError, SourceError
from frontier_assets.readers.html.records import Listing
from frontier_assets.text.links import is_walled, web_link
from frontier_assets.text.plain import counted, one_line, printable

_NO_ADDRESS = "https://site.invalid/"  # what a saved page's relative links are resolved against


@click.command()
@click.argument("source", metavar="FILE|URL")
@click.option("--as", "kind", type=click.Choice(["list", "notice"]), help="How to read a page. Default: by its look.")
@click.option("--url", metavar="URL", help="A saved page's address, for its links.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
@browser_option
@config_option
def read(config: Path | None, source: str, kind: Kind | None, url: str | None, as_json: bool, browser: bool) -> None:
    """Show what the reader makes of a page or document, and store nothing."""
    if url and not web_link(url):
        raise InputError(f"--url takes a whole web address, such as https://www.cac.gov.cn/…, and not {url!r}.")
    if address := web_link(source):
        found = _fetched(address, kind, config, browser=browser)
    elif browser:
        raise InputError("--browser takes a web address: a saved page has none of what its scripts fetch.")
    else:
        try:
            found = read_bytes(Path(source).expanduser().read_bytes(), url or _NO_ADDRESS, kind, None)
        except OSError as error:
            raise InputError(f"Cannot read {source}: {error.strerror}.") from None
        except SourceError as error:
            raise SourceError(error.cause, f"Cannot read {source}: {error}.") from None
    if as_json:
        print_json(_as_object(found))
    elif isinstance(found, Listing):
        _show_list(found)
    else:
        _show_text(found)


def _fetched(url: str, kind: Kind | None, config: Path | None, *, browser: bool) -> Reading | Listing:
    """A config, if there is one, gives its proxy and mirrors."""
    from frontier_assets.docket.crawl.scripts import as_drawn  # slow to load, and a file needs none
    from frontier_assets.net.fetcher import Fetcher
    from frontier_assets.net.network import Network
    from frontier_assets.settings.load import config_path, load_settings, parse_settings

    if is_walled(url):
        raise InputError("WeChat and Zhihu are never fetched. Save the page, and read the file.")
    path = config_path(config)
    settings = load_settings(path, need_sources=False) if config or path.exists() else parse_settings("", path, {})
    with Network(settings) as network:
        fetcher = Fetcher.of(network)

        def get(address: str) -> tuple[str, bytes]:
            reply = fetcher.get(address)
            return reply.url, reply.body

        try:
            reply = fetcher.get(url)
            if browser:
                reply, remarks = as_drawn(fetcher, reply, lambda one: _has_content(one.body, one.url, kind))
                for remark in remarks:
                    click.echo(one_line(settings.secrets.redact(f"Note: {remark}")), err=True)
            return read_bytes(reply.body, reply.url, kind, get)
        except SourceError as error:
            raise SourceError(error.cause, settings.secrets.redact(f"Cannot read {url}: {error}.")) from None


def _has_content(data: bytes, url: str, kind: Kind | None) -> bool:
    found = read_bytes(data, url, kind, None)
    return bool(found.rows) if isinstance(found, Listing) else bool(found.text or found.attachments)


def _as_object(found: Reading | Listing) -> dict[str, Any]:
    if isinstance(found, Reading):
        return dict(to_builtins(found))
    rows = [
        {"title": row.title, "url": row.url, "published_on": row.published, "deadline": row.deadline}
        for row in found.rows
    ]
    return {
        "rows": rows,
        "needs_script": found.needs_script,
        "says_empty": found.says_empty,
        "next_url": found.next_url,
    }


def _show_list(listing: Listing) -> None:
    click.secho(f"A list of {counted(len(listing.rows), 'row')}", bold=True)
    for row in listing.rows:
        until = click.style(f"  until {row.deadline}", fg="yellow") if row.deadline else ""
        click.echo(f"{row.published or 'no date'!s:10}  {one_line(row.title)}{until}")
        click.secho(f"{'':12}{printable(row.url)}", dim=True)
    if listing.says_empty:
        click.echo("The board says that it has nothing yet.")
    if listing.needs_script:
        click.secho("Not read: a script draws this list. Add --browser, or `browser: true` on a source.", fg="yellow")
    if listing.next_url:
        click.echo(f"\nNext page: {printable(listing.next_url)}")


def _show_text(reading: Reading) -> None:
    click.secho(one_line(reading.title) or "No title", bold=True)
    facts = [f"published {reading.published_on}" if reading.published_on else "no date"]
    facts += [f"comments until {reading.deadline}"] if reading.deadline else []
    click.secho(" · ".join([*facts, counted(len(reading.text), "character")]), dim=True)
    click.echo(f"\n{printable(reading.text)}")
    files = [f"{file.name}  {file.url}" for file in reading.attachments]
    for heading, lines in (
        ("Attachments", files),
        ("Taken for the site's own", reading.left_out),
        ("Not read", reading.not_read),
    ):
        if lines:
            click.secho(f"\n{heading}", bold=True)
            click.echo("\n".join(f"  {one_line(line)}" for line in lines))
