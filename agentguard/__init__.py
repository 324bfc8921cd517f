"""Guardrails for LangGraph agents that you can backtest."""

import sys
from importlib import import_module
from typing import TYPE_CHECKING, Any

from agentguard._moved import MovedModules

if TYPE_CHECKING:
    from agentguard.config.cards import Guard
    from agentguard.errors import InputError, Unavailable
    from agentguard.events import Command, Event, Memory, Message, ToolCall
    from agentguard.live.guards import Guards
    from agentguard.live.plain_loop import Session
    from agentguard.verdicts import Verdict
    from agentguard.world import World

__all__ = [
    "Command",
    "Event",
    "Guard",
    "Guards",
    "InputError",
    "Memory",
    "Message",
    "Session",
    "ToolCall",
    "Unavailable",
    "Verdict",
    "World",
]

_HOMES = {
    "Guard": "config.cards",
    "Guards": "live.guards",
    "InputError": "errors",
    "Session": "live.plain_loop",
    "Unavailable": "errors",
    "Verdict": "verdicts",
    "World": "world",
}

sys.meta_path.append(MovedModules())


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that `agentguard off` starts quickly.
    if name not in __all__:
        raise AttributeError(f"module 'agentguard' has no attribute {name!r}")
    return getattr(import_module(f"agentguard.{_HOMES.get(name, 'events')}"), name)
