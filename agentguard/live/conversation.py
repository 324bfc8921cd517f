"""The owner of one session's state for one step. Every host shows its events to the guards through this."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

from msgspec.structs import replace

from agentguard.engine import Verdicts
from agentguard.events import Command, Message, ToolCall
from agentguard.live.copies import keep_copy
from agentguard.live.inbox import Inbox
from agentguard.live.learnt import Learnt
from agentguard.live.runtime import Runtime
from agentguard.live.state import Note, SessionState, StoredState, is_subagents, session_of
from agentguard.messages import Record, author_of, to_calls, to_message

LATEST = ""  # In place of a message's id, for a note: whichever user message is the last.


@dataclass
class _ToolRun:
    """One run of a conversation's tool. Work that the tool leaves in the background has a copy of this context."""

    caller: "Conversation"
    is_over: bool = False


_tool_run: ContextVar[_ToolRun | None] = ContextVar("agentguard_tool_run", default=None)


class Conversation:
    """Made for one step from the state that the host saved, which it leaves untouched. `finish` gives the new one.

    Args:
        runtime: The inside of the application's `Guards`.
        session: The session's id. A sub-agent takes its parent's instead.
        stored: The state that the last step left, or None.
        refresh: Whether to read the cards and switches again first, as at the start of a turn.
        subagent: True for a sub-agent that does not run inside `as_parent`.
        context: The run's context. A sub-agent has its parent's as well.

    Attributes:
        engine: The cards in force for this step.
        state: The session's state.
        parent: The conversation whose tool call runs this one, if any.
        learnt: What its sub-agents hand back, or for a sub-agent, what it and the others do.
        changed_calls: The calls that were cleared in this step with other arguments than the model gave.
        needs_saving: Whether the copy in the store is out of date.
    """

    def __init__(
        self,
        runtime: Runtime,
        session: str,
        stored: StoredState | None,
        *,
        refresh: bool = False,
        subagent: bool = False,
        context: Mapping[str, Any] | None = None,
    ) -> None:
        self.runtime = runtime
        self.parent: Conversation | None = _parent_of(stored)
        self.subagent: bool = subagent or self.parent is not None
        self.session: str = self.parent.session if self.parent else session
        self.context: Mapping[str, Any] = {**(self.parent.context if self.parent else {}), **(context or {})}
        self.state = SessionState.load(self.session, stored)
        self.state.subagent = self.subagent
        self.engine = runtime.engine(refresh=refresh)
        self.learnt: Learnt = self.parent.learnt if self.parent else Learnt()
        self.changed_calls: list[ToolCall] = []
        self.needs_saving = False

    def message_event(self, record: Record, *, past: bool = False) -> Message:
        """The event for one of the host's messages. Unless it is `past`, one without a time gets the present."""
        time = record.time
        if time is None and not past:
            time = self.runtime.clock.time()
        record = self._in_session(record, time)
        return to_message(record, *author_of(record, self.runtime.catalog.machinery))

    def call_events(self, record: Record, *, past: bool = False) -> list[ToolCall]:
        """The events for the calls in one of the host's messages. Unless they are `past`, their time is the present."""
        if not record.tool_calls:
            return []
        return to_calls(self._in_session(record, record.time if past else self.runtime.clock.time()))

    def show(
        self,
        event: Message | Command,
        only: Collection[str] | None = None,
        *,
        past: bool = False,
        note_on: str = LATEST,
    ) -> Verdicts:
        """Shows a message or a command to the cards, and returns their verdicts.

        Args:
            event: What happened.
            only: The names of the cards to show it to. By default, all that listen.
            past: True if it has had its effect before, so that it builds memory and logs no fire.
            note_on: The id of the message that is to carry any card that is attached.
        """
        verdicts = self.engine.check_message(event, self.state.memories, only)
        if self.parent and isinstance(event, Message) and event.author == "tool" and not past:
            with self.learnt.lock:
                self.share()
                self.learnt.note_result(event)
        if any(verdicts.values()):
            if not past:
                self.engine.log_fires(event, verdicts)
            self.keep(verdicts, past=past, note_on=note_on)
        return verdicts

    def keep(self, verdicts: Verdicts, *, past: bool = False, note_on: str = LATEST) -> None:
        """Keeps what the verdicts leave behind: a note for each attached card, and memory that is worth saving."""
        if not past or (self.runtime.keep_cards and note_on != LATEST):
            for card, verdict in self.engine.rulings(verdicts, "attach"):
                self.state.add_note(note_on, Note("attach", card.name, verdict.text))
        if any(verdict.action in ("lock", "release") for given in verdicts.values() for verdict in given):
            self.needs_saving = True

    def inbox(self) -> Inbox:
        """The session's commands and later transcriptions, as they are now."""
        return self.runtime.store.inbox(self.session)

    def finish(self, *, always_save: bool = False) -> StoredState:
        """The state for the host to checkpoint. After a lock or a release, the store gets a copy for the operator."""
        self.share()
        if not self.subagent and self.runtime.recording:
            keep_copy(self.runtime, self.state, changed=self.needs_saving, always=always_save)
            self.needs_saving = False
        return self.state.stored()

    def share(self) -> None:
        """Takes in what the sub-agents have learnt, such as the calls that they made. A sub-agent adds its own."""
        if not self.parent and not self.learnt.memories:
            return
        with self.learnt.lock:
            self.engine.hand_back(self.state.memories, self.learnt.memories)
            if self.parent:
                self.engine.hand_back(self.learnt.memories, self.state.memories)

    @contextmanager
    def as_parent(self) -> Iterator[None]:
        """A guarded agent that runs inside this block is a sub-agent of this conversation."""
        run = _ToolRun(self)
        token = _tool_run.set(run)
        try:
            yield
        finally:
            run.is_over = True
            _tool_run.reset(token)

    def _in_session(self, record: Record, time: float | None) -> Record:
        run = "subagent" if self.subagent else record.subagent
        return replace(record, session=self.session, time=time, subagent=run, context=self.context)


def inside_a_tool_call() -> bool:
    """Whether a guarded agent's tool is running this code, which makes any agent here a sub-agent."""
    return tool_caller() is not None


def outlived_its_tool() -> bool:
    """Whether this code is work that a tool left running in the background."""
    run = _tool_run.get()
    return run is not None and run.is_over


def tool_caller() -> Conversation | None:
    """The conversation whose tool is running this code. None once that tool has returned."""
    run = _tool_run.get()
    return None if run is None or run.is_over else run.caller


def _parent_of(stored: StoredState | None) -> Conversation | None:
    """The conversation whose tool is running, unless the state is that of another session with turns of its own."""
    caller = tool_caller()
    if caller and stored and not is_subagents(stored) and session_of(stored) != caller.session:
        return None
    return caller
