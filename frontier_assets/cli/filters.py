"""The filter options that search and export share."""

import calendar
import re
from collections.abc import Callable
from contextlib import suppress
from datetime import date
from functools import wraps
from typing import Any

import click

from frontier_assets.archive.filters import Selection
from frontier_assets.model import Category, Tier

_DATE = re.compile(r"([12]\d{3})(?:[-/.](\d\d?)(?:[-/.](\d\d?))?)?")


class Day(click.ParamType[date]):
    """A day, or the first or last day of a month or year."""

    name = "date"

    def __init__(self, *, last: bool) -> None:
        self.last = last

    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> date:
        if parts := _DATE.fullmatch(value.strip()):
            year, month = int(parts[1]), int(parts[2] or (12 if self.last else 1))
            with suppress(ValueError):
                return date(year, month, int(parts[3] or (calendar.monthrange(year, month)[1] if self.last else 1)))
        raise click.BadParameter(f"{value!r} is not a date. Write 2026-10-05, 2026-10 or 2026.", ctx, param)


def _choice(values: type[Category | Tier]) -> click.Choice[str]:
    return click.Choice([value.value for value in values], case_sensitive=False)


def with_selection(command: Callable[..., None]) -> Callable[..., None]:
    """Add the filter options, and pass them as `selection`."""

    @click.option("--source", multiple=True, metavar="NAME", help="Only this source. May be repeated.")
    @click.option("--category", multiple=True, type=_choice(Category), help="Only this category. May be repeated.")
    @click.option("--tier", multiple=True, type=_choice(Tier), help="Only this tier. May be repeated.")
    @click.option("--since", type=Day(last=False), help="From this day, month or year, in your time zone.")
    @click.option("--until", type=Day(last=True), help="Up to and including this day, month or year.")
    @wraps(command)
    def selected(*arguments: Any, **options: Any) -> None:
        sources = [name.strip() for names in options.pop("source") for name in names.split(",")]
        selection = Selection(sources, *map(options.pop, ("category", "tier", "since", "until")))
        command(*arguments, selection=selection, **options)

    return selected
