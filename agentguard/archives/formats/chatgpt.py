"""ChatGPT's conversations.json."""

from collections.abc import Iterator
from typing import Any

from agentguard.archives.base import SHAPE_ERRORS, Reader, cause_of
from agentguard.archives.formats.trees import in_order
from agentguard.messages import Call, Record, text_of
from agentguard.messages.times import epoch

_UUID_LENGTH = 36
_TYPED_CONTENT = ("text", "multimodal_text")
_REASONING_CONTENT = ("thoughts", "reasoning_recap")


class ChatGPT(Reader):
    """Reads ChatGPT's export, in which each conversation is a tree of messages under `mapping`."""

    name = "chatgpt"
    independent = True

    @staticmethod
    def detect(value: Any) -> bool:
        """Whether the value is a conversation with such a tree."""
        nodes = value["mapping"].values()
        return "current_node" in value or any("message" in node for node in nodes)

    def read(self, value: Any) -> Iterator[Record]:
        """The messages on every branch of one conversation. A damaged message costs only itself."""
        nodes = {id: node for id, node in value["mapping"].items() if node}
        session = str(value.get("conversation_id") or value.get("id") or self.session_name())
        parents = {id: node.get("parent") for id, node in nodes.items()}
        calls: dict[str, str] = {}  # By the id of each result.
        for id in in_order(parents, value.get("current_node")):
            try:
                record = _record(nodes[id], id)
            except SHAPE_ERRORS as error:
                self.skip(f"message {id}: {cause_of(error, self.name)}")
                continue
            if record is None:
                continue
            record.session = session
            if record.role == "tool":  # One call may have several results, each the child of the one before.
                record.tool_call_id = calls[id] = calls.get(parents[id], parents[id])
            # "Branch in new chat" copies messages with their UUIDs and times.
            if len(id) == _UUID_LENGTH and record.time:
                record.key = f"{id} {record.time}"
            yield record


def _record(node: Any, id: str) -> Record | None:
    """The node's message, or None if it has none, or holds only the model's reasoning."""
    message = node.get("message")
    if not message:
        return None
    role = message["author"]["role"]
    content = message.get("content") or {}
    content_type = content.get("content_type", "text")
    text = _text(content)
    record = Record(role, text, id, time=_time(message))
    hidden = _is_hidden(message)
    if role == "user":
        record.machine = hidden or content_type not in _TYPED_CONTENT
        record.content = text or text_of(content.get("user_instructions"))
    elif role == "tool":
        record.name = message["author"].get("name")
    elif role == "assistant" and (call := _call(message, text, id)):
        record.content, record.tool_calls = "", [call]
    elif not text or content_type in _REASONING_CONTENT:
        return None
    elif role != "assistant" or hidden:
        record.role = "system"
    return record


def _text(content: Any) -> str:
    return text_of(content.get("parts") or content.get("text") or content.get("result"))


def _time(message: Any) -> float | None:
    return epoch(message.get("create_time") or None)


def _is_hidden(message: Any) -> bool:
    metadata = message.get("metadata") or {}
    return bool(metadata.get("is_visually_hidden_from_conversation") or metadata.get("is_user_system_message"))


def _call(message: Any, text: str, id: str) -> Call | None:
    """A reply that is addressed to a tool is a call, and its text is the arguments."""
    recipient = message.get("recipient") or "all"
    if recipient == "all":
        return None
    if text.lstrip().startswith("{"):
        return Call(recipient, text, id)
    return Call(recipient, {"input": text}, id)
