"""Claude.ai's conversations.json."""

from collections.abc import Iterator
from typing import Any

from agentguard.archives.base import MISSHAPEN, Reader, blocks_of, cause_of
from agentguard.archives.formats.trees import in_order
from agentguard.messages import Call, Record, text_of
from agentguard.messages.times import epoch


class ClaudeAI(Reader):
    name = "claude-ai"
    independent = True

    @staticmethod
    def detect(value: Any) -> bool:
        return isinstance(value["chat_messages"], list)

    def read(self, value: Any) -> Iterator[Record]:
        session = str(value.get("uuid") or self.session_name())
        messages = {
            str(message.get("uuid") or f"m{number}"): message
            for number, message in enumerate(value["chat_messages"], self.offset + 1)
        }
        parents = {id: message.get("parent_message_uuid") for id, message in messages.items()}
        for id in in_order(parents, value.get("current_leaf_message_uuid") if any(parents.values()) else None):
            try:
                time = epoch(messages[id].get("created_at"))
                records = _records(messages[id], id)
            except MISSHAPEN as error:
                self.skip(f"message {id}: {cause_of(error, self.name)}")
                continue
            for number, record in enumerate(records):
                record.id, record.session, record.time = f"{id}.{number}" if number else id, session, time
                yield record


def _records(message: Any, id: str) -> list[Record]:
    """One reply holds its tool calls and their results, in turn."""
    blocks = message.get("content") or []
    blocks = [{"type": "text", "text": blocks}] if isinstance(blocks, str) else blocks
    if not any(block.get("type") == "text" and block.get("text") for block in blocks):
        blocks = [*blocks, {"type": "text", "text": message.get("text")}]
    if message["sender"] == "human":
        return [Record("user", text_of([block for block in blocks_of(blocks, "text") if block.get("text")]))]
    records: list[Record] = []
    call = ""
    for block in blocks:
        kind = block.get("type")
        if kind == "tool_result":
            text, failed = text_of(block.get("content")), bool(block.get("is_error"))
            answered = block.get("tool_use_id") or call
            records.append(Record("tool", text, tool_call_id=answered, name=block.get("name"), error=failed))
        elif kind == "tool_use" or (kind == "text" and block.get("text")):
            if not records or records[-1].role == "tool":
                records.append(Record("assistant", ""))
            reply = records[-1]
            if kind == "text":
                reply.content = f"{reply.content}\n{block['text']}" if reply.content else text_of(block["text"])
            else:
                call = block.get("id") or f"{id}.{len(records)}.{len(reply.tool_calls)}"
                reply.tool_calls = [*reply.tool_calls, Call(block["name"], block.get("input"), call)]
    return records or [Record("assistant", "")]
