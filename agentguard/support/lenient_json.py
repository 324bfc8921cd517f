"""Decodes JSON as other programs write it, which is not always valid."""

import json
import re
from typing import Any

import msgspec

LENIENT = json.JSONDecoder(strict=False)
_GAP = re.compile(r"[\s\0\ufeff]*")
_decode_strictly = msgspec.json.Decoder().decode


def decode_json(data: bytes) -> Any:
    """One JSON value from UTF-8. Accepts NaN, half a surrogate pair, raw control characters and a byte-order mark.

    Raises:
        ValueError: With the cause, in words for the user.
    """
    try:
        return _decode_strictly(data)
    except (ValueError, RecursionError):
        pass
    try:
        return whole_characters(LENIENT.decode(data.decode("utf-8-sig")))
    except UnicodeDecodeError:
        raise ValueError("this is not UTF-8 text") from None
    except json.JSONDecodeError as error:
        raise ValueError(f"not valid JSON: {error.msg.removesuffix(' at')} at column {error.pos + 1}") from None
    except (ValueError, RecursionError):
        raise ValueError("the JSON is nested too deeply or holds too long a number") from None


def leading_objects(data: bytes) -> tuple[list[Any], bool]:
    """The JSON objects that some bytes open with, one after another, and whether they hold nothing else."""
    objects: list[Any] = []
    try:
        text, position = data.decode(), 0
        while (position := _GAP.match(text, position).end()) < len(text):  # type: ignore[union-attr]
            if text[position] != "{":
                return objects, False
            value, position = LENIENT.raw_decode(text, position)
            objects.append(whole_characters(value))
    except (ValueError, RecursionError):
        return objects, False
    return objects, bool(objects)


def whole_characters(value: Any) -> Any:
    """A copy of a JSON value in which each half of a surrogate pair has become a question mark."""
    return json.loads(json.dumps(value, ensure_ascii=False).encode(errors="replace"))
