"""The options and checks that `agentguard change`, `install`, `rollback` and `ledger` share."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer

from agentguard.cli.common import print_json, printable, warn
from agentguard.errors import InputError
from agentguard.ledger.refusal import Refused
from agentguard.workspace import Workspace

TimeoutOption = Annotated[float, typer.Option(min=0.1, metavar="SECONDS", help="The time limit for --command.")]


def option_in(heading: str, metavar: str, help: str, *names: str, **more: Any) -> Any:
    """A `typer.Option` that --help lists under this heading."""
    return typer.Option(*names, metavar=metavar, help=help, rich_help_panel=heading, **more)


@contextmanager
def exit_if_refused(as_json: bool) -> Iterator[None]:
    """If the `with` block raises `Refused`, prints the reason and ends the command with status 1."""
    try:
        yield
    except Refused as refusal:
        if as_json:
            print_json({"refused": str(refusal)})
        print_refusal(refusal)
        raise typer.Exit(1) from None


def print_refusal(refusal: Refused) -> None:
    """Prints the reason to standard error, with the next step on a line of its own."""
    print(printable(f"refused: {refusal}".replace(" Next: ", "\nNext: ")), file=sys.stderr)


def read_input(file: Path | None, text: str | None = None) -> bytes | None:
    """What was given as a file or else as text, or None if neither was."""
    from agentguard.support.files import read_bytes

    if file:
        return read_bytes(file)
    if text:
        return text.encode(errors="replace")
    return None


def require_labels_file(labels: Path | None) -> None:
    """Raises InputError for a mistyped name, which would otherwise be read as a file with no labels yet."""
    if labels and not labels.is_file():
        raise InputError(f"{labels}: no such file")


def warn_of_damage(workspace: Workspace) -> None:
    """Prints a warning if the receipt log does not verify, since reading it leaves out altered receipts."""
    from agentguard.ledger.integrity import verify

    if verify(workspace).faults:
        warn("the receipt log is damaged, so records may be missing here. Run: agentguard ledger verify")
