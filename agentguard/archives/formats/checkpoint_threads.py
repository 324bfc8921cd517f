"""Rebuilds one LangGraph thread's conversation from its checkpoints and writes, with each message once."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple

from agentguard.archives.base import SHAPE_ERRORS, cause_of, check_record
from agentguard.archives.formats.checkpoint_values import Serialised, saved_messages, written_messages
from agentguard.archives.formats.messages import archived_record
from agentguard.messages import Record
from agentguard.messages.times import epoch

_GREGORIAN_SECONDS = 12_219_292_800  # From the start of a UUID's clock to 1970.


class Checkpoint(NamedTuple):
    """One checkpoint of a thread.

    Attributes:
        id: A UUID. Ids sort by time.
        namespace: Empty in the main graph. In a subgraph, the path to it, such as `tools:<task>|agent:<task>`.
        parent: The id of the checkpoint before it.
    """

    id: str
    namespace: str
    parent: str | None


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
        self._ids: set[str] = set()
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

    def add_state(self, checkpoint: Checkpoint, values: Iterable[Serialised]) -> None:
        """Adds the messages that are new in a checkpoint's saved state."""
        for value in values:
            self._add_value(checkpoint, value, saved=True)
        self._awaiting_ids.clear()

    def add_writes(self, checkpoint: Checkpoint, values: Iterable[Serialised]) -> None:
        """Adds the messages that were written in the step after a checkpoint."""
        for value in values:
            self._add_value(checkpoint, value, saved=False)

    def finish(self) -> list[Record]:
        """The thread's messages, in order."""
        if self._main_graph_has_input:  # Then a subgraph's new user text was written by its parent.
            for record in self._subgraph_inputs:
                record.machine = True
        return self._records

    def _add_value(self, checkpoint: Checkpoint, value: Serialised, *, saved: bool) -> None:
        try:
            messages = saved_messages(value) if saved else written_messages(value)
        except SHAPE_ERRORS as error:
            self._report_damage(checkpoint, cause_of(error, "checkpoint"))
            return
        add = self._add_saved if saved else self._add_written
        for message in messages:
            try:
                if message.get("type") != "remove" and message.get("id") not in self._ids:
                    add(checkpoint, check_record(archived_record(message)))
            except SHAPE_ERRORS as error:
                self._report_damage(checkpoint, cause_of(error, "message"))

    def _add_saved(self, checkpoint: Checkpoint, record: Record) -> None:
        text = _TextKey(checkpoint.namespace, record.role, record.content)
        if record.id:
            self._ids.add(record.id)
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
        if record.id:
            self._ids.add(record.id)
        else:
            text = _TextKey(checkpoint.namespace, record.role, record.content)
            self._make_up_id(checkpoint, record, text)
            self._awaiting_ids[text].append(record)
        # Input is there when its step begins; a reply or a result only when it ends.
        if record.role == "user":
            self._keep(checkpoint, record, timed_by=checkpoint.id)
        else:
            self._keep(checkpoint, record, timed_by=self._next_checkpoint.get(checkpoint.id, checkpoint.id))

    def _make_up_id(self, checkpoint: Checkpoint, record: Record, text: _TextKey) -> None:
        self._copies_kept[text] += 1
        record.id = f"{checkpoint.id}.{len(self._records)}"

    def _keep(self, checkpoint: Checkpoint, record: Record, *, timed_by: str) -> None:
        record.session = self._thread
        if record.time is None:
            record.time = _time_of(timed_by)
        if _is_inside_a_tool(checkpoint.namespace):
            record.subagent = checkpoint.namespace
        elif record.role == "user" and checkpoint.namespace:
            self._subgraph_inputs.append(record)
        elif record.role == "user":
            self._main_graph_has_input = True
        self._records.append(record)

    def _report_damage(self, checkpoint: Checkpoint, cause: str) -> None:
        self._report(0, f"thread {self._thread}, checkpoint {checkpoint.id}: {cause}")


def _is_inside_a_tool(namespace: str) -> bool:
    return any(level.partition(":")[0] == "tools" for level in namespace.split("|"))


def _time_of(checkpoint_id: str) -> float | None:
    """A checkpoint's id is a version 6 UUID, which begins with its time in tenths of a microsecond."""
    digits = checkpoint_id.replace("-", "")
    if not re.fullmatch(r"[0-9a-f]{12}6[0-9a-f]{19}", digits):
        return None
    ticks = int(digits[:12] + digits[13:16], 16)
    return epoch(max(0, ticks / 1e7 - _GREGORIAN_SECONDS))
