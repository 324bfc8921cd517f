"""Options and output that the commands share. Users' text reaches the terminal only through these."""

import json
import re
import sys
from collections.abc import Iterable, Sequence
from itertools import zip_longest
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from agentguard.support.printable import printable as printable

if TYPE_CHECKING:
    from agentguard.live.guards import Guards
    from agentguard.workspace import Workspace

WorkspaceOption = Annotated[
    Path | None,
    typer.Option(
        "--workspace",
        "-w",
        metavar="DIR",
        help="The folder with cards/ and state/, or a Guards object as FILE.py:NAME. "
        "Default: AGENTGUARD_WORKSPACE, or else the current folder.",
    ),
]
StoreOption = Annotated[
    str | None,
    typer.Option(
        "--store",
        metavar="URL",
        help="The Postgres database that your agents share. Default: AGENTGUARD_STORE, or else the files in state/.",
    ),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON value and nothing else.")]
ModelOption = Annotated[str | None, typer.Option("--model", help="The Ollama model to use. Default: AGENTGUARD_MODEL.")]

_NUMBER = re.compile(r"[+-]?[\d,.]*%?")
_MOST_FOLDED_ROWS = 200
_WIDEST_PADDING = 60


def open_guards(workspace: "Workspace") -> "Guards":
    """Guards that read the workspace's sessions, and send commands to them."""
    from agentguard.live.guards import Guards

    return Guards(workspace.root, store=workspace.store)


def say(text: object = "", style: str = "", *, end: str = "\n") -> None:
    """Prints to standard output, with any escape codes in the text spelt out.

    Args:
        text: What to print.
        style: `bold`, `dim` or a colour's name. It shows only on a terminal.
        end: What to print after it.
    """
    shown = printable(text)
    if style == "bold":
        shown = typer.style(shown, bold=True)
    elif style == "dim":
        shown = typer.style(shown, dim=True)
    elif style:
        shown = typer.style(shown, fg=style)
    typer.echo(shown + end, nl=False)


def warn(text: object) -> None:
    """Prints a warning to standard error, so that it never spoils `--json`."""
    print(printable(f"warning: {text}"), file=sys.stderr)


def print_json(value: Any) -> None:
    """Prints the one JSON value that `--json` promises."""
    print(json.dumps(value, indent=2))


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Prints rows under their headings. A column that holds only numbers is aligned right."""
    cells = [[printable(cell) for cell in row] for row in rows]
    numeric = [all(_NUMBER.fullmatch(row[at]) for row in cells if at < len(row)) for at in range(len(headings))]
    if len(cells) > _MOST_FOLDED_ROWS:
        _print_unfolded(list(map(printable, headings)), cells, numeric)
        return
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=None, pad_edge=False, header_style="bold")
    for heading, is_numeric in zip(headings, numeric, strict=True):
        table.add_column(Text(printable(heading)), overflow="fold", justify="right" if is_numeric else "left")
    for row in cells:
        table.add_row(*map(Text, row))
    Console(width=None if sys.stdout.isatty() else 200).print(table)


def _print_unfolded(headings: list[str], cells: list[list[str]], numeric: list[bool]) -> None:
    """Rich folds cells to the terminal's width, which takes seconds for a long table."""
    columns = []
    for column, is_numeric in zip(zip_longest(headings, *cells, fillvalue=""), numeric, strict=False):
        width = min(max(map(len, column)), _WIDEST_PADDING)
        pad = str.rjust if is_numeric else str.ljust
        columns.append([pad(cell.replace("\n", " "), width) for cell in column])
    heading, *lines = ("  ".join(row).rstrip() for row in zip(*columns, strict=True))
    say(heading, "bold")
    say("\n".join(lines))
