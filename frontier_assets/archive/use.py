"""Records which newsletter issue used which items."""

from collections.abc import Iterable

from frontier_assets.archive import editorial
from frontier_assets.archive.lookup import find_items
from frontier_assets.model import InputError, Item
from frontier_assets.store.run import Run


def use_items(run: Run, references: Iterable[str], issue: int | None) -> list[Item]:
    """Mark all of the items or none; None clears the mark. Returns them as they were before."""
    found: dict[int, Item] = {}
    mistakes = []
    for reference in references:
        try:
            found |= {item.id: item for item in find_items(run, reference)}
        except InputError as error:
            mistakes.append(str(error))
    if mistakes:
        raise InputError("\n".join([*mistakes, "Nothing was changed."]))
    run.db.apply([editorial.set_issue(found, issue)])
    return list(found.values())
