"""`frontier diff`."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import click

from frontier_assets.archive.diff import Side, file_side, rule_sides, stored_side, uncompared_files
from frontier_assets.archive.diff_sections import sections
from frontier_assets.archive.versions import find_version
from frontier_assets.cli.options import config_option, print_json
from frontier_assets.delivery.render import render
from frontier_assets.model import InputError
from frontier_assets.readers.diff.comparison import Difference, Span, compare, summarise
from frontier_assets.settings.load import load_settings
from frontier_assets.store.run import Run, reading
from frontier_assets.text.plain import one_line, printable
from frontier_assets.workers import FILE, LimitError, bounded

_STORED = re.compile(r"[#＃]?\d+(?:[@＠]v?\d+)?|https?://.+")


@click.command()
@click.argument("old")
@click.argument("new", required=False)
@click.option("--whole", is_flag=True, help="Compare all of a draft's notice with all of its final text's.")
@click.option("--json", "as_json", is_flag=True, help="Print the differences as JSON.")
@click.option(
    "--html",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help="Write a side-by-side page to FILE.",
)
@config_option
def diff(old: str, new: str | None, whole: bool, as_json: bool, html: Path | None, config: Path | None) -> None:
    """Compare two files, items or versions, article by article.

    Each of OLD and NEW is a file (a document, a web page or Markdown), an item's id or link, or a version such as 12@1.
    An item given alone is compared with its previous version. A rule's draft and its final text are compared by their
    numbered provisions, as `frontier rules` counts them.
    """
    references = [old] if new is None else [old, new]
    try:
        before, after = _sides(references, config, whole=whole)
        differences = bounded(compare, FILE)(before.text, after.text)
    except LimitError as error:
        raise InputError(f"Cannot compare {' with '.join(references)}: the text {error}.") from None
    if html:
        if any(html.resolve() == Path(given).resolve() for given in (old, new or old)):
            raise InputError(f"{html} is one of the files being compared. Name another for the page.")
        page = render(
            "archive/templates/comparison.html.j2",
            old=before,
            new=after,
            summary=summarise(differences),
            sections=list(sections(differences)),
        )
        html.write_text(page, encoding="utf-8")
        click.echo(f"Wrote {html}: {summarise(differences)}.", err=as_json)
    if as_json:
        print_json(list(map(_as_object, differences)))
    elif not html:
        click.echo("\n".join(_lines(before, after, differences)))
    for name in uncompared_files(before, after):
        click.echo(f"The attachment {one_line(name)} differs, but has no text to compare.", err=True)


def _sides(references: list[str], config: Path | None, *, whole: bool) -> list[Side]:
    stored = [one for one in references if _STORED.fullmatch(one) and not (one.isdecimal() and Path(one).is_file())]
    if not stored:  # two files need no config and no store
        if len(references) == 1:
            raise InputError("Give two files to compare, or one item.")
        return [file_side(Path(reference)) for reference in references]
    with reading(load_settings(config)) as run:
        if len(references) == 1:
            return _with_previous(run, references[0])
        found = {one: find_version(run, one) for one in stored}
        if not whole and len(found) == 2 and (sides := rule_sides(run, *found.values())):
            return sides
        return [stored_side(found[one]) if one in found else file_side(Path(one)) for one in references]


def _with_previous(run: Run, reference: str) -> list[Side]:
    chosen = find_version(run, reference)
    if chosen.version.number == 1:
        raise InputError(f"{chosen.reference} is a first version. Name something to compare it with.")
    return [stored_side(find_version(run, f"{chosen.item.id}@{chosen.version.number - 1}")), stored_side(chosen)]


def _as_object(difference: Difference) -> dict[str, str | None]:
    before, after = ("".join(span.text for span in spans) or None for spans in (difference.before, difference.after))
    part_of = difference.regrouping.kind if difference.regrouping else None
    labels = {"old": difference.old, "new": difference.new}
    return {**labels, "change": difference.change, "part_of": part_of, "before": before, "after": after}


def _lines(old: Side, new: Side, differences: Sequence[Difference]) -> Iterator[str]:
    yield click.style(f"- {one_line(old.name)}", fg="red")
    yield click.style(f"+ {one_line(new.name)}", fg="green")
    for section in sections(differences):
        yield ""
        if section.change == "renumbered":
            yield click.style(f"{section.heading}  renumbered", dim=True)
            continue
        yield click.style(f"{section.heading or 'Paragraph'}  {section.change}", bold=True)
        both, several = section.old and section.new, len(section.old) + len(section.new) > 2
        for side, sign, colour, brackets in (
            (section.old, "-", "red", "[-{}-]"),
            (section.new, "+", "green", "{{+{}+}}"),
        ):
            for article in side:
                label = [Span(f"{article.label} ", False)] if several and article.label else []
                yield from _marked([*label, *article.spans], sign, colour, brackets if both else "{}")
    yield f"\n{summarise(differences).capitalize()}."


def _marked(spans: Sequence[Span], sign: str, colour: str, brackets: str) -> list[str]:
    """Brackets, as in git's word diff, keep the marks readable where colour is lost."""

    def shown(span: Span) -> str:
        lines = printable(span.text).split("\n")
        return "\n".join(
            click.style(brackets.format(line), fg=colour) if span.changed and line else line for line in lines
        )

    return [f"{click.style(sign, fg=colour)} {line}" for line in "".join(map(shown, spans)).splitlines()]
