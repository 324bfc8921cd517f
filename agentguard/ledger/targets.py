"""Finds the file that a user's name for it means, and loads an edited copy without touching the live one."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, NamedTuple

from agentguard.config.cards import Card
from agentguard.config.loader import Loader
from agentguard.config.machinery import Machinery
from agentguard.config.switches import read_mode
from agentguard.errors import InputError
from agentguard.ledger.changes import Target
from agentguard.ledger.refusal import Refused
from agentguard.receipts import locate
from agentguard.workspace import SHIPPED, Workspace, checked_name
from agentguard.world import World

_PACKAGE = Path(__file__).parent.parent


class AffectedCard(NamedTuple):
    """A card as it is now (None if it is new or does not load), and as it would be with the edit."""

    live: Card | None
    candidate: Card


@dataclass(frozen=True)
class Trial:
    """A candidate that has been saved in a temporary folder and loaded from there.

    Attributes:
        file: The temporary copy.
        cards: The cards that the edit affects.
        alongside: The other files that those cards are made of, each as its `target` and its `hash`.
    """

    file: Path
    cards: list[AffectedCard]
    alongside: list[dict[str, Any]]


def find_target(workspace: Workspace, name: str, identifier: str | None = None) -> Target:
    """Works out which file a change would edit.

    Args:
        workspace: The workspace.
        name: A card's name, a trigger as NAME@VERSION, or a path. The file need not exist yet.
        identifier: For a plain file, what `Guards.consume` calls it. By default, its file name.

    Returns:
        The file, and whether it is a card, a trigger or a plain file.

    Raises:
        InputError: For a trigger that no card uses, and for agentguard's own code and state.
    """
    path = _resolve(workspace, name)
    if path.suffix.lower() == ".md" and _is_directly_in(path, workspace.cards, SHIPPED / "cards"):
        return card_target(workspace, path)
    for card in loadable_cards(workspace):
        if card.trigger and _real(card.trigger.path) == _real(path):
            return _trigger_target(workspace, card.trigger.id, card.trigger.path)
    if _is_directly_in(path, workspace.triggers, SHIPPED / "triggers") and path.stem != "machinery":
        raise InputError(f"no card uses {name}, so no run would load it. Propose an edit of a card's trigger line.")
    for protected in (workspace.state, _PACKAGE, SHIPPED / "triggers"):
        if protected != workspace.triggers and _real(path).is_relative_to(_real(protected)):
            raise InputError(f"{name}: files under {protected} are not edited through changes")
    return Target("file", identifier or path.name, locate(workspace, path))


@contextmanager
def try_candidate(workspace: Workspace, target: Target, candidate: bytes) -> Iterator[Trial]:
    """Loads `candidate` in place of the target's contents. The temporary copy lasts for the `with` block.

    Raises:
        InputError: If the candidate does not load.
    """
    file_name = f"{target.identifier}.md" if target.kind == "card" else Path(target.path).name
    with tempfile.TemporaryDirectory(prefix="agentguard-") as folder:
        file = Path(folder, file_name)
        file.write_bytes(candidate)
        try:
            trial = _load(workspace, target, file)
        except InputError as error:
            raise type(error)(str(error).replace(str(file), f"the candidate for {target.path}")) from None
        yield trial


def _resolve(workspace: Workspace, name: str) -> Path:
    """Tries the name as a path from the current folder, then from the workspace, then as a trigger or a card."""
    path = Path(name).absolute()
    if not path.exists() and (workspace.root / name).exists():
        path = workspace.root / name
    has_folder = Path(name).name != name
    if path.is_file() or has_folder:
        return path
    if "@" in name and not name.endswith((".yaml", ".yml")):
        return loader_for(workspace).trigger(name).path
    if "." not in name:
        return workspace.card_paths().get(checked_name(name), workspace.cards / f"{name}.md")
    return path


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))


def _is_directly_in(path: Path, *folders: Path) -> bool:
    return _real(path.parent) in map(_real, folders)


def _load(workspace: Workspace, target: Target, file: Path) -> Trial:
    if target.kind == "card":
        return _load_card(workspace, file)
    if target.kind == "trigger":
        return _load_trigger(workspace, target, file)
    if target.file(workspace).parent == workspace.triggers:
        Machinery([file])  # Raises if it is invalid. The only plain file in that folder is machinery.yaml.
    return Trial(file, [], [])


def _load_card(workspace: Workspace, file: Path) -> Trial:
    candidate = loader_for(workspace).card(file)
    live = next((card for card in loadable_cards(workspace) if card.name == candidate.name), None)
    alongside = []
    if trigger := candidate.trigger:
        alongside.append(_dependency(_trigger_target(workspace, trigger.id, trigger.path), trigger.hash))
    if ".py:" in candidate.kind:  # The guard's own code decides its fires as much as the card does.
        source = Target("file", candidate.kind, locate(workspace, workspace.cards / candidate.kind.rpartition(":")[0]))
        alongside.append(_dependency(source, source.live_hash(workspace) or ""))
    return Trial(file, [AffectedCard(live, candidate)], alongside)


def _load_trigger(workspace: Workspace, target: Target, file: Path) -> Trial:
    loader = loader_for(workspace)
    trigger = loader.trigger(str(file))
    if trigger.id != target.identifier:
        raise Refused(
            f"no card names {trigger.id}, so no run would load it. Keep the name and version, or save it under "
            f"{workspace.triggers.name}/ and propose an edit of the card's trigger line."
        )
    cards, alongside = [], []
    using_it = [card for card in loadable_cards(workspace) if card.trigger and card.trigger.id == trigger.id]
    for card in without_spares(workspace, using_it):
        if card.path:
            cards.append(AffectedCard(card, loader.card(card.path, trigger=trigger)))
            alongside.append(_dependency(card_target(workspace, card.path), card.hash))
    if not cards:
        raise Refused(f"no card uses {trigger.id} any longer, so no run would load it")
    return Trial(file, cards, alongside)


def _dependency(target: Target, hash: str) -> dict[str, Any]:
    return {"target": asdict(target), "hash": hash}


def loader_for(workspace: Workspace) -> Loader:
    """A loader of the workspace's cards and triggers as a live run has them."""
    return Loader(workspace, World(workspace.root))


def loadable_cards(workspace: Workspace) -> Iterator[Card]:
    """The workspace's cards that are files and have no fault."""
    loader = loader_for(workspace)
    for name, path in workspace.card_paths().items():
        if name in workspace.in_code.cards:
            continue
        try:
            yield loader.card(path)
        except InputError:
            continue  # A broken card is no reason to refuse the edit that may mend it.


def without_spares(workspace: Workspace, cards: list[Card]) -> list[Card]:
    """Of cards that share a trigger, leaves out any that shipped off and is still off, unless there is no other."""

    def is_spare(card: Card) -> bool:
        shipped_off = card.default_mode == "off" and (SHIPPED / "cards" / f"{card.name}.md").exists()
        return shipped_off and read_mode(workspace, card.name) in (None, "off")

    return [card for card in cards if not is_spare(card)] or cards


def card_target(workspace: Workspace, path: Path) -> Target:
    """The workspace's card that has the name of this file, wherever the file is."""
    if path.stem in workspace.in_code.cards:
        raise InputError(f"the card {path.stem!r} is given in code, and only a card that is a file can be installed")
    shipped = f"cards/{path.name}" if (SHIPPED / "cards" / path.name).exists() else None
    return Target("card", checked_name(path.stem), locate(workspace, workspace.cards / path.name), shipped)


def _trigger_target(workspace: Workspace, trigger_id: str, path: Path) -> Target:
    if path.parent == SHIPPED / "triggers":
        own_copy = locate(workspace, workspace.triggers / path.name)
        return Target("trigger", trigger_id, own_copy, f"triggers/{path.name}")
    return Target("trigger", trigger_id, locate(workspace, path))
