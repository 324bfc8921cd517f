"""Claude Code's session logs, and what it prints with `--output-format stream-json`."""

import re
from collections import deque
from collections.abc import Iterator
from typing import Any

import msgspec

from agentguard.archives.base import SHAPE_ERRORS, Reader, cause_of
from agentguard.archives.formats.claude_lines import LoggedBlock, LoggedMessage, LogLine, decode_log_line
from agentguard.messages import Call, Record, text_by_role, text_of
from agentguard.messages.times import epoch
from agentguard.support.files import digest

# The result of a call that the operator rejected, and what leads in to the words that they added.
_REJECTION = "The user doesn't want to proceed"
_FEEDBACK = "the user said:"
# A message from a chat such as Telegram. Alerts and webhooks come the same way, but name no user.
_CHANNEL_MESSAGE = re.compile(r'(?s)<channel(?=[^>]*\s(?:user|sender|from)(?:_id|_name)?=")\s[^>]*>(.*?)</channel>')
_TYPES_READ = ("user", "assistant", "attachment", "queue-operation")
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


class ClaudeCode(Reader):
    """Reads one session's JSON Lines.

    A reply is logged a block to a line, and its tools' results may come between those lines. So the latest reply,
    and whatever follows it, is held back until the next reply begins.
    """

    name = "claude-code"

    def __init__(self) -> None:
        self._logged_id: str | None = None  # The session id on the latest line.
        self._session = ""  # The conversation that it stands for.
        self._session_by_id: dict[str, str] = {}
        self._session_by_uuid: dict[str | None, str] = {}
        self._reply: Record | None = None
        self._reply_id: object = None
        self._held: list[Record] = []  # That reply, and the records after it.
        self._tool_by_call_id: dict[str | None, str] = {}
        self._queue: deque[Record] = deque()  # What was typed while the assistant worked, and is not yet sent.
        # A queued message may be logged as a removal from the queue, as an attachment, or as both.
        # These are the texts that have been seen in only one of the two ways.
        self._only_removed: list[str] = []
        self._only_attached: list[str] = []

    @staticmethod
    def detect(value: Any) -> bool:
        """Whether the value is a message or a bookkeeping line of such a log."""
        if value["type"] in ("user", "assistant"):
            has_content = isinstance(value["message"], dict) and "content" in value["message"]
            return has_content and not value.keys().isdisjoint(
                ("uuid", "sessionId", "session_id", "parent_tool_use_id")
            )
        return _BOOKKEEPING[value["type"]] in value

    def take_lines(self, lines: list[bytes], first: int) -> list[Record]:
        """Decodes only the members that are read. An unusual line goes the slower, lenient way."""
        records: list[Record] = []
        for number, data in enumerate(lines, first):
            try:
                line = decode_log_line(data)
            except (ValueError, RecursionError):
                records += super().take_lines([data], number)
                continue
            self.line = self.position = number
            try:
                self._take_line(line, records)
            except SHAPE_ERRORS as error:
                self.skip(cause_of(error, self.name))
        return records

    def take(self, value: Any, records: list[Record]) -> None:
        """Appends what `read` gives as it is: each record was completed while its own line was the current one."""
        try:
            records += self.read(value)
        except SHAPE_ERRORS as error:
            self.skip(cause_of(error, self.name))

    def read(self, value: Any) -> list[Record]:
        """Takes in one line, and gives the records that need not be held back any longer."""
        records: list[Record] = []
        if value["type"] in _TYPES_READ:
            self._take_line(msgspec.convert(value, LogLine), records)
        return records

    def finish(self) -> list[Record]:
        """The reply that was held back, and the records after it."""
        held, self._held, self._reply = self._held, [], None
        return held

    def _take_line(self, line: LogLine, records: list[Record]) -> None:
        """Appends the records that need not be held back any longer."""
        if (line.session_id or line.streamed_session_id) != self._logged_id:
            self._change_session(line)
        self._session_by_uuid[line.uuid] = self._session
        kind = line.type
        if kind == "assistant":
            self._assistant(line, _message_of(line), records)
            return
        if kind == "user":
            self._user(line, _message_of(line))
        elif kind == "attachment":
            self._held += self._attachment(line)
        elif kind == "queue-operation":
            self._held += self._queue_operation(line)
        if self._reply is None or len(self._held) > _MOST_HELD_BACK:
            records += self.finish()

    def _change_session(self, line: LogLine) -> None:
        """A new id whose first message answers an earlier one is the same conversation, resumed."""
        id = line.session_id or line.streamed_session_id
        if not line.uuid and line.message is None:  # Bookkeeping does not say what it follows.
            self._session = self._session or self.session or id or ""
            return
        if id and id not in self._session_by_id:
            parent = line.parent_uuid or line.logical_parent_uuid
            resumed = self._session_by_uuid.get(parent) if parent else None
            self._session_by_id[id] = resumed or (id if self._session_by_id else self.session or id)
        self._logged_id, self._session = id, self._session_by_id.get(id or "", "")

    def _record(self, line: LogLine, role: str, text: str, id_suffix: str = "") -> Record:
        uuid = line.uuid + id_suffix if line.uuid else ""
        # Forks and resumed sessions copy lines under a new session id, so the uuid alone is the key.
        record = Record(role, text, uuid, self._session, epoch(line.timestamp), key=uuid, line=self.line)
        if line.is_sidechain or line.parent_tool_use_id:
            record.subagent = str(line.agent_id or line.parent_tool_use_id or "sidechain")
        return record

    def _hold(self, record: Record) -> None:
        self._held.append(record if record.id and record.session else self.complete(record))

    def _assistant(self, line: LogLine, message: LoggedMessage, records: list[Record]) -> None:
        texts, calls = [], []
        for block in _blocks(message):
            if block.type == "tool_use":
                if block.name is None:
                    raise KeyError("name")
                calls.append(Call(block.name, block.input, block.id or ""))
                self._tool_by_call_id[block.id] = block.name
            elif block.text is not None:
                texts.append(block.text)
        reply = self._reply
        if reply and message.id and message.id == self._reply_id and reply.session == (self._session or self.file):
            _extend_reply(reply, "\n".join(texts), calls)
            return
        reply = self._record(line, "system" if message.model == "<synthetic>" else "assistant", "\n".join(texts))
        reply.tool_calls = calls
        records += self.finish()
        self._hold(reply)
        self._reply, self._reply_id = reply, message.id

    def _user(self, line: LogLine, message: LoggedMessage) -> None:
        """Holds a user line's tool results, and then anything that was typed beside them or into a rejection."""
        typed, results = [], 0
        for block in _blocks(message):
            if block.type == "tool_result":
                result = self._record(line, "tool", _result_text(block), f".{results}" if results else "")
                result.tool_call_id, result.error = block.tool_use_id, bool(block.is_error)
                result.name = self._tool_by_call_id.pop(block.tool_use_id, None)
                self._hold(result)
                results += 1
                if result.error and result.content.startswith(_REJECTION):
                    typed.append(result.content.partition(_FEEDBACK)[2].strip())
            elif block.type == "text" and block.text and block.mime_type is None:
                typed.append(block.text)
        if any(typed) or not results:
            record = self._record(line, "user", "\n".join(filter(None, typed)), ".text" if results else "")
            record.machine = line.is_machine
            self._hold(record if line.is_compact_summary else _without_channel_tags(record))

    def _attachment(self, line: LogLine) -> Iterator[Record]:
        attachment = line.attachment
        if attachment and attachment.type == "queued_command":
            record = self._record(line, "user", text_by_role(attachment.prompt, "user"))
            record.machine = attachment.is_machine or attachment.command_mode != "prompt"
            yield from map(self.complete, _unless_logged_already(record, self._only_attached, self._only_removed))

    def _queue_operation(self, line: LogLine) -> Iterator[Record]:
        """Only `remove` gives a record. After a `dequeue`, the message has a user line of its own."""
        text = text_by_role(line.content, "user")
        if line.operation == "enqueue":
            record = self._record(line, "user", text)
            record.id = record.key = f"queued.{line.timestamp or self.line}.{digest(text)[:8]}"
            self._queue.append(record)
        elif line.operation == "popAll":  # Taken back into the editor, unsent.
            self._queue.clear()
        elif self._queue:
            record = next((queued for queued in self._queue if queued.content == text), self._queue[0])
            self._queue.remove(record)
            if line.operation == "remove" and record.content:
                record.session = self._session
                yield from map(self.complete, _unless_logged_already(record, self._only_removed, self._only_attached))


def _message_of(line: LogLine) -> LoggedMessage:
    if line.message is None:
        raise KeyError("message")
    return line.message


def _blocks(message: LoggedMessage) -> list[LoggedBlock]:
    content = message.content or []
    if isinstance(content, str):
        return [LoggedBlock(text=content)]
    return [LoggedBlock(text=block) if isinstance(block, str) else block for block in content]


def _result_text(block: LoggedBlock) -> str:
    content = block.content
    if isinstance(content, list):
        return text_of([part if isinstance(part, str) else part.text for part in content])
    return text_of(content)


def _extend_reply(reply: Record, text: str, calls: list[Call]) -> None:
    """Adds the text and the calls of a later line of the same reply, unless they repeat what it has."""
    if text and text not in reply.content:
        reply.content = f"{reply.content}\n{text}".lstrip()
    if calls:
        reply.tool_calls = [*reply.tool_calls, *[call for call in calls if call not in reply.tool_calls]]


def _without_channel_tags(record: Record) -> Record:
    """What a person sends through a chat channel is flagged as machinery, but is theirs."""
    if record.content.lstrip().startswith("<channel ") and (texts := _CHANNEL_MESSAGE.findall(record.content)):
        record.content, record.machine = "\n".join(text.strip() for text in texts), False
    return record


def _unless_logged_already(record: Record, this_way: list[str], other_way: list[str]) -> Iterator[Record]:
    """Gives a queued message, unless it pairs off with a text that was logged in the other way."""
    if record.content in other_way:
        other_way.remove(record.content)
        return
    del this_way[:-_MOST_UNPAIRED]
    this_way.append(record.content)
    record.content = _with_command_tagged(record.content)
    yield _without_channel_tags(record)


def _with_command_tagged(text: str) -> str:
    """In the queue, a slash command is not yet inside the tags by which the machinery rules know it."""
    name, _, arguments = text.partition(" ")
    if name.startswith("/") and name.count("/") == 1:
        return f"<command-name>{name}</command-name>\n<command-args>{arguments}</command-args>"
    return text
