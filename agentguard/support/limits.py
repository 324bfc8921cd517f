"""Limits on input, set well above real use. Past one comes a refusal, never a silent cut."""

from collections.abc import Mapping
from typing import Any

from agentguard.errors import InputError

MESSAGE_CHARS = 4_000_000
ARGUMENT_CHARS = 8_000_000
NESTING = 100
LINE_BYTES = 64 * 2**20
ZIP_EXPANSION = 500
LOCKS = 1_000
SETTINGS_BYTES = 16 * 2**20


def check_message(text: str) -> None:
    """Raises `InputError` if the text is longer than a message may be."""
    if len(text) > MESSAGE_CHARS:
        raise InputError(f"the message has {len(text):,} characters, and the limit is {MESSAGE_CHARS:,}")


def check_nested(value: Any, what: str = "the arguments") -> None:
    """Raises `InputError` if a JSON value is too large or too deep. `what` names it in the message.

    It walks level by level, so that neither depth nor a cycle can overflow the stack.
    """
    level, size = [value], 0
    for _ in range(NESTING + 1):
        below: list[Any] = []
        for item in level:
            if isinstance(item, str):
                size += len(item)
            elif isinstance(item, list | tuple):
                size += len(item)
                below += item
            elif isinstance(item, Mapping):
                size += len(item)
                below += item.keys()
                below += item.values()
            if size > ARGUMENT_CHARS:
                raise InputError(f"{what} are over the limit of {ARGUMENT_CHARS:,} characters")
        if not below:
            return
        level = below
    raise InputError(f"{what} are nested deeper than the limit of {NESTING} levels")
