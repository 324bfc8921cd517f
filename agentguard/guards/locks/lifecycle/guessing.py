"""Keeps the cost of a wrong guess to one hold. A lock may guess at a breach, or that it is still wanted.

Memory keeps the calls that were held on a guess under `guessed`, and the locks that guessed wrongly under `misled`.
Until the operator's next message, it keeps under `doubted` the locks that their last one may have meant to end.
"""

from collections.abc import Sequence

from agentguard.events import Memory, Message, ToolCall
from agentguard.guards.locks.lifecycle.lock import Lock
from agentguard.guards.locks.lifecycle.store import release
from agentguard.guards.locks.match.evidence import Match
from agentguard.verdicts import Verdict

_KEPT = 20  # Held calls that wait for their results.


def doubt(locks: Sequence[Lock], memory: Memory) -> None:
    """Notes that these locks may have been meant to end, so that they hold a call and do not block it."""
    if locks:
        memory["doubted"] = sorted({*memory.get("doubted", ()), *(lock.id for lock in locks)})


def counts(level: Match, lock: str, memory: Memory) -> bool:
    """Whether a match of this level is still to stop a call for the lock with this id."""
    return level is not Match.GUESSED or lock not in memory.get("misled", ())


def note_stop(call: ToolCall, broken: Sequence[tuple[Lock, Match]], memory: Memory) -> None:
    """Remembers the locks that held a call on a guess."""
    if ids := [lock.id for lock, level in broken if level is Match.GUESSED]:
        earlier = list(memory.get("guessed", {}).items())[-_KEPT:]
        memory["guessed"] = {**dict(earlier), call.id: ids}


def take_result(result: Message, memory: Memory) -> list[Verdict]:
    """A held call that ran was approved. So a ban that was in doubt is over, and any other lock guessed wrongly."""
    if result.call not in memory.get("guessed", ()):
        return []
    ids = memory["guessed"].pop(result.call)
    if not memory["guessed"]:
        del memory["guessed"]
    if result.error:
        return []
    over = set(ids).intersection(memory.get("doubted", ()))
    if misled := set(ids) - over:
        memory["misled"] = sorted(misled.union(memory.get("misled", ())))
    return release(memory, over, "go_ahead")
