"""`fires`: the live fire logs."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Annotated, get_args

import msgspec
import typer

from agentguard.cli.common import JsonOption, StoreOption, WorkspaceOption, print_json, say, warn
from agentguard.cli.sources import SinceOption, moment
from agentguard.config.code_record import recorded_cards
from agentguard.errors import InputError, suggest
from agentguard.events import to_iso
from agentguard.fires import Fire, fires_in, logged_cards
from agentguard.support.files import KeptLine
from agentguard.support.prefixes import complete_id
from agentguard.verdicts import Action
from agentguard.workspace import SELF_PROTECTION, Workspace

_DEFAULT_LIMIT = 50
_POLL_SECONDS = 0.25
_STORE_POLL_SECONDS = 1
_COLOURS = {"block": "red", "error": "red", "hold": "yellow", "wait": "yellow", "revise": "yellow"}


def fires(
    cards: Annotated[list[str] | None, typer.Argument(metavar="CARD", help="Only these cards. Default: all.")] = None,
    card: Annotated[list[str] | None, typer.Option(help="Another way to name a card.")] = None,
    session: Annotated[
        str | None, typer.Option(metavar="ID", help="Only this session: its id, or the start of it.")
    ] = None,
    action: Annotated[str | None, typer.Option(help=f"Only this action: {', '.join(get_args(Action))}.")] = None,
    since: SinceOption = None,
    limit: Annotated[
        int | None,
        typer.Option(
            "--limit",
            "-n",
            metavar="N",
            min=0,
            help=f"Only the latest N. Default: {_DEFAULT_LIMIT}, or all with --json.",
        ),
    ] = None,
    follow: Annotated[bool, typer.Option("--follow", "-f", help="Go on printing fires as they happen.")] = False,
    workspace: WorkspaceOption = None,
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show what the guards did in live runs.

    Example: agentguard fires constraint_lock --action block --follow
    """
    space = Workspace(workspace, store=store)
    names = [*(cards or ()), *(card or ())]
    _check_filters(space, names, action)
    if follow and as_json:
        raise InputError("--json prints one value, so it cannot follow. The logs in state/ are JSON Lines already.")
    start = to_iso(moment(since, "--since")) if since else ""
    logs = _FireLogs(space, names, session, action, start)
    found = logs.read_new()
    if as_json:
        print_json(msgspec.to_builtins(_latest(found, limit)))
        return
    shown = _latest(found, _DEFAULT_LIMIT if limit is None else limit)
    if len(shown) < len(found):
        say(f"The latest {len(shown)} of {len(found)} fires:", "dim")
    elif not found and not follow:
        say(f"No such fires in {space.backend.label}.", "dim")
    _show_with_times(shown)
    while follow:
        time.sleep(_POLL_SECONDS if space.backend.is_local else _STORE_POLL_SECONDS)
        _show_with_times(logs.read_new())


def show_fire(fire: Fire, lead: str = "  ") -> None:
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
    followers: dict[str, Callable[[], Iterator[KeptLine]]] = field(default_factory=dict)

    def read_new(self) -> list[Fire]:
        """The fires that were logged since the last call, oldest first."""
        is_first = not self.followers
        for card in self.cards or logged_cards(self.workspace):
            if card not in self.followers:
                self.followers[card] = self.workspace.backend.follow("fires", card)
        lines = (line for new_lines in self.followers.values() for line in new_lines())
        found = list(fires_in(lines, lambda where: warn(f"{where}: skipped a damaged line")))
        if self.session and is_first:
            self.session = complete_id(self.session, (fire.session for fire in found)) or self.session
        return sorted(filter(self._is_wanted, found), key=lambda fire: fire.time or "")

    def _is_wanted(self, fire: Fire) -> bool:
        is_recent = (fire.time or "") >= self.since
        return is_recent and self.session in (None, fire.session) and self.action in (None, fire.action)


def _check_filters(workspace: Workspace, cards: list[str], action: str | None) -> None:
    """A misspelt card or action must not look like one that never fired."""
    for card in cards:
        if card not in (SELF_PROTECTION, *logged_cards(workspace)) and card not in recorded_cards(workspace):
            workspace.check_card(card)
    if action is not None and action not in get_args(Action):
        raise InputError(f"--action: {action!r} is not an action. {suggest(action, get_args(Action))}")


def _latest(found: list[Fire], limit: int | None) -> list[Fire]:
    if limit is None:
        return found
    return found[max(len(found) - limit, 0) :]


def _show_with_times(shown: list[Fire]) -> None:
    for fire in shown:
        to_the_second = (fire.time or "")[:19].replace("T", " ")
        show_fire(fire, f"{to_the_second}  {fire.session}  ")
