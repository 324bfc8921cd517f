"""What a guard is shown: messages, tool calls and the operator's commands."""

import json
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from typing import Any, Literal, TypeAlias

from msgspec import Struct

Author: TypeAlias = Literal["operator", "assistant", "tool", "machine"]
AUTHORS: tuple[Author, ...] = ("operator", "assistant", "tool", "machine")

# One guard's record of one session. It is checkpointed, so it holds plain JSON.
Memory: TypeAlias = dict[str, Any]


class Message(Struct, frozen=True, kw_only=True, gc=False):
    """One message. Only a person's own words have the author `operator`."""

    author: Author
    text: str
    id: str = ""
    session: str = ""
    time: float | None = None  # Epoch seconds. None in archives without times and in rebuilt history.
    raw: str | None = None  # The text as it came, where headers were stripped from it.
    source: str | None = None  # "speech" marks spoken input.
    refines: str | None = None  # The message of which this is a later transcription. Its author is `machine`.
    call: str | None = None  # For a tool result: the call that it answers,
    tool: str | None = None  # the tool's name if the host gives it,
    error: bool = False  # and whether the call failed or was refused.
    final: bool = True  # False for assistant text that comes with tool calls.
    subagent: bool = False


class ToolCall(Struct, frozen=True, kw_only=True):
    """A call that has not run yet. A guard may be shown one call more than once."""

    name: str
    args: Mapping[str, Any]
    id: str = ""
    message: str = ""
    session: str = ""
    time: float | None = None
    subagent: bool = False

    @property
    def size(self) -> int:
        """Bytes in the arguments as UTF-8 JSON."""
        return len(json.dumps(self.args, ensure_ascii=False, default=str).encode(errors="replace"))


class Command(Struct, frozen=True, kw_only=True):
    """The operator's instruction to one card: a release, say, or the answer to a hold."""

    card: str
    name: str
    args: Mapping[str, Any]
    id: str = ""
    session: str = ""
    time: float | None = None


Event: TypeAlias = Message | ToolCall | Command


def leaves(value: Any, field: str = "") -> Iterator[tuple[str, Any]]:
    """Every scalar in nested arguments, with its place, such as `cases[0].repair`."""
    if isinstance(value, Mapping):
        for key, item in value.items():
            yield from leaves(item, f"{field}.{key}" if field else str(key))
    elif isinstance(value, list | tuple):
        for index, item in enumerate(value):
            yield from leaves(item, f"{field}[{index}]")
    else:
        yield field, value


def to_iso(time: float) -> str:
    return datetime.fromtimestamp(time, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def from_iso(text: str) -> float:
    """Epoch seconds. A time without a zone is UTC."""
    moment = datetime.fromisoformat(text)
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()
