"""`frontier demo`."""

import tempfile
from pathlib import Path

import click

from frontier_assets.cli.options import config_option, console
from frontier_assets.demo.play import enacted_timeline, play


@click.command()
@click.option("--open", "in_browser", is_flag=True, help="Also open the digest in a browser.")
@config_option
def demo(in_browser: bool, config: Path | None) -> None:
    """Play two days of a made-up world, and show the digest, an alert and a rule's timeline.

    It runs on loopback in a temporary folder, and reads neither your config nor your secrets.
    """
    folder, terminal = Path(tempfile.mkdtemp(prefix="frontier-demo-")), console()
    with terminal.status("Playing two days"):
        alert, digest = play(folder)
    for name, mail in (("The digest", digest), ("The alert", alert)):
        terminal.rule(name)
        click.secho(f"Subject: {mail.subject}\n", bold=True)
        click.echo(mail.text)
    terminal.rule("A rule's timeline, from `frontier rules`")
    click.echo("\n".join(enacted_timeline(folder)))
    terminal.rule()
    click.echo("Overnight a draft changed 可以 (may) to 应当 (shall), and miit blocked us.")
    click.echo(f"Digest: {digest.page}\nAlert:  {alert.page}")
    click.echo(f"Try:    frontier search 算法 --config {folder / 'config.yaml'}")
    if in_browser:
        click.launch(str(digest.page))
