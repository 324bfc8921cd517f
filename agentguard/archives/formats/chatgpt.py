"""ChatGPT's conversations.json."""

from collections.abc import Iterator
from typing import Any

from agentguard.archives.base import MISSHAPEN, Reader, cause_of
from agentguard.archives.formats.trees import in_order
from agentguard.messages import Call, Record, text_of
from agentguard.messages.times import epoch


class ChatGPT(Reader):
    name = "chatgpt"
    independent = True

    @staticmethod
    def detect(value: Any) -> bool:
        nodes = value["mapping"].values()
        return "current_node" in value or any("message" in node for node in nodes)

    def read(self, value: Any) -> Iterator[Record]:
        nodes = {id: node for id, node in value["mapping"].items() if node}
        session = str(value.get("conversation_id") or value.get("id") or self.session_name())
        for id in in_order({id: node.get("parent") for id, node in nodes.items()}, value.get("current_node")):
            try:
                record = (
                    _record(nodes[id]["message"], id, nodes[id].get("parent")) if nodes[id].get("message") else None
                )
            except MISSHAPEN as error:
                self.skip(f"message {id}: {cause_of(error, self.name)}")
                continue
            if record:
                record.session = session
                if len(id) == 36 and record.time:  # "Branch in new chat" copies messages with their UUIDs and times.
                    record.key = f"{id} {record.time}"
                yield record


def _record(message: Any, id: str, parent: str | None) -> Record | None:
    role, content = message["author"]["role"], message.get("content") or {}
    kind, flags = content.get("content_type", "text"), message.get("metadata") or {}
    text = text_of(content.get("parts") or content.get("text") or content.get("result"))
    record = Record(role, text, id, time=epoch(message.get("create_time") or None))
    hidden = flags.get("is_visually_hidden_from_conversation") or flags.get("is_user_system_message")
    if role == "user":
        record.machine = bool(hidden) or kind not in ("text", "multimodal_text")
        record.content = text or text_of(content.get("user_instructions"))
    elif role == "tool":
        record.tool_call_id, record.name = parent, message["author"].get("name")
    elif role == "assistant" and (recipient := message.get("recipient") or "all") != "all":
        args = text if text.lstrip().startswith("{") else {"input": text}
        record.content, record.tool_calls = "", [Call(recipient, args, id)]
    elif not text or kind in ("thoughts", "reasoning_recap"):
        return None
    elif role != "assistant" or hidden:
        record.role = "system"
    return record
