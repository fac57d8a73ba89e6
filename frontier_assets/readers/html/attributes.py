"""The attributes of a page's elements, as plain records that a worker can hand back."""

from frontier_assets.readers.html.markup import parse


def attributes_of(html: str, selector: str) -> list[dict[str, str | None]]:
    return [node.attributes for node in parse(html).css(selector)]
