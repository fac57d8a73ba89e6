"""Finds the item that the user means by a short id or a link."""

import re
import unicodedata
from shlex import quote

from frontier_assets.model import InputError, Item
from frontier_assets.store import items
from frontier_assets.store.run import Run
from frontier_assets.text.links import is_walled, link_key, web_link

_SHORT_ID = re.compile(r"#?([0-9]{1,18})")
_PAPER_LINK = re.compile(
    r"(?i)https?://(?:\w+\.)?(?:arxiv\.org/(?:abs|pdf|html)|huggingface\.co/papers|alphaxiv\.org/abs)/"
    r"(\d{4}\.\d{4,5}|[a-z.-]+/\d{7})"
)


def find_items(run: Run, reference: str) -> list[Item]:
    """The item with this id, or every item with this link, oldest first. Never empty."""
    if short := _SHORT_ID.fullmatch(unicodedata.normalize("NFKC", reference).strip()):
        if found := items.by_id(run.db, [int(short[1])]):
            return found
        raise InputError(f"No item has the id {short[1]}. The digest and `frontier search` show ids.")
    if not (link := web_link(reference)):
        raise InputError(f"{reference!r} is neither an item's id, such as 12, nor a link that starts with https://.")
    if found := items_with_link(run, link):
        return found
    advice = "Record it with `frontier capture`" if is_walled(link) else f"Store it with `frontier fetch {quote(link)}`"
    raise InputError(f"No item has the link {link}. {advice}, or look for it with `frontier search`.")


def find_item(run: Run, reference: str) -> Item:
    """Where sources share a link, the item with the most text."""
    return max(find_items(run, reference), key=lambda item: len(item.content))


def items_with_link(run: Run, link: str) -> list[Item]:
    for spelling in dict.fromkeys((link, link.partition("#")[0], main_page(link))):
        if found := [item for page in items.read(run.db, "link_key = ?", link_key(spelling)) for item in page]:
            return found
    return []


def main_page(link: str) -> str:
    """The link without its fragment. For any version or copy of an arXiv paper, the page of its abstract."""
    paper = _PAPER_LINK.match(link)
    return f"https://arxiv.org/abs/{paper[1]}" if paper else link.partition("#")[0]
