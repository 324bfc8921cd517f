"""Optional: records of why an approach was ruled out, and whether it still is.

The approach, or route, is a record's `candidate`. Each of its `grounds` is one reason against it: a list of premises
that must all hold. `record_exclusion` and `update_premise` are tools to give to an agent.
"""

from agentguard.guards.reopening.prose import from_prose, to_prose
from agentguard.guards.reopening.rules import Assessment, Claim
from agentguard.guards.reopening.rules import ExclusionRecord as Record
from agentguard.reopening.tools import record_exclusion, update_premise

__all__ = ["Assessment", "Claim", "Record", "from_prose", "record_exclusion", "to_prose", "update_premise"]
