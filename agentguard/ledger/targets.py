"""Finds the file that a name stands for, and loads a candidate apart from it."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from agentguard.config.cards import Card
from agentguard.config.loader import Loader
from agentguard.config.machinery import Machinery
from agentguard.errors import InputError
from agentguard.ledger.changes import Target
from agentguard.ledger.edits import Refused
from agentguard.receipts import locate
from agentguard.workspace import SHIPPED, Workspace, checked_name
from agentguard.world import World

_PACKAGE = Path(__file__).parent.parent


@dataclass(frozen=True)
class Trial:
    """A candidate in a throwaway folder, and the cards that it affects as they are and as they would be."""

    file: Path
    cards: list[tuple[Card | None, Card]]
    alongside: list[dict[str, Any]]  # The other files that those cards are made of, with their hashes.


def find_target(workspace: Workspace, name: str, identifier: str | None = None) -> Target:
    """`name` is a card, a trigger as NAME@VERSION, or a path."""
    path = Path(name).absolute()
    if not path.exists() and (workspace.root / name).exists():
        path = workspace.root / name
    if not path.is_file() and Path(name).name == name:
        if "@" in name and not name.endswith((".yaml", ".yml")):
            path = _loader(workspace).trigger(name).path
        elif "." not in name:
            path = workspace.card_paths().get(checked_name(name), workspace.cards / f"{name}.md")
    folder = os.path.realpath(path.parent)
    if path.suffix.lower() == ".md" and folder in map(os.path.realpath, (workspace.cards, SHIPPED / "cards")):
        return _card(workspace, path)
    for card in _cards(workspace):
        if card.trigger and os.path.realpath(card.trigger.path) == os.path.realpath(path):
            return _trigger(workspace, card.trigger.id, card.trigger.path)
    if folder in map(os.path.realpath, (workspace.triggers, SHIPPED / "triggers")) and path.stem != "machinery":
        raise InputError(f"no card uses {name}, so no run would load it. Propose an edit of a card's trigger line.")
    for ours in (workspace.state, _PACKAGE, SHIPPED / "triggers"):
        if ours != workspace.triggers and Path(os.path.realpath(path)).is_relative_to(os.path.realpath(ours)):
            raise InputError(f"{name}: files under {ours} are not edited through changes")
    return Target("file", identifier or path.name, locate(workspace, path))


@contextmanager
def trial(workspace: Workspace, target: Target, candidate: bytes) -> Iterator[Trial]:
    """Raises InputError if the candidate would not load."""
    with tempfile.TemporaryDirectory(prefix="agentguard-") as folder:
        file = Path(folder, f"{target.identifier}.md" if target.kind == "card" else Path(target.path).name)
        file.write_bytes(candidate)
        try:
            loaded = _load(workspace, target, file)
        except InputError as error:
            raise type(error)(str(error).replace(str(file), f"the candidate for {target.path}")) from None
        yield loaded


def _load(workspace: Workspace, target: Target, file: Path) -> Trial:
    loader = _loader(workspace)
    if target.kind == "card":
        card = loader.card(file)
        live = next((each for each in _cards(workspace) if each.name == card.name), None)
        trigger = card.trigger
        others = [(_trigger(workspace, trigger.id, trigger.path), trigger.hash)] if trigger else []
        return Trial(file, [(live, card)], [{"target": asdict(each), "hash": hash} for each, hash in others])
    if target.kind == "file":
        if target.file(workspace).parent == workspace.triggers:
            Machinery([file])
        return Trial(file, [], [])
    trigger = loader.trigger(str(file))
    if trigger.id != target.identifier:
        raise Refused(
            f"no card names {trigger.id}, so no run would load it. Keep the name and version, or save it under "
            f"{workspace.triggers.name}/ and propose an edit of the card's trigger line."
        )
    users = [(card.path, card) for card in _cards(workspace) if card.path and card.trigger]
    users = [(path, card) for path, card in users if card.trigger and card.trigger.id == trigger.id]
    if not users:
        raise Refused(f"no card uses {trigger.id} any longer, so no run would load it")
    return Trial(
        file,
        [(card, loader.card(path, trigger=trigger)) for path, card in users],
        [{"target": asdict(_card(workspace, path)), "hash": card.hash} for path, card in users],
    )


def _loader(workspace: Workspace) -> Loader:
    return Loader(workspace, World(workspace.root))


def _cards(workspace: Workspace) -> Iterator[Card]:
    loader = _loader(workspace)
    for path in workspace.card_paths().values():
        try:
            yield loader.card(path)
        except InputError:
            continue  # A broken card is no reason to refuse the edit that may mend it.


def _card(workspace: Workspace, path: Path) -> Target:
    shipped = f"cards/{path.name}" if (SHIPPED / "cards" / path.name).exists() else None
    return Target("card", checked_name(path.stem), locate(workspace, workspace.cards / path.name), shipped)


def _trigger(workspace: Workspace, id: str, path: Path) -> Target:
    if path.parent == SHIPPED / "triggers":
        return Target("trigger", id, locate(workspace, workspace.triggers / path.name), f"triggers/{path.name}")
    return Target("trigger", id, locate(workspace, path))
