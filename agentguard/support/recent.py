"""A cache that forgets what was used longest ago."""

from collections import OrderedDict
from collections.abc import Callable
from typing import Generic, TypeVar

from agentguard.support.forking import ForkSafeLock

T = TypeVar("T")


class RecentlyUsed(Generic[T]):
    """Holds at most `size` values by key. Safe on any thread."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._values: OrderedDict[str, T] = OrderedDict()
        self._lock = ForkSafeLock()

    def get(self, key: str, make: Callable[[], T]) -> T:
        """The value held for the key. If there is none, `make` is called for one, and that is held."""
        with self._lock:
            if key in self._values:
                self._values.move_to_end(key)
                return self._values[key]
            value = self._values[key] = make()
            if len(self._values) > self._size:
                self._values.popitem(last=False)
            return value

    def drop(self, key: str) -> None:
        """Forgets the value held for the key, if any."""
        with self._lock:
            self._values.pop(key, None)
