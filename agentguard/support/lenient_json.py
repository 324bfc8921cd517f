"""Decodes JSON as other programs write it, which is not always valid."""

import json
import re
from contextlib import suppress
from itertools import islice
from typing import Any

import msgspec

LENIENT = json.JSONDecoder(strict=False)
_GAP = re.compile(r"[\s\0\ufeff,]*")
_FIRST_KEY = re.compile(r'\{\s*"[^"]+"')
_MOST_TRIES = 20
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


def values_on_line(data: bytes) -> tuple[list[Any], bool]:
    """The JSON objects and arrays that were run together on a line, and whether it holds nothing else."""
    values: list[Any] = []
    try:
        text, position = data.decode(), 0
    except ValueError:
        return values, False
    while (position := _GAP.match(text, position).end()) < len(text):  # type: ignore[union-attr]
        if text[position] not in "{[":
            return values, False
        try:
            value, position = LENIENT.raw_decode(text, position)
            values.append(whole_characters(value))
        except (ValueError, RecursionError):
            return values + _after_torn_object(text[position:]), False
    return values, bool(values)


def _after_torn_object(text: str) -> list[Any]:
    """A writer that is killed leaves half an object, and the next writer adds a whole one that opens the same way."""
    opening = _FIRST_KEY.match(text)
    if not opening:
        return []
    for later in islice(re.finditer(re.escape(opening[0]), text), 1, _MOST_TRIES):
        with suppress(ValueError, RecursionError):
            return [whole_characters(LENIENT.decode(text[later.start() :]))]
    return []


def whole_characters(value: Any) -> Any:
    """A copy of a JSON value in which each half of a surrogate pair has become a question mark."""
    return json.loads(json.dumps(value, ensure_ascii=False).encode(errors="replace"))
