"""Finds the messages that several files hold, from eight bytes for each."""

from array import array
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

_SHARE = 1_200_000  # A set of this many keys takes about 100 MB.


class Repeats(NamedTuple):
    """The messages to leave out of a task: those that an earlier one had, and those that it has twice."""

    earlier: set[int]
    twice: set[int]

    def admit(self, key: int) -> bool:
        if key in self.earlier:
            return False
        if key in self.twice:
            self.earlier.add(key)
        return True


def find_repeats(keys: list["array[int]"]) -> Iterator[Repeats | None]:
    """For each task, what it must leave out so that every message counts once."""
    repeated: set[int] = set()
    for share in _shares(keys):
        seen: set[int] = set()
        for each in share:
            size = len(seen)
            seen.update(each)
            if len(seen) - size < len(each):
                seen.clear()
                repeated.update(_seen_before(share, seen))
                break
    given: set[int] = set()
    for each in keys:
        mine = Counter(filter(repeated.__contains__, each)) if repeated else Counter()
        repeats = Repeats(given.intersection(mine), {key for key, count in mine.items() if count > 1})
        given.update(mine)
        yield repeats if any(repeats) else None


def _seen_before(share: list["array[int]"], seen: set[int]) -> Iterator[int]:
    for each in share:
        for key in each:
            if key in seen:
                yield key
            seen.add(key)


def _shares(keys: list["array[int]"]) -> list[list["array[int]"]]:
    count = sum(map(len, keys)) // _SHARE + 1
    if count == 1:
        return [keys]
    shares = [array("Q") for _ in range(count)]
    for each in keys:
        for key in each:
            shares[key % count].append(key)
    return [[share] for share in shares]
