"""Exclusion records: why a route was ruled out, and whether it still is."""

from agentguard.guards.reopening.prose import from_prose, to_prose
from agentguard.guards.reopening.rules import Assessment, Claim
from agentguard.guards.reopening.rules import ExclusionRecord as Record
from agentguard.reopening.tools import record_exclusion, update_premise

__all__ = ["Assessment", "Claim", "Record", "from_prose", "record_exclusion", "to_prose", "update_premise"]
