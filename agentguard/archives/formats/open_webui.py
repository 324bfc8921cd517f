"""Open WebUI's chat export."""

import html
import json
import re
from collections.abc import Iterator
from typing import Any

from agentguard.archives.base import SHAPE_ERRORS, Reader, cause_of
from agentguard.archives.formats.parts import open_reply, part_id
from agentguard.archives.formats.trees import in_order
from agentguard.messages import Call, Record, text_by_role, text_of
from agentguard.messages.times import epoch

_UUID_LENGTH = 36
# Older versions put reasoning and tool calls into a reply's text, as these elements. The group is the attributes.
_DETAILS = re.compile(r'(?s)<details\s+(type="[^"]*"(?:\s+[\w-]+="[^"]*")*)\s*>.*?(?:</details>|\Z)')
_ATTRIBUTE = re.compile(r'([\w-]+)="([^"]*)"')


class OpenWebUI(Reader):
    """Reads Open WebUI's export, in which each chat is a tree of messages under `history`."""

    name = "open-webui"
    independent = True

    @staticmethod
    def detect(value: Any) -> bool:
        """Whether the value is a chat with such a tree, bare or under `chat`."""
        return isinstance(value.get("chat", value)["history"]["messages"], dict)

    def read(self, value: Any) -> Iterator[Record]:
        """The messages on every branch of one chat. A damaged message costs only itself."""
        chat = value.get("chat", value)
        session = str(value.get("id") or chat.get("id") or self.session_name())
        history = chat.get("history") or {}
        messages = _messages_by_id(chat, history)
        parents = {id: message.get("parentId") for id, message in messages.items()}
        for id in in_order(parents, history.get("currentId")):
            try:
                time = epoch(messages[id].get("timestamp"))
                records = _records(messages[id])
            except SHAPE_ERRORS as error:
                self.skip(f"message {id}: {cause_of(error, self.name)}")
                continue
            for number, record in enumerate(records):
                record.id, record.session, record.time = part_id(id, number), session, time
                if len(id) == _UUID_LENGTH and time:  # A cloned chat keeps its messages' UUIDs and times.
                    record.key = f"{record.id} {time}"
                yield record


def _messages_by_id(chat: Any, history: Any) -> dict[str, Any]:
    """The chat's flat list repeats the tree, so it is used only where there is no tree."""
    flat = {str(message.get("id") or number): message for number, message in enumerate(chat.get("messages") or ())}
    return {id: message for id, message in (history.get("messages") or flat).items() if message}


def _records(message: Any) -> list[Record]:
    text = text_by_role(message.get("content"), message["role"])
    if message["role"] != "assistant":
        return [Record(message["role"], text)]
    records: list[Record] = []
    for item in message.get("output") or _items_in_markup(text):
        _add_item(records, item)
    if not any(record.content for record in records if record.role == "assistant"):
        plain_text = _DETAILS.sub("", text).strip()
        if plain_text or not records:
            records.append(Record("assistant", plain_text))
    return records


def _add_item(records: list[Record], item: Any) -> None:
    """Adds one item of a reply's `output`: a tool's result, a call, or text."""
    kind = item.get("type")
    call_id = item.get("call_id") or item.get("id") or ""
    if kind == "function_call_output":
        records.append(Record("tool", text_of(item.get("output")), tool_call_id=call_id))
    elif kind == "function_call":
        reply = open_reply(records)
        reply.tool_calls = [*reply.tool_calls, Call(item["name"], item.get("arguments"), call_id)]
    elif kind == "message" and (text := text_of(item.get("content")).strip()):
        records.append(Record("assistant", text))


def _items_in_markup(text: str) -> Iterator[dict[str, Any]]:
    """An older version's reply, as the items that newer ones list under `output`."""
    for index, part in enumerate(_DETAILS.split(text)):  # Text and an element's attributes, in turn.
        if index % 2 == 0:
            yield {"type": "message", "content": part}
            continue
        attributes = {name: _unescaped(value) for name, value in _ATTRIBUTE.findall(part)}
        if attributes["type"] == "tool_calls" and "name" in attributes:
            yield attributes | {"type": "function_call"}
            if "result" in attributes:
                yield {"type": "function_call_output", "id": attributes.get("id"), "output": attributes["result"]}


def _unescaped(value: str) -> str:
    """An attribute's value is escaped for HTML, and may be a JSON string under that."""
    value = html.unescape(value)
    if not value.startswith('"'):
        return value
    try:
        return str(json.loads(value))
    except ValueError:
        return value
