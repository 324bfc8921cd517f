"""Everything that a guard may learn from outside its events."""

from agentguard.world.lookups import World
from agentguard.world.past import in_the_past, is_past

__all__ = ["World", "in_the_past", "is_past"]
