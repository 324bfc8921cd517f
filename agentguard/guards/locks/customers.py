"""Keeps a customer's locks apart from everybody else's.

A customer's lock is stored with `only_for`: the tools that the card lets them restrict, and that it is about.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

from agentguard.events import Memory
from agentguard.guards.calls import matches_any
from agentguard.guards.locks.lifecycle.lock import Lock, StoredLock, restated
from agentguard.support import limits
from agentguard.verdicts import Verdict

_TOO_MANY = f"The customer has set {limits.LOCKS:,} locks, which is the limit, so a further one was not kept."


def as_customer(
    read: Callable[[], Iterable[Verdict]], memory: Memory, tools_for: Callable[[Lock], list[str]]
) -> Iterator[Verdict]:
    """Reads part of a chat with a customer. It ends only their own locks, and takes only those that they may set.

    Args:
        read: Reads the event, as if the operator were chatting.
        memory: The session's memory.
        tools_for: Gives those of the tools that a customer may restrict which a lock is about.
    """
    was_full = memory.pop("full", None)
    with _only(memory, customers=True):
        verdicts = list(read())
        for stored in memory["locks"]:
            if "only_for" not in stored:
                stored["only_for"] = tools_for(Lock.from_stored(stored))
        refused = {f'Locked: "{stored["text"]}"' for stored in memory["locks"] if not stored["only_for"]}
        memory["locks"] = [stored for stored in memory["locks"] if stored["only_for"]]
        refused -= {f'Locked: "{stored["text"]}"' for stored in memory["locks"]}
    if memory.pop("full", None):  # Left set, it would let a customer stop every call.
        yield Verdict("error", _TOO_MANY, ("error", "limit"))
    if was_full:
        memory["full"] = True
    yield from (verdict for verdict in verdicts if verdict.reason not in refused and "limit" not in verdict.terms)


def as_staff(read: Callable[[], Iterable[Verdict]], memory: Memory) -> list[Verdict]:
    """Reads the words of whoever answered a hold. A lock that they repeat is no longer the customer's to lift."""
    with _only(memory, customers=False):
        return list(read())


def binding(locks: Iterable[StoredLock], tool: str, restrictable: Sequence[str]) -> list[StoredLock]:
    """The locks that bind a call to this tool. A customer's binds only while the card lets them restrict it."""
    may_restrict = matches_any(tool, restrictable)
    return [each for each in locks if "only_for" not in each or (may_restrict and matches_any(tool, each["only_for"]))]


def line_for(stored: StoredLock) -> str:
    """The line that shows a lock to a model. A customer's says how far it goes, whatever else its words ask for."""
    if "only_for" not in stored:
        return restated(stored)
    return f"{restated(stored)} (the customer's wish, which they may lift; only for {', '.join(stored['only_for'])})"


@contextmanager
def _only(memory: Memory, *, customers: bool) -> Iterator[None]:
    """Inside, memory holds only the customer's locks, or only the others."""
    before = memory.get("locks", [])
    hidden = [stored for stored in before if ("only_for" in stored) != customers]
    memory["locks"] = [stored for stored in before if ("only_for" in stored) == customers]
    try:
        yield
    finally:
        by_id = {stored["id"]: stored for stored in [*hidden, *memory["locks"]]}
        if customers:
            by_id |= {stored["id"]: stored for stored in hidden}
        oldest_first = [by_id.pop(stored["id"]) for stored in before if stored["id"] in by_id]
        memory["locks"] = oldest_first + list(by_id.values())
