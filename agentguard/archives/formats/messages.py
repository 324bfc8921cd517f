"""Lists of role and content: the native format, OpenAI's and LangChain's."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from xxhash import xxh3_64_hexdigest

from agentguard.archives.base import MISSHAPEN, Reader, blocks_of, cause_of
from agentguard.archives.formats.native_lines import Skimmed, decode_quickly
from agentguard.errors import suggest
from agentguard.messages import Call, Record, text_of
from agentguard.messages.quoting import quoted
from agentguard.messages.shapes import (
    ROLES,
    TIME_KEYS,
    first_given,
    name_of,
    role_name,
    role_of,
    time_of,
    to_call,
    to_record,
)
from agentguard.messages.times import DateOrder, epoch, plausible

SESSION_KEYS = ("session", "session_id", "thread_id", "conversation_id")
_UUID = re.compile(r"[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}")
_RANDOM_ID_CHARS = 20  # An id this long is not a counter.


def archived_record(message: Mapping[str, Any], dates: DateOrder | None = None) -> Record:
    """Reads an archived message: what a live one holds, plus its session and the forms that only archives have.

    Raises:
        KeyError: If it has no role or no content.
        ValueError: If its role, its time or an id cannot be read.
    """
    message, kind = _unwrapped(message)
    if kind is None:
        raise KeyError("role")
    if (role := role_of(kind)) is None:
        raise ValueError(f"{quoted(kind)} is not a role. {suggest(str(kind)[:40], ROLES)}")
    record = to_record(message, role, time_of(message, dates))
    record.tool_calls = record.tool_calls or _older_calls(message)
    if not record.tool_calls and "content" not in message and "text" not in message:
        raise KeyError("content")
    record.session = name_of(first_given(message, SESSION_KEYS))
    if isinstance(agent := message.get("agent"), str):
        record.agent = agent
    content = message.get("content", message.get("text"))
    if type(content) is list and "session" not in message:
        _add_tool_blocks(record, content)
    return record


def _unwrapped(message: Mapping[str, Any]) -> tuple[Mapping[str, Any], Any]:
    """The message's fields and the name of its role. LangChain's two serialisers each nest the fields."""
    kind = role_name(message)
    if kind == "constructor":
        kind, message = message["id"][-1], message["kwargs"]
    elif "role" not in message and isinstance(message.get("data"), dict):
        message = message["data"]
    return message, message.get("role") or kind


def _older_calls(message: Mapping[str, Any]) -> Sequence[Call]:
    """Calls where earlier versions of LangChain and of OpenAI's API put them."""
    extra = message.get("additional_kwargs") or {}
    if calls := extra.get("tool_calls"):
        return [to_call(call) for call in calls]
    if call := message.get("function_call") or extra.get("function_call"):
        return [to_call(call)]
    return ()


def _add_tool_blocks(record: Record, content: list[Any]) -> None:
    """Anthropic's messages hold calls and results as blocks of the content."""
    if record.role == "assistant" and not record.tool_calls:
        record.tool_calls = [to_call(block) for block in blocks_of(content, "tool_use")]
    elif record.role == "user" and not record.content and (results := blocks_of(content, "tool_result")):
        record.role, record.tool_call_id = "tool", name_of(results[0].get("tool_use_id")) or None
        record.content = "\n".join(text_of(block.get("content")) for block in results)
        record.error = any(block.get("is_error") for block in results)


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
            yield self._place(archived_record(about, self.dates))
            return
        given = name_of(first_given(about, (*SESSION_KEYS, "id")))
        session = given or self.session_name()
        began = epoch(first_given(about, TIME_KEYS), self.dates)
        for number, message in enumerate(messages, self.offset):
            try:
                if not isinstance(message, dict):
                    raise ValueError("this is not an object")
                if message.get("type") == "remove":
                    continue
                record = archived_record(message, self.dates)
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
        return role_of(message["id"][-1]) is not None
    return message.get("type") in ("human", "ai", "tool", "system") and "content" in message.get("data", message)
