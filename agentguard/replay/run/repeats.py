"""Finds the messages that several files hold, from eight bytes for each."""

from array import array
from collections import Counter
from collections.abc import Callable
from itertools import chain
from typing import NamedTuple

_SHARES = 64


class Keys:
    """One task's message identities. They are compared a share at a time, which keeps each set small and quick."""

    def __init__(self) -> None:
        self.shares = [array("Q") for _ in range(_SHARES)]

    def add(self, keys: list[int]) -> None:
        shares = self.shares
        for key in keys:
            shares[key % _SHARES].append(key)


class Repeats(NamedTuple):
    """The messages to leave out of a task: those that an earlier one had, and those that it has twice."""

    earlier: "array[int]"
    twice: "array[int]"

    def sieve(self) -> Callable[[int], bool]:
        """A function that lets each message through once."""
        seen, twice = set(self.earlier), set(self.twice)

        def admit(key: int) -> bool:
            if key in seen:
                return False
            if key in twice:
                seen.add(key)
            return True

        return admit


def find_repeats(tasks: list[Keys]) -> dict[int, Repeats]:
    """By their positions, the tasks that must leave something out."""
    found = [Repeats(array("Q"), array("Q")) for _ in tasks]
    for share in zip(*(each.shares for each in tasks), strict=True):
        if len(set(chain(*share))) == sum(map(len, share)):
            continue
        seen: set[int] = set()
        for (earlier, twice), keys in zip(found, share, strict=True):
            counts = Counter(keys)
            earlier.extend(seen.intersection(counts))
            twice.extend(key for key, count in counts.items() if count > 1)
            seen.update(counts)
    return {index: each for index, each in enumerate(found) if any(each)}
