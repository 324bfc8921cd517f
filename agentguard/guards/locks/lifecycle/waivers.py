"""Lets one call past a lock that stays, when the operator says "refund it anyway".

Until the operator's next message, memory keeps under `in_the_way` the locks that have stopped a call or come up in a
reply, and under `waived` each waived lock with the id of the call that used the waiver.
"""

from collections.abc import Iterator, Sequence

from agentguard.effects.verbs import verb_named
from agentguard.events import Memory, ToolCall
from agentguard.guards.locks.lifecycle.lock import Lock
from agentguard.guards.locks.lifecycle.orders import is_in_earnest
from agentguard.guards.locks.lifecycle.store import locks_in
from agentguard.guards.locks.parse.words import grammar
from agentguard.verdicts import Verdict

_ANYWAY = grammar(
    r"""(?:^|[,:;] )(?:(?:yes|ok|okay|just|please|I know|but|go ahead and),? )*
    (?P<verb>go ahead|\w+)(?: (?:it|them|that|this|this one|that one))? (?:anyways?|regardless|just this once)
    (?:,? please)?[.!]*$"""
)


def take_waivers(sentences: Sequence[str], in_the_way: Sequence[str], memory: Memory) -> Iterator[Verdict]:
    """Waives the locks that the operator's own sentences overrule."""
    for sentence in filter(is_in_earnest, sentences):
        found = _ANYWAY.search(sentence[-200:])
        for lock in _overruled(found["verb"].lower(), in_the_way, locks_in(memory)) if found else ():
            memory.setdefault("waived", {})[lock.id] = None
            yield Verdict.release(f'Allowed one call despite: "{lock.text}"', ["exception"])


def is_waived(lock: Lock, call: ToolCall, memory: Memory) -> bool:
    """Whether this call may go against the lock. The first to do so uses the waiver up."""
    waived = memory.get("waived", {})
    if lock.id not in waived or waived[lock.id] not in (None, call.id):
        return False
    waived[lock.id] = call.id
    return True


def _overruled(verb: str, in_the_way: Sequence[str], locks: Sequence[Lock]) -> list[Lock]:
    """The locks on that action that were in the way, or else the only lock on it."""
    if verb in ("do", "go ahead", "proceed"):
        return [lock for lock in locks if lock.id in in_the_way]
    does = verb_named(verb).does
    on_it = [lock for lock in locks if not lock.only_reminds and not lock.rule.verb.forbids.isdisjoint(does)]
    return [lock for lock in on_it if lock.id in in_the_way or len(on_it) == 1]
