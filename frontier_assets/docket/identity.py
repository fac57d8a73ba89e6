"""Tells whether two links, titles, texts or attachments are the same one."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from urllib.parse import parse_qsl, urlencode, urlsplit

from rapidfuzz.distance import Indel

from frontier_assets.docket.content import File
from frontier_assets.text.links import canonical_link
from frontier_assets.text.meaning import canonical

ELLIPSES = ("...", "…")
_MOBILE_HOST = re.compile(r"^(?:www|wap|m)\.")
_SESSION = re.compile(r";jsessionid=[^/?]*", re.I)
_VOLATILE = re.compile(r"_|_t|timestamp|nonce|rand(?:om)?|jsessionid|phpsessid", re.I)
_NAMED_BY_ID = re.compile(r"[0-9a-f]{8}[^/]*\.s?html?$")
_COMPARED_CHARACTERS = 5000


@lru_cache(maxsize=20_000)
def address(url: str) -> str:
    """Equal for two spellings of a notice's link. An unknown session token looks like a move, which never alerts."""
    parts = urlsplit(url)
    path = _SESSION.sub("", parts.path)
    query = parse_qsl(parts.query, keep_blank_values=True)
    if _NAMED_BY_ID.search(path):
        query = [pair for pair in query if pair[0].lower().endswith("id")]
    kept = urlencode([pair for pair in query if not _VOLATILE.fullmatch(pair[0])])
    route = parts.fragment if parts.fragment.startswith(("/", "!")) else ""
    return canonical_link(f"//{_MOBILE_HOST.sub('', parts.netloc.lower())}{path}?{kept}#{route}")


def same_site(one: str, other: str) -> bool:
    return urlsplit(f"//{address(one)}").netloc == urlsplit(f"//{address(other)}").netloc


def same_title(one: str, other: str) -> bool:
    """Equal, or one is the other cut short with an ellipsis, as lists do."""
    shorter, longer = sorted((canonical(one), canonical(other)), key=lambda title: len(title.rstrip(".…")))
    return longer.startswith(shorter.rstrip(".…")) if shorter.endswith(ELLIPSES) else shorter == longer


def resembles(old: str, new: str) -> bool:
    """Recognisably one text, though it may have been edited, cut short or added to."""
    old, new = (canonical(text[:_COMPARED_CHARACTERS]) for text in (old, new))
    shared = (len(old) + len(new) - Indel.distance(old, new)) / 2
    return shared >= 0.6 * min(len(old), len(new)) and shared >= 0.2 * len(old)


_FILE_EVIDENCE: tuple[Callable[[File], str | None], ...] = (
    lambda file: file.sha256,
    lambda file: file.digest,
    lambda file: canonical(file.name),
    lambda file: address(file.url),
)


def pair_files(old: Sequence[File], new: Sequence[File]) -> Sequence[tuple[File | None, File | None]]:
    """Pair attachments by the strongest evidence first. An added one has None before it, a removed one None after."""
    old, new, pairs = list(old), list(new), []
    for evidence in _FILE_EVIDENCE:
        for file in list(new):
            if (mark := evidence(file)) and (twin := next((one for one in old if evidence(one) == mark), None)):
                pairs.append((twin, file))
                old.remove(twin)
                new.remove(file)
    if len(old) == len(new):
        return [*pairs, *zip(old, new, strict=True)]
    return [*pairs, *((file, None) for file in old), *((None, file) for file in new)]
