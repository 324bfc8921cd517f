"""What the middleware and the nodes both do at each point of a turn."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from functools import partial
from typing import Any, TypeAlias

from langchain_core.messages import AIMessage, AnyMessage, HumanMessage
from langchain_core.runnables.config import var_child_runnable_config
from langgraph.config import get_config
from langgraph.constants import TAG_NOSTREAM
from langgraph.runtime import get_runtime
from langgraph.types import interrupt

from agentguard.events import ToolCall
from agentguard.graph import messages as lc
from agentguard.graph.context import context_map
from agentguard.live.calls import decide_calls, held_calls
from agentguard.live.conversation import Conversation
from agentguard.live.holds import answer_model, apply_answer, hold_question
from agentguard.live.notes import render_notes
from agentguard.live.replies import Draft, checked_reply
from agentguard.live.runtime import Runtime
from agentguard.live.state import StoredState, has_holds, session_of
from agentguard.live.steps import HostCall, Step
from agentguard.live.turns import UNNAMED, begin_turn, end_turn
from agentguard.live.unread import catch_up
from agentguard.messages import Record
from agentguard.support.files import digest

KEY = "agentguard"  # Under which the graph's state holds the session's.

GraphState: TypeAlias = Mapping[str, Any]
GraphUpdate: TypeAlias = dict[str, Any]


def latest(old: StoredState, new: StoredState) -> StoredState:
    """The reducer of our key: the newer state wins."""
    return new or old


class Hooks:
    """The steps that need a graph's state: opening its session, beginning a turn and asking about holds."""

    def __init__(self, runtime: Runtime, subagent: bool) -> None:
        self._runtime = runtime
        self._subagent = subagent

    def open(self, state: GraphState, *, refresh: bool = False) -> Conversation:
        """The conversation for this step. With `refresh`, the cards and switches are read again first."""
        stored = state.get(KEY) or {}
        session = _session_id(stored, state["messages"])
        context = context_map(_run_context())
        return Conversation(self._runtime, session, stored, refresh=refresh, subagent=self._subagent, context=context)

    def begin(self, state: GraphState, only: Collection[str] | None = None) -> GraphUpdate:
        """Starts a turn, and shows the new messages to all cards or `only` to those named.

        This is a step of its own, so that a lock is checkpointed even if the model call fails.
        """
        conversation = self.open(state, refresh=True)
        update: GraphUpdate = {}
        messages = state["messages"]
        if conversation.state.calls and (complete := lc.with_every_result(messages)):
            messages = complete
            update["messages"] = lc.replacing_history(complete)
        transcript = lc.GraphTranscript(messages)
        begin_turn(conversation, transcript)
        catch_up(conversation, transcript, only)
        update[KEY] = conversation.finish()
        return update

    def ask_operator(self, state: GraphState) -> GraphUpdate | None:
        """Asks once about the recorded holds. A resume runs this again, so nothing is decided or logged first."""
        if not is_held(state):
            return None
        conversation = self.open(state, refresh=True)
        reply = lc.last_reply(state["messages"])
        held = held_calls(conversation, pending_calls(conversation, state["messages"]))
        if reply is None or not held:
            return None
        answer = interrupt(hold_question(conversation, held), response_schema=answer_model(len(held)))
        catch_up(conversation, lc.GraphTranscript(state["messages"]))  # For a card that was switched on meanwhile.
        edited = apply_answer(conversation, held, answer)
        update: GraphUpdate = {KEY: conversation.finish()}
        if edited:
            calls = [edited.get(call.id, call) for call in conversation.call_events(lc.record_of(reply))]
            update["messages"] = [lc.with_calls(reply, calls)]
        return update


def is_held(state: GraphState) -> bool:
    """Whether a call waits for the operator."""
    return has_holds(state.get(KEY) or {})


def prompt_for(conversation: Conversation, messages: Sequence[AnyMessage]) -> list[AnyMessage]:
    """A copy of the messages that carries the hidden cards and the locks."""
    return lc.with_notes(messages, render_notes(conversation, lc.GraphTranscript(messages)))


def call_model(
    conversation: Conversation,
    history: Sequence[AnyMessage],
    model: Callable[[list[AnyMessage]], Any],
    messages_in: Callable[[Any], list[Any]],
) -> Step[Any]:
    """The model's checked response, or an `AIMessage` of ours if the turn must stop.

    Args:
        conversation: The session.
        history: The graph's messages.
        model: Calls the model, with some messages added after its prompt.
        messages_in: Gives a response's own list of messages, which may be changed in place.
    """
    catch_up(conversation, lc.GraphTranscript(history))
    if conversation.state.stop:
        return AIMessage(conversation.state.stop)

    def ask(drafts: list[Draft]) -> HostCall:
        added: list[AnyMessage] = []
        for draft in drafts:
            added += [*messages_in(draft.response), HumanMessage(draft.feedback)]
        return HostCall(partial(model, added), _unstreamed if conversation.engine.revises else nullcontext)

    def reply_in(response: Any) -> Record | None:
        reply = lc.last_reply(messages_in(response))
        return None if reply is None else lc.record_of(reply)

    response, warning = yield from checked_reply(conversation, ask, reply_in)
    written = messages_in(response)
    if (reply := lc.last_reply(written)) is None:
        return response
    delivered: AnyMessage = reply
    if warning:
        delivered = written[written.index(reply)] = lc.with_note(reply, warning)
    if not reply.tool_calls and not _has_checkpointer():
        end_turn(conversation, lc.GraphTranscript([*history, delivered]))
    return response


def pending_calls(conversation: Conversation, messages: Sequence[AnyMessage]) -> list[ToolCall]:
    """The calls in the model's last message that have no result yet."""
    reply = lc.last_reply(messages)
    if reply is None or not reply.tool_calls:
        return []
    answered = lc.answered_call_ids(messages)
    return [call for call in conversation.call_events(lc.record_of(reply)) if call.id not in answered]


def decide_pending_calls(conversation: Conversation, messages: Sequence[AnyMessage]) -> None:
    """Decides the calls in the model's last message. Only a graph with a checkpointer can pause for a hold."""
    if calls := pending_calls(conversation, messages):
        decide_calls(conversation, calls, can_ask=_has_checkpointer())


def _session_id(stored: StoredState, messages: Sequence[AnyMessage]) -> str:
    thread = _configurable().get("thread_id")
    if thread is not None:
        return str(thread)
    if (session := session_of(stored)) is not None:
        return session
    return UNNAMED + digest([message.content for message in messages[:1]])


def _configurable() -> Mapping[str, Any]:
    try:
        return get_config().get("configurable", {})
    except RuntimeError:  # Called outside a graph.
        return {}


def _run_context() -> object:
    try:
        return getattr(get_runtime(), "context", None)
    except RuntimeError:  # Called outside a graph.
        return None


def _has_checkpointer() -> bool:
    """Without one, an interrupt ends the run in silence. A thread_id does not tell."""
    return bool(_configurable().get("__pregel_checkpointer"))


@contextmanager
def _unstreamed() -> Iterator[None]:
    """Keeps a model call inside the block out of the graph's stream, since its reply may be sent back."""
    config = get_config().copy()
    config["tags"] = [*config.get("tags", ()), TAG_NOSTREAM]
    token = var_child_runnable_config.set(config)
    try:
        yield
    finally:
        var_child_runnable_config.reset(token)
