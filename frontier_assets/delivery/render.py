"""Renders the jinja2 templates, which are named by their path in the package. HTML ones escape every value."""

import re
from pathlib import Path
from typing import Any

import jinja2

from frontier_assets.text.plain import counted, one_line, printable, shorten

_ENVIRONMENT = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).parents[1]),
    autoescape=jinja2.select_autoescape(["html.j2"]),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_ENVIRONMENT.filters |= {"counted": counted, "one_line": one_line, "shorten": shorten}


def render(template_name: str, **context: Any) -> str:
    text = printable(_ENVIRONMENT.get_template(template_name).render(context))
    # Indentation is for whoever reads the template; in a mail it counts against the size at which Gmail clips.
    return re.sub(r"\n\s+", "\n", text) if template_name.endswith(".html.j2") else text
