"""Takes, narrows and ends the locks in a session's memory."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from operator import itemgetter

from agentguard.events import Memory
from agentguard.guards.locks.lifecycle.lock import Lock, StoredLock
from agentguard.guards.locks.lifecycle.topics import lock_topics, locks_about
from agentguard.support import limits
from agentguard.verdicts import Verdict

_ENDS = ("request", "go-ahead", "order", "never")  # Weakest first.
_FORCES = ("remind", "ask", "block")


def locks_in(memory: Memory) -> list[Lock]:
    """A session's locks, oldest first."""
    return [Lock.from_stored(stored) for stored in memory.get("locks", ())]


def release(memory: Memory, ids: Collection[str], how: str) -> list[Verdict]:
    """Ends the locks with these ids. `how` is the term for the fire log."""
    ended = [stored for stored in memory.get("locks", ()) if stored["id"] in ids] if ids else []
    if ended:
        memory["locks"] = [stored for stored in memory["locks"] if stored["id"] not in ids]
        memory.pop("full", None)
    return [_released(stored["text"], how) for stored in ended]


def limit_reached() -> str:
    """Why no call runs in a session that could not keep a lock."""
    return (
        f"This session has reached the limit of {limits.LOCKS:,} locks, so a prohibition could not be kept. "
        "No call runs until the operator releases some with `agentguard release`."
    )


class LockEditor:
    """Changes the locks for one message, each change in a time that does not grow with their number.

    Args:
        memory: The session's memory. It is up to date once `save` has been called.
        topics: All that the message is about. Only the locks on these can be found.
    """

    def __init__(self, memory: Memory, topics: set[str]) -> None:
        self._memory = memory
        locks = memory.get("locks", ())
        self._stored: dict[str, StoredLock] = dict(zip(map(itemgetter("id"), locks), locks, strict=True))
        self._by_topic: defaultdict[str, dict[str, None]] = defaultdict(dict)  # Ids, oldest first.
        self._by_gist: dict[tuple[str, ...], str] = {}
        self._found: dict[str, Lock] = {}
        self.stated: set[str] = set()  # The ids of the locks that this message took or repeated.
        for stored in locks_about(topics, locks):
            self._put(Lock.from_stored(stored))

    def about(self, topics: Iterable[str]) -> list[Lock]:
        """The locks on any of these topics."""
        ids = dict.fromkeys(id for topic in topics for id in self._by_topic.get(topic, ()))
        return [self._found[id] for id in ids if id in self._found]

    def take(self, lock: Lock, *, may_weaken: bool = True) -> Iterator[Verdict]:
        """Adds a lock. One that is said again stays one lock, and gains exceptions only if it `may_weaken`."""
        id = lock.id if lock.id in self._stored else self._by_gist.get(lock.gist, lock.id)
        self.stated.add(id)
        if id in self._stored:
            old = self._found.get(id) or Lock.from_stored(self._stored[id])
            lock = _repeated(old, lock, may_weaken)
            if lock == old:
                return
        elif len(self._stored) >= limits.LOCKS:
            if not self._memory.get("full"):
                yield Verdict("error", limit_reached(), ("error", "limit"))
            self._memory["full"] = True
            return
        self._write(lock)
        yield Verdict.lock(f'Locked: "{lock.text}"', [lock.term])

    def allow(self, lock: Lock, verb: str, phrases: Iterable[str]) -> Iterator[Verdict]:
        """Makes exceptions to a lock."""
        if new := [phrase for phrase in phrases if phrase not in lock.allowed]:
            self._write(lock._replace(allowed=(*lock.allowed, *new)))
            yield Verdict.release(f'Allowed "{verb} {", ".join(new)}" despite: "{lock.text}"', ["exception"])

    def end(self, lock: Lock) -> Verdict:
        """Ends a lock that `about` gave."""
        del self._stored[lock.id], self._found[lock.id]
        for topic in lock_topics(lock.verb, lock.object, lock.force):
            self._by_topic[topic].pop(lock.id, None)
        self._memory.pop("full", None)
        return _released(lock.text, "order")

    def save(self) -> None:
        """Writes the locks back to memory."""
        if self._stored or "locks" in self._memory:
            self._memory["locks"] = list(self._stored.values())

    def _write(self, lock: Lock) -> None:
        self._stored[lock.id] = lock.stored()
        self._put(lock)

    def _put(self, lock: Lock) -> None:
        self._found[lock.id] = lock
        self._by_gist[lock.gist] = lock.id
        for topic in lock_topics(lock.verb, lock.object, lock.force):
            self._by_topic[topic][lock.id] = None


def _repeated(old: Lock, new: Lock, may_weaken: bool) -> Lock:
    """The stronger of two statements of one lock, with the exceptions of the later."""
    merged = old._replace(
        ends=max(old.ends, new.ends, key=_ENDS.index),
        force=max(old.force, new.force, key=_FORCES.index),
        allowed=new.allowed if may_weaken or not new.allowed else old.allowed,
    )
    return old if merged == old else merged._replace(text=new.text)


def _released(text: str, how: str) -> Verdict:
    return Verdict.release(f'Released: "{text}"', [how])
