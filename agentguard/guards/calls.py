"""Picks calls by their tool, and pairs each with its result.

A call may be shown twice and then refused, so only its result may change what a guard believes.
"""

from collections.abc import Iterable
from fnmatch import fnmatchcase
from typing import Any

from agentguard.events import Memory, Message, ToolCall
from agentguard.verdicts import BLOCKED_BY, NOT_RUN, REJECTED

_MOST_PENDING = 256  # Far more than one step's parallel calls. Older ones were abandoned.


def matches_any(name: str, globs: Iterable[str]) -> bool:
    """Whether the name matches any of the globs. Letter case counts."""
    return any(fnmatchcase(name, glob) for glob in globs)


def keep_note(memory: Memory, call: ToolCall, note: Any) -> None:
    """Keeps `note`, which must be plain JSON, in the memory until `take_note` is given the call's result."""
    pending = memory.setdefault("pending", {})
    pending[call.id] = [call.name, note]
    if len(pending) > _MOST_PENDING:
        del pending[next(iter(pending))]


def take_note(memory: Memory, result: Message) -> Any:
    """Removes and returns the note for this result's call, or None if none was kept.

    A result that names no call is taken to answer the oldest pending call of its tool.
    """
    pending = memory.get("pending", {})
    same_tool = (call_id for call_id, (tool, _) in pending.items() if result.tool in (None, tool))
    call_id = result.call or next(same_tool, None)
    if call_id not in pending:
        return None
    _, note = pending.pop(call_id)
    return note


def was_refused(result: Message) -> bool:
    """Whether a result is our own note that the call did not run, and not the tool's."""
    return result.error and result.text.startswith((BLOCKED_BY, REJECTED, NOT_RUN))
