"""Recognises a stored notice at an address that is new to us."""

from collections import defaultdict
from collections.abc import Container, Iterable, Sequence
from datetime import date

from frontier_assets.docket.content import Content
from frontier_assets.docket.identity import ELLIPSES, resembles
from frontier_assets.docket.tracking import StoredNotice
from frontier_assets.text.meaning import canonical

_SHORT_BODY = 100  # characters


class MissingNotices:
    """The stored notices that no board lists at their old address. Each can be claimed once."""

    def __init__(self, notices: Iterable[StoredNotice]) -> None:
        self._claimed: set[str] = set()
        self._by_feature: defaultdict[object, list[StoredNotice]] = defaultdict(list)
        for stored in notices:
            features = {stored.digest, canonical(stored.title), canonical(stored.tracked.row_title)}
            for feature in features | (
                {_body_feature(stored.content)} if stored.content and stored.content.body else set()
            ):
                self._by_feature[feature].append(stored)

    def __bool__(self) -> bool:
        return bool(self._by_feature)

    def claim_by_row(self, board: str, title: str, published: date | None) -> StoredNotice | None:
        """The one missing notice with this whole title and this date."""
        if not published or title.endswith(ELLIPSES):
            return None
        twins = [stored for stored in self._with(canonical(title), board) if stored.tracked.published == published]
        return self._claim(twins) if len(twins) == 1 else None

    def claim_by_content(
        self, board: str, content: Content, published: date | None, dead: Container[str], twins: Sequence[StoredNotice]
    ) -> StoredNotice | None:
        """The missing notice with this content. A title alone proves nothing: a second round of comments reuses it.

        `dead` holds the keys of dead pages, and `twins` the notices whose old address shows this content now.
        """
        if content.row_only or not (self._by_feature or twins):
            return None
        namesakes = self._with(canonical(content.title), board)
        return (
            self._claim(self._with(content.digest, board))
            or self._claim(one for one in twins if one.tracked.key not in self._claimed)
            or self._claim(
                one for one in self._with(_body_feature(content), board) if one.tracked.published == published
            )
            or self._claim(one for one in namesakes if published and one.tracked.published == published)
            or self._claim(
                one
                for one in namesakes
                if one.tracked.key in dead and one.content and resembles(one.content.body, content.body)
            )
        )

    def _with(self, feature: object, board: str) -> list[StoredNotice]:
        """The unclaimed notices with this hash, title or body: those of the same board, if there are any."""
        free = [stored for stored in self._by_feature.get(feature, ()) if stored.tracked.key not in self._claimed]
        return [stored for stored in free if stored.tracked.board == board] or free

    def _claim(self, candidates: Iterable[StoredNotice]) -> StoredNotice | None:
        if stored := next(iter(candidates), None):
            self._claimed.add(stored.tracked.key)
        return stored


def _body_feature(content: Content) -> object:
    """Survives a change of title. A body of a line or two may be common to many notices, so it matches none."""
    return ("body", canonical(content.body)) if len(content.body) > _SHORT_BODY else object()
