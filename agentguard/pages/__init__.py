"""Self-contained HTML pages. The replay report and the ledger's board share this look."""

from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined


def render(template: str, **context: Any) -> str:
    """Returns the HTML of the template with this file name in this folder, with `context` as its variables.

    Every value is escaped, so users' text stays text.
    """
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    page = environment.get_template(template).render(context)
    return page.encode(errors="replace").decode()  # Archives hold lone surrogates, which no file can.
