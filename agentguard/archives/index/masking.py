"""Takes credentials out of a record before it is stored."""

from collections.abc import Mapping
from typing import Any

import msgspec

from agentguard.messages import Call, Record
from agentguard.privacy import mask

_LONGEST_NAMED_SECRET = 300


def masked(record: Record) -> Record:
    """Masks the secrets in a record's text, context and calls' arguments, in place, and returns it."""
    record.content = mask(record.content)
    record.tool_calls = [Call(call.name, _masked_args(call.args), call.id) for call in record.tool_calls]
    if record.context:
        record.context = _masked_context(record.context)
    return record


def _masked_context(context: Mapping[str, Any]) -> Any:
    try:
        return _masked_value(context)
    except RecursionError:
        return {}


def _masked_args(args: Any) -> Any:
    """Decodes first: inside JSON, escapes would hide a secret's shape."""
    try:
        if isinstance(args, msgspec.Raw):
            args = msgspec.json.decode(args or "null")
        if isinstance(args, str):  # Also where raw JSON held JSON text.
            args = msgspec.json.decode(args or "null")
        return _masked_value(args)
    except (ValueError, RecursionError):
        if isinstance(args, str):
            return mask(args)
        return "[arguments that could not be read]"


def _masked_value(value: Any, key: str = "") -> Any:
    if isinstance(value, Mapping):
        return {mask(str(name)): _masked_value(item, str(name)) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [_masked_value(item, key) for item in value]
    if value is None or isinstance(value, bool):
        return value
    text = str(value).encode(errors="replace").decode()
    masked_text = mask(text)
    if masked_text != text:
        return masked_text
    if _is_secret_by_name(key, text):
        return "[secret]"
    return value if isinstance(value, int | float) else text


def _is_secret_by_name(key: str, text: str) -> bool:
    """Whether only its key gives a value away, as in {"password": "tulips"}."""
    if not key or len(text) >= _LONGEST_NAMED_SECRET:
        return False
    pair = f'{key}: "{text}"'
    return mask(pair) != pair
