"""Gives commands the same privacy check that the `ledger_eligibility` card applies inside an agent."""

from agentguard.config.loader import Loader
from agentguard.guards.eligibility import LedgerEligibility
from agentguard.privacy import Screen
from agentguard.workspace import Workspace
from agentguard.world import World


def workspace_screen(workspace: Workspace) -> Screen:
    """A screen with the terms of the workspace's `ledger_eligibility` card, whatever its mode."""
    guard = Loader(workspace, World(workspace.root)).named("ledger_eligibility").guard
    if isinstance(guard, LedgerEligibility):
        return guard.screen
    return Screen()
