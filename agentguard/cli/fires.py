"""`fires`: the live fire logs."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, get_args

import typer

from agentguard.cli.common import JsonOption, WorkspaceOption, print_json, say, warn
from agentguard.cli.sources import moment
from agentguard.errors import InputError, suggest
from agentguard.events import to_iso
from agentguard.verdicts import Action
from agentguard.workspace import SELF_PROTECTION, Workspace

if TYPE_CHECKING:
    from agentguard.fires import Fire

_DEFAULT_LIMIT = 50
_POLL_SECONDS = 0.25
_COLOURS = {"block": "red", "error": "red", "hold": "yellow", "wait": "yellow", "revise": "yellow"}


def fires(
    cards: Annotated[list[str] | None, typer.Argument(metavar="[CARD]...", help="Only these cards.")] = None,
    card: Annotated[list[str] | None, typer.Option(help="The same, as an option.")] = None,
    session: Annotated[str | None, typer.Option(help="Only this session.")] = None,
    action: Annotated[str | None, typer.Option(help="Only this action, such as block.")] = None,
    since: Annotated[str | None, typer.Option(metavar="DATE", help="From this UTC date or time, or as in 7d.")] = None,
    limit: Annotated[
        int | None, typer.Option("--limit", "-n", min=0, help="The latest N. Else 50, or all as JSON.")
    ] = None,
    follow: Annotated[bool, typer.Option("--follow", "-f", help="Go on printing fires as they happen.")] = False,
    workspace: WorkspaceOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show what the guards did in live runs.

    Example: agentguard fires constraint_lock --action block --follow
    """
    space = Workspace(workspace)
    names = [*(cards or ()), *(card or ())]
    _check_filters(space, names, action)
    if follow and as_json:
        raise InputError("--json prints one value, so it cannot follow. The logs in state/ are JSON Lines already.")
    start = to_iso(moment(since, "--since")) if since else ""
    logs = _FireLogs(space, names, session, action, start)
    found = logs.read_new()
    if as_json:
        import msgspec

        print_json(msgspec.to_builtins(_latest(found, limit)))
        return
    shown = _latest(found, _DEFAULT_LIMIT if limit is None else limit)
    if len(shown) < len(found):
        say(f"The latest {len(shown)} of {len(found)} fires:", "dim")
    elif not found and not follow:
        say(f"No such fires in {space.state}.", "dim")
    _show_with_times(shown)
    while follow:
        time.sleep(_POLL_SECONDS)
        _show_with_times(logs.read_new())


def show_fire(fire: "Fire", lead: str = "  ") -> None:
    """Prints a fire on one line, after `lead`."""
    shadow = " (shadow)" if fire.mode == "shadow" else ""
    tool = f" {fire.tool}" if fire.tool else ""
    say(lead, "dim", end="")
    say(f"[{fire.card}] {fire.action}{shadow}", _COLOURS.get(fire.action, "cyan"), end="")
    say(f"{tool}: {' '.join(fire.reason.split())}")


@dataclass
class _FireLogs:
    """Reads the wanted fires from the logs, each once. No cards, no session or no action means any."""

    workspace: Workspace
    cards: list[str]
    session: str | None
    action: str | None
    since: str
    bytes_read: dict[Path, int] = field(default_factory=dict)

    def read_new(self) -> list["Fire"]:
        """The fires that were logged since the last call, oldest first."""
        wanted = [fire for path in self._paths() for fire in self._read_log(path) if self._is_wanted(fire)]
        return sorted(wanted, key=lambda fire: fire.time or "")

    def _paths(self) -> list[Path]:
        paths = [self.workspace.fire_log_path(card) for card in self.cards]
        return [path for path in paths or sorted(self.workspace.state.glob("*.jsonl")) if path.exists()]

    def _is_wanted(self, fire: "Fire") -> bool:
        is_recent = (fire.time or "") >= self.since
        return is_recent and self.session in (None, fire.session) and self.action in (None, fire.action)

    def _read_log(self, path: Path) -> Iterator["Fire"]:
        import msgspec

        from agentguard.fires import Fire

        with path.open("rb") as file:
            position = self.bytes_read.get(path, 0)
            if position <= path.stat().st_size:  # A shorter log has been rotated, and is read from its start.
                file.seek(position)
            while (line := file.readline()).endswith(b"\n"):  # Any other line is still being written.
                self.bytes_read[path] = file.tell()
                try:
                    yield msgspec.json.decode(line, type=Fire)
                except msgspec.DecodeError as error:
                    warn(f"{path}: skipped a damaged line at byte {file.tell() - len(line)}: {error}")


def _check_filters(workspace: Workspace, cards: list[str], action: str | None) -> None:
    """A misspelt card or action must not look like one that never fired."""
    for card in cards:
        if card != SELF_PROTECTION and not workspace.fire_log_path(card).exists():
            workspace.check_card(card)
    if action is not None and action not in get_args(Action):
        raise InputError(f"--action: {action!r} is not an action. {suggest(action, get_args(Action))}")


def _latest(found: list["Fire"], limit: int | None) -> list["Fire"]:
    if limit is None:
        return found
    return found[max(len(found) - limit, 0) :]


def _show_with_times(shown: list["Fire"]) -> None:
    for fire in shown:
        to_the_second = (fire.time or "")[:19].replace("T", " ")
        show_fire(fire, f"{to_the_second}  {fire.session}  ")
