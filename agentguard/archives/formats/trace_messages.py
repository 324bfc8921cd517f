"""The messages in a span's input or output, in the shapes that instrumentations write."""

import ast
import json
from dataclasses import dataclass, field
from typing import Any

from agentguard.archives.base import SHAPE_ERRORS
from agentguard.archives.formats.messages import archived_record, is_removal, is_role_and_content
from agentguard.messages import Call, Record, text_of
from agentguard.messages.content import is_attached
from agentguard.messages.shapes import first_given

_ROLES = {
    **dict.fromkeys(("user", "human"), "user"),
    **dict.fromkeys(("assistant", "ai", "model"), "assistant"),
    **dict.fromkeys(("system", "developer"), "system"),
}
# Where an object that is not itself a message may keep messages, and then where it may keep bare text.
_MESSAGE_KEYS = (
    *("messages", "contents", "choices", "generations", "message"),
    *("input", "inputs", "args", "kwargs", "output", "update"),
)
_TEXT_KEYS = ("question", "query", "prompt", "user_input", "user_message", "text", "content", "answer", "response")
_CALL_PARTS = ("tool_call", "tool-call", "tool_use", "function_call")
_RESULT_PARTS = ("tool_call_response", "tool-result", "tool_result", "function_call_output")
# Bedrock and Gemini give a part no type, but wrap it in a key.
_WRAPPED_PARTS = {
    **dict.fromkeys(("toolUse", "functionCall", "function_call"), "tool_call"),
    **dict.fromkeys(("toolResult", "functionResponse", "function_response"), "tool_result"),
}
_LONGEST_REPR = 1_000_000


def messages_in(value: Any, role: str) -> list[Record]:
    """The messages in a span's input or output.

    Args:
        value: Text, a message, a list of either, or an object that holds them. Any level may be JSON text.
        role: The role of bare text.
    """
    value = decoded(value)
    if isinstance(value, dict):
        return _messages_in_object(value, role)
    if isinstance(value, list):
        if is_role_and_content(value):
            return _records({"role": value[0], "content": value[1]})
        return [record for item in value for record in messages_in(item, role)]
    if isinstance(value, str) and value.strip() not in ("", "null"):
        return [Record(role, value)]
    return []


def tool_run(name: Any, inputs: Any, outputs: Any, call_id: Any = None) -> tuple[Call, list[Record]]:
    """The call that a tool's span shows, and its result if it has one."""
    outputs = decoded(outputs)
    results = [message for message in messages_in(outputs, "assistant") if message.role == "tool"][-1:]
    if results:
        call_id = call_id or results[0].tool_call_id
    elif isinstance(outputs, dict) and outputs.keys() == {"output"}:
        results = [Record("tool", as_text(outputs["output"]))]
    elif outputs:
        results = [Record("tool", as_text(outputs))]
    return Call(str(name), _arguments(decoded(inputs)), as_text(call_id)), results


def _arguments(inputs: Any) -> Any:
    """LangChain logs a tool's arguments alone or under `input`, as JSON or as Python's repr of a dictionary."""
    given = decoded(inputs["input"]) if isinstance(inputs, dict) and inputs.keys() == {"input"} else inputs
    if isinstance(given, str) and given.startswith("{") and len(given) < _LONGEST_REPR:
        try:
            given = ast.literal_eval(given)
        except (*SHAPE_ERRORS, SyntaxError, MemoryError):
            return inputs
    return given if isinstance(given, dict) else inputs


def as_text(value: Any) -> str:
    """A string as it is, None as the empty string, and anything else as JSON."""
    if isinstance(value, str | None):
        return value or ""
    return json.dumps(value, ensure_ascii=False)


def decoded(value: Any) -> Any:
    """JSON text as its value, however often it was encoded."""
    while isinstance(value, str) and value.lstrip().startswith(("{", "[", '"')):
        try:
            value = json.loads(value)
        except ValueError:
            break
    return value


def _messages_in_object(value: dict[str, Any], role: str) -> list[Record]:
    if "role" in value or value.get("type") in (*_CALL_PARTS, *_RESULT_PARTS):
        return _records(value)
    if _is_langchain_message(value):
        return [] if is_removal(value) else [archived_record(value)]
    for key in (*_MESSAGE_KEYS, *_TEXT_KEYS):
        if found := messages_in(value.get(key), role):
            return found
    return []


def _is_langchain_message(value: dict[str, Any]) -> bool:
    if value.get("type") == "constructor":
        return "Message" in str(value.get("id"))
    if value.get("type") in ("user", "assistant"):
        return "content" in value
    return value.get("type") in ("human", "ai", "tool", "system", "AIMessageChunk")


@dataclass
class _SortedParts:
    """A message's content, sorted into text, tool calls and tools' results."""

    texts: list[str] = field(default_factory=list)
    calls: list[Call] = field(default_factory=list)
    results: list[Record] = field(default_factory=list)

    def add(self, part: Any, role: str) -> None:
        kind = part.get("type") if isinstance(part, dict) else None
        untyped_text = kind is None and isinstance(part, dict) and "text" in part
        if kind in _CALL_PARTS:
            self.calls.append(_call(part))
        elif kind in _RESULT_PARTS:
            self.results.append(_result(part))
        elif kind is None and isinstance(part, dict) and not part.keys().isdisjoint(_WRAPPED_PARTS):
            for key in part.keys() & _WRAPPED_PARTS:
                if part[key]:
                    self.add(part[key] | {"type": _WRAPPED_PARTS[key]}, role)
            if part.get("text"):
                self.texts.append(text_of(part["text"]))
        elif role == "user" and is_attached(part):
            return
        elif kind in ("text", "input_text", "output_text") or untyped_text:
            self.texts.append(text_of(part.get("content", part.get("text"))))
        elif isinstance(part, str) or (role == "tool" and part):
            self.texts.append(as_text(part))


def _records(message: dict[str, Any]) -> list[Record]:
    """A record for each tool's result in the message, and then one for its own text and calls."""
    given_role = str(message.get("role") or "assistant").lower()
    role = _ROLES.get(given_role, "tool")  # Some write the tool's name as the role.
    if role == "tool" and _defines_a_tool(decoded(message.get("content"))):
        return []
    parts = _SortedParts(calls=_listed_calls(message))
    for part in _parts(message):
        parts.add(part, role)
    is_empty_result = role == "tool" and not parts.results
    if not (parts.texts or parts.calls or is_empty_result):
        return parts.results
    record = Record(role, "\n".join(parts.texts), tool_calls=_distinct(parts.calls))
    record.tool_call_id = as_text(message.get("tool_call_id")) or None
    record.id = as_text(message.get("id"))
    if role == "tool":
        record.name, record.error = _tool_name(message, given_role), message.get("status") == "error"
    return [*parts.results, record]


def _parts(message: dict[str, Any]) -> list[Any]:
    if "role" not in message:  # In OpenAI's Responses API, a call or a result stands alone.
        return [message]
    content = message.get("content")
    if str(content).startswith(('[{"type"', '[{"text"', '[{"tool')):
        content = decoded(content)
    parts = message.get("parts", content)
    return parts if isinstance(parts, list) else [parts]


def _listed_calls(message: dict[str, Any]) -> list[Call]:
    extra = message.get("additional_kwargs") or {}
    return [_call(call) for call in decoded(message.get("tool_calls") or extra.get("tool_calls")) or ()]


def _distinct(calls: list[Call]) -> list[Call]:
    """A call may be both under `tool_calls` and among the parts."""
    return list({call.id or repr(call): call for call in calls}.values())


def _tool_name(message: dict[str, Any], given_role: str) -> str | None:
    if message.get("name"):
        return as_text(message["name"])
    return None if given_role == "tool" else given_role


def _call(call: dict[str, Any]) -> Call:
    function = call.get("function") or call
    args = next((function[key] for key in ("arguments", "args", "input") if key in function), None)
    return Call(str(function.get("toolName") or function["name"]), args, _call_id(call))


def _result(part: dict[str, Any]) -> Record:
    result = next((part[key] for key in ("response", "result", "content", "output") if key in part), "")
    failed = bool(part.get("is_error")) or part.get("status") == "error"
    return Record("tool", as_text(result), tool_call_id=_call_id(part) or None, error=failed)


def _call_id(part: dict[str, Any]) -> str:
    return as_text(first_given(part, ("tool_use_id", "toolUseId", "toolCallId", "call_id", "id")))


def _defines_a_tool(content: Any) -> bool:
    """Langfuse lists the tools on offer among a call's messages, with the role `tool`."""
    if not isinstance(content, dict):
        return False
    function = content.get("function", content)
    if not isinstance(function, dict):
        return False
    return "name" in function and ("parameters" in function or "input_schema" in function)
