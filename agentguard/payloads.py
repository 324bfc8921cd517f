"""Splits a payload into parts that fit a limit, and rejoins them, naming any part that must be sent again."""

import base64
import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from agentguard.errors import InputError
from agentguard.support import limits
from agentguard.support.files import sha256
from agentguard.support.versions import FORMAT, check_format

__all__ = ["DamagedParts", "rejoin", "split"]

# The checksum covers the position as well as the data, so that a damaged index is found too.
_CHECKED_FIELDS = ("v", "payload", "index", "count", "data")


class DamagedParts(InputError):
    """Some parts were lost or damaged on the way.

    Args:
        indexes: The parts to send again, which are also kept as the attribute `indexes`. Empty if no part arrived
            intact, since their number is then unknown.
    """

    def __init__(self, indexes: list[int]) -> None:
        self.indexes = indexes
        if indexes:
            super().__init__(f"send these parts again: {', '.join(map(str, indexes))}")
        else:
            super().__init__("no part arrived whole; send them all again")


def split(payload: bytes | str, max_bytes: int) -> list[dict[str, Any]]:
    """Cuts a payload into parts that can be sent one by one.

    Args:
        payload: What to send. Text is sent as UTF-8.
        max_bytes: The most that one part may take as JSON, hashes included.

    Returns:
        The parts in order, as JSON objects. There is always at least one.

    Raises:
        InputError: If `max_bytes` leaves no room for data.

    Example:
        >>> parts = split("a long report " * 1000, max_bytes=4096)
        >>> rejoin(reversed(parts))[:13]
        b'a long report'
    """
    data = payload.encode() if isinstance(payload, str) else payload
    payload_hash = sha256(data)
    size = max(len(data), 1)  # An empty payload still takes one part.
    # No index or count can exceed the size, so no part has longer fields than this one.
    overhead = len(json.dumps(_part(payload_hash, index=size, count=size, data=b"")))
    part_size = (max_bytes - overhead) // 4 * 3  # Base64 turns three bytes into four.
    if part_size < 1:
        raise InputError(f"max_bytes must be at least {overhead + 4}, to leave room beside a part's hashes")
    starts = range(0, size, part_size)
    return [
        _part(payload_hash, index, len(starts), data[start : start + part_size]) for index, start in enumerate(starts)
    ]


def rejoin(parts: Iterable[Mapping[str, Any]]) -> bytes:
    """Puts a payload together again.

    Args:
        parts: What `split` gave, in any order. An intact copy of a part makes up for a damaged one.

    Returns:
        The payload, checked against its hash.

    Raises:
        DamagedParts: If parts must be sent again. Its `indexes` say which.
        InputError: If the parts do not make up one payload.
    """
    intact = [part for part in parts if _is_intact(part)]
    if not intact:
        raise DamagedParts([])
    _check_same_split(intact)
    payload_hash, count = intact[0]["payload"], intact[0]["count"]
    if not isinstance(count, int) or count > limits.ARGUMENT_CHARS:
        raise InputError(f"a payload cannot have {count!r} parts")
    pieces = {part["index"]: part["data"] for part in intact}
    if missing := [index for index in range(count) if index not in pieces]:
        raise DamagedParts(missing)
    data = b"".join(base64.b64decode(pieces[index]) for index in range(count))
    if sha256(data) != payload_hash:
        raise InputError("every part is whole, but together they do not match the payload's hash; split it again")
    return data


def _check_same_split(parts: Sequence[Mapping[str, Any]]) -> None:
    for part in parts:
        check_format(part["v"], "these parts")
    splits = {(part["payload"], part["count"]) for part in parts}
    if len(splits) > 1:
        raise InputError(f"these parts belong to {len(splits)} different payloads or splits")


def _part(payload_hash: str, index: int, count: int, data: bytes) -> dict[str, Any]:
    encoded = base64.b64encode(data).decode()
    part = {"v": FORMAT, "payload": payload_hash, "index": index, "count": count, "data": encoded}
    return part | {"sha256": _checksum(part)}


def _checksum(part: Mapping[str, Any]) -> str:
    return sha256(":".join(str(part.get(field)) for field in _CHECKED_FIELDS).encode(errors="replace"))


def _is_intact(part: object) -> bool:
    return isinstance(part, Mapping) and part.get("sha256") == _checksum(part)
