"""Stops a lock from guessing once the operator has let through a call that it guessed at.

Memory keeps the calls that were held on a guess under `guessed`, and the locks that guessed wrongly under `misled`.
"""

from collections.abc import Sequence

from agentguard.events import Memory, Message, ToolCall
from agentguard.guards.locks.lifecycle.lock import Lock
from agentguard.guards.locks.match.evidence import Match

_KEPT = 20  # Held calls that wait for their results.


def counts(level: Match, lock: str, memory: Memory) -> bool:
    """Whether a match of this level is still to stop a call for the lock with this id."""
    return level is not Match.GUESSED or lock not in memory.get("misled", ())


def note_stop(call: ToolCall, broken: Sequence[tuple[Lock, Match]], memory: Memory) -> None:
    """Remembers the locks that held a call on a guess."""
    if ids := [lock.id for lock, level in broken if level is Match.GUESSED]:
        earlier = list(memory.get("guessed", {}).items())[-_KEPT:]
        memory["guessed"] = {**dict(earlier), call.id: ids}


def take_result(result: Message, memory: Memory) -> None:
    """A held call that ran was approved, so the words that it shares with the lock are everyday ones in this work."""
    if result.call not in memory.get("guessed", ()):
        return
    ids = memory["guessed"].pop(result.call)
    if not memory["guessed"]:
        del memory["guessed"]
    if not result.error:
        memory["misled"] = sorted({*memory.get("misled", ()), *ids})
