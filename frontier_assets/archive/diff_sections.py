"""A comparison as a person reads it: each article once, and a run of renumbered ones together."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from msgspec import Struct

from frontier_assets.readers.diff.comparison import Difference, MarkedArticle


class Section(Struct, frozen=True):
    change: str
    heading: str  # empty for a paragraph with no number
    old: Sequence[MarkedArticle]
    new: Sequence[MarkedArticle]


def sections(differences: Sequence[Difference]) -> Iterator[Section]:
    """A merge or a split is one section, in the place of its first pair of articles."""
    firsts = {one.regrouping: one for one in reversed(differences)}
    shown = (one for one in differences if not one.regrouping or firsts[one.regrouping] is one)
    for only_renumbered, run in groupby(shown, key=lambda one: one.change == "renumbered"):
        if only_renumbered:
            yield _renumbered(list(run))
        else:
            yield from map(_section, run)


def _section(difference: Difference) -> Section:
    if group := difference.regrouping:
        sides = (" + ".join(one.label or "a paragraph" for one in side) for side in (group.old, group.new))
        return Section(group.kind, " → ".join(sides), group.old, group.new)
    old = [MarkedArticle(difference.old, difference.before)] if difference.before else []
    new = [MarkedArticle(difference.new, difference.after)] if difference.after else []
    return Section(difference.change, difference.heading, old, new)


def _renumbered(run: list[Difference]) -> Section:
    through = f" … {run[-1].heading} ({len(run)} articles)" if len(run) > 1 else ""
    return Section("renumbered", run[0].heading + through, [], [MarkedArticle(one.heading, one.after) for one in run])
