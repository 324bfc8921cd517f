"""The items of OpenAI's Responses API, as a plain loop's messages and back.

One response is several items. Here it is one assistant's message, which keeps them under `items` to be sent again.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from agentguard.errors import InputError
from agentguard.messages import text_of

ITEMS = "items"
_CALLS = {"function_call": ("function", "arguments"), "custom_tool_call": ("custom", "input")}
# Calls that the application runs, and that name no tool to judge them by.
_UNGATED = ("computer_call", "local_shell_call", "shell_call", "apply_patch_call")

_Fields = dict[str, Any]


def is_item(fields: Mapping[str, Any]) -> bool:
    """Whether this is an item of the model's, or a call's result. A user's item is a message as it stands."""
    if "role" in fields:
        return fields["role"] == "assistant" and fields.get("type") == "message" and "stop_reason" not in fields
    kind = str(fields.get("type"))
    return kind in ("reasoning", "compaction", "item_reference") or kind.endswith(("_call", "_output", "_tools"))


def to_message(items: Sequence[_Fields]) -> _Fields:
    """The message for one call's result, or for the items of one response.

    Raises:
        InputError: If there is a call that the guards cannot judge.
    """
    if len(items) == 1 and str(items[0].get("type")).endswith("call_output"):
        [item] = items
        return {"role": "tool", "tool_call_id": item.get("call_id"), "content": item.get("output"), ITEMS: [item]}
    texts, calls = [], []
    for item in items:
        if item.get("type") in _UNGATED:
            raise InputError(f"the guards cannot judge a {item['type']}. Give the model that tool as a function.")
        if item.get("type") in _CALLS:
            kind, key = _CALLS[item["type"]]
            calls.append({"id": item.get("call_id"), "type": kind, kind: {"name": item["name"], key: item.get(key)}})
        elif item.get("role") == "assistant":
            texts.append(text_of(item.get("content")))
    return {"role": "assistant", "content": "\n".join(texts), "tool_calls": calls, ITEMS: list(items)}


def joined(history: Sequence[_Fields]) -> list[_Fields]:
    """The history with the items that were listed one by one, and that make up one response, as one message."""
    messages: list[_Fields] = []
    for message in history:
        if messages and all(ITEMS in each and each["role"] == "assistant" for each in (messages[-1], message)):
            messages[-1] = to_message([*messages[-1][ITEMS], *message[ITEMS]])
        else:
            messages.append(message)
    return messages


def to_items(prompt: Sequence[_Fields]) -> list[_Fields]:
    """The prompt as the Responses API takes it. Calls are as they are now, since the operator may have edited one."""
    items: list[_Fields] = []
    kinds: dict[str, str] = {}  # The type of each call's item, by the call's id.
    for message in prompt:
        if message["role"] == "tool":
            call_id = message["tool_call_id"]
            made = {"type": kinds.get(call_id, "function_call") + "_output", "call_id": call_id}
            items.append(message.get(ITEMS, [made])[0] | {"output": _as_input(message["content"])})
        elif ITEMS in message:
            calls = iter(message["tool_calls"])
            for item in message[ITEMS]:
                if item.get("type") not in _CALLS:
                    items.append(item)
                    continue
                call = next(calls)
                kinds[call["id"]] = item["type"]
                items.append(item | call[call["type"]] | {"call_id": call["id"]})
        else:
            items.append(message)
    return items


def with_input_blocks(message: _Fields) -> _Fields:
    """The message with our note typed as its other blocks are, if those are of the Responses API."""
    content = message.get("content")
    if isinstance(content, list) and any(str(each).startswith("input_") for each in map(_type_of, content)):
        return message | {"content": _as_input(content)}
    return message


def _as_input(content: Any) -> Any:
    if not isinstance(content, list):
        return content
    return [block | {"type": "input_text"} if _type_of(block) == "text" else block for block in content]


def _type_of(block: Any) -> Any:
    return block.get("type") if isinstance(block, dict) else None
