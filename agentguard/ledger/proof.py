"""Quick, read-only answers from the receipt log, for `status` and `watch`."""

from typing import TYPE_CHECKING

from agentguard.events import from_iso
from agentguard.ledger.cases import load_cases
from agentguard.ledger.changes import load_changes
from agentguard.receipts import Receipt
from agentguard.workspace import Workspace

if TYPE_CHECKING:
    from agentguard.config.cards import Card


def proven_by(workspace: Workspace, card: "Card") -> str | None:
    """The id of the change that installed exactly this version of the card and its trigger, or None if none did."""
    hashes = {"card": card.hash, "trigger": card.trigger.hash if card.trigger else None}
    for install in _installs(workspace):
        if install.data["proves"].get(card.name) == hashes:
            return str(install.data["change"])
    return None


def installed_rate(workspace: Workspace, card: str) -> float | None:
    """The card's fires a day, as the policy check measured them at its latest install. None if it never did."""
    for install in _installs(workspace):
        if card in install.data["gates"]:
            per_day: float | None = install.data["gates"][card]["per_day"]
            return per_day
    return None


def installed_at(workspace: Workspace, card: str) -> float | None:
    """When the card or its trigger was last installed, in epoch seconds. None if it never was."""
    times = (from_iso(install.time) for install in _installs(workspace) if card in install.data["proves"])
    return next(times, None)


def sent_back(workspace: Workspace) -> dict[str, str]:
    """For each case that is back in review after it was validated, the reason, by id."""
    return {case.id: case.sent_back for case in load_cases(workspace).values() if case.sent_back}


def _installs(workspace: Workspace) -> list[Receipt]:
    """The install receipts that were not rolled back, newest first."""
    installs = [change.install for change in load_changes(workspace, consumes=False).values() if change.install]
    return sorted(installs, key=lambda install: install.seq, reverse=True)
