"""Keeps a worker's word apart from proof, and sends back a reply that claims more than is known."""

from agentguard.guards.completion.guard import Completion

__all__ = ["Completion"]
