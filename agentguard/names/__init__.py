"""Names: when two are the same, and which sound alike."""

from agentguard.names.registry import Registry

__all__ = ["Registry"]
