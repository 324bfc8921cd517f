"""Options that the commands which read archives share."""

import os
import re
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from agentguard.errors import InputError
from agentguard.events import from_iso
from agentguard.workspace import MAIN_CARDS, Workspace

if TYPE_CHECKING:
    from agentguard.archives import ReadOptions
    from agentguard.replay import Subject

READING = "Reading archives"  # A heading in --help.
_SECONDS = {"h": 3600, "d": 86_400, "w": 604_800}

PathsArgument = Annotated[
    list[str],
    typer.Argument(
        metavar="PATH",
        help="Archives of past sessions: log files, folders, checkpoint databases, a Postgres URL or a search index.",
    ),
]
SinceOption = Annotated[
    str | None, typer.Option(metavar="WHEN", help="Start at this date or time (UTC), or this long ago: 12h, 7d or 4w.")
]
UntilOption = Annotated[
    str | None,
    typer.Option(
        metavar="WHEN", help="End at this time, or with this whole day. Written as 2026-10-12, 2026-10-12T07:15 or 7d."
    ),
]
LabelsOption = Annotated[
    Path | None,
    typer.Option(
        "--labels", metavar="FILE", help="The file of labels. Default: replay/labels/NAME.jsonl in the workspace."
    ),
]
PolicyOption = Annotated[
    Path | None, typer.Option("--policy", metavar="FILE", help="The replay policy. Default: replay/policy.yaml.")
]
FormatOption = Annotated[
    str | None,
    typer.Option(
        "--format",
        metavar="NAME",
        help="Read every file as this format. Default: told from the contents.",
        rich_help_panel=READING,
    ),
]
ReaderOption = Annotated[
    list[str] | None,
    typer.Option(
        "--reader",
        metavar="FILE.py:CLASS",
        help="Your own reader, for a format that is not built in.",
        rich_help_panel=READING,
    ),
]
ColumnOption = Annotated[
    list[str] | None,
    typer.Option(
        "--column",
        metavar="FIELD=HEADER",
        help="Which CSV column holds a field, as in content=body.",
        rich_help_panel=READING,
    ),
]
DatesOption = Annotated[
    str | None,
    typer.Option(
        "--dates",
        metavar="dmy|mdy",
        help="Whether the day or the month comes first in 01/02/2026.",
        rich_help_panel=READING,
    ),
]
JobsOption = Annotated[
    int | None,
    typer.Option(
        "--jobs",
        "-j",
        metavar="N",
        min=1,
        help="How many processes to use. Default: one for each core.",
        rich_help_panel=READING,
    ),
]
SpeakerOption = Annotated[
    str | None,
    typer.Option(
        "--speaker",
        metavar="operator|customer",
        help="Who was chatting. A customer's words set only the locks that the card allows. Default: operator.",
    ),
]
AskModelsOption = Annotated[
    bool,
    typer.Option(
        "--ask-models",
        help="If a trigger has a model confirm its matches, call that model. Otherwise only saved answers count.",
    ),
]


def read_options(
    format: str | None, readers: list[str] | None, columns: list[str] | None, dates: str | None
) -> "ReadOptions":
    """The values of --format, --reader, --column and --dates as `ReadOptions`. Raises InputError for a bad one."""
    from agentguard.archives import ReadOptions

    headers = {}
    for column in columns or ():
        field, _, header = column.partition("=")
        if not header:
            raise InputError(f"--column: {column!r} should look like content=body")
        headers[field.strip()] = header
    if dates not in (None, "dmy", "mdy"):
        raise InputError(f"--dates: {dates!r} should be dmy or mdy")
    return ReadOptions(format=format, readers=tuple(readers or ()), columns=headers, dates=dates)  # type: ignore[arg-type]


def subjects(cards: list[str] | None, triggers: list[str] | None, *, default: Sequence[str] = ()) -> "list[Subject]":
    """What to replay, from --card and --trigger: the cards, then the challenge card with each of the triggers.

    If neither option was given, it is the cards named in `default`.
    """
    from agentguard.replay import Subject

    for card in cards or ():
        if ".py:" in card:
            raise InputError(f"--card takes a card's name or file. To replay a Guards object: --workspace {card}")
    given = [Subject(card) for card in cards or ()]
    given += [Subject("challenge_card", trigger) for trigger in triggers or ()]
    return given or [Subject(card) for card in default]


def default_cards(workspace: Workspace) -> list[str]:
    """What to replay if no card is named: all that a `Guards` object runs, or else the main cards and `rules`."""
    from agentguard.config.loader import Loader
    from agentguard.replay.subjects import subjects_in_force
    from agentguard.world import World

    if workspace.reference:
        return [subject.card for subject in subjects_in_force(workspace)]
    has_file = (workspace.cards / "rules.md").exists() and "rules" in workspace.card_paths()
    if has_file and Loader(workspace, World(workspace.root, live=False)).named("rules").parts:
        return [*MAIN_CARDS, "rules"]
    return list(MAIN_CARDS)


def moment(text: str, option: str, *, end: bool = False) -> float:
    """Reads a time that the user typed, and returns it in epoch seconds.

    Args:
        text: A date, a date and time, or an age such as 12h, 7d or 4w.
        option: The option that it was given for, to name in an error.
        end: Take a date to mean the end of that day, not its start.

    Raises:
        InputError: If the text is none of those.
    """
    typed = text.strip()
    if age := re.fullmatch(r"(\d{1,4}) ?([hdw])", typed):
        return max(time.time() - int(age[1]) * _SECONDS[age[2]], 0)
    try:
        seconds = from_iso(typed)
    except (ValueError, OverflowError):
        raise InputError(f"{option}: {text!r} should look like 2026-10-12, 2026-10-12T07:15 or 7d") from None
    if end and len(typed) <= len("2026-10-12"):
        return seconds + _SECONDS["d"]
    return seconds


def period(since: str | None, until: str | None) -> tuple[float | None, float | None]:
    """--since and --until in epoch seconds, or None where not given. Raises InputError if they are out of order."""
    start = moment(since, "--since") if since else None
    end = moment(until, "--until", end=True) if until else None
    if start is not None and end is not None and start >= end:
        raise InputError(f"--since {since} is not before --until {until}")
    return start, end


@contextmanager
def progress_bar() -> Iterator[Callable[[str, int, int], None] | None]:
    """Shows a bar on standard error while the block runs, if that is a terminal.

    Yields:
        A function to call with a stage's name, the amount done and the total. None if there is no terminal.
    """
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
    """Checks an output file before the work is done, and makes its folder. Does nothing if `path` is None.

    Raises:
        InputError: If `path` is a folder, is under the workspace's state/, or would overwrite one of `inputs`.
    """
    if path is None:
        return
    if path.is_dir():
        raise InputError(f"{path}: this is a folder. Name a file to write.")
    if path.resolve().is_relative_to(workspace.state.resolve()):
        raise InputError(f"{path}: state/ is for live runs. Write this elsewhere.")
    if path.is_file() and any(_is_read_from(path, Path(given)) for given in inputs if given and os.path.exists(given)):
        raise InputError(f"{path}: this file is also an input, and would be overwritten")
    path.parent.mkdir(parents=True, exist_ok=True)


def _is_read_from(path: Path, given: Path) -> bool:
    """Whether `path` is the `given` input, or an archive inside it if that is a folder."""
    from agentguard.archives import find

    if not given.is_dir():
        return path.samefile(given)
    try:
        return path.resolve().is_relative_to(given.resolve()) and bool(find([path]).sources)
    except InputError:
        return False
