"""Takes from a body what only some designs put there: its title, its byline, a second copy."""

from frontier_assets.readers.html import boilerplate, page_regions
from frontier_assets.readers.html.notice import headline
from frontier_assets.text.meaning import canonical

_TITLE_LINES = 4
_CATALOGUE_LINES = 5


def trimmed(title: str, lines: list[str], expected_title: str) -> tuple[str, list[str]]:
    """The whole title, and the body that follows it."""
    title, lines = _with_rest_of_title(title, lines, expected_title)
    return title, _without_copy(_after_byline(lines, title), title)


def _after_byline(lines: list[str], title: str) -> list[str]:
    """Bare dates and copies of the title stand inside the body in one design and above it in the next."""
    name = canonical(title)
    at, is_catalogued = 0, sum(map(page_regions.is_catalogue_entry, lines[:_CATALOGUE_LINES])) > 2
    while at < len(lines):
        if _is_byline(lines[at]) or (is_catalogued and page_regions.is_catalogue_entry(lines[at])):
            at += 1
        elif length := _lines_that_spell(name, lines[at : at + _TITLE_LINES]):
            at += length
        else:
            break
    return lines[at:]


def _is_byline(line: str) -> bool:
    """A deadline beside other fields is read apart from the body."""
    others = page_regions.CLOSING_DAY.sub("", line).strip() if headline.deadline_field([line]) else ""
    return boilerplate.is_byline(line) or (bool(others) and boilerplate.is_byline(others))


def _lines_that_spell(name: str, lines: list[str]) -> int:
    """How many of the first lines make up a canonical title, if they do."""
    for count, line in enumerate(lines, 1):
        if not name.startswith(part := canonical(line)):
            break
        if not (name := name.removeprefix(part)):
            return count
    return 0


def _with_rest_of_title(title: str, lines: list[str], expected: str) -> tuple[str, list[str]]:
    """A long title may be set as several paragraphs."""
    if title == expected:
        return title, lines
    rest = lines[: max(_lines_that_spell(canonical(expected), [title, *lines[:_TITLE_LINES]]) - 1, 0)]
    return title + "".join(rest), lines[len(rest) :]


def _without_copy(lines: list[str], title: str) -> list[str]:
    """Some pages hold their text twice, for wide screens and for phones. Copies that differ are both kept."""
    if not lines or lines.count(lines[0]) != 2:
        return lines
    start = lines.index(lines[0], 1)
    copy = lines[start:]
    return copy if lines[: len(copy)] == copy and not _after_byline(lines[len(copy) : start], title) else lines
