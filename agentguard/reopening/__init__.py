"""Exclusion records: why a route was ruled out, and whether it still is."""

from agentguard.guards.reopening.prose import from_prose, to_prose
from agentguard.guards.reopening.rules import Assessment, Claim, Record

__all__ = ["Assessment", "Claim", "Record", "from_prose", "to_prose"]
