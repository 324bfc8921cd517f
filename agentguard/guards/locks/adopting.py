"""Gives a session locks that were taken on another reading of its messages."""

from collections.abc import Sequence

from agentguard.events import Memory
from agentguard.guards.locks.lifecycle.lock import Lock, StoredLock
from agentguard.guards.locks.lifecycle.store import LockEditor
from agentguard.guards.locks.lifecycle.topics import lock_topics
from agentguard.verdicts import Verdict


def adopt(memory: Memory, stored: Sequence[StoredLock]) -> list[Verdict]:
    """Takes these locks. One that the session holds already can only get stronger."""
    locks = list(map(Lock.from_stored, stored))
    editor = LockEditor(memory, {topic for lock in locks for topic in lock_topics(lock.verb, lock.object, lock.force)})
    verdicts = [verdict for lock in locks for verdict in editor.take(lock, may_weaken=False)]
    editor.save()
    return verdicts
