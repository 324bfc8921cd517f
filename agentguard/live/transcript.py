"""A host's messages as events. Adapters supply the native form of each message."""

import json
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any, TypeAlias

from agentguard.config.machinery import Machinery
from agentguard.events import Author, Message, ToolCall, from_iso

# A message as a line of a native archive holds it: role, content, id, tool_calls and so on.
Native: TypeAlias = Mapping[str, Any]


class Transcript:
    """The visible messages. They are converted only when read, so a long thread costs no more than a short one.

    `marks` gives values that compare equal only for messages that say the same, whatever their ids.
    """

    def __init__(self, length: int, convert: Callable[[int], Native], marks: Callable[[], Sequence[object]]) -> None:
        self.length = length
        self.marks = marks
        self._convert = convert
        self._converted: dict[int, Native] = {}

    def get(self, index: int) -> Native:
        if index not in self._converted:
            self._converted[index] = self._convert(index)
        return self._converted[index]

    def last(self, key: str, value: str) -> int | None:
        """The position of the last message with this id or role."""
        for index in range(self.length - 1, -1, -1):
            if self.get(index)[key] == value:
                return index
        return None

    def positions(self) -> dict[str, int]:
        return {self.get(index)["id"]: index for index in range(self.length)}

    def unanswered(self) -> int:
        """Where the messages after the assistant's last one begin."""
        last = self.last("role", "assistant")
        return 0 if last is None else last + 1


def text_of(content: Any) -> str:
    """The words in a string or a list of content blocks."""
    if isinstance(content, list):
        blocks = (block.get("text") if isinstance(block, Mapping) else block for block in content)
        content = "\n".join(block for block in blocks if isinstance(block, str))
    text = "" if content is None else str(content)
    return text if text.isascii() else text.encode(errors="replace").decode()  # Half a surrogate pair is not text.


def with_text(content: Any, text: str) -> Any:
    if isinstance(content, list):
        return [*content, {"type": "text", "text": text}]
    return f"{content}\n\n{text}" if content else text


def to_message(native: Native, machinery: Machinery, session: str, now: float | None, subagent: bool) -> Message:
    text = raw = text_of(native.get("content"))
    author: Author = native["role"] if native["role"] in ("assistant", "tool") else "machine"
    if native["role"] == "user":
        author, text = machinery.classify(raw)
        if subagent or native.get("machine") or native.get("refines"):
            author = "machine"
    return Message(
        author=author,
        text=text,
        id=native["id"],
        session=session,
        time=_time(native.get("time"), now),
        raw=None if text == raw else raw,
        source=native.get("source"),
        refines=native.get("refines"),
        call=native.get("tool_call_id"),
        tool=native.get("name") if author == "tool" else None,
        error=bool(native.get("error")),
        final=not native.get("tool_calls"),
        subagent=subagent,
    )


def to_calls(native: Native, session: str, now: float | None, subagent: bool) -> list[ToolCall]:
    """Reads calls in the native, OpenAI and Ollama shapes."""
    calls = []
    for index, call in enumerate(native.get("tool_calls") or ()):
        function = call.get("function") or call
        args = function.get("args", function.get("arguments")) or {}
        if isinstance(args, str):
            with suppress(ValueError, RecursionError):
                args = json.loads(args)
        calls.append(
            ToolCall(
                name=function["name"],
                args=args if isinstance(args, Mapping) else {"input": args},
                id=call.get("id") or f"{native['id']}.{index}",
                message=native["id"],
                session=session,
                time=now,
                subagent=subagent,
            )
        )
    return calls


def _time(given: Any, now: float | None) -> float | None:
    if isinstance(given, str):
        with suppress(ValueError):
            return from_iso(given)
    return now
