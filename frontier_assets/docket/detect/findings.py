"""Says what differs between two readings of a notice, or that nothing a reader could see does."""

from collections.abc import Iterator
from datetime import date

from msgspec.structs import replace

from frontier_assets.docket.content import Content, File
from frontier_assets.docket.detect.changes import Finding, Kind, Passage, Verdict
from frontier_assets.docket.identity import pair_files, same_title
from frontier_assets.readers.diff import comparison
from frontier_assets.readers.diff.comparison import Difference, Span, summarise
from frontier_assets.text.plain import shorten
from frontier_assets.workers import FILE, bounded

_PASSAGES_KEPT = 12
_CONTEXT_CHARACTERS = 28
_MARKED_CHARACTERS = 200
_SPANS_KEPT = 15
_NOTES_KEPT = 6
_BACK = "Published again after its withdrawal"

compare = bounded(comparison.compare, FILE)


def describe(verdict: Verdict, old: Content, new: Content) -> Finding | None:
    if verdict is Verdict.NEW:
        return Finding(kind=Kind.NEW, summary=Kind.NEW.heading)
    if verdict is Verdict.WITHDRAWN:
        return Finding(kind=Kind.WITHDRAWN, summary="Its page is gone, or says that it was taken down")
    found = _difference(old, new)
    if verdict is Verdict.BACK and found:
        return replace(found, summary=f"{_BACK}; {found.summary}")
    if verdict is Verdict.BACK:
        return Finding(kind=Kind.REVERTED, summary=_BACK)
    if found and verdict is Verdict.REVERTED:
        return replace(found, kind=Kind.REVERTED, summary=f"Back to an earlier version; {found.summary}")
    return found


def _difference(old: Content, new: Content) -> Finding | None:
    notes: dict[Kind, list[str]] = {Kind.DEADLINE: [], Kind.TEXT: [], Kind.ATTACHMENT: []}
    differences: list[tuple[str, Difference]] = []
    if moved := _moved_deadline(old, new):
        notes[Kind.DEADLINE].append(f"Deadline: {moved[0] or 'none'} → {moved[1] or 'none'}")
    # A page that is read for the first time says more than its row did, but has not changed.
    if old.row_only == new.row_only:
        if not same_title(old.title, new.title):
            notes[Kind.TEXT].append("Title changed")
            differences += [("Title", one) for one in compare(old.title, new.title)]
        if body := compare(old.body, new.body):
            notes[Kind.TEXT].append(f"Clauses: {summarise(body)}")
            differences += [("", one) for one in body]
        for note, name, clauses in _files(old, new):
            notes[Kind.ATTACHMENT].append(note)
            differences += [(name, one) for one in clauses]
    if not (said := [note for group in notes.values() for note in group]):
        return None
    if len(said) > _NOTES_KEPT:
        said[_NOTES_KEPT - 1 :] = [f"and {len(said) - _NOTES_KEPT + 1} more attachments"]
    # The summary counts renumbered articles, which have no changed words to show.
    differences = [one for one in differences if one[1].change != "renumbered"] or differences
    return Finding(
        kind=next(kind for kind, group in notes.items() if group),
        summary="; ".join(said),
        passages=tuple(_passage(*one) for one in differences[:_PASSAGES_KEPT]),
        passage_count=len(differences),
    )


def _moved_deadline(old: Content, new: Content) -> tuple[date | None, date | None] | None:
    if old.row_only == new.row_only and old.text_deadline != new.text_deadline:
        return old.text_deadline, new.text_deadline
    # A heading or a row that only catches up with the text tells nothing new.
    for before, after in ((old.heading_deadline, new.heading_deadline), (old.row_deadline, new.row_deadline)):
        if before and after not in {None, before, old.deadline}:
            return before, after
    return None


def _files(old: Content, new: Content) -> Iterator[tuple[str, str, list[Difference]]]:
    """A note, the file's name and its changed clauses, for each attachment that differs."""
    distinct = (list({file.digest: file for file in side.files}.values()) for side in (old, new))
    for before, after in pair_files(*distinct):
        if after is None:
            assert before
            yield f"Attachment removed: {_name(before)}", "", []
        elif before is None:
            caveat = f" (not read, as it is {after.unreadable})" if after.unreadable else ""
            yield f"Attachment added: {_name(after)}{caveat}", "", []
        elif not _differ(before, after):
            continue
        elif why := after.unreadable or before.unreadable:
            yield f"Attachment replaced: {_name(after)} (compared by bytes, as it is {why})", "", []
        elif clauses := compare(before.text, after.text):
            yield f"Attachment changed: {_name(after)} ({summarise(clauses)})", _name(after), clauses
        elif before.unread_digests != after.unread_digests:
            known = before.unread_digests
            part = next((part for part in after.unread if part.digest not in known), (*before.unread, *after.unread)[0])
            yield f"Attachment changed: {_name(after)} ({part.name}, compared by bytes, as it is {part.reason})", "", []


def _differ(before: File, after: File) -> bool:
    if before.sha256 and after.sha256:
        return before.sha256 != after.sha256 and before.digest != after.digest
    # A file that was never fetched may always have been what it is now.
    return bool((before.sha256 and after.too_large) or (before.too_large and after.sha256))


def _name(file: File) -> str:
    return shorten(file.name, 60)


def _passage(within: str, difference: Difference) -> Passage:
    where = " · ".join(filter(None, (within, difference.heading)))
    return Passage(where, _clip(difference.before), _clip(difference.after))


def _clip(spans: tuple[Span, ...]) -> tuple[Span, ...]:
    clipped = []
    for position, span in enumerate(spans[:_SPANS_KEPT]):
        keep = _MARKED_CHARACTERS if span.changed else _CONTEXT_CHARACTERS
        head = keep if position or span.changed or len(spans) == 1 else 0
        tail = keep if position < len(spans) - 1 and not span.changed else 0
        text = span.text.replace("\n", " ")
        if len(text) > head + tail + _CONTEXT_CHARACTERS:
            text = f"{text[:head]}…{text[len(text) - tail :]}"
        clipped.append(Span(text, span.changed))
    return (*clipped, Span("…", False)) if len(spans) > _SPANS_KEPT else tuple(clipped)
