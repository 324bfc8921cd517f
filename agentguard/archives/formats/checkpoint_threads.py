"""Rebuilds one LangGraph thread's conversation from its checkpoints and writes, with each message once."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from msgspec.structs import replace

from agentguard.archives.base import SHAPE_ERRORS, cause_of, check_record
from agentguard.archives.formats.checkpoint_tables import Checkpoint
from agentguard.archives.formats.checkpoint_values import Serialised, as_messages
from agentguard.archives.formats.messages import archived_record, is_removal, rejection_reason
from agentguard.messages import Record
from agentguard.messages.times import epoch

_GREGORIAN_SECONDS = 12_219_292_800  # From the start of a UUID's clock to 1970.


class _TextKey(NamedTuple):
    """All that there is to recognise a message by, if it has no id."""

    namespace: str
    role: str
    content: str


class ThreadTranscript:
    """Gathers a thread's messages. Give it each checkpoint's state, if needed, and then its writes, oldest first.

    Args:
        thread: The thread's id, which becomes the session.
        checkpoints: All of the thread's checkpoints, oldest first.
        report: Called with line 0 and the cause, for each value that cannot be read.
    """

    def __init__(self, thread: str, checkpoints: list[Checkpoint], report: Callable[[int, str], None]) -> None:
        self._thread = thread
        self._report = report
        self._next_checkpoint = {checkpoint.parent: checkpoint.id for checkpoint in reversed(checkpoints)}
        self._records: list[Record] = []
        self._updated_by_hand = {checkpoint.parent for checkpoint in checkpoints if checkpoint.source == "update"}
        self._versions: dict[str, list[Record]] = {}  # Of each message that has an id.
        self._is_damaged = False
        self._awaiting_ids: dict[_TextKey, list[Record]] = defaultdict(list)
        # How often each text has come without an id: in the transcript, and in each checkpoint's state.
        self._copies_kept: Counter[_TextKey] = Counter()
        self._copies_saved: Counter[tuple[str, _TextKey]] = Counter()
        self._subgraph_inputs: list[Record] = []
        self._main_graph_has_input = False

    @property
    def awaits_ids(self) -> bool:
        """Whether messages were written without ids. The reducer adds those, so the next state will have them."""
        return bool(self._awaiting_ids)

    @property
    def is_empty(self) -> bool:
        """Whether there has been no message, and no value that could not be read."""
        return not (self._records or self._is_damaged)

    def add_state(self, checkpoint: Checkpoint, load_state: Callable[[], dict[str, Any]], channel: str) -> None:
        """Adds the messages that are new in one channel of a checkpoint's saved state."""
        self._add_value(checkpoint, lambda: load_state().get(channel), saved=True)
        self._awaiting_ids.clear()

    def add_writes(self, checkpoint: Checkpoint, values: Iterable[Serialised]) -> None:
        """Adds the messages that were written in the step after a checkpoint."""
        for value in values:
            self._add_value(checkpoint, value.load, saved=False)

    def finish(self) -> list[Record]:
        """The thread's messages, in order."""
        if self._main_graph_has_input:  # Then a subgraph's new user text was written by its parent.
            for record in self._subgraph_inputs:
                record.machine = True
        return self._records

    def _add_value(self, checkpoint: Checkpoint, load: Callable[[], Any], *, saved: bool) -> None:
        try:
            messages = as_messages(load())
        except SHAPE_ERRORS as error:
            self._report_damage(checkpoint, cause_of(error, "checkpoint"))
            return
        for message in messages:
            try:
                if is_removal(message):
                    continue
                record = check_record(archived_record(message))
                if record.id in self._versions:
                    self._add_if_edited(checkpoint, record, saved=saved)
                    continue
                if record.id:
                    self._versions[record.id] = [replace(record)]
                add = self._add_saved if saved else self._add_written
                if reason := rejection_reason(message, record):
                    self._keep(checkpoint, reason, timed_by=checkpoint.id)
                add(checkpoint, record)
            except SHAPE_ERRORS as error:
                self._report_damage(checkpoint, cause_of(error, "message"))

    def _add_if_edited(self, checkpoint: Checkpoint, record: Record, *, saved: bool) -> None:
        """An edit keeps the message's id. A changed call, or a person's new words, become a further message."""
        versions = self._versions[record.id]
        calls = [call for call in record.tool_calls if all(call not in each.tool_calls for each in versions)]
        is_reworded = all(record.content != each.content for each in versions)
        if not (calls or is_reworded):
            return
        versions.append(replace(record))
        # A node that rewrites a message, to redact or shorten it, adds nothing that anyone said.
        is_by_hand = saved or checkpoint.source == "input" or checkpoint.id in self._updated_by_hand
        if calls or (record.role == "user" and is_by_hand):
            record.id, record.tool_calls = f"{record.id}.edit{len(versions) - 1}", calls
            self._keep(checkpoint, record, timed_by=checkpoint.id if saved else self._step_end(checkpoint))

    def _step_end(self, checkpoint: Checkpoint) -> str:
        return self._next_checkpoint.get(checkpoint.id, checkpoint.id)

    def _add_saved(self, checkpoint: Checkpoint, record: Record) -> None:
        text = _TextKey(checkpoint.namespace, record.role, record.content)
        if record.id:
            if self._awaiting_ids.get(text):
                self._awaiting_ids[text].pop(0).id = record.id
                return
        else:  # Nothing gives this graph's messages ids, so go by how often the text has come.
            self._copies_saved[checkpoint.id, text] += 1
            if self._copies_saved[checkpoint.id, text] <= self._copies_kept[text]:
                return
            self._make_up_id(checkpoint, record, text)
        self._keep(checkpoint, record, timed_by=checkpoint.id)

    def _add_written(self, checkpoint: Checkpoint, record: Record) -> None:
        if not record.id:
            text = _TextKey(checkpoint.namespace, record.role, record.content)
            self._make_up_id(checkpoint, record, text)
            self._awaiting_ids[text].append(record)
        # Input is there when its step begins; a reply or a result only when it ends.
        if record.role == "user":
            self._keep(checkpoint, record, timed_by=checkpoint.id)
        else:
            self._keep(checkpoint, record, timed_by=self._step_end(checkpoint))

    def _make_up_id(self, checkpoint: Checkpoint, record: Record, text: _TextKey) -> None:
        self._copies_kept[text] += 1
        record.id = f"{checkpoint.id}.{len(self._records)}"

    def _keep(self, checkpoint: Checkpoint, record: Record, *, timed_by: str) -> None:
        record.session = self._thread
        if record.time is None:
            record.time = _time_of(timed_by)
        if is_inside_a_tool(checkpoint.namespace):
            record.subagent = checkpoint.namespace
        elif record.role == "user" and checkpoint.namespace:
            self._subgraph_inputs.append(record)
        elif record.role == "user":
            self._main_graph_has_input = True
        self._records.append(record)

    def _report_damage(self, checkpoint: Checkpoint, cause: str) -> None:
        self._is_damaged = True
        self._report(0, f"thread {self._thread}, checkpoint {checkpoint.id}: {cause}")


def is_inside_a_tool(namespace: str) -> bool:
    """Whether a LangGraph namespace, such as `tools:<task>|model:<task>`, lies under the node that runs tools."""
    return any(level.partition(":")[0] == "tools" for level in namespace.split("|"))


def _time_of(checkpoint_id: str) -> float | None:
    """A checkpoint's id is a version 6 UUID, which begins with its time in tenths of a microsecond."""
    digits = checkpoint_id.replace("-", "")
    if not re.fullmatch(r"[0-9a-f]{12}6[0-9a-f]{19}", digits):
        return None
    ticks = int(digits[:12] + digits[13:16], 16)
    return epoch(max(0, ticks / 1e7 - _GREGORIAN_SECONDS))
