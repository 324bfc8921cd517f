"""Lists of role and content: the native format, OpenAI's and LangChain's."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from xxhash import xxh3_64_hexdigest

from agentguard.archives.base import MISSHAPEN, Call, Reader, Record, blocks_of, cause_of, name_of, words
from agentguard.archives.formats.native_lines import Skimmed, decode_quickly
from agentguard.archives.quoting import quoted
from agentguard.archives.times import DateOrder, epoch, plausible
from agentguard.errors import suggest

_ROLES = {
    name: role
    for role, names in {
        "user": "user human operator customer machine",
        "assistant": "assistant ai model bot agent gpt",
        "tool": "tool function",
        "system": "system developer",
    }.items()
    for name in names.split()
}
TIME_KEYS = ("time", "timestamp", "created_at")
SESSION_KEYS = ("session", "session_id", "thread_id", "conversation_id")
_UUID = re.compile(r"[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}")
_RANDOM_ID_CHARS = 20  # An id this long is not a counter.


def role_of(name: Any) -> str:
    if type(name) is str and (role := _ROLES.get(name) or _ROLES.get(_plain_role(name))):
        return role
    raise ValueError(f"{quoted(name)} is not a role. {suggest(str(name)[:40], set(_ROLES.values()))}")


def _plain_role(name: str) -> str:
    return name.strip().lower().removesuffix("chunk").removesuffix("message")


def to_record(message: Mapping[str, Any], dates: DateOrder | None = None) -> Record:
    """One message in any of the three shapes."""
    kind = message.get("role") or message.get("type")
    if kind == "constructor":
        kind, message = message["id"][-1], message["kwargs"]
    elif "role" not in message and isinstance(message.get("data"), dict):
        message = message["data"]
    if kind is None:
        raise KeyError("role")
    role = role_of(message.get("role") or kind)
    extra = message.get("additional_kwargs") or {}
    calls = message.get("tool_calls") or extra.get("tool_calls") or ()
    if not calls and (call := message.get("function_call") or extra.get("function_call")):
        calls = [call]
    content = message.get("content", message.get("text")) if calls or "text" in message else message["content"]
    source = message.get("source") or extra.get("source")
    subagent = message.get("subagent")
    record = Record(
        role,
        words(content),
        name_of(message.get("id")),
        name_of(_first(message, SESSION_KEYS)),
        epoch(_first(message, TIME_KEYS) if "time" not in extra else extra["time"], dates),
        [_call(call) for call in calls] if calls else (),
        name_of(message.get("tool_call_id")) or None,
        name_of(message.get("name") or message.get("tool_name")) or None if role == "tool" else None,
        bool(message.get("error")) or message.get("status") == "error",
        name_of(source) or None if isinstance(source, str) else None,
        name_of(message.get("refines") or extra.get("refines")) or None,
        bool(message.get("machine")) or "lc_source" in extra or "machine" in (source, kind),
        "subagent" if subagent is True else name_of(subagent or None),
        agent=agent if isinstance(agent := message.get("agent"), str) else "",
    )
    if type(content) is list and "session" not in message:
        _add_tool_blocks(record, content)
    return record


def _add_tool_blocks(record: Record, content: list[Any]) -> None:
    """Anthropic's messages hold calls and results as blocks of the content."""
    if record.role == "assistant" and not record.tool_calls:
        record.tool_calls = [_call(block) for block in blocks_of(content, "tool_use")]
    elif record.role == "user" and not record.content and (results := blocks_of(content, "tool_result")):
        record.role, record.tool_call_id = "tool", name_of(results[0].get("tool_use_id")) or None
        record.content = "\n".join(words(block.get("content")) for block in results)
        record.error = any(block.get("is_error") for block in results)


def _first(mapping: Mapping[str, Any], keys: Sequence[str]) -> Any:
    for key in keys:
        if (value := mapping.get(key)) is not None:
            return value
    return None


def _call(call: Mapping[str, Any]) -> Call:
    function = call.get("function") or call.get("custom") or call
    return Call(function["name"], _first(function, ("args", "arguments", "input")), name_of(call.get("id")))


def _conversation(value: Any) -> list[Any] | None:
    if isinstance(value, list):
        return value
    if "role" in value:
        return None
    state = value.get("values") if isinstance(value.get("values"), dict) else value  # A LangGraph server's thread.
    messages = state.get("messages")
    return messages if isinstance(messages, list) else None


def _sample(value: Any) -> list[dict[str, Any]]:
    messages = _conversation(value)
    return [message for message in ([value] if messages is None else messages[:20]) if isinstance(message, dict)]


def _has_role(message: dict[str, Any]) -> bool:
    return "role" in message and not message.keys().isdisjoint(("content", "text", "tool_calls"))


class OpenAI(Reader):
    name = "openai-messages"
    independent = True

    @staticmethod
    def detect(value: Any) -> bool:
        return any(map(_has_role, _sample(value)))

    def take_lines(self, lines: list[bytes], first: int) -> list[Record]:
        if self.skim and (skimmed := Skimmed.of(lines)):
            return skimmed
        self.skim = self.skim and not self.positional  # Lines without ids can never be skimmed.
        records: list[Any] = []
        for number, line in enumerate(lines, first):
            try:
                record: Any = decode_quickly(line)
            except (ValueError, RecursionError):
                records += super().take_lines([line], number)
                continue
            record.line = number
            if record.time is not None:
                record.time = plausible(record.time.timestamp())
            if not (record.id and record.session):
                self.line = self.position = number
                self._place(record)
                if not record.id:
                    self.name_message(record)
                record.session = record.session or self.file
            records.append(record)
        return records

    def read(self, value: Any) -> Iterator[Record]:
        if not isinstance(value, dict | list):
            raise ValueError("this is neither a message nor a conversation")
        about = value if isinstance(value, dict) else {}
        if (messages := _conversation(value)) is None:
            yield self._place(to_record(about, self.dates))
            return
        given = name_of(_first(about, (*SESSION_KEYS, "id")))
        session = given or self.session_name()
        began = epoch(_first(about, TIME_KEYS), self.dates)
        for number, message in enumerate(messages, self.offset):
            try:
                if not isinstance(message, dict):
                    raise ValueError("this is not an object")
                if message.get("type") == "remove":
                    continue
                record = to_record(message, self.dates)
            except MISSHAPEN as error:
                self.skip(f"message {number + 1}: {cause_of(error, self.name)}")
                continue
            if not given:
                self._place(record)
            record.session = record.session or session
            record.time = began if record.time is None else record.time
            if not record.id:
                record.id = f"m{number}"  # As a live session numbers them.
                record.key = f"{record.session}\0{number}\0{xxh3_64_hexdigest(record.content.encode())}"
            yield record

    def _place(self, record: Record) -> Record:
        """With no session to go by, an id such as "1" needs a time to show that two files hold the same message."""
        if not record.session and record.id:
            if len(record.id) >= 36 and _UUID.search(record.id):
                record.key = record.id
            elif record.time is not None or len(record.id) >= _RANDOM_ID_CHARS:
                record.key = f"{record.id}\0{record.time}\0{xxh3_64_hexdigest(record.content.encode())}"
        return record


class Native(OpenAI):
    name = "native"

    @staticmethod
    def detect(value: Any) -> bool:
        return any(_has_role(each) and not each.keys().isdisjoint(("session", "time", "id")) for each in _sample(value))


class LangChain(OpenAI):
    name = "langchain"

    @staticmethod
    def detect(value: Any) -> bool:
        return any(map(_is_langchain, _sample(value)))


def _is_langchain(message: dict[str, Any]) -> bool:
    if message.get("type") == "constructor":
        return _plain_role(message["id"][-1]) in _ROLES
    return message.get("type") in ("human", "ai", "tool", "system") and "content" in message.get("data", message)
