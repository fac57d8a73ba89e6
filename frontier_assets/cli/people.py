"""`frontier people`."""

from collections.abc import Iterator, Sequence
from itertools import groupby

import click
from msgspec import to_builtins
from rich.table import Column, Table

from frontier_assets.archive.people import Person, whos_who
from frontier_assets.cli.options import console, print_json, with_settings
from frontier_assets.settings import Settings
from frontier_assets.store.run import reading
from frontier_assets.text.plain import counted, one_line


@click.command()
@click.argument("words", metavar="[NAME]", nargs=-1)
@click.option("--lab", metavar="LAB", help="Only this lab of the roster.")
@click.option("--suggest", is_flag=True, help="Only the authors worth adding to the roster.")
@click.option("--limit", type=click.IntRange(1), default=15, metavar="N", help="People to show for a lab. Default: 15.")
@click.option("--json", "as_json", is_flag=True, help="Print everyone who matches as a JSON list.")
@with_settings
def people(
    settings: Settings, words: tuple[str, ...], lab: str | None, suggest: bool, limit: int, as_json: bool
) -> None:
    """Show who publishes with which lab. With a NAME, show the papers that say so."""
    lab = settings.arxiv.lab_named(lab) if lab else None
    with reading(settings) as run:
        everyone, former_labs = whos_who(run)
    if former_labs:
        gone = one_line(", ".join(former_labs))
        click.echo(f"No longer on the roster: {gone}. Run `frontier reclassify` to place their papers again.", err=True)
    found = [
        person
        for person in everyone
        if all(word in person.name.casefold() for word in " ".join(words).casefold().split())
        and (not lab or person.lab == lab)
        and (person.suggested or not suggest)
    ]
    if as_json:
        derived = ("first_seen", "last_seen", "common_name", "suggested")
        print_json([to_builtins(person) | {name: getattr(person, name) for name in derived} for person in found])
    elif not found:
        click.echo("Nobody matches." if everyone else "No paper by a lab of arxiv.roster names its authors yet.")
    else:
        for name, members in groupby(found, key=lambda person: person.lab):
            _show_lab(name, list(members), limit, with_papers=bool(words))


def _show_lab(lab: str, members: Sequence[Person], limit: int, *, with_papers: bool) -> None:
    click.secho(f"{one_line(lab)}: {counted(len(members), 'person', 'people')}", bold=True)
    if with_papers:
        click.echo("\n".join(line for person in members[:limit] for line in _profile(person)))
    else:
        _show_table(members[:limit])
    if len(members) > limit:
        click.secho(f"and {len(members) - limit:,} more; --limit shows them", dim=True)
    if suggested := [one_line(person.name) for person in members if person.suggested][:limit]:
        click.echo(f"Worth adding to arxiv.roster.{one_line(lab)}.authors: {', '.join(suggested)}")
    click.echo()


def _show_table(members: Sequence[Person]) -> None:
    dates = (Column(title, no_wrap=True) for title in ("First seen", "Last seen", "Paper"))
    table = Table("Name", Column("Papers", justify="right"), *dates, "", box=None, pad_edge=False, header_style="dim")
    for person in members:
        papers = person.papers
        cells = (str(len(papers)), person.first_seen, person.last_seen, f"#{papers[0].id}")
        table.add_row(one_line(person.name), *cells, _remarks(person))
    console().print(table)


def _profile(person: Person) -> Iterator[str]:
    facts = (counted(len(person.papers), "paper"), f"{person.first_seen} to {person.last_seen}", _remarks(person))
    yield f"  {one_line(person.name)}: {', '.join(filter(None, facts))}"
    for paper in person.papers:
        yield f"    {click.style(f'#{paper.id}', fg='cyan')} {paper.date} {one_line(paper.title)}"
        yield click.style(f"      {paper.url}", dim=True)


def _remarks(person: Person) -> str:
    remarks = ["on the roster"] if person.on_roster else []
    if person.namesakes_at:
        remarks.append(f"namesake at {one_line(', '.join(person.namesakes_at))}")
    elif person.common_name:
        remarks.append("common name")
    return ", ".join(remarks)
