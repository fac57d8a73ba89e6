"""Sorts what differs between two readings of a notice into a change, doubts and noise."""

from collections import defaultdict
from collections.abc import Sequence

from msgspec import Struct

from frontier_assets.docket.board_model import Place, Weight, weigh
from frontier_assets.docket.content import Content
from frontier_assets.docket.detect.changes import Finding, Verdict
from frontier_assets.docket.detect.findings import describe
from frontier_assets.docket.edges import Grade, Move, moves_between, without
from frontier_assets.docket.tracking import Doubt
from frontier_assets.text.meaning import canonical


class Outcome(Struct, frozen=True):
    finding: Finding | None = None
    doubt: Doubt | None = None
    unconfirmed: Doubt | None = None  # part of the finding if there is one, or else a change if the next poll agrees


def compare_readings(
    verdict: Verdict, old: Content, new: Content, *, stored: Content, places: Sequence[Place], has_held: bool
) -> Outcome:
    """`stored` is `old` as the reader of its day saw it. `has_held` says that the last poll found `new` too."""
    moves: defaultdict[Weight, list[Move]] = defaultdict(list)
    for move in moves_between(old, new) if verdict.is_edit and old.pages and new.pages else ():
        moves[weigh(move, places) if _was_watched(move, old, stored) else Weight.NOISE].append(move)
    noise, doubts, waiting = moves[Weight.NOISE], moves[Weight.DOUBT], moves[Weight.CHANGE_IF_IT_HOLDS]
    set_aside = [*doubts, *([] if has_held else waiting)]
    if not (finding := describe(verdict, *without([*noise, *set_aside], old, new))):
        return Outcome(None, Doubt.of(doubts), Doubt.of(waiting))
    # A line that came or went along with a change is likely a part of it.
    apart = [move for move in doubts if move.is_replacement]
    if apart != set_aside:
        finding = describe(verdict, *without([*noise, *apart], old, new)) or finding
    return Outcome(finding, Doubt.of(apart), Doubt.of(waiting))


def _was_watched(move: Move, old: Content, stored: Content) -> bool:
    """A line that an earlier reader left out may have been moving all along."""
    if move.grade > Grade.SHORT:
        return True
    if not move.before:
        return move.sure or old.body == stored.body
    return old.body == stored.body or canonical(move.before.text) in canonical(stored.text)
