"""Picks calls by their tool, and pairs each with its result.

A call may be shown twice and then refused, so only its result may change what a guard believes.
"""

from collections.abc import Iterable
from fnmatch import fnmatchcase
from typing import Any

from agentguard.events import Memory, Message, ToolCall

_WAITING = 256  # Far more than one step's parallel calls. Older ones were abandoned.


def among(name: str, globs: Iterable[str]) -> bool:
    return any(fnmatchcase(name, glob) for glob in globs)


def expect(memory: Memory, call: ToolCall, note: Any) -> None:
    """Keeps `note`, which is plain JSON, until the call's result comes."""
    pending = memory.setdefault("pending", {})
    pending[call.id] = [call.name, note]
    if len(pending) > _WAITING:
        del pending[next(iter(pending))]


def answered(memory: Memory, result: Message) -> Any:
    """The note for this result's call, or None. A result that names no call answers its tool's oldest."""
    pending = memory.get("pending", {})
    oldest = (call for call, (tool, _) in pending.items() if result.tool in (None, tool))
    return pending.pop(result.call or next(oldest, None), (None, None))[1]
