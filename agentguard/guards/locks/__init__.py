"""The operator's prohibitions, kept as locks that stop tool calls."""

from agentguard.guards.locks.guard import ConstraintLock

__all__ = ["ConstraintLock"]
