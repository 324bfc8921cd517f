"""`fires`: the live fire logs."""

import time
from collections.abc import Iterator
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
    import msgspec

    space = Workspace(workspace)
    names = [*(cards or ()), *(card or ())]
    for name in names:
        if name != SELF_PROTECTION and not space.fire_log_path(name).exists():
            space.card_path(name)
    if action not in (None, *get_args(Action)):
        raise InputError(f"--action: {action!r} is not an action. {suggest(str(action), get_args(Action))}")
    if follow and as_json:
        raise InputError("--json prints one value, so it cannot follow. The logs in state/ are JSON Lines already.")
    start = to_iso(moment(since, "--since")) if since else ""
    positions: dict[str, int] = {}

    def new() -> list["Fire"]:
        found = (fire for fire in _read_on(space, names, positions) if (fire.time or "") >= start)
        wanted = (fire for fire in found if session in (None, fire.session) and action in (None, fire.action))
        return sorted(wanted, key=lambda fire: fire.time or "")

    found = new()
    count = limit if limit is not None else len(found) if as_json else 50
    shown = found[max(len(found) - count, 0) :]
    if as_json:
        print_json(msgspec.to_builtins(shown))
        return
    if len(shown) < len(found) or not (found or follow):
        say(f"The latest {len(shown)} of {len(found)} fires:" if found else f"No such fires in {space.state}.", "dim")
    while True:
        for fire in shown:
            show_fire(fire, f"{(fire.time or '')[:19].replace('T', ' ')}  {fire.session}  ")
        if not follow:
            return
        time.sleep(0.25)
        shown = new()


def show_fire(fire: "Fire", lead: str = "  ") -> None:
    say(lead, "dim", end="")
    shadow = " (shadow)" if fire.mode == "shadow" else ""
    say(f"[{fire.card}] {fire.action}{shadow}", _COLOURS.get(fire.action, "cyan"), end="")
    say(f"{f' {fire.tool}' if fire.tool else ''}: {' '.join(fire.reason.split())}")


def _read_on(workspace: Workspace, names: list[str], positions: dict[str, int]) -> Iterator["Fire"]:
    """The fires that were logged since the last call."""
    import msgspec

    from agentguard.fires import Fire

    for path in map(workspace.fire_log_path, names) if names else sorted(workspace.state.glob("*.jsonl")):
        if not path.exists():
            continue
        with path.open("rb") as file:
            known = positions.get(path.name, 0)
            file.seek(known if known <= path.stat().st_size else 0)  # A shorter log has been rotated.
            for line in iter(file.readline, b""):
                if not line.endswith(b"\n"):
                    break  # Still being written.
                positions[path.name] = file.tell()
                try:
                    yield msgspec.json.decode(line, type=Fire)
                except msgspec.DecodeError as error:
                    warn(f"{path}: skipped a damaged line at byte {file.tell() - len(line)}: {error}")
