"""The guards as nodes of a hand-built `StateGraph`."""

import dataclasses
import logging
from collections.abc import Collection, Iterable
from functools import partial
from itertools import pairwise
from typing import Annotated, Any

from langchain_core.messages import AIMessage, AnyMessage
from langchain_core.runnables import RunnableLambda
from langgraph.graph import END, START, MessagesState
from langgraph.graph.state import CompiledStateGraph

from agentguard.errors import InputError, suggest
from agentguard.graph import messages as lc
from agentguard.graph.builders import (
    Builder,
    at_compile,
    check_nodes,
    close_input,
    compile_like,
    copy_builder,
    edges,
    tool_nodes,
)
from agentguard.graph.channel import KEY, StateChannel
from agentguard.graph.hooks import (
    GraphState,
    GraphUpdate,
    Hooks,
    decide_pending_calls,
    is_held,
    pending_calls,
)
from agentguard.graph.internals import subgraph_in
from agentguard.graph.model_calls import prompt_for
from agentguard.graph.unguarded import warn_of_unguarded
from agentguard.graph.wrapping import NodeWrapper
from agentguard.live.calls import check_calls
from agentguard.live.guards import Guards, runtime_of
from agentguard.live.steps import off_loop
from agentguard.live.unread import catch_up
from agentguard.workspace import MAIN_CARDS, SELF_PROTECTION

_DECISION = "guard_decision"
_HOLD = "guard_hold"


class GuardedState(MessagesState, total=False):
    """`MessagesState` plus the guards' memory. Subclass it to add keys of your own."""

    agentguard: Annotated[dict[str, Any], StateChannel]


class GuardNodes:
    """Adds the guards to a graph that you build yourself.

    `guard` wraps the nodes of a graph that has its edges already. `wire` draws the edges, with a node for each guard.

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

    def prompt(self, state: GraphState) -> list[AnyMessage]:
        """The messages to give the model: a copy of the state's that carries the hidden cards and the locks."""
        self._hooks.was_prompted = True
        return lc.with_every_result(prompt_for(self._hooks.open(state), state["messages"]))

    def guard(
        self,
        builder: Builder,
        *,
        model: str | Iterable[str] = "model",
        tools: str | Iterable[str] = (),
        messages: str = "messages",
    ) -> None:
        """Wraps the model's node and every `ToolNode` in place. The graph keeps its state, its edges and its steps.

        The model's node is given messages that carry the hidden cards and the locks, so it needs no `prompt`.

        Args:
            builder: A graph whose state is a `TypedDict`, a dataclass or a Pydantic model.
            model: The name of the node that calls the model, or the names of several. It may be an agent that
                takes no middleware, such as the supervisor in the graph that `create_supervisor` returns.
            tools: The names of any nodes that run tool calls and are not a `ToolNode`. By default, the one named
                "tools", if there is one.
            messages: The key of the state that holds the messages.

        Raises:
            InputError: If there is no such node or key.

        Example:
            >>> GuardNodes(Guards()).guard(builder, model="call_model")
        """
        models, runners = _names(model), _names(tools)
        if not runners and "tools" in builder.nodes:
            runners = ["tools"]
        check_nodes(builder, [*models, *runners], "guard")
        if messages not in builder.channels:
            raise InputError(f"the graph's state has no key {messages!r}. {suggest(messages, builder.channels)}")
        agents = [name for name in models if isinstance(builder.nodes[name].runnable, CompiledStateGraph)]
        for name in agents:
            self._guard_agent(builder, name, messages)
        models = [name for name in models if name not in agents]
        at_compile(builder, partial(self._check_subgraphs, builder))
        if not models and not runners and not tool_nodes(builder):
            return
        builder.channels.setdefault(KEY, StateChannel())
        close_input(builder, KEY)
        wrapper = NodeWrapper(self._hooks, builder, messages, in_place=True)
        for name in models:
            wrapper.wrap_model(name)
        for name in runners:
            wrapper.wrap_tools(name)
        at_compile(builder, partial(_wrap_tool_nodes, builder, wrapper), and_now=True)

    def wire(
        self,
        builder: Builder,
        *,
        model: str = "model",
        tools: str | None = "tools",
        start: str = START,
        end: str = END,
    ) -> None:
        """Adds the guards' nodes, and every edge from `start` round the tool loop to `end`.

        The four main cards get a node each, as does any other that is not off. A card that is switched on later
        runs in the nodes that exist. Any other `ToolNode` is guarded too, and an edge of your own that leaves one
        of the loop's nodes is named in a warning.

        Args:
            builder: A graph over `GuardedState` that has the model's node and the tools' node already.
            model: The name of the node that calls the model with `prompt(state)`.
            tools: The name of the node that runs tool calls, or None if there is none.
            start: The node after which the guards begin a turn.
            end: The node to go to after the model's final reply.

        Raises:
            InputError: If the state is not a `GuardedState`, or a node is missing.
        """
        if KEY not in builder.channels or not issubclass(builder.state_schema, dict):
            raise InputError(
                "the graph's state must be GuardedState, or a TypedDict that extends it. For any other, use guard()."
            )
        check_nodes(builder, filter(None, (model, tools)), "wire")
        close_input(builder, KEY)
        theirs = set(edges(builder))
        wrapper = NodeWrapper(self._hooks, builder, "messages", in_place=False)
        wrapper.wrap_model(model)
        if tools is not None:
            wrapper.wrap_tools(tools)
        self._add_loop(builder, model, tools, start, end)
        ours = {*(set(edges(builder)) - theirs), (tools, model), (model, end if tools is None else "")}
        at_compile(builder, partial(self._check_subgraphs, builder))
        at_compile(builder, partial(_wrap_tool_nodes, builder, wrapper), and_now=True)
        at_compile(builder, partial(self._warn_of_conflicts, builder, ours, start), and_now=True)

    def _guard_agent(self, builder: Builder, name: str, messages: str) -> None:
        """Compiles a node that is an agent again, with its own nodes guarded."""
        agent: Any = builder.nodes[name].runnable
        if KEY in agent.channels:
            return
        inner = copy_builder(agent.builder)
        models = [each for each in ("agent", "model") if each in inner.nodes]
        if not models:
            raise InputError(f"{name!r} is a graph with no node named 'agent' or 'model'. Guard its own builder.")
        self.guard(inner, model=models, messages=messages)
        builder.nodes[name] = dataclasses.replace(builder.nodes[name], runnable=compile_like(agent, inner))

    def _check_subgraphs(self, builder: Builder) -> None:
        """An agent that is a node runs its tools where none of ours can see them, so it needs guards of its own."""
        for name, spec in builder.nodes.items():
            if not isinstance(subgraph := subgraph_in(spec.runnable), CompiledStateGraph):
                continue
            self._hooks.leads_team = True
            if KEY not in subgraph.channels and tool_nodes(subgraph.builder):
                warn_of_unguarded(self._runtime.problems, name)

    def _warn_of_conflicts(self, builder: Builder, ours: Collection[tuple[str | None, str]], start: str) -> None:
        """Both edges from a node are taken, so the user's would run beside the guards and not after them."""
        loop = {source for source, _ in ours}
        for source, target in edges(builder):
            if source in loop and (source, target) not in ours and (source != start or target in loop):
                message = (
                    f"the edge from {source!r} to {target!r} conflicts with those that wire() adds, and both will be"
                    " taken. Remove it, or keep all your edges and call guard() in place of wire()."
                )
                self._runtime.problems.report(f"edge {source} {target}", message, logging.WARNING)

    def _add_loop(self, builder: Builder, model: str, tools: str | None, start: str, end: str) -> None:
        message_cards, call_cards = self._cards_with_nodes()
        for name in message_cards:
            read = self._hooks.begin if name == message_cards[0] else self._read_messages
            only = None if name == message_cards[-1] else [name]  # The last also serves the cards without a node.
            _add_node(builder, name, partial(read, only=only))
        _add_edges(builder, start, *message_cards, model)
        if tools is None:
            builder.add_edge(model, end)
            return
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
        return self._hooks.close(conversation, state["messages"])

    def _check_calls(self, card: str, state: Any) -> GraphUpdate:
        conversation = self._hooks.open(state)
        check_calls(conversation, pending_calls(conversation, state["messages"]), [card])
        return self._hooks.close(conversation, state["messages"])

    def _decide(self, state: Any) -> GraphUpdate:
        conversation = self._hooks.open(state)
        decide_pending_calls(conversation, state["messages"])
        return self._hooks.close(conversation, state["messages"])


def _names(given: str | Iterable[str]) -> list[str]:
    return [given] if isinstance(given, str) else list(given)


def _wrap_tool_nodes(builder: Builder, wrapper: NodeWrapper) -> None:
    for name in tool_nodes(builder):
        wrapper.wrap_tools(name)


def _add_node(builder: Builder, name: str, action: Any) -> None:
    builder.add_node(name, action, input_schema=builder.state_schema)


def _add_edges(builder: Builder, *path: str) -> None:
    for source, target in pairwise(path):
        builder.add_edge(source, target)


def _after_model(state: Any) -> str:
    last = state["messages"][-1] if state["messages"] else None
    return "calls" if isinstance(last, AIMessage) and last.tool_calls else "reply"


def _after_decision(state: Any) -> str:
    return "held" if is_held(state) else "decided"
