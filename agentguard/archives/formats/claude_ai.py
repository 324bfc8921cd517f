"""Claude.ai's conversations.json."""

from collections.abc import Iterator
from typing import Any

from agentguard.archives.base import SHAPE_ERRORS, Reader, blocks_of, cause_of
from agentguard.archives.formats.parts import open_reply, part_id
from agentguard.archives.formats.trees import in_order
from agentguard.messages import Call, Record, text_of
from agentguard.messages.times import epoch


class ClaudeAI(Reader):
    """Reads Claude.ai's export, in which each conversation lists its `chat_messages`."""

    name = "claude-ai"
    independent = True

    @staticmethod
    def detect(value: Any) -> bool:
        """Whether the value is a conversation with such a list."""
        return isinstance(value["chat_messages"], list)

    def read(self, value: Any) -> Iterator[Record]:
        """The messages on every branch of one conversation. A damaged message costs only itself."""
        session = str(value.get("uuid") or self.session_name())
        messages = {
            str(message.get("uuid") or f"m{number}"): message
            for number, message in enumerate(value["chat_messages"], self.offset + 1)
        }
        parents = {id: message.get("parent_message_uuid") for id, message in messages.items()}
        current = value.get("current_leaf_message_uuid") if any(parents.values()) else None
        for id in in_order(parents, current):
            try:
                time = epoch(messages[id].get("created_at"))
                records = _records(messages[id], id)
            except SHAPE_ERRORS as error:
                self.skip(f"message {id}: {cause_of(error, self.name)}")
                continue
            for number, record in enumerate(records):
                record.id, record.session, record.time = part_id(id, number), session, time
                yield record


def _records(message: Any, id: str) -> list[Record]:
    blocks = _blocks(message)
    if message["sender"] == "human":
        written = [block for block in blocks_of(blocks, "text") if block.get("text")]
        return [Record("user", text_of(written))]
    return _split_reply(blocks, id) or [Record("assistant", "")]


def _blocks(message: Any) -> Any:
    """The content blocks. The message's `text` repeats them, so it is used only where they have none."""
    blocks = message.get("content") or []
    if isinstance(blocks, str):
        blocks = [{"type": "text", "text": blocks}]
    if any(map(_has_text, blocks)):
        return blocks
    return [*blocks, {"type": "text", "text": message.get("text")}]


def _has_text(block: Any) -> bool:
    return block.get("type") == "text" and bool(block.get("text"))


def _split_reply(blocks: Any, id: str) -> list[Record]:
    """One stored reply holds text, tool calls and their results. Each result ends an assistant's record."""
    records: list[Record] = []
    last_call_id = ""
    for block in blocks:
        if block.get("type") == "tool_result":
            records.append(_result(block, last_call_id))
        elif block.get("type") == "tool_use":
            reply = open_reply(records)
            last_call_id = block.get("id") or f"{id}.{len(records)}.{len(reply.tool_calls)}"
            reply.tool_calls = [*reply.tool_calls, Call(block["name"], block.get("input"), last_call_id)]
        elif _has_text(block):
            reply = open_reply(records)
            if reply.content:
                reply.content += f"\n{block['text']}"
            else:
                reply.content = text_of(block["text"])
    return records


def _result(block: Any, last_call_id: str) -> Record:
    return Record(
        "tool",
        text_of(block.get("content")),
        tool_call_id=block.get("tool_use_id") or last_call_id,
        name=block.get("name"),
        error=bool(block.get("is_error")),
    )
