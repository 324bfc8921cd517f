"""The guards as nodes of a hand-built `StateGraph`."""

import dataclasses
import logging
from collections.abc import Callable, Collection, Sequence
from functools import partial
from itertools import pairwise
from typing import Annotated, Any, TypeAlias

from langchain_core.messages import AIMessage, AnyMessage
from langchain_core.runnables import Runnable, RunnableLambda
from langgraph.config import get_config
from langgraph.graph import END, START, MessagesState, StateGraph

from agentguard.errors import InputError, suggest
from agentguard.graph import messages as lc
from agentguard.graph.hooks import (
    KEY,
    GraphState,
    GraphUpdate,
    Hooks,
    call_model,
    decide_pending_calls,
    is_held,
    latest,
    pending_calls,
    prompt_for,
)
from agentguard.graph.outputs import mark_as_machine_text, messages_in, with_update
from agentguard.live.calls import check_calls, clear_call
from agentguard.live.guards import Guards, runtime_of
from agentguard.live.notes import render_notes
from agentguard.live.steps import HostCall, Step, adrive, drive, off_loop
from agentguard.live.unread import catch_up
from agentguard.workspace import MAIN_CARDS, SELF_PROTECTION

_Builder: TypeAlias = StateGraph[Any, Any, Any, Any]

_DECISION = "guard_decision"
_HOLD = "guard_hold"


class GuardedState(MessagesState, total=False):
    """`MessagesState` plus the guards' memory. Subclass it to add keys of your own."""

    agentguard: Annotated[dict[str, Any], latest]


class GuardNodes:
    """Adds the guards to a graph that you build yourself, with a node for each.

    Args:
        guards: The application's guards.
        subagent: True if this graph works for another agent, whose locks it should start with. A graph that a
            guarded agent's tool runs is known to be a sub-agent without this.

    Example:
        >>> nodes = GuardNodes(Guards())
        >>> builder = StateGraph(GuardedState)
        >>> builder.add_node("model", lambda state: {"messages": [model.invoke(nodes.prompt(state))]})
        >>> builder.add_node("tools", ToolNode(tools))
        >>> nodes.wire(builder, model="model", tools="tools")
    """

    def __init__(self, guards: Guards, *, subagent: bool = False) -> None:
        self._runtime = runtime_of(guards)
        self._hooks = Hooks(self._runtime, subagent)
        self._prompted = False

    def prompt(self, state: GraphState) -> list[AnyMessage]:
        """The messages to give the model: a copy of the state's that carries the hidden cards and the locks."""
        self._prompted = True
        return prompt_for(self._hooks.open(state), state["messages"])

    def wire(
        self,
        builder: _Builder,
        *,
        model: str = "model",
        tools: str | None = "tools",
        start: str = START,
        end: str = END,
    ) -> None:
        """Adds the guards' nodes, and every edge from `start` round the tool loop to `end`.

        The four main cards get a node each, as does any other that is not off. A card that is switched on later
        runs in the nodes that exist.

        Args:
            builder: A graph over `GuardedState` that has the model's node and the tools' node already.
            model: The name of the node that calls the model with `prompt(state)`.
            tools: The name of the node that runs tool calls, or None if there is none.
            start: The node after which the guards begin a turn.
            end: The node to go to after the model's final reply.

        Raises:
            InputError: If the state is not a `GuardedState`, or a node is missing.
        """
        _check_builder(builder, model, tools)
        message_cards, call_cards = self._cards_with_nodes()
        for name in message_cards:
            read = self._hooks.begin if name == message_cards[0] else self._read_messages
            only = None if name == message_cards[-1] else [name]  # The last also serves the cards without a node.
            _add_node(builder, name, partial(read, only=only))
        _add_edges(builder, start, *message_cards, model)
        if tools is None:
            _wrap_node(builder, model, partial(self._model, ()))
            builder.add_edge(model, end)
            return

        tool_names = getattr(builder.nodes[tools].runnable, "tools_by_name", None)
        _wrap_node(builder, model, partial(self._model, tool_names))
        _wrap_node(builder, tools, self._tools)
        for name in call_cards:
            _add_node(builder, name, partial(self._check_calls, name))
        _add_node(builder, _DECISION, RunnableLambda(self._decide, partial(off_loop, self._decide), name=_DECISION))
        _add_node(builder, _HOLD, self._hooks.ask_operator)
        checks = [*call_cards, _DECISION]
        builder.add_conditional_edges(model, _after_model, {"calls": checks[0], "reply": end})
        _add_edges(builder, *checks)
        builder.add_conditional_edges(_DECISION, _after_decision, {"held": _HOLD, "decided": tools})
        _add_edges(builder, _HOLD, tools, model)

    def _cards_with_nodes(self) -> tuple[list[str], list[str]]:
        """The names of the cards whose nodes come before the model, and of those whose nodes come before the tools."""
        catalog = self._runtime.catalog
        before_model, before_tools = [], []
        for name, card in catalog.cards.items():
            if name == SELF_PROTECTION or (catalog.modes[name] == "off" and name not in MAIN_CARDS):
                continue
            if "call" in card.listens and "operator" not in card.listens:
                before_tools.append(name)
            else:
                before_model.append(name)
        return before_model, before_tools

    def _read_messages(self, state: Any, only: Collection[str] | None) -> GraphUpdate:
        conversation = self._hooks.open(state)
        catch_up(conversation, lc.GraphTranscript(state["messages"]), only)
        return {KEY: conversation.finish()}

    def _check_calls(self, card: str, state: Any) -> GraphUpdate:
        conversation = self._hooks.open(state)
        check_calls(conversation, pending_calls(conversation, state["messages"]), [card])
        return {KEY: conversation.finish()}

    def _decide(self, state: Any) -> GraphUpdate:
        conversation = self._hooks.open(state)
        decide_pending_calls(conversation, state["messages"])
        return {KEY: conversation.finish()}

    def _model(self, tool_names: Collection[str] | None, state: GraphState, node: Callable[[Any], Any]) -> Step[Any]:
        conversation = self._hooks.open(state)
        if tool_names is not None:
            self._runtime.warn_of_missing_tools(tool_names)

        def model(added: list[AnyMessage]) -> Any:
            if not added:  # The node's own `prompt` works on a copy of the state, so its reminders are kept here.
                render_notes(conversation, lc.GraphTranscript(state["messages"]))
            return node({**state, "messages": state["messages"] + added, KEY: conversation.state.stored()})

        output = yield from call_model(conversation, state["messages"], model, messages_in)
        if isinstance(output, AIMessage):
            output = {"messages": [output]}
        elif not self._prompted:
            message = "the model's node does not call nodes.prompt(state), so the model sees no card and no lock"
            self._runtime.problems.report("prompt", message, logging.WARNING)
        return with_update(output, {KEY: conversation.finish()})

    def _tools(self, state: GraphState, node: Callable[[Any], Any]) -> Step[Any]:
        """Runs the user's node on a reply that makes only the allowed calls, and adds a refusal for each other."""
        conversation = self._hooks.open(state)
        messages = state["messages"]
        cleared = [clear_call(conversation, call) for call in pending_calls(conversation, messages)]
        allowed = [call for call, refusal in cleared if refusal is None]
        refusals = [lc.refused(call, refusal) for call, refusal in cleared if refusal is not None]
        output: Any = {}
        if allowed and (reply := lc.last_reply(messages)):
            shown = [lc.with_calls(reply, allowed) if message is reply else message for message in messages]
            output = yield HostCall(partial(node, {**state, "messages": shown}), conversation.as_parent)
            mark_as_machine_text(output, messages)
        update: GraphUpdate = {KEY: conversation.finish()}
        if refusals and isinstance(output, dict):
            update["messages"] = _in_order(messages_in(output) + refusals, [call.id for call, _ in cleared])
        elif refusals:
            update["messages"] = refusals
        return with_update(output, update)


def _check_builder(builder: _Builder, model: str, tools: str | None) -> None:
    if KEY not in builder.channels or not issubclass(builder.state_schema, dict):
        raise InputError("the graph's state must be GuardedState, or a TypedDict that extends it")
    for name in filter(None, (model, tools)):
        if name not in builder.nodes:
            raise InputError(f"add the node {name!r} before calling wire(). {suggest(name, builder.nodes)}")


def _add_node(builder: _Builder, name: str, action: Any) -> None:
    builder.add_node(name, action, input_schema=builder.state_schema)


def _add_edges(builder: _Builder, *path: str) -> None:
    for source, target in pairwise(path):
        builder.add_edge(source, target)


def _wrap_node(builder: _Builder, name: str, step: Callable[..., Step[Any]]) -> None:
    """Puts our step around the user's node. Only from there can a draft be kept out of the stream."""
    spec = builder.nodes[name]
    inner: Any = spec.runnable

    def run(state: Any) -> Any:
        return drive(step(state, lambda given: inner.invoke(given, get_config())))

    async def arun(state: Any) -> Any:
        return await adrive(step(state, lambda given: inner.ainvoke(given, get_config())))

    wrapped: Runnable[Any, Any] = RunnableLambda(run, arun, name=name)
    builder.nodes[name] = dataclasses.replace(spec, runnable=wrapped, input_schema=builder.state_schema)


def _after_model(state: Any) -> str:
    last = state["messages"][-1] if state["messages"] else None
    return "calls" if isinstance(last, AIMessage) and last.tool_calls else "reply"


def _after_decision(state: Any) -> str:
    return "held" if is_held(state) else "decided"


def _in_order(results: list[Any], call_ids: Sequence[str]) -> list[Any]:
    """The results in the order of their calls, with any other message after them."""
    order = {call_id: position for position, call_id in enumerate(call_ids)}
    return sorted(results, key=lambda result: order.get(vars(result).get("tool_call_id", ""), len(order)))
