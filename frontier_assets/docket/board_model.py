"""What is learned of a board and of each notice on it: which lines are the site's, and which keep moving.

These records are stored as JSON. They hold hashes of lines, and no text.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from datetime import date, timedelta
from enum import Enum, auto

from msgspec import Struct
from msgspec.structs import replace

from frontier_assets.docket.edges import Grade, Line, Move
from frontier_assets.model import sha256
from frontier_assets.text.meaning import canonical

_NOISY = 3  # a place's score, from which it is noise
_FORGOTTEN_AFTER = timedelta(days=30)  # of standing still
_FEWEST_PAGES = 3  # for "on every page" to be evidence
_LINES_KEPT, _PLACES_KEPT = 200, 40


class BoardModel(Struct, frozen=True):
    """Each holds `Line.key`s, the latest last."""

    shared: tuple[str, ...] = ()  # at the edges of pages that are no consultations
    counters: tuple[str, ...] = ()  # whose numbers move

    def with_more(self, shared: Iterable[str], counters: Iterable[str]) -> "BoardModel":
        pairs = ((self.shared, shared), (self.counters, counters))
        return BoardModel(*(tuple(dict.fromkeys((*old, *new)))[-_LINES_KEPT:] for old, new in pairs))


class Place(Struct, frozen=True):
    """A spot at the edge of one notice where a line has moved."""

    keys: tuple[str, ...]  # of its lines before and after the last move
    was: str = ""  # a hash of the line before
    score: int = 1
    just_moved: bool = False  # at the last poll
    in_a_row: bool = False  # its last move came at the poll after another
    is_sites: bool = False  # other pages of the board have it too, or it has been noise
    grade: Grade = Grade.UNSURE  # the highest of any line that stood there
    now: str = ""  # a hash of the line after
    moved_on: date | None = None

    @property
    def is_noise(self) -> bool:
        return self.score >= _NOISY

    @property
    def is_on_trial(self) -> bool:
        """A sentence has just become noise. If it now stands still, it may only have been edited again."""
        return self.is_noise and self.just_moved and self.grade is Grade.SHORT and not self.is_sites


class Weight(Enum):
    """What a move at the edge amounts to."""

    NOISE = auto()
    DOUBT = auto()
    CHANGE_IF_IT_HOLDS = auto()  # until the next poll, it may be a place that has begun to move
    CHANGE = auto()


def weigh(move: Move, places: Sequence[Place]) -> Weight:
    place = place_of(move, places)
    if place and place.is_noise:
        return Weight.NOISE
    is_label_and_number = move.grade is Grade.SHORT and move.is_recount and "。" not in move.lines[0].text
    if not move.sure or is_label_and_number or (place and place.is_sites):
        return Weight.DOUBT
    may_be_moving = move.grade < Grade.FIRM or (place and place.in_a_row)
    return Weight.CHANGE_IF_IT_HOLDS if move.is_replacement and may_be_moving else Weight.CHANGE


def place_of(move: Move, places: Sequence[Place]) -> Place | None:
    keys = move.keys
    return next((place for place in reversed(places) if not keys.isdisjoint(place.keys)), None)


class BoardEvidence:
    """What one poll shows across a board: `pages` has a list of moves, perhaps empty, for each page read again."""

    def __init__(self, model: BoardModel, pages: Sequence[Sequence[Move]], today: date) -> None:
        self._shared, self._today = set(model.shared), today
        counts = Counter(keys for page in pages for keys in {move.keys for move in page})
        self._everywhere = {keys for keys, count in counts.items() if count == len(pages) >= _FEWEST_PAGES}
        values = defaultdict(set)
        for move in (move for page in pages for move in page if move.is_recount):
            values[move.keys].add(_text_hash(move.after))
        # A regulator makes the same edit to each page, while each page has a count of its own.
        self._counts = {keys for keys, hashes in values.items() if counts[keys] > 1 and len(hashes) > 1}
        self._known_counters = set(model.counters)

    def places_after(self, moves: Sequence[Move], places: Sequence[Place]) -> tuple[Place, ...]:
        """One notice's places, once these moves are counted."""
        known = [place_of(move, places) for move in moves]
        still = (replace(place, just_moved=False) for place in places if place not in known)
        return (*still, *map(self._moved, moves, known))[-_PLACES_KEPT:]

    def _moved(self, move: Move, place: Place | None) -> Place:
        # Noise stores no version, so a line that has stopped moving goes on differing from the stored one.
        if place and place.is_noise and place.now == _text_hash(move.after):
            still = replace(place, keys=tuple(sorted(move.keys)), just_moved=False)
            return replace(still, score=_NOISY - 1, is_sites=True) if place.is_on_trial else still
        if place and self._is_outdated(place, move):
            place = None
        if is_counter := self._is_counter(move):
            score = _NOISY
        else:
            score = min(place.score + _evidence_of_noise(move, place), _NOISY) if place else 1
        return Place(
            keys=tuple(sorted(move.keys)),
            was=_text_hash(move.before),
            now=_text_hash(move.after),
            score=score,
            moved_on=self._today,
            just_moved=not (is_counter or (place and place.is_noise)),
            grade=max(move.grade, place.grade) if place else move.grade,
            in_a_row=bool(place and place.just_moved),
            is_sites=self._is_sites(move) or bool(place and place.is_sites),
        )

    def _is_counter(self, move: Move) -> bool:
        """For a sentence, one poll is too little: two notices may each have a period changed."""
        is_shown = move.keys in self._counts and not move.sure
        return move.is_recount and move.grade < Grade.FIRM and (is_shown or move.keys <= self._known_counters)

    def _is_outdated(self, place: Place, move: Move) -> bool:
        """It has long stood still, or holds a new kind of line: words for a counter, or a sentence for a label."""
        is_new_kind = move.grade > place.grade or (len(place.keys) == 1 and not move.keys <= set(place.keys))
        return (place.is_noise and is_new_kind) or self._today - (place.moved_on or self._today) > _FORGOTTEN_AFTER

    def _is_sites(self, move: Move) -> bool:
        if any(line.is_about_notice for line in move.lines) or (move.grade > Grade.SHORT and move.is_replacement):
            return False
        is_shared = any(line.key in self._shared for line in move.lines)
        return is_shared or move.keys in self._everywhere or move.keys in self._counts


def moved_again(places: Sequence[Place], first: Sequence[Move], second: Sequence[Move]) -> tuple[Place, ...]:
    """A place that holds yet another line a moment later is noise. One that is back as it was is a stale cache."""
    before = {move.after.text: _text_hash(move.before) for move in first if move.after}
    again = [move for move in second if move.before and move.after and move.before.text in before]
    noisy = [
        place_of(move, places) for move in again if move.before and _text_hash(move.after) != before[move.before.text]
    ]
    return tuple(replace(place, score=_NOISY) if place in noisy else place for place in places)


def _evidence_of_noise(move: Move, place: Place) -> int:
    """Two moves in a row make a place noise, as do two counts or any three moves. A firm line takes three."""
    if not move.is_replacement or _text_hash(move.after) == place.was:  # caches flip a real edit, too
        return 0 if move.sure else 1
    if move.grade is Grade.FIRM:
        return 1
    return 2 if place.just_moved or (move.is_recount and not move.sure) else 1


def _text_hash(line: Line | None) -> str:
    return sha256(canonical(line.text))[:8] if line else ""
