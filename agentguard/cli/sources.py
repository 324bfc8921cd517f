"""Options that the commands which read archives share."""

import os
import re
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from agentguard.errors import InputError
from agentguard.events import from_iso
from agentguard.workspace import Workspace

if TYPE_CHECKING:
    from agentguard.archives import ReadOptions
    from agentguard.replay import Subject

READING = "Reading archives"

PathsArgument = Annotated[
    list[str],
    typer.Argument(metavar="PATH", help="Files, folders, checkpoint databases, a Postgres URL or an index."),
]
SinceOption = Annotated[
    str | None, typer.Option(metavar="WHEN", help="From this date or time (UTC), or this long ago, as in 7d.")
]
UntilOption = Annotated[str | None, typer.Option(metavar="WHEN", help="Up to this time, or through this date.")]
LabelsOption = Annotated[
    Path | None, typer.Option("--labels", metavar="FILE", help="Else replay/labels/NAME.jsonl in the workspace.")
]
FormatOption = Annotated[
    str | None, typer.Option("--format", metavar="NAME", help="Else told from the contents.", rich_help_panel=READING)
]
ReaderOption = Annotated[
    list[str] | None,
    typer.Option("--reader", metavar="FILE.py:CLASS", help="A reader of your own.", rich_help_panel=READING),
]
ColumnOption = Annotated[
    list[str] | None,
    typer.Option("--column", metavar="FIELD=HEADER", help="A CSV column, as in content=body.", rich_help_panel=READING),
]
DatesOption = Annotated[
    str | None, typer.Option("--dates", metavar="dmy|mdy", help="How to read 01/02/2026.", rich_help_panel=READING)
]
JobsOption = Annotated[
    int | None,
    typer.Option("--jobs", "-j", metavar="N", min=1, help="Processes. Else one a core.", rich_help_panel=READING),
]
AskModelsOption = Annotated[
    bool, typer.Option("--ask-models", help="Ask a trigger's second-stage model for answers that are not cached.")
]


def read_options(
    format: str | None, readers: list[str] | None, columns: list[str] | None, dates: str | None
) -> "ReadOptions":
    from agentguard.archives import ReadOptions

    named = {}
    for column in columns or ():
        field, _, header = column.partition("=")
        if not header:
            raise InputError(f"--column: {column!r} should look like content=body")
        named[field.strip()] = header
    if dates not in (None, "dmy", "mdy"):
        raise InputError(f"--dates: {dates!r} should be dmy or mdy")
    return ReadOptions(format=format, readers=tuple(readers or ()), columns=named, dates=dates)  # type: ignore[arg-type]


def subjects(cards: list[str] | None, triggers: list[str] | None) -> "list[Subject]":
    """A trigger is tried in the challenge card. Its file, like any on a command line, is relative to here."""
    from agentguard.replay import Subject

    return [
        *(Subject(card) for card in cards or ()),
        *(Subject("challenge_card", trigger) for trigger in triggers or ()),
    ]


def moment(text: str, option: str, *, end: bool = False) -> float:
    """Epoch seconds. As an `end`, a date stands for the end of that day."""
    if ago := re.fullmatch(r"(\d{1,4}) ?([hdw])", text.strip()):
        return max(time.time() - int(ago[1]) * {"h": 3600, "d": 86_400, "w": 604_800}[ago[2]], 0)
    try:
        return from_iso(text.strip()) + 86_400 * (end and len(text.strip()) <= 10)
    except (ValueError, OverflowError):
        raise InputError(f"{option}: {text!r} should look like 2026-10-12, 2026-10-12T07:15 or 7d") from None


def period(since: str | None, until: str | None) -> tuple[float | None, float | None]:
    start = moment(since, "--since") if since else None
    end = moment(until, "--until", end=True) if until else None
    if start is not None and end is not None and start >= end:
        raise InputError(f"--since {since} is not before --until {until}")
    return start, end


@contextmanager
def progress_bar() -> Iterator[Callable[[str, int, int], None] | None]:
    """Shown on a terminal only, and gone afterwards."""
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.progress import Progress

    # No refresh thread: with one alive, workers cannot be forked.
    bar = Progress(console=Console(stderr=True), transient=True, auto_refresh=False, redirect_stdout=False)
    task = bar.add_task("Reading", total=None)

    def update(stage: str, done: int, total: int) -> None:
        bar.update(task, description=stage.capitalize(), completed=done, total=total or None, refresh=True)

    with bar:
        yield update


def check_output(path: Path | None, workspace: Workspace, inputs: Iterable[str | Path | None]) -> None:
    """Refuses, before the work is done, a file that cannot be written or that must not be."""
    if path is None:
        return
    if path.is_dir():
        raise InputError(f"{path}: this is a folder. Name a file to write.")
    if path.resolve().is_relative_to(workspace.state.resolve()):
        raise InputError(f"{path}: state/ is for live runs. Write this elsewhere.")
    if path.is_file() and any(each and os.path.exists(each) and _is_read(path, Path(each)) for each in inputs):
        raise InputError(f"{path}: this file is also an input, and would be overwritten")
    path.parent.mkdir(parents=True, exist_ok=True)


def _is_read(path: Path, given: Path) -> bool:
    """Whether it is that input, or one of the archives in that folder."""
    from agentguard.archives import find

    if not given.is_dir():
        return path.samefile(given)
    try:
        return path.resolve().is_relative_to(given.resolve()) and bool(find([path]).sources)
    except InputError:
        return False
