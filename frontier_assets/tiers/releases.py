"""Folds a lab's release, with its sizes, quantisations and copies on other hubs, into one digest line."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from frontier_assets.model import Item
from frontier_assets.text.plain import counted

# A release entry's `details["event"]`, most newsworthy first.
_EVENTS = {
    "model": ("new model", "new models"),
    "repository": ("new repository", "new repositories"),
    "release": ("release", "releases"),
    "card": ("changed model card", "changed model cards"),
    "readme": ("README change", "README changes"),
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


@dataclass(frozen=True, slots=True)
class ReleaseGroup:
    title: str  # "Qwen/Qwen3"
    url: str | None
    note: str  # "12 new models on Hugging Face and ModelScope: 8B, 8B-FP8, …"
    items: list[Item]  # the first is the one that `url` leads to


def family(name: str) -> str:
    """A model's name without its tuning. From its size or format on, all but a date such as 2507 names a variant."""
    stem, *variant = _SIZE_OR_FORMAT.split(name)
    return _TUNING_OR_GRADE.sub("", stem) + "".join(re.findall(r"-\d{4}\b", "".join(variant)))


def group_releases(items: Iterable[Item]) -> list[ReleaseGroup]:
    families: dict[str, list[Item]] = {}
    for item in sorted(items, key=_precedence):
        families.setdefault(re.sub(r"[-_]", "", family(item.details["name"]).lower()), []).append(item)
    return [_describe(group) for members in families.values() for group in _by_owner(members)]


def _precedence(item: Item) -> tuple[int, int, str, int]:
    """The hub comes before the id, because ids follow whichever source happened to answer first."""
    return list(_EVENTS).index(item.details["event"]), len(item.title), item.details["hub"], item.id


def _by_owner(items: list[Item]) -> Iterable[list[Item]]:
    """A lab's name differs from hub to hub, but two owners of one name on one hub are two labs."""
    owners = {(item.details["hub"], item.details["org"].lower()) for item in items}
    if len(owners) == len({hub for hub, _ in owners}):
        return [items]
    groups: dict[str, list[Item]] = {}
    for item in items:
        groups.setdefault(item.details["org"].lower(), []).append(item)
    return groups.values()


def _describe(items: list[Item]) -> ReleaseGroup:
    first = items[0]
    # A model that is on two hubs counts once.
    things = dict.fromkeys((item.details["event"], item.details["ref"]) for item in items)
    counts = Counter(event for event, _ in things)
    what = ", ".join(counted(n, *_EVENTS[event]) if n > 1 else _EVENTS[event][0] for event, n in counts.items())
    *others, last = dict.fromkeys(item.details["hub"] for item in items)
    note = f"{what} on {', '.join(others)} and {last}" if others else f"{what} on {last}"
    if len(things) == 1:
        return ReleaseGroup(first.title, first.url, note, items)
    stem = family(first.details["name"])
    leading = [name for event, name in things if event == first.details["event"]]
    if len(leading) > 1 and first.details["event"] in {"model", "repository", "release"}:
        variants = [name.removeprefix(stem).lstrip("-_") or name for name in leading]
        note += ": " + ", ".join(variants[:6]) + (", …" if len(variants) > 6 else "")
    return ReleaseGroup(f"{first.details['org']}/{stem}", first.url, note, items)
