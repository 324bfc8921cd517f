"""Finds the messages that several files hold, from an eight-byte identity for each.

Most archives repeat nothing. So every task first runs as if there were no duplicates and returns its identities,
and only those tasks that turn out to hold one run again.
"""

from array import array
from collections import Counter
from collections.abc import Callable
from itertools import chain
from typing import NamedTuple

from agentguard.archives.base import with_wording
from agentguard.messages import Record

_BUCKETS = 64


class Identities:
    """One task's message identities. They are compared a bucket at a time, which keeps each set small and quick."""

    def __init__(self) -> None:
        self.buckets = [array("Q") for _ in range(_BUCKETS)]

    def add(self, identities: list[int]) -> None:
        """Adds those of one batch of messages."""
        buckets = self.buckets
        for identity in identities:
            buckets[identity % _BUCKETS].append(identity)


class Duplicates(NamedTuple):
    """One task's duplicates: the identities that an `earlier` task has, and those that it has `twice` itself."""

    earlier: "array[int]"
    twice: "array[int]"

    def first_copies(self) -> Callable[[int, Record], bool]:
        """A test to apply to each identity and its record in turn, which passes only the first copy of a message.

        It passes an edit too, unless the original is in an earlier task: hashing all texts would slow every replay.
        """
        earlier, twice = set(self.earlier), set(self.twice)
        seen: set[int] = set()

        def is_first(identity: int, record: Record) -> bool:
            if identity in earlier:
                return False
            if identity not in twice:
                return True
            if (wording := with_wording(identity, record)) in seen:
                return False
            seen.add(wording)
            return True

        return is_first


def find_duplicates(tasks: list[Identities]) -> dict[int, Duplicates]:
    """The duplicates of each task that has any, by the task's position."""
    found = [Duplicates(array("Q"), array("Q")) for _ in tasks]
    for bucket_by_task in zip(*(task.buckets for task in tasks), strict=True):
        if len(set(chain(*bucket_by_task))) == sum(map(len, bucket_by_task)):
            continue
        seen: set[int] = set()
        for duplicates, bucket in zip(found, bucket_by_task, strict=True):
            counts = Counter(bucket)
            duplicates.earlier.extend(seen.intersection(counts))
            duplicates.twice.extend(identity for identity, count in counts.items() if count > 1)
            seen.update(counts)
    return {position: each for position, each in enumerate(found) if each.earlier or each.twice}
