"""The one form into which every host's and every archive's message is put."""

from collections.abc import Mapping, Sequence
from typing import Any

from msgspec import Struct


class Call(Struct, gc=False):
    """A tool call as a message holds it.

    Attributes:
        name: The tool.
        args: A mapping, or its JSON text.
        id: The id that the call's result refers to. Without one, the message's id and the call's position serve.
    """

    name: str
    args: Any = None
    id: str = ""


class Record(Struct, gc=False, omit_defaults=True):
    """One message as a host or an archive holds it. Who wrote user-role text is decided later.

    Attributes:
        role: `user`, `assistant`, `tool` or `system`.
        content: The text.
        id: The message's id in its session.
        session: The session's id.
        time: Epoch seconds, if known.
        tool_calls: The calls that an assistant's message makes.
        tool_call_id: For a tool's result: the call that it answers.
        name: For a tool's result: the tool.
        error: For a tool's result: whether the call failed or was refused.
        source: `speech` for spoken input, `machine` for text that no person wrote, or `staff` for an answer to a hold.
        refines: The id of an earlier message of which this is a later transcription.
        machine: True if the format itself says that no person wrote this.
        subagent: Names the sub-agent's run that this belongs to, if any.
        key: Identifies the message across sessions and files. Without it, `session` and `id` do.
        line: Where it starts in its file.
        agent: Whose it is, where one file holds several agents' sessions.
        context: The context of the run that it belongs to, if any is known.

    Example:
        >>> Record("assistant", "", session="s1", tool_calls=[Call("bash", {"command": "ls"})])
    """

    role: str
    content: str
    id: str = ""
    session: str = ""
    time: float | None = None
    tool_calls: Sequence[Call] = ()
    tool_call_id: str | None = None
    name: str | None = None
    error: bool = False
    source: str | None = None
    refines: str | None = None
    machine: bool = False
    subagent: str = ""
    key: str = ""
    line: int = 0
    agent: str = ""
    context: Mapping[str, Any] | None = None
