"""What a guard is shown: messages, tool calls and the operator's commands."""

import json
from collections.abc import Iterator, Mapping
from copy import deepcopy
from datetime import UTC, datetime
from typing import Any, Literal, TypeAlias

from msgspec import Struct

Author: TypeAlias = Literal["operator", "assistant", "tool", "machine"]
AUTHORS: tuple[Author, ...] = ("operator", "assistant", "tool", "machine")

Memory: TypeAlias = dict[str, Any]
"""One guard's record of one session. It is checkpointed, so it holds plain JSON."""

_SCALARS = frozenset({str, int, float, bool, type(None)})


class Message(Struct, frozen=True, kw_only=True, gc=False):
    """One message, as a guard is shown it.

    Attributes:
        author: `operator` for a person's own words, `assistant`, `tool`, or `machine` for any other text.
        text: The words, without headers.
        id: The message's id in its session.
        session: The session's id.
        time: Epoch seconds. None in archives without times, and in history that is read again.
        raw: The text as it came, if headers were stripped from it.
        source: `speech` for spoken input.
        refines: The id of the message of which this is a later transcription. Its author is then `machine`.
        call: For a tool's result: the id of the call that it answers.
        tool: For a tool's result: the tool's name, if the host gives it.
        error: For a tool's result: whether the call failed or was refused.
        final: False for an assistant's text that comes with tool calls.
        subagent: Whether it belongs to a sub-agent's run.
        context: What the application knows about the run, such as the tenant. Read it; never change it.
        speaker: `customer` if it is part of a chat with one. `staff` for the reason given in answer to a hold.

    Example:
        >>> Message(author="operator", text="That's wrong.")
    """

    author: Author
    text: str
    id: str = ""
    session: str = ""
    time: float | None = None
    raw: str | None = None
    source: str | None = None
    refines: str | None = None
    call: str | None = None
    tool: str | None = None
    error: bool = False
    final: bool = True
    subagent: bool = False
    context: Mapping[str, Any] = {}
    speaker: Literal["customer", "staff"] | None = None


class ToolCall(Struct, frozen=True, kw_only=True):
    """A call that has not run yet. A guard may be shown one call more than once, and it may then be refused.

    Attributes:
        name: The tool.
        args: Its arguments.
        id: The call's id, which its result gives as `Message.call`.
        message: The id of the assistant's message that made the call.
        session: The session's id.
        time: Epoch seconds, or None where that is not known.
        subagent: Whether a sub-agent made it.
        context: What the application knows about the run, such as the tenant. Read it; never change it.
    """

    name: str
    args: Mapping[str, Any]
    id: str = ""
    message: str = ""
    session: str = ""
    time: float | None = None
    subagent: bool = False
    context: Mapping[str, Any] = {}

    @property
    def size(self) -> int:
        """Bytes in the arguments as UTF-8 JSON."""
        return len(json.dumps(self.args, ensure_ascii=False, default=str).encode(errors="replace"))


class Command(Struct, frozen=True, kw_only=True):
    """The operator's instruction to one card, from `Guards.command` or as the answer to that card's hold.

    Attributes:
        card: The card that is shown it.
        name: What to do, such as `release`. The answer to a hold is named `answer`.
        args: The command's details. An answer has the decision's keys, and the call's `tool` and `args`.
        id: The command's id, or for an answer the call's.
        session: The session's id.
        time: When it was given, in epoch seconds.
    """

    card: str
    name: str
    args: Mapping[str, Any]
    id: str = ""
    session: str = ""
    time: float | None = None


Event: TypeAlias = Message | ToolCall | Command
"""Anything that a guard's `check` method may be shown."""


def copy_memory(value: Any) -> Any:
    """A deep copy of a memory, or of any part of one. On plain JSON it is several times as fast as `deepcopy`."""
    if type(value) is dict:
        return {key: item if type(item) in _SCALARS else copy_memory(item) for key, item in value.items()}
    if type(value) is list:
        return [item if type(item) in _SCALARS else copy_memory(item) for item in value]
    return deepcopy(value)


def leaves(value: Any, field: str = "") -> Iterator[tuple[str, Any]]:
    """Every scalar in nested arguments, after the path to it, such as `cases[0].repair`."""
    if isinstance(value, Mapping):
        for key, item in value.items():
            yield from leaves(item, f"{field}.{key}" if field else str(key))
    elif isinstance(value, list | tuple):
        for index, item in enumerate(value):
            yield from leaves(item, f"{field}[{index}]")
    else:
        yield field, value


def to_iso(time: float) -> str:
    """Epoch seconds as we write every time: `2026-10-12T07:15:00.000Z`."""
    return datetime.fromtimestamp(time, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def from_iso(text: str) -> float:
    """Epoch seconds from an ISO time. One without a zone is UTC."""
    moment = datetime.fromisoformat(text)
    if moment.tzinfo is None:
        moment = moment.replace(tzinfo=UTC)
    return moment.timestamp()
