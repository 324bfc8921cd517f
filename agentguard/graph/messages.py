"""LangChain's messages, as the guards read and write them."""

import uuid
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from langchain_core.messages import AIMessage, AnyMessage, BaseMessage, HumanMessage, RemoveMessage, ToolMessage
from langgraph.graph.message import REMOVE_ALL_MESSAGES

from agentguard.events import ToolCall
from agentguard.live.calls import ABANDONED
from agentguard.live.transcript import Native, Transcript, with_text

_ROLES = {
    "human": "user",
    "HumanMessageChunk": "user",
    "ai": "assistant",
    "AIMessageChunk": "assistant",
    "ToolMessageChunk": "tool",
}


def to_native(message: BaseMessage) -> Native:
    fields, extra = vars(message), message.additional_kwargs
    role = fields.get("role", message.type)
    return {
        "id": message.id or "",
        "role": _ROLES.get(role, role),
        "content": message.content,
        "name": message.name,
        "tool_calls": fields.get("tool_calls"),
        "tool_call_id": fields.get("tool_call_id"),
        "error": fields.get("status") == "error",
        "machine": "lc_source" in extra or extra.get("source") == "machine",
        "source": extra.get("source"),
        "refines": extra.get("refines"),
        "time": extra.get("time"),
    }


def transcript_of(messages: Sequence[BaseMessage]) -> Transcript:
    def marks() -> list[object]:
        return [(m["type"], m["content"], m["additional_kwargs"], m.get("tool_calls")) for m in map(vars, messages)]

    return Transcript(len(messages), lambda index: to_native(messages[index]), marks)


def last_reply(messages: Sequence[BaseMessage]) -> AIMessage | None:
    """The model's last message, given an id if it had none."""
    reply = next((message for message in reversed(messages) if isinstance(message, AIMessage)), None)
    if reply is not None and reply.id is None:
        reply.id = str(uuid.uuid4())
    return reply


def noted(message: AnyMessage, text: str) -> AnyMessage:
    return message.model_copy(update={"content": with_text(message.content, text)})


def with_notes(messages: Sequence[AnyMessage], notes: Mapping[int, str]) -> list[AnyMessage]:
    """A copy for the model's eyes. Cards ride on messages, since providers refuse a late system message."""
    prompt = list(messages)
    for index, text in notes.items():
        prompt[index : index + 1] = [noted(prompt[index], text) if index < len(messages) else HumanMessage(text)]
    return prompt


def with_calls(reply: AIMessage, calls: Iterable[ToolCall]) -> AIMessage:
    written = [{"name": call.name, "args": dict(call.args), "id": call.id, "type": "tool_call"} for call in calls]
    return reply.model_copy(update={"tool_calls": written})


def refusal(call_id: str, tool: str, text: str) -> ToolMessage:
    return ToolMessage(text, tool_call_id=call_id, name=tool, status="error", id=str(uuid.uuid4()))


def with_every_result(messages: Sequence[AnyMessage]) -> list[AnyMessage] | None:
    """The history with a result for each call that a new message cut off. None if nothing is missing."""
    end = next((i + 1 for i in reversed(range(len(messages))) if isinstance(messages[i], AIMessage)), 0)
    reply = last_reply(messages[end - 1 : end])
    answered = {message.tool_call_id for message in messages[end:] if isinstance(message, ToolMessage)}
    missing = [call for call in reply.tool_calls if call["id"] not in answered] if reply else []
    if not missing:
        return None
    return [*messages[:end], *(refusal(c["id"] or "", c["name"], ABANDONED) for c in missing), *messages[end:]]


def replacing_history(messages: Sequence[AnyMessage]) -> list[Any]:
    return [RemoveMessage(id=REMOVE_ALL_MESSAGES), *messages]
