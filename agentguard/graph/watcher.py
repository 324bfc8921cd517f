"""Judges the tools that start while a cleared call runs: those of an agent without guards, and a call that was changed.

No hook of ours is on their way. A callback handler is the one thing that LangChain hands down to all of them.
"""

import json
import logging
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cached_property, partial
from typing import Any
from uuid import UUID

from langchain_core.callbacks import BaseCallbackHandler, BaseCallbackManager
from langchain_core.messages import ToolMessage
from langchain_core.runnables import RunnableConfig
from langchain_core.tracers.context import register_configure_hook
from langgraph.errors import GraphBubbleUp
from langgraph.prebuilt.tool_node import ToolInvocationError
from msgspec.structs import replace

from agentguard.events import ToolCall
from agentguard.graph import messages as lc
from agentguard.graph import run
from agentguard.graph.outputs import all_messages_in
from agentguard.live.calls import CUT_OFF, Refusal, card_refusal, clear_call
from agentguard.live.conversation import Conversation, tool_caller
from agentguard.live.steps import HostCall
from agentguard.live.turns import begin_turn
from agentguard.messages import Call, Record, text_of
from agentguard.support.forking import ForkSafeLock

_PART_WAY = "Stopped part of the way through, at a call that was refused. What it did before that stands."

_watcher: ContextVar["ToolWatcher | None"] = ContextVar("agentguard_watcher", default=None)
register_configure_hook(_watcher, inheritable=True)
# LangChain logs whatever a handler raises as a fault in it. Ours raises to refuse a call.
logging.getLogger("langchain_core.callbacks.manager").addFilter(lambda line: "CallRefused" not in line.getMessage())


class CallRefused(ToolInvocationError):
    """Stops a tool as it starts. A `ToolNode` gives errors of this class to its model, so that the agent goes on."""

    def __init__(self, refusal: Refusal) -> None:
        Exception.__init__(self, refusal.text)
        self.message = refusal.text
        self.refusal = refusal


class CallRefusedForGood(Exception):
    """Ends the run of a sub-agent that has had too many calls refused."""

    def __init__(self, refusal: Refusal) -> None:
        super().__init__(refusal.text)
        self.refusal = refusal


class ToolWatcher(BaseCallbackHandler):
    """Watches one step in which tools run.

    Args:
        conversation: The session.
        cleared: The step's calls, as they were cleared to run.

    Attributes:
        stopped: By id, the result for each of those calls that was refused after all, or ended by a refusal.
    """

    raise_error = True
    ignore_chain = ignore_chat_model = ignore_custom_event = ignore_llm = ignore_retriever = ignore_retry = True

    def __init__(self, conversation: Conversation, cleared: Sequence[ToolCall]) -> None:
        self.stopped: dict[str, ToolMessage] = {}
        self.stream_writer = outermost_stream_writer()
        self.is_watching = False
        self._conversation = conversation
        self._cleared = cleared
        self._namespace = run.namespace()
        self._lock = ForkSafeLock()
        self._own_runs: dict[UUID | None, ToolCall] = {}
        self._nested_runs: dict[UUID, ToolCall] = {}
        self._finished: dict[str, ToolMessage] = {}

    def watch(self, tools: Callable[[], Any], config: RunnableConfig) -> HostCall:
        """The call into the host that runs the tools, with this config. Its result is None if a refusal ended it."""
        if isinstance(callbacks := config.get("callbacks"), BaseCallbackManager):
            callbacks.add_handler(self)  # A tool may pass its config to a thread, which has none of our context.
        return HostCall(partial(_unless_refused, tools), self._watching)

    def results_so_far(self) -> list[ToolMessage]:
        """A result for each cleared call, for when the step was broken off."""
        known = self._finished | self.stopped
        return [known.get(call.id) or lc.error_result(call.id, call.name, CUT_OFF) for call in self._cleared]

    def on_tool_start(
        self,
        serialized: dict[str, Any],
        input_str: str,
        *,
        run_id: UUID,
        parent_run_id: UUID | None = None,
        metadata: dict[str, Any] | None = None,
        inputs: dict[str, Any] | None = None,
        **details: Any,
    ) -> None:
        """Lets the tool start, or raises."""
        if not self.is_watching or self._has_nearer_guard():
            return
        made = Call(serialized["name"], input_str if inputs is None else inputs, details.get("tool_call_id") or "")
        is_own_step = (metadata or {}).get("langgraph_checkpoint_ns", self._namespace) == self._namespace
        with self._lock:
            if is_own_step and parent_run_id not in self._own_runs and (cleared := self._as_cleared(made)):
                self._own_runs[run_id] = cleared
                self._judge_own(cleared, made)
            else:
                self._judge_nested(made, run_id)

    def on_tool_end(self, output: Any, *, run_id: UUID, **details: Any) -> None:
        """Shows the cards the result of a nested call."""
        if call := self._own_runs.get(run_id):
            if isinstance(output, ToolMessage):
                self._finished[call.id] = output
        elif call := self._nested_runs.pop(run_id, None):
            results = [message for message in all_messages_in(output) if isinstance(message, ToolMessage)]
            with self._lock:
                if results:
                    self._show_result(call, text_of(results[-1].content), error=results[-1].status == "error")
                else:
                    self._show_result(call, text_of(output), error=False)

    def on_tool_error(self, error: BaseException, *, run_id: UUID, **details: Any) -> None:
        """Notes a cleared call that a refusal has ended, and shows the cards a nested call's failure."""
        if call := self._own_runs.get(run_id):
            if isinstance(error, CallRefused | CallRefusedForGood):
                text, fields = error.refusal
                self.stopped[call.id] = lc.refused(call, Refusal(f"{_PART_WAY}\n{text}", fields))
        elif (call := self._nested_runs.pop(run_id, None)) and not isinstance(error, GraphBubbleUp):
            with self._lock:
                self._show_result(call, f"Error: {error!r}", error=True)

    @contextmanager
    def _watching(self) -> Iterator[None]:
        token = _watcher.set(self)
        self.is_watching = True
        try:
            with self._conversation.as_parent():
                yield
        finally:
            self.is_watching = False  # Work left in the background still has this handler.
            _watcher.reset(token)

    def _has_nearer_guard(self) -> bool:
        """Whether a guarded sub-agent of ours is running the tool, and so has judged it."""
        caller = tool_caller()
        while caller and (caller := caller.parent):
            if caller is self._conversation:
                return True
        return False

    def _as_cleared(self, made: Call) -> ToolCall | None:
        """The cleared call that this is. A node of the user's own may run a tool without the call's id."""
        if made.id:
            return next((call for call in self._cleared if call.id == made.id), None)
        named = [call for call in self._cleared if call.name == made.name]
        return next((call for call in named if call.args == made.args), named[0] if named else None)

    def _judge_own(self, cleared: ToolCall, made: Call) -> None:
        if (made.name, made.args) == (cleared.name, cleared.args):
            return
        [changed] = self._conversation.call_events(Record("assistant", "", cleared.message, tool_calls=[made]))
        changed = replace(changed, id=cleared.id)
        if refusal := _refusal_of(self._conversation, changed):
            self.stopped[cleared.id] = lc.refused(changed, refusal)
            raise CallRefused(refusal)

    def _judge_nested(self, made: Call, run_id: UUID) -> None:
        subagent = self._subagent
        if not made.id or made.id in subagent.state.calls:
            made.id = str(run_id)
        [call] = subagent.call_events(Record("assistant", "", str(run_id), tool_calls=[made]))
        refusal = _refusal_of(subagent, call)
        if refusal is None:
            self._nested_runs[run_id] = call
            return
        self._show_result(call, refusal.text, error=True)
        raise CallRefusedForGood(refusal) if subagent.state.stop else CallRefused(refusal)

    def _show_result(self, call: ToolCall, text: str, *, error: bool) -> None:
        record = Record("tool", text, f"{call.message}.result", tool_call_id=call.id, name=call.name, error=error)
        self._subagent.show(self._subagent.message_event(record))

    @cached_property
    def _subagent(self) -> Conversation:
        """Stands for every agent without guards that this step runs."""
        parent = self._conversation
        with parent.as_parent():
            subagent = Conversation(parent.runtime, parent.session, None)
        begin_turn(subagent, lc.GraphTranscript([]))
        return subagent


def outermost_stream_writer() -> Callable[[Any], None] | None:
    """What writes to the `custom` stream of the graph that the user runs, also from inside a sub-agent."""
    watcher = _watcher.get()
    if watcher and watcher.is_watching:
        return watcher.stream_writer
    return run.stream_writer()


def _refusal_of(conversation: Conversation, call: ToolCall) -> Refusal | None:
    """A starting tool's arguments cannot be changed, so a rewrite becomes a refusal that gives the right ones."""
    refusal = clear_call(conversation, call).refusal
    decision = conversation.state.calls[call.id]
    if refusal or not (rewrites := conversation.engine.rulings(decision.verdicts, "rewrite")):
        return refusal
    card, verdict = rewrites[-1]
    arguments = json.dumps(decision.args, ensure_ascii=False, default=str)
    return card_refusal(card.name, f"{verdict.reason} Call it again with {arguments}.", verdict.terms)


def _unless_refused(tools: Callable[[], Any]) -> Any:
    async def awaited(pending: Awaitable[Any]) -> Any:
        with suppress(CallRefused, CallRefusedForGood):
            return await pending

    with suppress(CallRefused, CallRefusedForGood):
        output = tools()
        return awaited(output) if isinstance(output, Awaitable) else output
    return None
