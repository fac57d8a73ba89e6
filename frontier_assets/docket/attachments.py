"""Tells which of a notice's files are the same attachment before and after."""

from collections.abc import Callable, Sequence

from frontier_assets.docket.content import File
from frontier_assets.docket.tracking import address
from frontier_assets.text.meaning import canonical

Pair = tuple[File | None, File | None]

_EVIDENCE: tuple[Callable[[File], str | None], ...] = (
    lambda file: file.sha256,
    lambda file: file.digest,
    lambda file: canonical(file.name),
    lambda file: address(file.url),
)


def pair_files(old: Sequence[File], new: Sequence[File]) -> list[Pair]:
    """Pair by the strongest evidence first. An added file has None before it, and a removed one None after."""
    old, new = list(old), list(new)
    pairs: list[Pair] = []
    for evidence in _EVIDENCE:
        for file in list(new):
            if (mark := evidence(file)) and (twin := next((one for one in old if evidence(one) == mark), None)):
                pairs.append((twin, file))
                old.remove(twin)
                new.remove(file)
    if len(old) == len(new):
        return [*pairs, *zip(old, new, strict=True)]
    return [*pairs, *((file, None) for file in old), *((None, file) for file in new)]
