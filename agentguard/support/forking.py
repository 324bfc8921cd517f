"""A lock that a forked worker can take, though a thread that it did not inherit held it at the fork."""

import os
import threading
import weakref
from collections.abc import Callable


def after_fork(action: Callable[[], None]) -> None:
    """Has every forked child of this process call the function first. Windows has no fork."""
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=action)


class ForkSafeLock:
    """A lock for a `with` block. A thread may nest it."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        _LOCKS.add(self)

    def __enter__(self) -> None:
        self._lock.acquire()

    def __exit__(self, *error: object) -> None:
        self._lock.release()


_LOCKS: weakref.WeakSet[ForkSafeLock] = weakref.WeakSet()


def _renew_locks() -> None:
    for each in _LOCKS:
        if each._lock.acquire(blocking=False):  # Free, or held by the thread that forked, which will release it.
            each._lock.release()
        else:
            each._lock = threading.RLock()


after_fork(_renew_locks)
