"""Turns a record into the events that guards see."""

from collections.abc import Mapping
from typing import Any

import msgspec

from agentguard.config.machinery import Machinery
from agentguard.events import Author, Message, ToolCall
from agentguard.messages.records import Record
from agentguard.support.lenient_json import decode_json

_AUTHOR_BY_ROLE: dict[str, Author] = {"assistant": "assistant", "tool": "tool", "system": "machine"}


def author_of(record: Record, machinery: Machinery) -> tuple[Author, str]:
    """Who wrote a message, and its text without headers. Only a person's own words are the `operator`'s."""
    if record.role != "user":
        return _AUTHOR_BY_ROLE[record.role], record.content
    author, text = machinery.classify(record.content)
    if record.machine or record.subagent or record.refines or record.source == "machine":
        return "machine", text
    return author, text


def to_message(record: Record, author: Author, text: str) -> Message:
    """The record's message event. `author` and `text` are what `author_of` gave for it."""
    return Message(
        author=author,
        text=text,
        id=record.id,
        session=record.session,
        time=record.time,
        raw=None if text == record.content else record.content,
        source=record.source,
        refines=record.refines,
        call=record.tool_call_id,
        tool=record.name if author == "tool" else None,
        error=record.error,
        final=not record.tool_calls,
        speaker="staff" if record.source == "staff" else None,
        subagent=bool(record.subagent),
        context=record.context or {},
    )


def to_calls(record: Record) -> list[ToolCall]:
    """One event for each tool call in the record."""
    return [
        ToolCall(
            name=call.name,
            args=parse_arguments(call.args),
            id=call_id(record, position),
            message=record.id,
            session=record.session,
            time=record.time,
            subagent=bool(record.subagent),
            context=record.context or {},
        )
        for position, call in enumerate(record.tool_calls)
    ]


def call_id(record: Record, position: int) -> str:
    """The id of one of the record's calls. One that has none is named by the message and its position there."""
    return record.tool_calls[position].id or f"{record.id}.{position}"


def parse_arguments(given: Any) -> Mapping[str, Any]:
    """A call's arguments as a mapping. JSON text is parsed, and what is still no mapping goes under `input`."""
    if isinstance(given, msgspec.Raw):  # An archive's bytes, left undecoded until a guard needed them.
        given = _parsed(bytes(given))
    if isinstance(given, str):
        given = _parsed(given.encode(errors="replace"))
    if isinstance(given, Mapping):
        return given
    if not given:
        return {}
    return {"input": given}


def _parsed(data: bytes) -> Any:
    try:
        return decode_json(data)
    except ValueError:
        return data.decode(errors="replace")
