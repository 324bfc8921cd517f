"""Keeps a session's saved copy true to the state that the gate goes by.

The two part when the host goes back to an earlier checkpoint, when the copy is lost, and when two turns overlap.
The state is right, except that it takes on the locks of a turn that overlapped its own: the host keeps only one of
the two turns, and the operator was told that the lock was taken.
"""

import math
import time
from operator import itemgetter

from msgspec.structs import replace

from agentguard.errors import InputError
from agentguard.live.runtime import Runtime
from agentguard.live.saved import StoredState, add_locks, held_locks, saved_at
from agentguard.live.state import SessionState

UNNAMED = "unnamed-"  # Starts the id that we make up for a session without one.

_RENEW_SECONDS = 3600  # A session in use must not look old to `forget`.


def saved_copy(runtime: Runtime, session: str) -> StoredState | None:
    """The session's copy. One that cannot be read is reported and counts as lost, since the state can replace it."""
    try:
        return runtime.store.load(session)
    except InputError as error:
        runtime.problems.report("copy", f"{str(error).partition('. Delete')[0]}. It is replaced if it had locks.")
        return None


def compare_with_copy(runtime: Runtime, state: SessionState, *, turn_begins: bool = False) -> bool:
    """Adds the locks of an overlapping turn to the state. True if the copy must then be saved again.

    At the start of a turn, a copy that is later than the state's last step comes from a future that the host has left.
    """
    copy = saved_copy(runtime, state.session)
    if copy is None:
        return bool(state.saved or held_locks(state.memories))
    saved, locks = saved_at(copy), held_locks(copy["cards"])
    is_other = saved != state.saved
    overlapped = saved > state.saved and not (turn_begins and saved > state.time)
    if overlapped and not state.session.startswith(UNNAMED):  # Strangers may share a made-up id.
        add_locks(state.memories, locks)
    state.saved = max(state.saved, saved)
    if turn_begins and (is_other or saved < time.time() - _RENEW_SECONDS):
        return True
    held, by_id = held_locks(state.memories), itemgetter("id")
    return held != locks and sorted(held, key=by_id) != sorted(locks, key=by_id)


def keep_copy(runtime: Runtime, state: SessionState, *, changed: bool, always: bool) -> None:
    """Ends a step. The copy is saved if the step `changed` a lock, if it is out of date, or with `always`."""
    changed = compare_with_copy(runtime, state) or changed
    state.time = time.time()  # Not the guards' clock, which a test may hold still.
    if changed or always:
        # Later than the copy that it replaces, though that one's machine may have a faster clock.
        grew_from = state.saved
        state.saved = state.time = max(state.time, math.nextafter(grew_from, math.inf))
        copy = replace(state, calls={}).stored() | {"used": runtime.clock.time()}
        runtime.store.save(state.session, copy, grew_from=grew_from, announce=changed)
