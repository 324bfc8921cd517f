"""Keeps why a route was ruled out, so that a withdrawn reason reopens it only when no other stands."""

from agentguard.guards.reopening.changes import FORGET, RECORD, UPDATE, change
from agentguard.guards.reopening.guard import Reopening

__all__ = ["FORGET", "RECORD", "UPDATE", "Reopening", "change"]
