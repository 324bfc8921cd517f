"""LangChain's messages, as the guards read and write them."""

import json
import uuid
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeAlias

from langchain_core.messages import AIMessage, AnyMessage, BaseMessage, HumanMessage, RemoveMessage, ToolMessage
from langchain_core.messages import ToolCall as LangChainCall
from langgraph.graph.message import REMOVE_ALL_MESSAGES

from agentguard.events import ToolCall
from agentguard.live.calls import CUT_OFF, MALFORMED, Refusal
from agentguard.live.transcript import Transcript
from agentguard.messages import Record, live_record, with_text
from agentguard.messages.shapes import distinct_ids, live_role

CallDict: TypeAlias = LangChainCall

_USER_TYPES = frozenset(("human", "HumanMessageChunk", "chat"))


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

    def user_contents(self) -> dict[int, object]:
        """The content of each human message, by its position."""
        return {at: message.content for at, message in enumerate(self._messages) if message.type in _USER_TYPES}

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


def latest_results(messages: Sequence[BaseMessage]) -> dict[str, ToolMessage]:
    """The results that follow the model's last message, by the id of the call."""
    results = {}
    for message in reversed(messages):
        if isinstance(message, AIMessage):
            break
        if isinstance(message, ToolMessage):
            results[message.tool_call_id] = message
    return results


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


def call_dict(call: ToolCall) -> CallDict:
    """The call as LangChain writes it."""
    return {"name": call.name, "args": dict(call.args), "id": call.id, "type": "tool_call"}


def with_calls(reply: AIMessage, calls: Sequence[CallDict | None]) -> AIMessage:
    """A copy of the reply with each of its calls replaced by the one in the same place, or left out for a None.

    Some providers are sent the content's blocks and not `tool_calls`, so those change too.
    """
    if list(calls) == reply.tool_calls:
        return reply
    content: Any = reply.content
    if isinstance(content, list):
        changes = list(zip(reply.tool_calls, calls, strict=True))
        content = [changed for block in content if (changed := _changed_block(block, changes)) is not None]
    extra = {key: value for key, value in reply.additional_kwargs.items() if key not in ("tool_calls", "function_call")}
    written = [call for call in calls if call is not None]
    return reply.model_copy(update={"tool_calls": written, "content": content, "additional_kwargs": extra})


def with_edits(reply: AIMessage, edited: Mapping[str, ToolCall]) -> AIMessage:
    """A copy of the reply that makes these calls in place of those with the same ids."""
    written: dict[str | None, CallDict] = {id: call_dict(call) for id, call in edited.items()}
    return with_calls(reply, [written.get(call["id"], call) for call in reply.tool_calls])


def with_distinct_ids(reply: AIMessage) -> AIMessage:
    """The reply with a new id for each call whose id is empty or taken. Decisions and results go by these ids."""
    given = [call["id"] for call in reply.tool_calls]
    if (ids := distinct_ids(given, reply.id or "")) == given:
        return reply
    return with_calls(reply, [{**call, "id": id} for call, id in zip(reply.tool_calls, ids, strict=True)])


def refused(call: ToolCall, refusal: Refusal) -> ToolMessage:
    """The result of a refused call."""
    result = error_result(call.id, call.name, refusal.text)
    result.response_metadata = {"agentguard": refusal.fields}
    return result


def error_result(call_id: str, tool: str, text: str) -> ToolMessage:
    """A result for a call that has none of its own."""
    return ToolMessage(text, tool_call_id=call_id, name=tool, status="error", id=str(uuid.uuid4()))


def cut_off(call: CallDict) -> ToolMessage:
    """The result for a call of which nothing is known."""
    return error_result(call["id"] or "", call["name"], CUT_OFF)


def with_every_result(
    messages: Sequence[AnyMessage], result_for: Callable[[CallDict], ToolMessage] = cut_off
) -> list[AnyMessage]:
    """The messages with exactly one result for each call, also each malformed one. Providers refuse anything else."""
    complete: list[AnyMessage] = []
    waiting: list[CallDict] = []  # The last reply's calls that have no result yet.
    answered: set[str] = set()
    reply_at = 0
    for message in messages:
        if isinstance(message, AIMessage):
            complete[reply_at:reply_at] = [_result_if_valid(call, result_for) for call in waiting]
            malformed: list[Any] = [call for call in message.invalid_tool_calls if call["id"]]
            waiting, answered, reply_at = [*message.tool_calls, *malformed], set(), len(complete) + 1
        elif isinstance(message, ToolMessage):
            if call := next((call for call in waiting if (call["id"] or "") == message.tool_call_id), None):
                waiting.remove(call)
                answered.add(message.tool_call_id)
            elif message.tool_call_id in answered:
                continue
        complete.append(message)
    complete[reply_at:reply_at] = [_result_if_valid(call, result_for) for call in waiting]
    return complete


def replacing_history(messages: Sequence[AnyMessage]) -> list[Any]:
    """An update of the `messages` key that puts these in place of all that it holds."""
    return [RemoveMessage(id=REMOVE_ALL_MESSAGES), *messages]


def _result_if_valid(call: CallDict, result_for: Callable[[CallDict], ToolMessage]) -> ToolMessage:
    if isinstance(call["args"], dict):
        return result_for(call)
    return error_result(call["id"] or "", call["name"] or "", MALFORMED)


def _changed_block(block: Any, changes: list[tuple[CallDict, CallDict | None]]) -> Any:
    """A content block as its call now is, or None if that is left out. Its change is taken off the list."""
    if not isinstance(block, dict) or "name" not in block:
        return block
    id_key = "call_id" if "call_id" in block else "id"
    made = (block.get(id_key) or "", block["name"])
    position = next((at for at, (old, _) in enumerate(changes) if (old["id"] or "", old["name"]) == made), None)
    if position is None:
        return block
    old, new = changes.pop(position)
    if new is None:
        return None
    if new == old:
        return block
    text = json.dumps(new["args"], ensure_ascii=False, default=str)
    forms: dict[str, Any] = {"args": new["args"], "input": new["args"], "arguments": text, "partial_json": text}
    if isinstance(block.get("input"), str):  # OpenAI's custom tools take text, which LangChain makes one argument.
        forms["input"] = next(iter(new["args"].values()), "")
    changed = {key: value for key, value in forms.items() if key in block}
    return block | changed | {"name": new["name"], id_key: new["id"]}
