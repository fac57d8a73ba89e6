"""Renders the jinja2 templates, which are named by their path in the package. HTML ones escape every value."""

import re
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from frontier_assets.text.plain import counted, one_line, printable, shorten

if TYPE_CHECKING:
    from jinja2 import Environment


@cache
def _environment() -> "Environment":
    import jinja2  # slow to import, and most polls write no message

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parents[1]),
        autoescape=jinja2.select_autoescape(["html.j2"]),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        optimized=False,  # a template is rendered too few times to repay it
    )
    environment.filters |= {"counted": counted, "one_line": one_line, "shorten": shorten}
    return environment


def render(template_name: str, **context: Any) -> str:
    text = printable(_environment().get_template(template_name).render(context))
    # Indentation is for whoever reads the template; in a mail it counts against the size at which Gmail clips.
    return re.sub(r"\n\s+", "\n", text) if template_name.endswith(".html.j2") else text
