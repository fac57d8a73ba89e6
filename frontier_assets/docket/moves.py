"""Recognises a known notice at an address that is new to us."""

from collections import defaultdict
from collections.abc import Container, Iterable
from datetime import date

from frontier_assets.docket.content import Content
from frontier_assets.docket.tracking import Known, resembles
from frontier_assets.text.meaning import canonical

_ELLIPSES = ("...", "…")


class Missing:
    """The known notices that no board lists at their old address. Each can be claimed once."""

    def __init__(self, notices: Iterable[Known]) -> None:
        self._claimed: set[str] = set()
        self._by_mark: defaultdict[object, list[Known]] = defaultdict(list)
        for known in notices:
            marks = {known.digest, canonical(known.title), canonical(known.watch.row_title)}
            for mark in marks | ({_text_mark(known.content)} if known.content and known.content.body else set()):
                self._by_mark[mark].append(known)

    def claim_by_row(self, board: str, title: str, published: date | None) -> Known | None:
        """A whole title and a date name one notice, unless two share them."""
        if not published or title.endswith(_ELLIPSES):
            return None
        twins = [known for known in self._with(canonical(title), board) if known.watch.published == published]
        return self._claim(twins) if len(twins) == 1 else None

    def claim_by_content(
        self, board: str, content: Content, published: date | None, gone: Container[str], twins: Iterable[Known]
    ) -> Known | None:
        """A title alone proves nothing: a second round of comments reuses it.

        `gone` holds the keys of dead pages, and `twins` the notices whose old address shows this content now.
        """
        if content.row_only:
            return None
        namesakes = self._with(canonical(content.title), board)
        return (
            self._claim(self._with(content.digest, board))
            or self._claim(one for one in twins if one.watch.key not in self._claimed)
            or self._claim(one for one in self._with(_text_mark(content), board) if one.watch.published == published)
            or self._claim(one for one in namesakes if published and one.watch.published == published)
            or self._claim(
                one
                for one in namesakes
                if one.watch.key in gone and one.content and resembles(one.content.body, content.body)
            )
        )

    def _with(self, mark: object, board: str) -> list[Known]:
        """Those from the same board, if there are any."""
        free = [known for known in self._by_mark.get(mark, ()) if known.watch.key not in self._claimed]
        return [known for known in free if known.watch.board == board] or free

    def _claim(self, candidates: Iterable[Known]) -> Known | None:
        if known := next(iter(candidates), None):
            self._claimed.add(known.watch.key)
        return known


def same_title(one: str, other: str) -> bool:
    """Lists cut long titles short."""
    shorter, longer = sorted((canonical(one), canonical(other)), key=lambda title: len(title.rstrip(".…")))
    return longer.startswith(shorter.rstrip(".…")) if shorter.endswith(_ELLIPSES) else shorter == longer


def _text_mark(content: Content) -> object:
    """Survives a change of title. A body of a line or two may be common to many notices, so it is no mark."""
    return ("body", canonical(content.body)) if len(content.body) > 100 else object()
