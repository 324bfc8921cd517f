"""What the middleware and the nodes both do at each point of a turn."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from functools import partial
from typing import Any, TypeAlias

from langchain_core.messages import AIMessage, AnyMessage, HumanMessage
from langchain_core.runnables.config import var_child_runnable_config
from langgraph.config import get_config
from langgraph.constants import TAG_NOSTREAM
from langgraph.types import interrupt

from agentguard.events import ToolCall
from agentguard.graph import messages as lc
from agentguard.live.calls import Gate
from agentguard.live.conversation import UNNAMED, Conversation, State
from agentguard.live.guards import Guards, runtime_of
from agentguard.live.holds import answer_model
from agentguard.live.steps import Run, Steps, buffers, reviewed_reply
from agentguard.support.files import digest

KEY = "agentguard"

GraphState: TypeAlias = Mapping[str, Any]
Update: TypeAlias = dict[str, Any]


def latest(old: State, new: State) -> State:
    return new or old


class Hooks:
    def __init__(self, guards: Guards, subagent: bool) -> None:
        self._runtime = runtime_of(guards)
        self._subagent = subagent

    def open(self, state: GraphState, *, refresh: bool = False) -> Conversation:
        saved: State = state.get(KEY) or {}
        thread = _configurable().get("thread_id")
        session = saved.get("session") if thread is None else str(thread)
        if session is None:
            session = UNNAMED + digest([message.content for message in state["messages"][:1]])
        return Conversation(self._runtime, session, saved, refresh=refresh, subagent=self._subagent)

    def begin(self, state: GraphState, only: Collection[str] | None = None) -> Update:
        """Starts a turn. It has a step of its own, so that a lock is saved even if the model call fails."""
        conversation = self.open(state, refresh=True)
        update: Update = {}
        messages = state["messages"]
        if conversation.state.get("calls") and (whole := lc.with_every_result(messages)):
            messages, update["messages"] = whole, lc.replacing_history(whole)
        transcript = lc.transcript_of(messages)
        conversation.begin_turn(transcript)
        conversation.absorb(transcript, only)
        return update | {KEY: conversation.finish()}

    def prompt(self, conversation: Conversation, messages: Sequence[AnyMessage]) -> list[AnyMessage]:
        return lc.with_notes(messages, conversation.notes.render(lc.transcript_of(messages)))

    def reply(
        self,
        conversation: Conversation,
        state: GraphState,
        ask: Callable[[list[AnyMessage]], Any],
        messages_in: Callable[[Any], list[Any]],
    ) -> Steps[Any]:
        """The model's checked response, or a message of ours if the turn must stop.

        `ask` calls the model with some messages added; `messages_in` gives a response's own list of messages.
        """
        conversation.absorb(lc.transcript_of(state["messages"]))
        if stop := conversation.state.get("stop"):
            return AIMessage(stop)

        def again(drafts: list[tuple[Any, str]]) -> Run:
            added = [message for draft, why in drafts for message in (*messages_in(draft), HumanMessage(why))]
            return Run(partial(ask, added), _unstreamed if buffers(conversation) else nullcontext)

        def read(response: Any) -> Any:
            reply = lc.last_reply(messages_in(response))
            return reply and lc.to_native(reply)

        response, note = yield from reviewed_reply(conversation, again, read)
        if note and (reply := lc.last_reply(written := messages_in(response))):
            written[written.index(reply)] = lc.noted(reply, note)
        if not _has_checkpointer() and (reply := lc.last_reply(messages_in(response))) and not reply.tool_calls:
            conversation.end_turn(lc.transcript_of([*state["messages"], reply]))
        return response

    def calls(self, conversation: Conversation, messages: Sequence[AnyMessage]) -> list[ToolCall]:
        """The calls in the model's last message that have no result yet."""
        answered = set()
        for message in reversed(messages):
            if isinstance(message, AIMessage):
                return [call for call in conversation.calls(lc.to_native(message)) if call.id not in answered]
            answered.add(vars(message).get("tool_call_id"))
        return []

    def settle(self, conversation: Conversation, messages: Sequence[AnyMessage]) -> None:
        if calls := self.calls(conversation, messages):
            Gate(conversation).settle(calls, can_ask=_has_checkpointer())

    def has_holds(self, state: GraphState) -> bool:
        return Gate.has_holds(state.get(KEY) or {})

    def ask_operator(self, state: GraphState) -> Update | None:
        """Asks once about the recorded holds. A resume runs this again, so it decides and logs nothing first."""
        if not self.has_holds(state):
            return None
        conversation = self.open(state, refresh=True)
        gate = Gate(conversation)
        reply = lc.last_reply(state["messages"])
        calls = self.calls(conversation, state["messages"])
        if reply is None or not (question := gate.question(calls)):
            return None
        answer = interrupt(question, response_schema=answer_model(len(question["action_requests"])))
        conversation.absorb(lc.transcript_of(state["messages"]))  # For a card that was switched on meanwhile.
        edited = gate.answer(calls, answer.model_dump()["decisions"])
        update: Update = {KEY: conversation.finish()}
        if edited:
            calls = [edited.get(call.id, call) for call in conversation.calls(lc.to_native(reply))]
            update["messages"] = [lc.with_calls(reply, calls)]
        return update


def _configurable() -> Mapping[str, Any]:
    try:
        return get_config().get("configurable", {})
    except RuntimeError:  # Called outside a graph.
        return {}


def _has_checkpointer() -> bool:
    """Without one, an interrupt ends the run in silence. A thread_id does not tell."""
    return bool(_configurable().get("__pregel_checkpointer"))


@contextmanager
def _unstreamed() -> Iterator[None]:
    config = get_config().copy()
    config["tags"] = [*config.get("tags", ()), TAG_NOSTREAM]
    token = var_child_runnable_config.set(config)
    try:
        yield
    finally:
        var_child_runnable_config.reset(token)
