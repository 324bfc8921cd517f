"""Open WebUI's chat export."""

import html
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from agentguard.archives.base import MISSHAPEN, Reader, cause_of
from agentguard.archives.formats.trees import in_order
from agentguard.messages import Call, Record, text_of
from agentguard.messages.times import epoch

_DETAILS = re.compile(r'(?s)<details\s+(type="[^"]*"(?:\s+[\w-]+="[^"]*")*)\s*>.*?(?:</details>|\Z)')


class OpenWebUI(Reader):
    name = "open-webui"
    independent = True

    @staticmethod
    def detect(value: Any) -> bool:
        return isinstance(value.get("chat", value)["history"]["messages"], dict)

    def read(self, value: Any) -> Iterator[Record]:
        chat = value.get("chat", value)
        session = str(value.get("id") or chat.get("id") or self.session_name())
        history = chat.get("history") or {}
        # The flat list repeats the tree, so it is read only where there is no tree.
        flat = {str(each.get("id") or number): each for number, each in enumerate(chat.get("messages") or ())}
        messages = {id: message for id, message in (history.get("messages") or flat).items() if message}
        for id in in_order({id: each.get("parentId") for id, each in messages.items()}, history.get("currentId")):
            try:
                time = epoch(messages[id].get("timestamp"))
                records = _records(messages[id])
            except MISSHAPEN as error:
                self.skip(f"message {id}: {cause_of(error, self.name)}")
                continue
            for number, record in enumerate(records):
                record.id, record.session, record.time = f"{id}.{number}" if number else id, session, time
                if len(id) == 36 and time:  # A cloned chat keeps its messages' UUIDs and times.
                    record.key = f"{record.id} {time}"
                yield record


def _records(message: Any) -> list[Record]:
    text = text_of(message.get("content"))
    if message["role"] != "assistant":
        return [Record(message["role"], text)]
    records: list[Record] = []
    for item in message.get("output") or _items(text):
        kind, call = item.get("type"), item.get("call_id") or item.get("id") or ""
        if kind == "function_call_output":
            records.append(Record("tool", text_of(item.get("output")), tool_call_id=call))
        elif kind == "function_call":
            if not records or records[-1].role == "tool":
                records.append(Record("assistant", ""))
            records[-1].tool_calls = [*records[-1].tool_calls, Call(item["name"], item.get("arguments"), call)]
        elif kind == "message" and (said := text_of(item.get("content")).strip()):
            records.append(Record("assistant", said))
    if not any(record.content for record in records if record.role == "assistant"):
        said = _DETAILS.sub("", text).strip()
        records += [Record("assistant", said)] if said or not records else []
    return records


def _items(text: str) -> Iterator[dict[str, Any]]:
    """Older versions' markup, as the items that newer ones list under `output`."""
    for index, part in enumerate(_DETAILS.split(text)):
        if index % 2 == 0:
            yield {"type": "message", "content": part}
            continue
        fields = {key: _unescaped(value) for key, value in re.findall(r'([\w-]+)="([^"]*)"', part)}
        if fields["type"] == "tool_calls" and "name" in fields:
            yield fields | {"type": "function_call"}
            if "result" in fields:
                yield {"type": "function_call_output", "id": fields.get("id"), "output": fields["result"]}


def _unescaped(value: str) -> str:
    value = html.unescape(value)
    with suppress(ValueError):
        return str(json.loads(value)) if value.startswith('"') else value
    return value
