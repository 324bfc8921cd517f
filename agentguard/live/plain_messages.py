"""A plain loop's messages, which are OpenAI or Ollama dictionaries, as the guards read and write them."""

import json
import logging
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, TypeAlias

from agentguard.errors import InputError
from agentguard.events import ToolCall
from agentguard.live import response_items
from agentguard.live.calls import ABANDONED, CUT_OFF, Refusal
from agentguard.live.state import LastMessage
from agentguard.live.transcript import Transcript
from agentguard.messages import Record, live_record, text_of, with_text
from agentguard.messages.shapes import distinct_ids, live_role, to_call
from agentguard.support.files import digest

PlainMessage: TypeAlias = dict[str, Any]

# Providers refuse keys that they do not know.
_OUR_KEYS = ("id", "time", "source", "refines", "machine", "error", "response_metadata")


def as_dict(message: Any) -> PlainMessage:
    """A copy of a dictionary or of a client library's message. A string is the assistant's text.

    A response of the Responses API, its list of items, or one of those, becomes one message too.
    """
    if isinstance(message, str):
        return {"role": "assistant", "content": message}
    if isinstance(message, list):
        return response_items.to_message([_fields(item) for item in message])
    fields = _fields(message)
    if response_items.is_item(fields):
        return response_items.to_message([fields])
    if "role" not in fields and isinstance(fields.get("output"), list):
        return as_dict(fields["output"])
    if "role" not in fields:
        raise InputError(f"a {type(message).__name__} has no role. A plain loop takes OpenAI or Ollama messages.")
    if fields.get("function_call") and not fields.get("tool_calls"):
        _warn_of_function_call()
    return fields


def numbered_record(message: PlainMessage, number: int) -> Record:
    """The message's record. Without an id of its own, it is named by its number in the session."""
    record = live_record(message)
    record.id = _id(message, number)
    return record


class PlainTranscript(Transcript):
    """A plain loop's history as a transcript. `offset` is the number of its first message."""

    def __init__(self, history: Sequence[PlainMessage], offset: int) -> None:
        self._history = history
        self._offset = offset
        super().__init__([_id(message, number) for number, message in enumerate(history, offset)])

    def record(self, position: int) -> Record:
        """The message's record."""
        return numbered_record(self._history[position], self._offset + position)

    def role(self, position: int) -> str:
        """The message's role."""
        return live_role(self._history[position])

    def user_contents(self) -> dict[int, object]:
        """The text of each user message, by its position. A list of parts could be edited in place unseen."""
        users = ((at, each) for at, each in enumerate(self._history) if each["role"] in ("user", "human"))
        return {at: text_of(each.get("content")) for at, each in users}

    def contents(self) -> Sequence[object]:
        """The messages themselves."""
        return self._history


def first_number(history: Sequence[PlainMessage], last: LastMessage | None) -> int:
    """The number of the history's first message. Numbers stay the same when the history is trimmed or summarised."""
    if last is None:
        return 0
    position_then = last.number - last.offset
    for position in reversed(range(min(position_then + 1, len(history)))):
        # At the very end and out of its place, it is a new message that happens to say the same.
        is_new = position == len(history) - 1 and position != position_then
        if not is_new and message_digest(history[position]) == last.digest:
            return last.number - position
    return last.number + 1


def message_digest(message: PlainMessage) -> str:
    """A hash by which a message is known again."""
    return digest(message["role"], live_record(message).content, len(message.get("tool_calls") or ()))


def to_prompt(history: Sequence[PlainMessage], notes: Mapping[int, str]) -> list[PlainMessage]:
    """A copy of the history for the model's eyes: with the hidden notes, and without the keys that only we read."""
    prompt = [{key: value for key, value in message.items() if key not in _OUR_KEYS} for message in history]
    is_openai = False
    for message in prompt:
        if calls := message.get("tool_calls"):
            is_openai = calls[0].get("type") in ("function", "custom")
        elif is_openai:
            message.pop("tool_name", None)  # Ollama pairs a result with its call by this. OpenAI has no such key.
    for position, text in notes.items():
        if position == len(prompt):
            prompt.append({"role": "user"})
        prompt[position]["content"] = with_text(prompt[position].get("content"), text)
        prompt[position] = response_items.with_input_blocks(prompt[position])
    if any(response_items.ITEMS in message for message in prompt):
        return response_items.to_items(prompt)
    return prompt


def tool_result(call_id: str, tool: str, output: Any, *, error: bool = False) -> PlainMessage:
    """The message that answers a call. Output that is not text is given as JSON."""
    content = output if isinstance(output, str) else json.dumps(output, ensure_ascii=False, default=str)
    result: PlainMessage = {"role": "tool", "tool_call_id": call_id, "tool_name": tool, "content": content}
    if error:
        result["error"] = True
    return result


def refusal_result(call: ToolCall, refusal: Refusal) -> PlainMessage:
    """The message that answers a refused call."""
    result = tool_result(call.id, call.name, refusal.text, error=True)
    return result | {"response_metadata": {"agentguard": refusal.fields}}


def with_distinct_ids(reply: PlainMessage, number: int) -> PlainMessage:
    """The reply with a new id for each call whose id is empty or taken. Ollama's calls have none, and get none."""
    calls = reply.get("tool_calls") or ()
    given = [call.get("id") for call in calls]
    if all(each is None for each in given) or (ids := distinct_ids(given, _id(reply, number))) == given:
        return reply
    return reply | {"tool_calls": [{**call, "id": id} for call, id in zip(calls, ids, strict=True)]}


def write_edit(reply: Any, position: int, edited: ToolCall) -> None:
    """Puts the operator's edit in the reply itself, so that the model is shown the call that was made."""
    if not isinstance(reply, dict):
        return
    call = dict(reply["tool_calls"][position])
    if "custom" in call:
        call["custom"] = {"name": edited.name, "input": edited.args.get("input", "")}
    elif "function" in call:
        is_text = isinstance(call["function"].get("arguments"), str)
        call["function"] = {"name": edited.name, "arguments": json.dumps(edited.args) if is_text else edited.args}
    else:
        call |= {"name": edited.name, "args": edited.args}
    reply["tool_calls"] = [*reply["tool_calls"][:position], call, *reply["tool_calls"][position + 1 :]]


def with_every_result(history: Sequence[PlainMessage], *, last_were_held: bool) -> list[PlainMessage]:
    """The history with a result for each call that has none. Providers refuse a call without one."""
    complete: list[PlainMessage] = []
    waiting: list[Any] = []
    history = response_items.joined(history)
    replies_left = sum(message["role"] == "assistant" for message in history)
    for message in history:
        if message["role"] != "tool":
            text = ABANDONED if last_were_held and not replies_left else CUT_OFF
            complete += [tool_result(call.id, call.name, text, error=True) for call in map(to_call, waiting)]
            replies_left -= message["role"] == "assistant"
            waiting = list(message.get("tool_calls") or ())
        elif waiting:  # Ollama's results name no call, and answer them in order.
            named = (call for call in waiting if call.get("id") == message.get("tool_call_id"))
            waiting.remove(next(named, waiting[0]))
        complete.append(message)
    return complete


def _fields(message: Any) -> dict[str, Any]:
    if isinstance(message, Mapping):
        return dict(message)
    if not hasattr(message, "model_dump"):
        raise InputError(f"a {type(message).__name__} is not a message. A plain loop takes OpenAI or Ollama messages.")
    return dict(message.model_dump(exclude_none=True))


@cache
def _warn_of_function_call() -> None:
    message = "a reply has a `function_call`, which the guards neither judge nor run. Give the model `tools` instead."
    logging.getLogger("agentguard").warning("agentguard: %s", message)


def _id(message: PlainMessage, number: int) -> str:
    return str(message.get("id") or f"m{number}")
