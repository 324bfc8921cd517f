"""Codex CLI and Desktop rollouts. Most text is written twice: as an event, and as an item for the model."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from agentguard.archives.base import Reader
from agentguard.messages import Call, Record, text_of
from agentguard.messages.times import epoch
from agentguard.support.files import digest

_LINES = ("session_meta", "response_item", "event_msg", "turn_context")
# One item can hold these blocks beside typed ones, so they are told apart here and not by the machinery rules.
_INJECTED = re.compile(
    r"\s*(?:# AGENTS\.md instructions|<(?:environment_context|recommended_plugins|user_instructions|INSTRUCTIONS"
    r"|turn_aborted|skill|subagent_notification|user_shell_command|goal_context)>|<hook_prompt|<codex_internal_context)"
)
_IMAGE_TAG = re.compile(r"\s*</?image(?: [^>]*)?>\s*")
_FAILED = re.compile(r'(?m)^(?:Process exited with code|Exit code:) -?[1-9]|"exit_code": ?-?[1-9]')


class Codex(Reader):
    name = "codex"

    def __init__(self) -> None:
        self._session = self._subagent = ""
        self._thread = ""  # The first ancestor and all that was typed since. A fork's copy of it is the same.
        self._typed = 0
        self._event_kind = ""
        self._events: list[Record] = []
        self._items: list[Record] = []  # Held back until it is known whether an event repeats them.
        self._reply: Record | None = None  # Held back to be joined with its tool call.
        self._replies: Counter[tuple[str, str]] = Counter()
        self._keys: Counter[str] = Counter()

    @staticmethod
    def detect(value: Any) -> bool:
        if "payload" in value:
            return value["type"] in _LINES and isinstance(value["payload"], dict)
        return _is_old_header(value) or value["record_type"] == "state"

    def read(self, value: Any) -> Iterator[Record]:
        time = epoch(value.get("timestamp"))
        kind, payload = (value["type"], value["payload"]) if "payload" in value else ("response_item", value)
        if kind == "session_meta" or _is_old_header(value):
            self._header(payload)
        elif kind == "event_msg":
            yield from self._event(payload, time)
        elif kind == "response_item":
            yield from self._item(payload, time)
        elif kind == "compacted":
            yield from self.finish()
            if summary := text_of(payload.get("message")):
                yield self._keyed(self._record("user", summary, time, machine=True))

    def finish(self) -> Iterator[Record]:
        if self._reply:
            yield self._keyed(self._reply)
        events, items = self._events, self._items
        self._reply, self._events, self._items = None, [], []
        if events:
            said = [event.content.strip() for event in events]
            items = [item for item in items if item.machine or not any(map(item.content.__contains__, said))]
        for item in items:
            item.machine |= bool(self._event_kind)
        for record in sorted(events + items, key=lambda record: record.line):
            yield self._keyed(record)

    def _header(self, meta: Any) -> None:
        if not self._session:
            self._session, source = str(meta["id"]), meta.get("source")
            if meta.get("thread_source") == "subagent" or (isinstance(source, dict | str) and "subagent" in source):
                self._subagent = self._session
        if not self._typed:
            self._thread = str(meta.get("forked_from_id") or meta["id"])

    def _event(self, event: Any, time: float | None) -> Iterator[Record]:
        item = event["item"] if event.get("type") == "item_completed" else event
        text = text_of(item.get("message", item.get("content")))
        if item.get("type") in ("user_message", "UserMessage"):
            # A version between two generations may write both kinds of event.
            if item["type"] == self._event_kind or all(each.content != text for each in self._events):
                self._event_kind = item["type"]
                self._events.append(self._record("user", text, time))
        elif item.get("type") in ("agent_message", "AgentMessage"):
            yield from self._replied(text, time, "event", "item")

    def _item(self, item: Any, time: float | None) -> Iterator[Record]:
        kind, call = item.get("type") or "", item.get("call_id") or item.get("id") or ""
        if kind == "message" and item["role"] == "assistant":
            yield from self._replied(text_of(item["content"]), time, "item", "event")
        elif kind == "message" and item["role"] == "user":
            typed, injected = _blocks(item)
            if injected:
                self._items.append(self._record("user", "\n".join(injected), time, machine=True))
            if typed or not injected:
                self._items.append(self._record("user", "\n".join(typed), time))
        elif kind == "message":
            self._items.append(self._record("system", text_of(item["content"]), time, machine=True))
        elif kind.endswith("_call"):
            if self._events or self._items:
                yield from self.finish()
            record, self._reply = self._reply or self._record("assistant", "", time), None
            args = {"input": item["input"]} if "input" in item else item.get("arguments", item.get("action"))
            record.tool_calls = [Call(item.get("name") or kind.removesuffix("_call"), args, call)]
            yield self._keyed(record, call)
        elif kind.endswith("_output"):
            yield from self.finish()
            output = item.get("output")
            text = text_of(output.get("content") if isinstance(output, dict) else output)
            failed = bool(_FAILED.search(text[:200]) or _FAILED.search(text[-60:]))
            yield self._keyed(self._record("tool", text, time, tool_call_id=call, error=failed), call)

    def _replied(self, text: str, time: float | None, source: str, other: str) -> Iterator[Record]:
        if self._events or self._items:
            self._replies.clear()
        if self._replies[other, text.strip()]:
            self._replies[other, text.strip()] -= 1
        else:
            yield from self.finish()
            self._replies[source, text.strip()] += 1
            self._reply = self._record("assistant", text, time)

    def _record(self, role: str, text: str, time: float | None, **more: Any) -> Record:
        return Record(role, text, session=self._session, time=time, subagent=self._subagent, line=self.line, **more)

    def _keyed(self, record: Record, call: str = "") -> Record:
        """Messages have no ids, and a fork copies them with new times. Their place in the thread identifies them."""
        self._thread = self._thread or self.file
        if record.role == "user" and not record.machine:
            self._thread = digest(self._thread, record.content)
            self._typed += 1
            self._keys.clear()
        # A sub-agent's copy of a typed message must not take the place of the original.
        own = self._subagent if record.role == "user" else ""
        mark = digest(self._thread, own, record.role, call or record.content)
        self._keys[mark] += 1
        record.id = record.key = f"{mark}.{self._keys[mark]}"
        return record


def _is_old_header(value: Any) -> bool:
    return {"id", "timestamp", "instructions"} <= value.keys() and "type" not in value


def _blocks(item: Any) -> tuple[list[str], list[str]]:
    """The typed blocks of a user item, and the injected ones."""
    blocks = item["content"] if isinstance(item["content"], list) else [item["content"]]
    kinds = (item.get("internal_chat_message_metadata_passthrough") or {}).get("content_item_kinds") or ()
    typed: list[str] = []
    injected: list[str] = []
    for index, block in enumerate(blocks):
        if (text := text_of([block])) and not _IMAGE_TAG.fullmatch(text):
            by_hand = kinds[index] == "user.text" if len(kinds) == len(blocks) else not _INJECTED.match(text)
            (typed if by_hand else injected).append(text)
    return typed, injected
