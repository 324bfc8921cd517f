"""Standing rules: the application's own prohibitions, which nothing said in a chat can lift."""

from agentguard.guards.rules.guard import Rules

__all__ = ["Rules"]
