"""Quick, read-only answers from the ledger, for `status` and `watch`."""

from typing import TYPE_CHECKING

from agentguard.ledger.cases import load_cases
from agentguard.ledger.changes import load_changes
from agentguard.receipts import Receipt
from agentguard.workspace import Workspace

if TYPE_CHECKING:
    from agentguard.config.cards import Card


def proven_by(workspace: Workspace, card: "Card") -> str | None:
    """The change whose install covers exactly this card's bytes and its trigger's. None means unproven."""
    hashes = {"card": card.hash, "trigger": card.trigger.hash if card.trigger else None}
    for install in _installs(workspace):
        if install.data["proves"].get(card.name) == hashes:
            return str(install.data["change"])
    return None


def installed_rate(workspace: Workspace, card: str) -> float | None:
    """Fires a day in the replay that let the card's latest install through."""
    gates = (install.data["gates"][card] for install in _installs(workspace) if card in install.data["gates"])
    return next((gate["per_day"] for gate in gates), None)


def sent_back(workspace: Workspace) -> dict[str, str]:
    """Each case that is back in review after it was validated, with the reason."""
    return {id: case.sent_back for id, case in load_cases(workspace).items() if case.sent_back}


def _installs(workspace: Workspace) -> list[Receipt]:
    """Those that were not rolled back, newest first."""
    installs = (change.install for change in load_changes(workspace, consumes=False).values())
    return sorted(filter(None, installs), key=lambda install: -install.seq)
