"""Text with a record's fields in it: `{{ title }}` or `{title}`. Nothing is evaluated."""

import re
from collections.abc import Callable

_SLOT = re.compile(r"\{\{\s*\.?(?:item\.)?([\w-]+(?:\.[\w-]+)*)\s*\}\}|\{\s*(?:item\.)?([\w-]+(?:\.[\w-]+)*)\s*\}")


def checked(template: str) -> str:
    """A bare field name stands for that field."""
    if re.fullmatch(r"[\w.-]+", template):
        return f"{{{template}}}"
    if re.search("[{}]", _SLOT.sub("", template)) or not fields_in(template):
        raise ValueError(f'{template!r} is not a template. Name fields in braces, with no filters: "{{{{ title }}}}"')
    return template


def fields_in(template: str) -> list[str]:
    return [slot[1] or slot[2] for slot in _SLOT.finditer(template)]


def fill(template: str, value_of: Callable[[str], str]) -> str:
    return _SLOT.sub(lambda slot: value_of(slot[1] or slot[2]), template)
