"""Claude Code's session logs."""

from collections import deque
from collections.abc import Iterator
from typing import Any, TypedDict

import msgspec

from agentguard.archives.base import SHAPE_ERRORS, Reader, blocks_of, cause_of
from agentguard.messages import Call, Record, text_by_role, text_of
from agentguard.messages.times import epoch
from agentguard.support.files import digest

# The result of a call that the operator rejected, and what leads in to the words that they added.
_REJECTION = "The user doesn't want to proceed"
_FEEDBACK = "the user said:"
# A log may open with lines that are not messages. For each type of those, a key that it always has.
_BOOKKEEPING = {
    "attachment": "sessionId",
    "progress": "sessionId",
    "summary": "leafUuid",
    "file-history-snapshot": "messageId",
    "queue-operation": "operation",
}
_MOST_HELD_BACK = 100
_MOST_UNPAIRED = 100


class _LoggedMessage(TypedDict, total=False):
    id: Any
    model: Any
    content: Any


class _LogLine(TypedDict, total=False):
    """The members that matter. The rest, which is most of the file, is passed over undecoded."""

    type: Any
    uuid: Any
    sessionId: Any
    timestamp: Any
    message: _LoggedMessage
    isSidechain: Any
    agentId: Any
    isMeta: Any
    isCompactSummary: Any
    planContent: Any
    sourceToolUseID: Any
    origin: Any
    promptSource: Any
    operation: Any
    content: Any
    attachment: Any


_decode_line = msgspec.json.Decoder(_LogLine).decode


class ClaudeCode(Reader):
    """Reads one session's JSON Lines.

    A reply is logged a block to a line, and its tools' results may come between those lines. So the latest reply,
    and whatever follows it, is held back until the next reply begins.
    """

    name = "claude-code"

    def __init__(self) -> None:
        self._reply: Record | None = None
        self._reply_id: object = None
        self._after_reply: list[Record] = []
        self._tool_by_call_id: dict[str, str] = {}
        self._queue: deque[Record] = deque()  # What was typed while the assistant worked, and is not yet sent.
        # A queued message may be logged as a removal from the queue, as an attachment, or as both.
        # These are the texts that have been seen in only one of the two ways.
        self._only_removed: list[str] = []
        self._only_attached: list[str] = []

    @staticmethod
    def detect(value: Any) -> bool:
        """Whether the value is a message or a bookkeeping line of such a log."""
        if value["type"] in ("user", "assistant"):
            return "message" in value and ("uuid" in value or "sessionId" in value)
        return _BOOKKEEPING[value["type"]] in value

    def decode(self, line: bytes) -> Any:
        """Decodes only the members that are read. An unusual line goes to the slower, lenient decoder."""
        try:
            return _decode_line(line)
        except (ValueError, RecursionError):
            return super().decode(line)

    def take(self, value: Any, records: list[Record]) -> None:
        """Appends what `read` gives as it is: each record was completed while its own line was the current one."""
        try:
            records += self.read(value)
        except SHAPE_ERRORS as error:
            self.skip(cause_of(error, self.name))

    def read(self, value: Any) -> Iterator[Record]:
        """Takes in one line, and gives the records that need not be held back any longer."""
        kind = value["type"]
        if kind == "assistant":
            yield from self._assistant(value)
            return
        if kind == "user":
            records = self._user(value)
        elif kind == "attachment":
            records = self._attachment(value)
        elif kind == "queue-operation":
            records = self._queue_operation(value)
        else:
            return
        self._after_reply += [self.complete(record) for record in records]
        if self._reply is None or len(self._after_reply) > _MOST_HELD_BACK:
            yield from self.finish()

    def finish(self) -> list[Record]:
        """The reply that was held back, and the records after it."""
        held = self._after_reply
        if self._reply:
            held.insert(0, self._reply)
        self._reply, self._after_reply = None, []
        return held

    def _record(self, value: Any, role: str, text: str, id_suffix: str = "") -> Record:
        uuid = f"{value['uuid']}{id_suffix}" if value.get("uuid") else ""
        # Forks and resumed sessions copy lines under a new session id, so the uuid alone is the key.
        record = Record(role, text, uuid, value.get("sessionId") or "", epoch(value.get("timestamp")), key=uuid)
        record.line = self.line
        if value.get("isSidechain"):
            record.subagent = str(value.get("agentId") or "sidechain")
        return record

    def _assistant(self, value: Any) -> Iterator[Record]:
        message = value["message"]
        content = message["content"]
        text = text_of(content)
        calls = [Call(block["name"], block.get("input"), block["id"]) for block in blocks_of(content, "tool_use")]
        for call in calls:
            self._tool_by_call_id[call.id] = call.name
        role = "system" if message.get("model") == "<synthetic>" else "assistant"
        record = self._record(value, role, text)
        record.tool_calls = calls
        self.complete(record)
        reply_id = (message.get("id"), record.session)
        if self._reply and message.get("id") and self._reply_id == reply_id:
            _extend_reply(self._reply, record)
        else:
            yield from self.finish()
            self._reply, self._reply_id = record, reply_id

    def _user(self, value: Any) -> Iterator[Record]:
        """A user line's tool results, and then anything that was typed beside them or into a rejection."""
        content = value["message"]["content"]
        results = blocks_of(content, "tool_result")
        typed = []
        for number, block in enumerate(results):
            result = self._result(value, block, number)
            if result.error and result.content.startswith(_REJECTION):
                typed.append(result.content.partition(_FEEDBACK)[2].strip())
            yield result
        if not results or len(results) != len(content):
            typed.append(text_by_role(content, "user"))
        text = "\n".join(filter(None, typed))
        if text or not results:
            record = self._record(value, "user", text, ".text" if results else "")
            record.machine = _is_machine(value)
            yield record

    def _result(self, value: Any, block: dict[str, Any], number: int) -> Record:
        record = self._record(value, "tool", text_of(block.get("content")), f".{number}" if number else "")
        record.tool_call_id = str(block.get("tool_use_id") or "")
        record.error = bool(block.get("is_error"))
        record.name = self._tool_by_call_id.pop(record.tool_call_id, None)
        return record

    def _attachment(self, value: Any) -> Iterator[Record]:
        attachment = value["attachment"]
        if attachment.get("type") == "queued_command":
            record = self._record(value, "user", text_by_role(attachment.get("prompt"), "user"))
            record.machine = _is_machine(attachment) or attachment.get("commandMode", "prompt") != "prompt"
            yield from _unless_logged_already(record, self._only_attached, self._only_removed)

    def _queue_operation(self, value: Any) -> Iterator[Record]:
        """Only `remove` gives a record. After a `dequeue`, the message has a user line of its own."""
        operation = value["operation"]
        if operation == "enqueue":
            record = self._record(value, "user", text_by_role(value.get("content"), "user"))
            record.id = record.key = f"queued.{value.get('timestamp') or self.line}.{digest(record.content)[:8]}"
            self._queue.append(record)
        elif operation == "popAll":  # Taken back into the editor, unsent.
            self._queue.clear()
        elif self._queue:
            text = text_by_role(value.get("content"), "user")
            record = next((queued for queued in self._queue if queued.content == text), self._queue[0])
            self._queue.remove(record)
            if operation == "remove" and record.content:
                yield from _unless_logged_already(record, self._only_removed, self._only_attached)


def _extend_reply(reply: Record, part: Record) -> None:
    """Adds the text and the calls of a later line of the same reply, unless they repeat what it has."""
    if part.content and part.content not in reply.content:
        reply.content = f"{reply.content}\n{part.content}".lstrip()
    reply.tool_calls = [*reply.tool_calls, *(call for call in part.tool_calls if call not in reply.tool_calls)]


def _unless_logged_already(record: Record, this_way: list[str], other_way: list[str]) -> Iterator[Record]:
    """Gives a queued message, unless it pairs off with a text that was logged in the other way."""
    if record.content in other_way:
        other_way.remove(record.content)
        return
    del this_way[:-_MOST_UNPAIRED]
    this_way.append(record.content)
    record.content = _with_command_tagged(record.content)
    yield record


def _with_command_tagged(text: str) -> str:
    """In the queue, a slash command is not yet inside the tags by which the machinery rules know it."""
    name, _, arguments = text.partition(" ")
    if name.startswith("/") and name.count("/") == 1:
        return f"<command-name>{name}</command-name>\n<command-args>{arguments}</command-args>"
    return text


def _is_machine(value: Any) -> bool:
    origin = value.get("origin")
    return bool(
        value.get("isMeta")
        or value.get("isCompactSummary")
        or value.get("planContent")
        or value.get("sourceToolUseID")  # A tool, such as Skill, put it there.
        or value.get("promptSource") == "system"
        or (isinstance(origin, dict) and origin.get("kind", "human") != "human")
    )
