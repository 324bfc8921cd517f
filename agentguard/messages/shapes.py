"""Reads a message given as a dictionary, in the native, OpenAI, Ollama or LangChain shape."""

from collections.abc import Mapping, Sequence
from typing import Any

from agentguard.messages.content import text_by_role
from agentguard.messages.quoting import quoted
from agentguard.messages.records import Call, Record
from agentguard.messages.times import DateOrder, epoch
from agentguard.support.files import digest

TIME_KEYS = ("time", "timestamp", "created_at")

_ROLE_NAMES = {
    "user": ("user", "human", "operator", "customer", "machine"),
    "assistant": ("assistant", "ai", "model", "bot", "agent", "gpt"),
    "tool": ("tool", "function"),
    "system": ("system", "developer"),
}
ROLES = frozenset(_ROLE_NAMES)
_ROLE_BY_NAME = {name: role for role, names in _ROLE_NAMES.items() for name in names}


def to_record(message: Mapping[str, Any], role: str, time: float | None) -> Record:
    """Reads the fields that mean the same live and in an archive.

    The role and the time are the caller's to give: an archive reports one that it cannot read as damage,
    while a live turn must go on.

    Raises:
        ValueError: If an id or a name is a list or an object.
        KeyError: If a tool call has no name.
    """
    extra = message.get("additional_kwargs") or {}
    text = text_by_role(message.get("content", message.get("text")), role)
    record = Record(role, _whole_characters(text), time=time)
    record.id = name_of(message.get("id"))
    record.refines = name_of(message.get("refines") or extra.get("refines")) or None
    record.error = bool(message.get("error")) or message.get("status") == "error"
    if calls := message.get("tool_calls"):
        record.tool_calls = [to_call(call) for call in calls]
    record.tool_call_id = name_of(message.get("tool_call_id")) or None
    if role == "tool":
        record.name = name_of(message.get("name") or message.get("tool_name")) or None
    _add_origin(record, message, extra)
    return record


def _add_origin(record: Record, message: Mapping[str, Any], extra: Mapping[str, Any]) -> None:
    """Adds what the message says of where it came from: speech, a machine or a sub-agent."""
    if isinstance(source := message.get("source") or extra.get("source"), str):
        record.source = source or None
    # LangChain marks what its own middleware wrote, such as a summary, with `lc_source`.
    record.machine = bool(message.get("machine")) or "lc_source" in extra or "machine" in (source, role_name(message))
    if subagent := message.get("subagent"):
        record.subagent = "subagent" if subagent is True else name_of(subagent)


def live_record(message: Mapping[str, Any]) -> Record:
    """Reads a running agent's message. An unknown role counts as `system`, and an unreadable time as none."""
    try:
        time = time_of(message)
    except ValueError:
        time = None
    return to_record(message, live_role(message), time)


def live_role(message: Mapping[str, Any]) -> str:
    """The role that `live_record` gives the message."""
    return role_of(message.get("role") or message.get("type")) or "system"


def role_name(message: Mapping[str, Any]) -> Any:
    """What the message calls its role, or None."""
    return message.get("role") or message.get("type")


def role_of(name: Any) -> str | None:
    """The one of `ROLES` that a name such as `human` or `AIMessageChunk` stands for, or None."""
    if not isinstance(name, str):
        return None
    if name in _ROLE_BY_NAME:
        return _ROLE_BY_NAME[name]
    return _ROLE_BY_NAME.get(name.strip().lower().removesuffix("chunk").removesuffix("message"))


def time_of(message: Mapping[str, Any], dates: DateOrder | None = None) -> float | None:
    """The message's time in epoch seconds, or None if it gives none.

    Raises:
        ValueError: If what it gives is not a time.
    """
    extra = message.get("additional_kwargs") or {}
    if "time" in extra:
        return epoch(extra["time"], dates)
    return epoch(first_given(message, TIME_KEYS), dates)


def to_call(call: Mapping[str, Any]) -> Call:
    """Reads one tool call. OpenAI and Ollama nest its name and arguments under `function`."""
    function = call.get("function") or call.get("custom") or call
    return Call(function["name"], first_given(function, ("args", "arguments", "input")), name_of(call.get("id")))


def distinct_ids(given: Sequence[str | None], message_id: str) -> list[str]:
    """The ids of one message's calls, with a new one in place of each that is empty or repeats an earlier one."""
    ids: list[str] = []
    for position, id in enumerate(given):
        # Nine letters and digits suit every provider: Mistral takes nothing else.
        ids.append(id if id and id not in ids else digest(message_id, position)[:9])
    return ids


def name_of(value: Any) -> str:
    """An id or a name as text, empty for None. Some tools write numbers."""
    if value is None:
        return ""
    if isinstance(value, dict | list):
        raise ValueError(f"{quoted(value)} cannot be an id or a name")
    return str(value)


def first_given(mapping: Mapping[str, Any], keys: Sequence[str]) -> Any:
    """The value of the first of these keys that is there and not None."""
    for key in keys:
        if (value := mapping.get(key)) is not None:
            return value
    return None


def _whole_characters(text: str) -> str:
    """Half a surrogate pair is not text: no file or pattern can take it."""
    if text.isascii():
        return text
    return text.encode(errors="replace").decode()
