"""`frontier search`."""

import os
import sys
from collections.abc import Callable
from functools import partial

import click

from frontier_assets.archive.filters import Selection, cited_day
from frontier_assets.archive.search import Hit, search_archive
from frontier_assets.archive.snippets import MarkedText
from frontier_assets.cli.filters import with_selection
from frontier_assets.cli.options import print_json, with_settings
from frontier_assets.docket.crawl.coverage import coverage_note
from frontier_assets.model import InputError, Json
from frontier_assets.settings import Settings
from frontier_assets.store.run import reading
from frontier_assets.text.plain import one_line, printable

_RED = partial(click.style, fg="red", bold=True)


# With no short options, a word such as -hallucination reaches the query whole.
@click.command(context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]})
@click.argument("words", metavar="[QUERY]", nargs=-1)
@click.option("--limit", type=click.IntRange(1, 100_000), default=20, metavar="N", help="Show this many. Default: 20.")
@click.option("--json", "as_json", is_flag=True, help="Print a JSON list, for scripts.")
@click.option("--words", "words_only", is_flag=True, help="Skip search by meaning, and the wait for its model.")
@click.option("--history", is_flag=True, help="Also find text that has since been changed or removed.")
@click.option("--lab", metavar="LAB", help="Only this lab's own papers, releases and filings.")
@click.option("--sort", type=click.Choice(["relevance", "date"]), help="Default: relevance, or date with no query.")
@with_selection
@with_settings
def search(
    settings: Settings,
    words: tuple[str, ...],
    selection: Selection,
    limit: int,
    as_json: bool,
    words_only: bool,
    history: bool,
    lab: str | None,
    sort: str | None,
) -> None:
    """Search titles, texts, attachments and notes, in Chinese or English.

    \b
    算法 备案            both words; English ones may be singular or plural
    '"open weights"'     these words together
    LLM OR 大模型        either word
    agent -survey        the first without the second
    regulat*             any word that starts so
    """
    if words == ("-h",):
        click.echo(click.get_current_context().get_help())
        return
    if len(words) > 1 and (mistyped := [word for word in words if word.startswith("--") and word[2:3].isalpha()]):
        raise InputError(f"There is no option {mistyped[0]}. To search for it, put the whole query in quotes.")
    lab = settings.arxiv.lab_named(lab) if lab else None
    with reading(settings) as run:
        text, filters = printable(" ".join(words)), selection.filters(run)
        if not (words or filters or lab or sort):
            raise click.UsageError("Give a query, or a filter such as --lab or --since.")
        hits = search_archive(
            run,
            text,
            filters,
            limit,
            words_only=words_only,
            history=history,
            lab=lab,
            by_date=sort == "date",
            on_note=_note,
        )
        covered = None if as_json else coverage_note(run, filters.sources)
    if as_json:
        print_json(list(map(_record, hits)))
        return
    colour = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    for hit in hits:
        click.echo(_entry(hit, settings, colour=colour), color=colour)
    if not hits:
        advice = ["Try it without the filters."] if filters or lab else []
        advice += [] if history else ["--history adds earlier versions."]
        click.echo(" ".join(["Nothing found.", *advice]))
    elif len(hits) == limit:
        _note(f"These are the first {limit}; --limit shows more.")
    if covered:
        _note(covered)


def _note(note: str) -> None:
    click.secho(printable(note), dim=True, err=True)


def _record(hit: Hit) -> Json:
    item = hit.item
    return {
        "id": item.id,
        "title": item.title,
        "url": item.url,
        "source": item.source,
        "published_at": item.published_at and item.published_at.isoformat(),
        "snippet": hit.snippet.text,
    } | ({"version": item.version} if hit.is_earlier else {})


def _entry(hit: Hit, settings: Settings, *, colour: bool) -> str:
    item = hit.item
    day = cited_day(item, settings.timezone)
    facts = [str(day) if item.published_at else f"seen {day}", item.source]
    facts += [f"used in issue {item.used_in_issue}"] if item.used_in_issue is not None else []
    facts += ["an earlier version"] if hit.is_earlier else []
    reference = f"#{item.id}@{item.version} " if hit.is_earlier else f"#{item.id} "
    lines = [click.style(reference, fg="cyan") + _highlighted(hit.title, _RED, partial(click.style, bold=True))]
    if item.title_en and one_line(item.title_en) != hit.snippet.text:
        lines.append(click.style(one_line(item.title_en), italic=True))
    if hit.snippet.text != hit.title.text:
        lines.append(_highlighted(hit.snippet, _RED if colour else "**{}**".format, str))
    lines.append(click.style(one_line(" · ".join(filter(None, [*facts, item.url]))), dim=True))
    return "\n  ".join(lines) + "\n"


def _highlighted(marked: MarkedText, match: Callable[[str], str], rest: Callable[[str], str]) -> str:
    styled, done = "", 0
    for start, end in marked.marks:
        styled += rest(marked.text[done:start]) + match(marked.text[start:end])
        done = end
    return styled + rest(marked.text[done:])
