"""Decodes what LangGraph's savers store, as plain data.

LangGraph's own loader would import and call whatever the data names, so it is not used.
"""

from typing import Any, NamedTuple

import msgspec

# LangGraph's msgpack extension types. In the others, an object is [module, class, fields, ...].
_NUMPY_ARRAY = 6
_DELTA_SNAPSHOT = 7
_TRANSCRIPT_REFERENCE = 8


class Serialised(NamedTuple):
    """A stored value: the saver's `type` column, and the bytes."""

    encoding: str
    data: bytes


def written_messages(write: Serialised) -> list[Any]:
    """The messages in one write to the `messages` channel, as dictionaries.

    Raises:
        ValueError: If the value is damaged, or stored in a way that is not read.
    """
    return _messages(_load(write))


def saved_messages(state: Serialised) -> list[Any]:
    """Like `written_messages`, for a checkpoint. SQLite stores its whole state, and Postgres each channel alone."""
    value = _load(state)
    if isinstance(value, dict) and "channel_values" in value:
        value = value["channel_values"].get("messages")
    return _messages(value)


def _messages(update: Any) -> list[Any]:
    """Reads a message update in any form that LangGraph takes."""
    if isinstance(update, dict) and update.keys().isdisjoint(("role", "content", "kwargs")):
        update = update.get("__overwrite__", update.get("value", update))
    if update is None:
        return []
    if not isinstance(update, list) or _is_role_and_content(update):
        return [_as_dictionary(update)]
    return [_as_dictionary(message) for message in update]


def _is_role_and_content(items: list[Any]) -> bool:
    return len(items) == 2 and items[0] in ("user", "human", "assistant", "ai", "system")


def _as_dictionary(message: Any) -> Any:
    if isinstance(message, str):
        return {"role": "user", "content": message}
    if isinstance(message, list):
        return {"role": message[0], "content": message[1]}
    return message


def _load(value: Serialised) -> Any:
    if value.encoding in ("null", "empty"):
        return None
    if value.encoding == "msgpack":
        return _msgpack.decode(value.data)
    if value.encoding == "json":
        return msgspec.json.decode(value.data)
    raise ValueError(f"it is stored as {value.encoding}, which may be encrypted or hold code, and is not read")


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
