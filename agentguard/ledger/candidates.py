"""Works out which change `agentguard install CARD_OR_FILE` means, and proposes it if nobody has."""

from pathlib import Path

from agentguard.errors import InputError
from agentguard.ledger.changes import RecordedChange, Target, find_change, load_changes
from agentguard.ledger.edits import substitute
from agentguard.ledger.progress import change_progress, changed_dependency
from agentguard.ledger.proposals import Failure, propose
from agentguard.ledger.targets import card_target, find_target, loadable_cards, loader_for, without_spares
from agentguard.support.files import read_bytes, sha256
from agentguard.triggers import Trigger
from agentguard.workspace import Workspace

# The states of a change that an install can still take further, or has finished.
_STANDING = ("proposed", "unknown", "accepted", "installed", "interrupted", "rolled back", "wrong path", "unread")


def find_or_propose(workspace: Workspace, name: str, failure: Failure) -> tuple[RecordedChange, bool]:
    """The change to install, and whether it was proposed just now.

    Args:
        workspace: The workspace.
        name: A change's id, a card's name, a trigger as NAME@VERSION, or the file of a card or a trigger.
        failure: What led to the change, if the user has said.

    Raises:
        InputError: If it names nothing that can be installed, or the edit is refused.
    """
    changes = load_changes(workspace, consumes=False)
    if name in changes or (name.startswith("change-") and name[7:].isdigit()):
        return find_change(changes, name), False
    standing = [change for change in changes.values() if _is_standing(workspace, change)]
    if named := [change for change in standing if change.edits_file(name)]:
        return named[-1], False
    target, candidate = _target_and_candidate(workspace, name)
    if candidate == target.live(workspace):
        candidate = None
    wanted = target.live_hash(workspace) if candidate is None else sha256(candidate)
    if same := [change for change in standing if (change.target.path, change.after) == (target.path, wanted)]:
        return same[-1], False
    return propose(workspace, target, candidate, failure, unexplained=True), True


def _is_standing(workspace: Workspace, change: RecordedChange) -> bool:
    state = change_progress(workspace, change).state
    if state in ("proposed", "unknown") and changed_dependency(workspace, change, since="edit"):
        return False  # No label can be newer than what it would install, so it has to be proposed again.
    return state in _STANDING


def _target_and_candidate(workspace: Workspace, name: str) -> tuple[Target, bytes | None]:
    """The file to change and its new contents. None stands for a card as it is."""
    path = Path(name)
    if path.suffix.lower() == ".md" and path.is_file():
        return card_target(workspace, path), read_bytes(path)
    if path.suffix.lower() in (".yaml", ".yml") and path.is_file():
        return _for_trigger(workspace, Trigger(path))
    if "@" in name:
        return _for_trigger(workspace, loader_for(workspace).trigger(name))
    target = find_target(workspace, name)
    if target.kind != "card":
        raise InputError(f"{name}: there is no such card, trigger or change. Name a card, or a .md or .yaml file.")
    return target, None


def _for_trigger(workspace: Workspace, trigger: Trigger) -> tuple[Target, bytes | None]:
    """A trigger is installed as an edit of the version in use, or by moving its card to it, or with its card."""
    cards = [card for card in loadable_cards(workspace) if card.trigger and card.trigger.name == trigger.name]
    cards = without_spares(workspace, cards)
    using_it = [card for card in cards if card.trigger and card.trigger.id == trigger.id]
    if any(card.trigger and card.trigger.hash != trigger.hash for card in using_it):
        return find_target(workspace, trigger.id), read_bytes(trigger.path)
    cards = using_it or cards
    if not cards:
        raise InputError(f"{trigger.path}: no card uses a trigger named {trigger.name}. Write one, and install that.")
    if len(cards) > 1:
        names = ", ".join(card.name for card in cards)
        raise InputError(f"{trigger.path}: {names} all use {trigger.name}. Install one of them, or an edited copy.")
    [card] = cards
    target = find_target(workspace, card.name)
    if using_it or card.trigger is None:
        return target, None
    try:
        is_known = loader_for(workspace).trigger(trigger.id).hash == trigger.hash
    except InputError:
        is_known = False
    if not is_known:
        raise InputError(f"{trigger.path}: a new version must be in {workspace.triggers}, where a run will look for it")
    return target, substitute(target.live(workspace), card.trigger.id, trigger.id, target.path)
