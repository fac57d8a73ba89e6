"""Decides whose history is whose after the config has renamed a source, or moved an address to another."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from itertools import count

from msgspec import Struct

from frontier_assets.model import SourcePast


class StoredAddress(Struct, frozen=True):
    """A row of `feeds`."""

    source: str
    url_key: str
    reader: str  # what reads it. State and keys mean nothing to another reader
    active: bool
    settings_hash: str | None
    last_attempt_at: str


class ListedAddress(Struct, frozen=True):
    """An address in the config."""

    source: str
    url: str
    url_key: str
    reader: str
    settings_hash: str


class Move(Struct, frozen=True):
    origin: str
    address: ListedAddress


class MovePlan(Struct):
    moves: list[Move] = []
    # For a source that keeps none of its addresses: the source that gets whatever goes with no other move.
    successors: dict[str, str] = {}
    pasts: dict[str, SourcePast] = {}  # those that change


def plan_moves(
    stored: Sequence[StoredAddress],
    listed: Sequence[ListedAddress],
    pasts: Mapping[str, SourcePast],
    unreadable: Collection[str] = (),
) -> MovePlan:
    """`pasts` has every stored source. An `unreadable` source's list is not known, so it gives nothing up."""
    in_config = {(one.source, one.url_key) for one in listed}
    kept = [row for row in stored if (row.source, row.url_key) in in_config or row.source in unreadable]
    plan = MovePlan(_moves(stored, kept, listed))
    for origin in sorted({move.origin for move in plan.moves} - {row.source for row in kept}):
        takers = Counter(move.address.source for move in plan.moves if move.origin == origin)
        plan.successors[origin] = takers.most_common(1)[0][0]

    taken = {scope for past in pasts.values() for scope in past.key_scopes}
    for name in dict.fromkeys(one.source for one in listed):
        # A scope has one writer at a time: the source that had it, or else its successor.
        own = [pasts[name]] if name in pasts and name not in plan.successors else []
        own += [pasts[origin] for origin, successor in plan.successors.items() if successor == name]
        own = own or [SourcePast((_unused(name, taken),))]
        origins = [move.origin for move in plan.moves if move.address.source == name]
        every = [*own, *(pasts[origin] for origin in origins)]
        past = SourcePast(
            tuple(dict.fromkeys(scope for one in every for scope in one.key_scopes)),
            tuple(sorted({*origins, *(former for one in every for former in one.former_names)} - {name})),
        )
        if past != pasts.get(name, SourcePast((name,))) or name in plan.successors:
            plan.pasts[name] = past
    return plan


def _moves(
    stored: Sequence[StoredAddress], kept: Sequence[StoredAddress], listed: Sequence[ListedAddress]
) -> list[Move]:
    """Pair each address that is new to its source with a row that another source has let go."""
    own = {(row.source, row.url_key): row for row in kept}
    free = defaultdict(list)
    for row in stored:
        if (row.source, row.url_key) not in own:
            free[row.url_key, row.reader].append(row)
    pairs = [
        (address, row)
        for address in listed
        for row in free[address.url_key, address.reader]
        if not (before := own.get((address.source, address.url_key)))
        or (not before.active and before.last_attempt_at < row.last_attempt_at)
    ]
    # Two recipes may read one page, and their settings tell them apart.
    pairs.sort(key=lambda pair: (pair[0].settings_hash == pair[1].settings_hash, pair[1].last_attempt_at), reverse=True)
    moves, paired = [], set[ListedAddress | StoredAddress]()
    for address, row in pairs:
        if paired.isdisjoint((address, row)):
            paired |= {address, row}
            moves.append(Move(row.source, address))
    return moves


def _unused(name: str, taken: Collection[str]) -> str:
    scopes = (f"{name}/{number}" if number else name for number in count())
    return next(scope for scope in scopes if scope not in taken)
