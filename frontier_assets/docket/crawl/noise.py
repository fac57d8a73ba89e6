"""Learns from each poll which places of a board's pages move, and keeps noise from becoming versions."""

from collections.abc import Sequence
from concurrent.futures import Executor
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from frontier_assets.docket.board_model import BoardEvidence, BoardModel, Place, Weight, moved_again, weigh
from frontier_assets.docket.crawl.boards import BoardListing, BoardState
from frontier_assets.docket.crawl.fetches import FetchResult, NoticeFetch
from frontier_assets.docket.crawl.notices import fetch_notice
from frontier_assets.docket.edges import Grade, Move, edge_lines, field_moves, moves_between, without
from frontier_assets.docket.tracking import Doubt
from frontier_assets.sources.poll import Poll
from frontier_assets.text.plain import shorten


class _Rereading(Struct):
    """A notice that was read at this poll and the last, in the same way."""

    fetch: NoticeFetch
    result: FetchResult
    places: Sequence[Place]  # before this poll
    in_text: list[Move] = []
    in_fields: list[Move] = []

    @property
    def moves(self) -> list[Move]:
        return [*self.in_text, *self.in_fields]

    def is_noise(self, move: Move) -> bool:
        return weigh(move, self.result.places or ()) is Weight.NOISE


def settle_noise(poll: Poll, pool: Executor, listing: BoardListing, fetches: Sequence[NoticeFetch]) -> None:
    """Update the board's model and each result's places. A result that differs only by noise is put back as it was."""
    model = BoardState.of(poll.subscription(listing.board.url)).model if listing.state else BoardModel()
    plain = (one.content for one in fetches if one.content and not one.stored and not one.content.consultation)
    shared = [line.key for content in plain for line in edge_lines(content)] if listing.board.docket else []
    pages = list(filter(None, map(_rereading, fetches)))
    evidence = BoardEvidence(model.with_more(shared, ()), [page.moves for page in pages], listing.today)
    for page in pages:
        page.result.places = evidence.places_after(page.moves, page.places)
    in_doubt = [page for page in pages if any(move.is_replacement and not page.is_noise(move) for move in page.moves)]
    list(pool.map(partial(_look_again, poll), in_doubt))
    moved = [page for page in pages if page.moves]
    for page in moved:
        _drop_noise(page)
    counters = {
        key for page in moved for move in page.in_text if move.is_recount and page.is_noise(move) for key in move.keys
    }
    listing.state = listing.state and replace(listing.state, model=model.with_more(shared, sorted(counters)))


def _rereading(fetch: NoticeFetch) -> _Rereading | None:
    result, old, new = fetch.result, fetch.previous, fetch.content
    if not (fetch.stored and result and result.last_cache and old and new and old.pages) or result.error:
        return None
    in_fields = field_moves(result.last_cache.site_fields, result.cache.site_fields)
    in_text = [] if new is old else moves_between(old, new)
    return _Rereading(fetch, result, fetch.stored.tracked.places, in_text, in_fields)


def _look_again(poll: Poll, page: _Rereading) -> None:
    """Many counters move with each request."""
    first, second = page.result, fetch_notice(poll, page.fetch)
    if first.content and second.content and not second.error:
        moves = moves_between(first.content, second.content)
        moves += field_moves(first.cache.site_fields, second.cache.site_fields)
        first.places = moved_again(first.places or (), page.moves, moves)


def _drop_noise(page: _Rereading) -> None:
    result, old, new = page.result, page.fetch.previous, page.fetch.content
    assert old and new
    result.doubt = Doubt.of([move for move in page.in_fields if not page.is_noise(move)])
    noise = list(filter(page.is_noise, page.in_text))
    # These read like the notice's own, so leaving them out is never silent.
    own = [move.after.text for move in noise if move.after and move.grade > Grade.SHORT]
    remarks = (f"a line that keeps changing is not watched (“{shorten(text, 60)}”)" for text in own)
    result.cache = replace(result.cache, unread=tuple(dict.fromkeys((*result.cache.unread, *remarks))))
    if any(place.is_on_trial for place in result.places or ()):  # so that the next poll sees whether it stands still
        result.cache = replace(result.cache, validators=None)
    if noise and not (own and old.text_deadline != new.text_deadline):
        before, after = without(noise, old, new)
        if before.digest == after.digest:
            result.content = old
