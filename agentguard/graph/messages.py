"""LangChain's messages, as the guards read and write them."""

import uuid
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from langchain_core.messages import AIMessage, AnyMessage, BaseMessage, HumanMessage, RemoveMessage, ToolMessage
from langgraph.graph.message import REMOVE_ALL_MESSAGES

from agentguard.events import ToolCall
from agentguard.live.calls import ABANDONED, Refusal
from agentguard.live.transcript import Transcript
from agentguard.messages import Record, live_record, with_text
from agentguard.messages.shapes import live_role


def record_of(message: BaseMessage) -> Record:
    """The message's record. Its fields are those that an archive of LangChain's messages holds."""
    return live_record(vars(message))


class GraphTranscript(Transcript):
    """A graph's messages as a transcript."""

    def __init__(self, messages: Sequence[BaseMessage]) -> None:
        self._messages = messages
        super().__init__([message.id or "" for message in messages])

    def record(self, position: int) -> Record:
        """The message's record."""
        return record_of(self._messages[position])

    def role(self, position: int) -> str:
        """The message's role."""
        return live_role(vars(self._messages[position]))

    def contents(self) -> list[object]:
        """The fields of each message that the guards read, but for its id."""
        fields = map(vars, self._messages)
        return [(each["type"], each["content"], each["additional_kwargs"], each.get("tool_calls")) for each in fields]


def last_reply(messages: Sequence[BaseMessage]) -> AIMessage | None:
    """The model's last message, or None. If it has no id it is given one, so that fires can name it."""
    for message in reversed(messages):
        if isinstance(message, AIMessage):
            if message.id is None:
                message.id = str(uuid.uuid4())
            return message
    return None


def answered_call_ids(messages: Sequence[BaseMessage]) -> set[str]:
    """The ids of the calls that have a result after the model's last message."""
    answered = set()
    for message in reversed(messages):
        if isinstance(message, AIMessage):
            break
        if isinstance(message, ToolMessage):
            answered.add(message.tool_call_id)
    return answered


def with_note(message: AnyMessage, text: str) -> AnyMessage:
    """A copy of the message with the text after its content."""
    return message.model_copy(update={"content": with_text(message.content, text)})


def with_notes(messages: Sequence[AnyMessage], notes: Mapping[int, str]) -> list[AnyMessage]:
    """A copy for the model's eyes. Notes are added to messages, since providers refuse a late system message."""
    prompt = list(messages)
    for position, text in notes.items():
        if position < len(messages):
            prompt[position] = with_note(prompt[position], text)
        else:
            prompt.append(HumanMessage(text))
    return prompt


def with_calls(reply: AIMessage, calls: Iterable[ToolCall]) -> AIMessage:
    """A copy of the reply that makes these calls instead of its own."""
    written = [{"name": call.name, "args": dict(call.args), "id": call.id, "type": "tool_call"} for call in calls]
    return reply.model_copy(update={"tool_calls": written})


def refused(call: ToolCall, refusal: Refusal) -> ToolMessage:
    """The result of a refused call."""
    result = error_result(call.id, call.name, refusal.text)
    result.response_metadata = {"agentguard": refusal.fields}
    return result


def error_result(call_id: str, tool: str, text: str) -> ToolMessage:
    """A result for a call that has none of its own."""
    return ToolMessage(text, tool_call_id=call_id, name=tool, status="error", id=str(uuid.uuid4()))


def with_every_result(messages: Sequence[AnyMessage]) -> list[AnyMessage] | None:
    """The history with a result for each call that a new message cut off. None if no result is missing."""
    if (reply := last_reply(messages)) is None:
        return None
    answered = answered_call_ids(messages)
    missing = [error_result(c["id"] or "", c["name"], ABANDONED) for c in reply.tool_calls if c["id"] not in answered]
    if not missing:
        return None
    after = 1 + max(position for position, message in enumerate(messages) if message is reply)
    return [*messages[:after], *missing, *messages[after:]]


def replacing_history(messages: Sequence[AnyMessage]) -> list[Any]:
    """An update of the `messages` key that puts these in place of all that it holds."""
    return [RemoveMessage(id=REMOVE_ALL_MESSAGES), *messages]
