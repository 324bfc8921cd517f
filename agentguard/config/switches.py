"""State files, which switch a card on, off or to shadow, and the log of every change."""

import json
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, get_args

from agentguard.config.code_record import recorded_cards
from agentguard.errors import InputError, suggest
from agentguard.events import to_iso
from agentguard.support.files import decode, read_text, records_in
from agentguard.support.versions import FORMAT, check_format
from agentguard.verdicts import Mode as Mode
from agentguard.workspace import Workspace, checked_switch

MODES: tuple[Mode, ...] = get_args(Mode)


def read_mode(workspace: Workspace, card: str) -> Mode | None:
    """What the card's state file says, or None if it has none. Raises `InputError` if the file is at fault."""
    written = workspace.backend.read("switches", checked_switch(card))
    if written is None:
        return None
    path = workspace.backend.where("switches", card)
    text = decode(written, path)
    try:
        data = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: not valid JSON: {error}.") from None
    if not isinstance(data, dict) or not data.keys() & {"mode", "enabled"}:
        raise InputError(f'{path}: expected {{"mode": "on"}}, "off" or "shadow".')
    if unknown := sorted(data.keys() - {"v", "mode", "enabled"}):
        raise InputError(f"{path}: {unknown[0]}: unknown key. {suggest(unknown[0], ['mode', 'enabled'])}")
    check_format(data.get("v", FORMAT), f"{path}: v")
    return _mode_in(data, path)


def looks_like_a_switch(path: Path) -> bool:
    """Whether a file in `state/` was meant as a state file. A project may keep JSON of its own there."""
    try:
        data = json.loads(read_text(path))
    except (InputError, ValueError, RecursionError):
        return False
    return isinstance(data, dict) and bool(data) and data.keys() <= {"v", "mode", "enabled"}


def write_mode(workspace: Workspace, card: str, mode: Mode, *, by: str = "command") -> None:
    """Switches a card or a `CARD.RULE`, and logs `by` as the cause. Raises `InputError` if there is no such card."""
    name = card.partition(".")[0]
    if name not in workspace.card_names() and name not in recorded_cards(workspace):
        workspace.check_card(name)
    with workspace.backend.exclusive():
        workspace.backend.write("switches", checked_switch(card), json.dumps({"v": FORMAT, "mode": mode}) + "\n")
        _log_change(workspace, card, mode, logged_modes(workspace).get(card), by)


def log_noticed_mode(workspace: Workspace, card: str, mode: Mode, default: Mode) -> None:
    """Logs a change of mode that no command made, such as an edited file. Of the processes that notice it, one does."""
    if logged_modes(workspace).get(card, default) == mode:
        return
    with workspace.backend.exclusive():
        try:
            current = read_mode(workspace, card) or default
        except InputError:
            current = mode
        if current == mode:  # Otherwise it changed again since it was read.
            _log_change(workspace, card, mode, logged_modes(workspace).get(card, default), "file")


def mode_changes(workspace: Workspace) -> Iterator[dict[str, Any]]:
    """The log of changes, oldest first: each has a `time`, `card`, `mode`, `was` and `by`."""
    return records_in(workspace.backend.lines("history", "modes"))


def logged_modes(workspace: Workspace) -> dict[str, Mode]:
    """The last mode that the log of changes gives for each card."""
    return {str(each.get("card")): each["mode"] for each in mode_changes(workspace) if each.get("mode") in MODES}


def _mode_in(data: dict[str, Any], path: str) -> Mode:
    """A state file gives `mode`, `enabled` or both."""
    if not isinstance(data.get("enabled", True), bool):
        raise InputError(f"{path}: enabled: expected true or false.")
    if "mode" not in data:
        return "on" if data["enabled"] else "off"
    mode: Mode = data["mode"]
    if mode not in MODES:
        raise InputError(f"{path}: mode: {mode!r} is not a mode. {suggest(str(mode), MODES)}")
    if "enabled" in data and data["enabled"] == (mode == "off"):
        raise InputError(f"{path}: mode and enabled disagree. Keep one of them.")
    return mode


def _log_change(workspace: Workspace, card: str, mode: Mode, was: Mode | None, by: str) -> None:
    if mode != was:
        record = {"v": FORMAT, "time": to_iso(time.time()), "card": card, "mode": mode, "was": was, "by": by}
        workspace.backend.append("history", "modes", json.dumps(record))
