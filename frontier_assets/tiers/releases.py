"""Folds a lab's release, with its sizes, quantisations and copies on other hubs, into one digest line."""

import re
from collections import Counter
from collections.abc import Iterable

from msgspec import Struct

from frontier_assets.model import Item, ReleaseDetails, ReleaseEvent
from frontier_assets.text.plain import counted

_Release = tuple[Item, ReleaseDetails]
_EVENT_NAMES = {
    ReleaseEvent.MODEL: ("new model", "new models"),
    ReleaseEvent.REPOSITORY: ("new repository", "new repositories"),
    ReleaseEvent.RELEASE: ("release", "releases"),
    ReleaseEvent.CARD: ("changed model card", "changed model cards"),
    ReleaseEvent.README: ("README change", "README changes"),
}
_SIZE_OR_FORMAT = re.compile(
    r"""(?ix) [-_] (?: [ae]?(?:\d+x)?\d+(?:[._]\d+)?[bmt](?:-?a\d+(?:\.\d+)?b)? | \d+k
    | (?:nv|mx)?(?:fp|bf|int|nf)\d+ | w\d+a(?:fp)?\d+(?:c\d+)? | \d+-?bits? | i?q\d(?:_[a-z0-9]{1,2})* | tp\d
    | gguf | awq | gptq | mlx | onnx | bnb | qat | hf | pt | paddle | safetensors | diffusers | eagle\d? ) (?=[-_]|$)"""
)
_TUNING_OR_GRADE = re.compile(
    r"""(?ix) [-_] (?: distill(?:-[a-z]+)? | base | instruct | chat | it | think(?:ing)? | sft | rl | dpo | pretrained
    | nano | tiny | mini | small | medium | large | xl | lite | air | flash | pro | plus | max ) (?=[-_]|$)"""
)


class ReleaseGroup(Struct, frozen=True):
    title: str  # "Qwen/Qwen3"
    url: str | None
    note: str  # "12 new models on Hugging Face and ModelScope: 8B, 8B-FP8, …"
    items: list[Item]  # the first is the one that `url` leads to


def family(name: str) -> str:
    """A model's name without its tuning. From its size or format on, all but a date such as 2507 names a variant."""
    stem, *variant = _SIZE_OR_FORMAT.split(name)
    return _TUNING_OR_GRADE.sub("", stem) + "".join(re.findall(r"-\d{4}\b", "".join(variant)))


def group_releases(items: Iterable[Item]) -> list[ReleaseGroup]:
    """One group for each model family and owner."""
    families: dict[str, list[_Release]] = {}
    for item, details in sorted(((item, ReleaseDetails.of(item)) for item in items), key=_precedence):
        families.setdefault(re.sub(r"[-_]", "", family(details.name).lower()), []).append((item, details))
    return [_describe(group) for members in families.values() for group in _by_owner(members)]


def _precedence(release: _Release) -> tuple[int, int, str, int]:
    """The hub comes before the id, because ids follow whichever source happened to answer first."""
    item, details = release
    return list(ReleaseEvent).index(details.event), len(item.title), details.hub, item.id


def _by_owner(releases: list[_Release]) -> Iterable[list[_Release]]:
    """A lab's name differs from hub to hub, but two owners of one name on one hub are two labs."""
    owners = {(details.hub, details.org.lower()) for _, details in releases}
    if len(owners) == len({hub for hub, _ in owners}):
        return [releases]
    groups: dict[str, list[_Release]] = {}
    for item, details in releases:
        groups.setdefault(details.org.lower(), []).append((item, details))
    return groups.values()


def _describe(releases: list[_Release]) -> ReleaseGroup:
    items, (first, lead) = [item for item, _ in releases], releases[0]
    # A model that is on two hubs counts once.
    events = dict.fromkeys((details.event, details.ref) for _, details in releases)
    counts = Counter(_EVENT_NAMES[event] for event, _ in events)
    what = ", ".join(counted(n, one, many) if n > 1 else one for (one, many), n in counts.items())
    *others, last = dict.fromkeys(details.hub for _, details in releases)
    note = f"{what} on {', '.join(others)} and {last}" if others else f"{what} on {last}"
    if len(events) == 1:
        return ReleaseGroup(first.title, first.url, note, items)
    stem = family(lead.name)
    leading = [ref for event, ref in events if event is lead.event]
    if len(leading) > 1 and lead.event not in {ReleaseEvent.CARD, ReleaseEvent.README}:
        variants = [ref.removeprefix(stem).lstrip("-_") or ref for ref in leading]
        note += ": " + ", ".join(variants[:6]) + (", …" if len(variants) > 6 else "")
    return ReleaseGroup(f"{lead.org}/{stem}", first.url, note, items)
