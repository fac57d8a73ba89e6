"""Shortens an abstract to what its authors made and what they found, in their own sentences."""

import re

from frontier_assets.text.plain import one_line

_SENTENCE_END = re.compile(r"(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\bvs\.)(?<!\bal\.)(?<=[.!?])\s+(?=[A-Z])")
_PREAMBLE = re.compile(r"^(?:To (?:this end|address|bridge|tackle|overcome|close|fill)|In this \w+)[^,]{0,70}, (?=we )")
_MADE = re.compile(
    r"\b(?:we|this (?:\w+ )?(?:paper|work|report)) (?:\w+ )?(?:introduce|present|propose|release|develop|describe)",
    re.I,
)
_FOUND = re.compile(r"outperform|achiev|surpass|state-of-the-art|\bwe (?:find|show)|\d%|\d[x×]", re.I)


def gist(abstract: str, length: int, title: str = "") -> str:
    """An abstract that fits is whole. Otherwise the background goes first, and … marks each cut."""
    if len(text := one_line(abstract)) <= length:
        return text
    sentences = _SENTENCE_END.split(text)
    name = title.partition(":")[0]
    made = (index for index, one in enumerate(sentences) if _MADE.search(one) or one.startswith(f"{name} is "))
    first = next(made, 0)
    sentences[first] = _PREAMBLE.sub("", sentences[first])
    later = sorted(range(first + 1, len(sentences)), key=lambda index: -len(_FOUND.findall(sentences[index])))
    kept = [first]
    for index in later:
        # A sentence out of its place may refer to one that was cut, unless it gives a result.
        stands_alone = index - 1 in kept or _FOUND.search(sentences[index])
        if stands_alone and sum(len(sentences[at]) + 3 for at in (*kept, index)) <= length:
            kept.append(index)
    joined = " ".join(("… " if at and at - 1 not in kept else "") + sentences[at] for at in sorted(kept))
    if len(joined) > length:
        return joined[:length].rsplit(" ", 1)[0].rstrip(",;:") + " …"
    return joined if len(sentences) - 1 in kept else f"{joined} …"
