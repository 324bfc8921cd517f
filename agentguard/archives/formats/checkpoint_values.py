"""Decodes what LangGraph's savers store, as plain data.

LangGraph's own loader would import and call whatever the data names, so it is not used.
"""

from contextlib import suppress
from typing import Any, NamedTuple

import msgspec

from agentguard.archives.formats.messages import is_role_and_content
from agentguard.messages.shapes import role_name, role_of

# LangGraph's msgpack extension types. In the others, an object is [module, class, fields, ...].
_NUMPY_ARRAY = 6
_DELTA_SNAPSHOT = 7
_TRANSCRIPT_REFERENCE = 8


class Serialised(NamedTuple):
    """A stored value: the saver's `type` column, and the bytes."""

    encoding: str | None
    data: bytes

    def load(self) -> Any:
        """The value as plain data. Raises `ValueError` if it is damaged, or stored in a way that is not read."""
        if self.encoding in ("null", "empty"):
            return None
        if self.encoding == "msgpack":
            return _msgpack.decode(self.data)
        if self.encoding in ("json", None):
            return _without_undefined(msgspec.json.decode(self.data))
        raise ValueError(f"it is stored as {self.encoding}, which may be encrypted or hold code, and is not read")


def channel_values(checkpoint: Serialised) -> dict[str, Any]:
    """The state in a checkpoint that is stored whole, as SQLite's are."""
    return dict(checkpoint.load()["channel_values"])


def metadata_of(stored: Any) -> dict[str, Any]:
    """A checkpoint's metadata, which Postgres gives decoded. Nothing if it cannot be read."""
    if isinstance(stored, bytes | str):
        with suppress(ValueError, RecursionError):
            stored = msgspec.json.decode(stored)
    return stored if isinstance(stored, dict) else {}


def channel_of_messages(state: dict[str, Any]) -> str | None:
    """The name of the channel with the longest list of messages, if any has one."""
    lists = {name: value for name, value in state.items() if isinstance(value, list) and value and name != "__start__"}
    names = [name for name, value in lists.items() if all(map(_is_message, value))]
    return max(sorted(names), key=lambda name: len(lists[name]), default=None)


def _is_message(value: Any) -> bool:
    if isinstance(value, list):
        return is_role_and_content(value)
    if not isinstance(value, dict):
        return False
    if value.get("type") == "constructor":
        return "Message" in str(value.get("id"))
    return "content" in value and role_of(role_name(value)) is not None


def as_messages(update: Any) -> list[Any]:
    """The messages in a channel's value or in a write to it, as dictionaries. It takes any form that LangGraph does."""
    if isinstance(update, dict) and update.keys().isdisjoint(("role", "content", "kwargs")):
        update = update.get("__overwrite__", update.get("value", update))
    if update is None:
        return []
    if not isinstance(update, list) or is_role_and_content(update):
        return [_as_dictionary(update)]
    return [_as_dictionary(message) for message in update]


def _as_dictionary(message: Any) -> Any:
    if isinstance(message, str):
        return {"role": "user", "content": message}
    if isinstance(message, list):
        return {"role": message[0], "content": message[1]}
    return message


def _without_undefined(value: Any) -> Any:
    """JavaScript's savers write `undefined` as an object, even in place of a message's id."""
    if isinstance(value, list):
        return [_without_undefined(item) for item in value]
    if not isinstance(value, dict):
        return value
    if value == {"lc": 2, "type": "undefined"}:
        return None
    return {key: _without_undefined(item) for key, item in value.items()}


def _object_fields(extension: int, data: memoryview) -> Any:
    if extension == _NUMPY_ARRAY:
        return None
    value = _msgpack.decode(data)
    if extension == _TRANSCRIPT_REFERENCE:
        raise ValueError("its messages are kept in a transcript table, which is not read")
    if extension == _DELTA_SNAPSHOT:
        return value
    return value[2] if len(value) > 2 else None


_msgpack = msgspec.msgpack.Decoder(ext_hook=_object_fields)
