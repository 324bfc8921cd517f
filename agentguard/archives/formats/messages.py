"""Reads messages that have a role and content: the native format, OpenAI's and LangChain's."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from xxhash import xxh3_64_hexdigest

from agentguard.archives.base import SHAPE_ERRORS, Reader, blocks_of, cause_of
from agentguard.archives.formats.native_lines import Skimmed, decode_plain_line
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
from agentguard.verdicts import REJECTED

SESSION_KEYS = ("session", "session_id", "thread_id", "conversation_id")
_UUID = re.compile(r"[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}")
_UUID_CHARS = 36
_RANDOM_ID_CHARS = 20  # An id this long is not a counter.
# How live/holds.py words the result of a rejected call.
_BEFORE_REASON = f"{REJECTED}. "
_NO_REASON = "Do not retry it."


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
    record.context = _context_of(message)
    record.error = record.error or message.get("is_error") is True
    content = message.get("content", message.get("text"))
    if type(content) is list and "session" not in message:
        _add_tool_blocks(record, content)
    return record


def is_removal(message: Mapping[str, Any]) -> bool:
    """Whether it is LangGraph's RemoveMessage, which is an order to the reducer and no message."""
    kind = message.get("type")
    return kind == "remove" or (kind == "constructor" and message["id"][-1] == "RemoveMessage")


def is_role_and_content(items: list[Any]) -> bool:
    """Whether a list is LangChain's short form of one message, as in ["user", "Hello"]."""
    return len(items) == 2 and items[0] in ("user", "human", "assistant", "ai", "system")


def rejection_reason(message: Mapping[str, Any], result: Record) -> Record | None:
    """What the operator said on rejecting a held call, if this message is that call's result and `result` its record.

    Any tool could print the same words, but only agentguard puts its name in the message's metadata.
    """
    if result.role != "tool" or not result.content.startswith(_BEFORE_REASON):
        return None
    metadata = _unwrapped(message)[0].get("response_metadata")
    reason = result.content.removeprefix(_BEFORE_REASON)
    if not isinstance(metadata, dict) or "agentguard" not in metadata or reason == _NO_REASON:
        return None
    id = f"{result.tool_call_id}.reason"
    # Call ids may be used again, so the words are part of what tells one reason from another.
    key = f"{result.session}\0{id}\0{result.id}\0{result.time}\0{reason}"
    record = Record("user", reason, id, result.session, result.time, source="staff", key=key)
    record.agent, record.context = result.agent, result.context
    return record


def _with_any_reason(message: Mapping[str, Any], record: Record) -> list[Record]:
    """The message's record, after its `rejection_reason` if it has one, which is the order that live guards see."""
    reason = rejection_reason(message, record)
    return [reason, record] if reason else [record]


def _context_of(value: Mapping[str, Any]) -> Mapping[str, Any] | None:
    """Only an object is a run's context. Some archives have a column of text by that name."""
    context = value.get("context")
    return context if isinstance(context, dict) else None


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
    """Anthropic's messages, and LangChain's standard ones, hold calls and results as blocks of the content."""
    if record.role == "assistant" and not record.tool_calls:
        record.tool_calls = [
            to_call(block) for block in blocks_of(content, "tool_use") or blocks_of(content, "tool_call")
        ]
    elif record.role == "user" and not record.content and (results := blocks_of(content, "tool_result")):
        record.role, record.tool_call_id = "tool", name_of(results[0].get("tool_use_id")) or None
        record.content = "\n".join(text_of(block.get("content", block.get("text"))) for block in results)
        record.error = any(block.get("is_error") for block in results)


def _conversation(value: Any) -> list[Any] | None:
    """The list of messages that a value is or holds, or None if it is a single message."""
    if isinstance(value, list):
        return value
    if "role" in value:
        return None
    state = value.get("values") if isinstance(value.get("values"), dict) else value  # A LangGraph server's thread.
    messages = state.get("messages")
    return messages if isinstance(messages, list) else None


def _first_messages(value: Any) -> list[dict[str, Any]]:
    messages = _conversation(value)
    if messages is None:
        messages = [value]
    return [message for message in messages[:20] if isinstance(message, dict)]


def _has_role(message: dict[str, Any]) -> bool:
    return "role" in message and not message.keys().isdisjoint(("content", "text", "tool_calls"))


def _set_key_from_id(record: Record) -> None:
    """Lets a message with an id but no session be recognised in another file.

    A UUID is enough. An id such as "1" could be anyone's, so it counts only together with a time and the text.
    """
    if record.session or not record.id:
        return
    if len(record.id) >= _UUID_CHARS and _UUID.search(record.id):
        record.key = record.id
    elif record.time is not None or len(record.id) >= _RANDOM_ID_CHARS:
        record.key = f"{record.id}\0{record.time}\0{xxh3_64_hexdigest(record.content.encode())}"


class OpenAI(Reader):
    """Reads messages with a `role` and `content`, alone or in lists. `Native` and `LangChain` read the same way."""

    name = "openai-messages"
    independent = True

    @staticmethod
    def detect(value: Any) -> bool:
        """Whether it is, or holds, a message with a role and content."""
        return any(map(_has_role, _first_messages(value)))

    def take_lines(self, lines: list[bytes], first: int) -> list[Record]:
        """Reads a block of lines in the fastest way that fits it. Every way finds the same messages."""
        if self.skim:
            if skimmed := Skimmed.of(lines):
                return skimmed
            if self.positional:  # This file's lines lack ids, so no later block could be skimmed either.
                self.skim = False
        return self._take_each_line(lines, first)

    def _take_each_line(self, lines: list[bytes], first: int) -> list[Record]:
        """Decodes a plain native line straight to its record, and leaves any other line to `read`."""
        records: list[Record] = []
        for number, line in enumerate(lines, first):
            try:
                record: Any = decode_plain_line(line)
            except (ValueError, RecursionError):
                records += super().take_lines([line], number)
                continue
            record.line = number
            if type(record.context) is not dict:
                record.context = None
            if record.time is not None:
                record.time = plausible(record.time.timestamp())
            if not (record.id and record.session):
                self.line = self.position = number
                _set_key_from_id(record)
                if not record.id:
                    self.name_message(record)
                record.session = record.session or self.file
            records.append(record)
        return records

    def read(self, value: Any) -> Iterator[Record]:
        """The messages of a value that is one message, a list of them, or an object with a list under `messages`."""
        if isinstance(value, list):
            yield from self._read_conversation(value, {})
        elif not isinstance(value, dict):
            raise ValueError("this is neither a message nor a conversation")
        elif (messages := _conversation(value)) is not None:
            yield from self._read_conversation(messages, value)
        else:
            record = archived_record(value, self.dates)
            _set_key_from_id(record)
            yield from _with_any_reason(value, record)

    def _read_conversation(self, messages: list[Any], conversation: dict[str, Any]) -> Iterator[Record]:
        """A message that lacks a session, a time or a context takes the conversation's."""
        given_session = name_of(first_given(conversation, (*SESSION_KEYS, "id")))
        session = given_session or self.session_name()
        began = epoch(first_given(conversation, TIME_KEYS), self.dates)
        context = _context_of(conversation)
        for number, message in enumerate(messages, self.offset):
            record = self._read_message(message, number)
            if record is None:
                continue
            if not given_session:
                _set_key_from_id(record)
            record.session = record.session or session
            if record.time is None:
                record.time = began
            if record.context is None:
                record.context = context
            elif context is not None:
                context = record.context
            if not record.id:
                record.id = f"m{number}"  # As a live session numbers them.
                record.key = f"{record.session}\0{number}\0{xxh3_64_hexdigest(record.content.encode())}"
            yield from _with_any_reason(message, record)

    def _read_message(self, message: Any, number: int) -> Record | None:
        """None for LangGraph's RemoveMessage, and for a damaged message, which is reported."""
        try:
            if not isinstance(message, dict):
                raise ValueError("this is not an object")
            if is_removal(message):
                return None
            return archived_record(message, self.dates)
        except SHAPE_ERRORS as error:
            self.skip(f"message {number + 1}: {cause_of(error, self.name)}")
            return None


class Native(OpenAI):
    """Reads agentguard's own format: one message a line, with its session, id and time."""

    name = "native"

    @staticmethod
    def detect(value: Any) -> bool:
        """Whether a message has a session, a time or an id beside its role and content."""
        messages = _first_messages(value)
        return any(_has_role(each) and not each.keys().isdisjoint(("session", "time", "id")) for each in messages)


class LangChain(OpenAI):
    """Reads what LangChain's `messages_to_dict` and `dumpd` write, and a graph's state."""

    name = "langchain"

    @staticmethod
    def detect(value: Any) -> bool:
        """Whether a message has one of LangChain's types."""
        return any(map(_is_langchain, _first_messages(value)))


def _is_langchain(message: dict[str, Any]) -> bool:
    if message.get("type") == "constructor":
        return role_of(message["id"][-1]) is not None
    return message.get("type") in ("human", "ai", "tool", "system") and "content" in message.get("data", message)
