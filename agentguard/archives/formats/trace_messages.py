"""The messages in a span's input or output, in the shapes that instrumentations write."""

import json
from collections.abc import Iterator
from typing import Any

from agentguard.archives.formats.messages import archived_record
from agentguard.messages import Call, Record, text_of

_ROLES = {"human": "user", "ai": "assistant", "model": "assistant", "developer": "system"}
_HOLDERS = ("messages", "contents", "choices", "message", "input", "inputs", "args", "kwargs", "output")
_WORDS = ("question", "query", "prompt", "user_input", "user_message", "text", "content", "answer", "response")


def decoded(value: Any) -> Any:
    """JSON text as its value, however often it was encoded."""
    while isinstance(value, str) and value.lstrip().startswith(("{", "[", '"')):
        try:
            value = json.loads(value)
        except ValueError:
            break
    return value


def messages_in(value: Any, role: str) -> list[Record]:
    """Bare text is a message with the given role."""
    value = decoded(value)
    if isinstance(value, str):
        return [Record(role, text_of(value))] if value.strip() else []
    if isinstance(value, list):
        if len(value) == 2 and value[0] in ("user", "human", "assistant", "ai", "system"):  # LangChain's pairs.
            return list(_message({"role": value[0], "content": value[1]}))
        return [record for item in value for record in messages_in(item, role)]
    if not isinstance(value, dict):
        return []
    if "role" in value or value.get("type") in ("function_call", "function_call_output"):
        return list(_message(value))
    if value.get("type") in ("human", "ai", "tool", "system") or _is_serialised(value):
        return [archived_record(value)]
    return next((found for key in (*_HOLDERS, *_WORDS) if (found := messages_in(value.get(key), role))), [])


def _is_serialised(value: dict[str, Any]) -> bool:
    return value.get("type") == "constructor" and "Message" in str(value.get("id"))


def _message(message: dict[str, Any]) -> Iterator[Record]:
    given = str(message.get("role") or "assistant").lower()
    role = _ROLES.get(given, given if given in ("user", "assistant", "system") else "tool")  # Else a tool's name.
    content = message.get("content")
    parts: Any = message.get("parts", decoded(content) if str(content).startswith('[{"type"') else content)
    if "role" not in message:
        parts = [message]
    if role == "tool" and _defines_a_tool(decoded(content)):
        return
    extra = message.get("additional_kwargs") or {}
    calls = [_call(call) for call in decoded(message.get("tool_calls") or extra.get("tool_calls")) or ()]
    words, results = [], 0
    for part in parts if isinstance(parts, list) else [parts]:
        kind = part.get("type") if isinstance(part, dict) else None
        if kind in ("tool_call", "tool_use", "function_call"):
            calls.append(_call(part))
        elif kind in ("tool_call_response", "tool_result", "function_call_output"):
            result = next((part[key] for key in ("response", "result", "content", "output") if key in part), "")
            call = part.get("tool_use_id") or part.get("call_id") or part.get("id")
            results += 1
            yield Record("tool", as_text(result), tool_call_id=as_text(call) or None, error=bool(part.get("is_error")))
        elif kind in ("text", "input_text", "output_text") or (
            kind is None and isinstance(part, dict) and "text" in part
        ):
            words.append(text_of(part.get("content", part.get("text"))))
        elif isinstance(part, str) or (role == "tool" and part):
            words.append(as_text(part))
    if words or calls or (role == "tool" and not results):
        calls = list({call.id or repr(call): call for call in calls}.values())
        tool = message.get("name") or (given if given != role else None) if role == "tool" else None
        answered = as_text(message.get("tool_call_id")) or None
        yield Record(role, "\n".join(words), tool_calls=calls, tool_call_id=answered, name=as_text(tool) or None)


def as_text(value: Any) -> str:
    return text_of(value if isinstance(value, str | None) else json.dumps(value, ensure_ascii=False))


def _call(call: dict[str, Any]) -> Call:
    inner = call.get("function") or call
    args = next((inner[key] for key in ("arguments", "args", "input") if key in inner), None)
    return Call(str(inner["name"]), args, str(call.get("call_id") or call.get("id") or ""))


def _defines_a_tool(content: Any) -> bool:
    inner = content.get("function", content) if isinstance(content, dict) else None
    return isinstance(inner, dict) and "name" in inner and ("parameters" in inner or "input_schema" in inner)
