"""The protocol's source of randomness: SHA256(seed || label || counter), for counter 0, 1, and so on."""

import hashlib
import struct
from collections.abc import Iterator, Sequence
from itertools import count
from typing import TypeVar

T = TypeVar("T")

_CHUNKS = 2**64


class Stream:
    def __init__(self, seed: bytes, label: str) -> None:
        self._chunks = _chunks(seed + label.encode())

    def below(self, bound: int) -> int:
        """Chunks past the last whole multiple of `bound` are rejected, so that no value is favoured."""
        limit = _CHUNKS - _CHUNKS % bound
        return next(chunk for chunk in self._chunks if chunk < limit) % bound

    def between(self, low: int, high: int) -> int:
        return low + self.below(high - low + 1)

    def choice(self, options: Sequence[T]) -> T:
        return options[self.below(len(options))]

    def sample(self, options: Sequence[T], size: int) -> list[T]:
        left = list(options)
        return [left.pop(self.below(len(left))) for _ in range(size)]


def _chunks(prefix: bytes) -> Iterator[int]:
    for counter in count():
        yield from struct.unpack(">4Q", hashlib.sha256(prefix + counter.to_bytes(8, "big")).digest())
