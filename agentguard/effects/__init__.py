"""What a tool call does: its actions and their objects, read from its name and arguments. Nothing is run."""

from agentguard.effects.effect import Effect
from agentguard.effects.tools import effects_of, is_dispatch, task_key

__all__ = ["Effect", "effects_of", "is_dispatch", "task_key"]
