"""Splits a payload into parts that fit a limit, and rejoins them, naming any part that must be sent again."""

import base64
import json
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

from agentguard.errors import InputError
from agentguard.support import limits
from agentguard.support.files import sha256

__all__ = ["DamagedParts", "rejoin", "split"]

_FIELDS = ("v", "payload", "index", "count", "data")


class DamagedParts(InputError):
    """`indexes` are the parts to send again. It is empty if no part was whole, so that their number is unknown."""

    def __init__(self, indexes: list[int]) -> None:
        self.indexes = indexes
        which = ", ".join(map(str, indexes))
        super().__init__(f"send these parts again: {which}" if which else "no part arrived whole; send them all again")


def split(payload: bytes | str, max_bytes: int) -> list[dict[str, Any]]:
    """Parts that are each at most `max_bytes` as JSON, hashes included. Text is sent as UTF-8."""
    data = payload.encode() if isinstance(payload, str) else payload
    whole, most = sha256(data), max(len(data), 1)
    overhead = len(json.dumps(_part(whole, most, most, b"")))
    room = (max_bytes - overhead) // 4 * 3  # Base64 turns three bytes into four.
    if room < 1:
        raise InputError(f"max_bytes must be at least {overhead + 4}, to leave room beside a part's hashes")
    starts = range(0, most, room)
    return [_part(whole, index, len(starts), data[start : start + room]) for index, start in enumerate(starts)]


def rejoin(parts: Iterable[Mapping[str, Any]]) -> bytes:
    """The payload. Parts may come in any order, and a whole copy of a part makes up for a damaged one."""
    whole = [part for part in parts if _is_whole(part)]
    if not whole:
        raise DamagedParts([])
    if newer := [part["v"] for part in whole if part["v"] != 1]:
        raise InputError(f"these parts are in format {newer[0]}; that needs a newer agentguard")
    if len(payloads := Counter((part["payload"], part["count"]) for part in whole)) > 1:
        raise InputError(f"these parts belong to {len(payloads)} different payloads or splits")
    digest, count = next(iter(payloads))
    if not isinstance(count, int) or count > limits.ARGUMENT_CHARS:
        raise InputError(f"a payload cannot have {count!r} parts")
    pieces = {part["index"]: part["data"] for part in whole}
    if missing := [index for index in range(count) if index not in pieces]:
        raise DamagedParts(missing)
    data = b"".join(base64.b64decode(pieces[index]) for index in range(count))
    if sha256(data) != digest:
        raise InputError("every part is whole, but together they do not match the payload's hash; split it again")
    return data


def _part(payload: str, index: int, count: int, data: bytes) -> dict[str, Any]:
    part = dict(zip(_FIELDS, (1, payload, index, count, base64.b64encode(data).decode()), strict=True))
    return part | {"sha256": _seal(part)}


def _seal(part: Mapping[str, Any]) -> str:
    """Covers the place as well as the data, so that a damaged index is found too."""
    return sha256(":".join(str(part.get(field)) for field in _FIELDS).encode(errors="replace"))


def _is_whole(part: object) -> bool:
    return isinstance(part, Mapping) and part.get("sha256") == _seal(part)
