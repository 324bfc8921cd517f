"""Takes credentials out of a record before it is stored."""

from collections.abc import Mapping
from typing import Any

import msgspec

from agentguard.messages import Call, Record
from agentguard.privacy import mask


def masked(record: Record) -> Record:
    record.content = mask(record.content)
    record.tool_calls = [Call(call.name, _masked_args(call.args), call.id) for call in record.tool_calls]
    return record


def _masked_args(args: Any) -> Any:
    """Decodes first: inside JSON, escapes would hide a secret's shape."""
    try:
        for kind in (msgspec.Raw, str):
            if isinstance(args, kind):
                args = msgspec.json.decode(args or "null")
        return _masked_value(args)
    except (ValueError, RecursionError):
        return mask(args if isinstance(args, str) else "[arguments that could not be read]")


def _masked_value(value: Any, key: str = "") -> Any:
    if isinstance(value, Mapping):
        return {mask(str(name)): _masked_value(item, str(name)) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [_masked_value(item, key) for item in value]
    if value is None or isinstance(value, bool):
        return value
    text = str(value).encode(errors="replace").decode()
    if (hidden := mask(text)) != text:
        return hidden
    pair = f'{key}: "{text}"'  # Some values are secrets only by their name.
    if key and len(text) < 300 and mask(pair) != pair:
        return "[secret]"
    return value if isinstance(value, int | float) else text
