"""Codex CLI and Desktop rollouts.

Most text is logged twice: in an `event_msg` line for the interface, called an event here as Codex does, and in a
`response_item` line for the model, called an item. Only the event shows that a person typed the text.
"""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from agentguard.archives.base import Reader
from agentguard.messages import Call, Record, text_by_role, text_of
from agentguard.messages.times import epoch
from agentguard.support.files import digest

_LINE_TYPES = ("session_meta", "response_item", "event_msg", "turn_context")
# One item can hold these blocks beside typed ones, so they are told apart here and not by the machinery rules.
_INJECTED = re.compile(
    r"\s*(?:# AGENTS\.md instructions|<(?:environment_context|recommended_plugins|user_instructions|INSTRUCTIONS"
    r"|turn_aborted|skill|subagent_notification|user_shell_command|goal_context)>|<hook_prompt|<codex_internal_context)"
)
_IMAGE_TAG = re.compile(r"\s*</?image(?: [^>]*)?>\s*")
_FAILED = re.compile(r'(?m)^(?:Process exited with code|Exit code:) -?[1-9]|"exit_code": ?-?[1-9]')


class Codex(Reader):
    """Reads one rollout's JSON Lines, and gives each message once."""

    name = "codex"

    def __init__(self) -> None:
        self._session = ""
        self._subagent = ""
        self._is_branch = False  # Whether it was split off on purpose, and so is a conversation of its own.
        self._ids = _RolloutIds()
        self._user_event_type = ""  # Empty until the file has shown that it logs events for what is typed.
        # What was sent since the last reply. It is held back until it is known which items an event repeats.
        self._events: list[Record] = []
        self._items: list[Record] = []
        self._reply: Record | None = None  # Held back to be joined with its tool call.
        # The texts of replies whose second copy has not come yet.
        self._reply_events: Counter[str] = Counter()
        self._reply_items: Counter[str] = Counter()

    @staticmethod
    def detect(value: Any) -> bool:
        """Whether the value is a line of a rollout. In the oldest ones, lines have no `payload`."""
        if "payload" in value:
            return value["type"] in _LINE_TYPES and isinstance(value["payload"], dict)
        return _is_old_header(value) or value["record_type"] == "state"

    def read(self, value: Any) -> Iterator[Record]:
        """Takes in one line, and gives the records that need not be held back any longer."""
        time = epoch(value.get("timestamp"))
        if "payload" in value:
            kind, payload = value["type"], value["payload"]
        else:
            kind, payload = "response_item", value
        if kind == "session_meta" or _is_old_header(value):
            self._header(payload)
        elif kind == "event_msg":
            yield from self._event(payload, time)
        elif kind == "response_item":
            yield from self._item(payload, time)
        elif kind == "compacted":
            yield from self.finish()
            if summary := text_of(payload.get("message")):
                yield self._with_id(self._record("user", summary, time, machine=True))

    def finish(self) -> Iterator[Record]:
        """The reply that was held back, and then what was sent after it."""
        if self._reply:
            yield self._with_id(self._reply)
        events, items = self._events, self._items
        self._reply, self._events, self._items = None, [], []
        typed = [event.content.strip() for event in events]
        items = [item for item in items if item.machine or not any(text in item.content for text in typed)]
        if self._user_event_type:  # Whatever was typed has an event, so the other items were injected.
            for item in items:
                item.machine = True
        for record in sorted(events + items, key=lambda record: record.line):
            yield self._with_id(record)

    def _header(self, meta: Any) -> None:
        """A fork or a resumed session has its own header first, and then a copy of the earlier one's."""
        if not self._session:
            self._session = str(meta["id"])
            if _is_subagent(meta):
                self._subagent = self._session
        if not self._ids.anything_typed:
            self._is_branch = self._is_branch or bool(self._subagent or meta.get("forked_from_id"))
            if not self._is_branch:
                self._session = str(meta["id"])
            self._ids.history = str(meta.get("forked_from_id") or meta["id"])

    def _event(self, event: Any, time: float | None) -> Iterator[Record]:
        if event.get("type") == "item_completed":
            event = event["item"]
        kind = event.get("type")
        content = event.get("message", event.get("content"))
        if kind in ("user_message", "UserMessage"):
            text = text_by_role(content, "user")
            # Some versions log one message under both types.
            if kind == self._user_event_type or all(earlier.content != text for earlier in self._events):
                self._user_event_type = kind
                self._events.append(self._record("user", text, time))
        elif kind in ("agent_message", "AgentMessage"):
            yield from self._reply_once(text_of(content), time, self._reply_events, self._reply_items)

    def _item(self, item: Any, time: float | None) -> Iterator[Record]:
        kind = item.get("type") or ""
        call_id = item.get("call_id") or item.get("id") or ""
        if kind == "message":
            yield from self._message_item(item, time)
        elif kind.endswith("_call"):
            yield from self._call_item(item, call_id, time)
        elif kind.endswith("_output"):
            yield from self._output_item(item, call_id, time)

    def _message_item(self, item: Any, time: float | None) -> Iterator[Record]:
        if item["role"] == "assistant":
            yield from self._reply_once(text_of(item["content"]), time, self._reply_items, self._reply_events)
        elif item["role"] == "user":
            typed, injected = _typed_and_injected(item)
            if injected:
                self._items.append(self._record("user", "\n".join(injected), time, machine=True))
            if typed or not injected:
                self._items.append(self._record("user", "\n".join(typed), time))
        else:
            self._items.append(self._record("system", text_of(item["content"]), time, machine=True))

    def _call_item(self, item: Any, call_id: str, time: float | None) -> Iterator[Record]:
        if self._events or self._items:
            yield from self.finish()
        record = self._reply or self._record("assistant", "", time)
        self._reply = None
        args = {"input": item["input"]} if "input" in item else item.get("arguments", item.get("action"))
        record.tool_calls = [Call(item.get("name") or item["type"].removesuffix("_call"), args, call_id)]
        yield self._with_id(record, call_id)

    def _output_item(self, item: Any, call_id: str, time: float | None) -> Iterator[Record]:
        yield from self.finish()
        output = item.get("output")
        if isinstance(output, dict):
            output = output.get("content")
        text = text_of(output)
        failed = bool(_FAILED.search(text[:200]) or _FAILED.search(text[-60:]))
        yield self._with_id(self._record("tool", text, time, tool_call_id=call_id, error=failed), call_id)

    def _reply_once(
        self, text: str, time: float | None, this_way: Counter[str], other_way: Counter[str]
    ) -> Iterator[Record]:
        """Starts a new reply, unless the text pairs off with one that was logged in the other way."""
        if self._events or self._items:  # A new turn has begun.
            this_way.clear()
            other_way.clear()
        if other_way[text.strip()]:
            other_way[text.strip()] -= 1
            return
        yield from self.finish()
        this_way[text.strip()] += 1
        self._reply = self._record("assistant", text, time)

    def _record(self, role: str, text: str, time: float | None, **more: Any) -> Record:
        return Record(role, text, session=self._session, time=time, subagent=self._subagent, line=self.line, **more)

    def _with_id(self, record: Record, call_id: str = "") -> Record:
        self._ids.history = self._ids.history or self.file
        record.id = record.key = self._ids.next_id(record, call_id, self._subagent)
        return record


class _RolloutIds:
    """Messages have no ids, and a fork copies them with new times. So an id is made from what was typed before."""

    def __init__(self) -> None:
        self.history = ""  # A hash of the first ancestor's id and all that was typed since. A fork's is the same.
        self.anything_typed = False
        self._repeats: Counter[str] = Counter()

    def next_id(self, record: Record, call_id: str, subagent: str) -> str:
        if record.role == "user" and not record.machine:
            self.history = digest(self.history, record.content)
            self.anything_typed = True
            self._repeats.clear()
        # A sub-agent's copy of a typed message must not be mistaken for the original.
        owner = subagent if record.role == "user" else ""
        stem = digest(self.history, owner, record.role, call_id or record.content)
        self._repeats[stem] += 1
        return f"{stem}.{self._repeats[stem]}"


def _is_old_header(value: Any) -> bool:
    return {"id", "timestamp", "instructions"} <= value.keys() and "type" not in value


def _is_subagent(meta: Any) -> bool:
    source = meta.get("source")
    return meta.get("thread_source") == "subagent" or (isinstance(source, dict | str) and "subagent" in source)


def _typed_and_injected(item: Any) -> tuple[list[str], list[str]]:
    """The texts of a user item's blocks. Newer versions say which were typed; otherwise their openings tell."""
    blocks = item["content"]
    if not isinstance(blocks, list):
        blocks = [blocks]
    kinds = (item.get("internal_chat_message_metadata_passthrough") or {}).get("content_item_kinds") or ()
    typed, injected = [], []
    for index, block in enumerate(blocks):
        text = text_by_role([block], "user")
        if not text or _IMAGE_TAG.fullmatch(text):
            continue
        was_typed = kinds[index] == "user.text" if len(kinds) == len(blocks) else not _INJECTED.match(text)
        if was_typed:
            typed.append(text)
        else:
            injected.append(text)
    return typed, injected
