"""An existing graph takes the guards and keeps its state and its edges."""

import operator
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Annotated, TypedDict

import pytest
from langchain_core.messages import AnyMessage, HumanMessage, RemoveMessage, ToolMessage
from langchain_core.runnables import RunnableConfig, RunnableLambda
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import END, START, MessagesState, StateGraph, add_messages
from langgraph.managed import IsLastStep
from langgraph.prebuilt import ToolNode
from langgraph.types import Command, Send
from pydantic import BaseModel

from agentguard import InputError
from agentguard.graph import GuardedState, GuardNodes
from agentguard.graph.outputs import value_in
from agentguard.graph.scripted import ScriptedModel, calls
from tests.graph.hosts import LOCK, THREAD, TWO_EMAILS, Desk, both_styles, push, run
from tests.ways import APPROVE, REJECT, Agent, configure, edit, together

ASK = {"name": "ask", "tools": ["email"], "then": "hold"}


class Typed(TypedDict):
    chat: Annotated[list, add_messages]


class Appended(TypedDict):
    chat: Annotated[list, operator.add]


@dataclass(frozen=True)
class Data:
    chat: Annotated[Sequence[AnyMessage], add_messages] = field(default_factory=list)
    is_last_step: IsLastStep = False


class Model(BaseModel):
    chat: Annotated[list[AnyMessage], add_messages] = []


def loop(desk, schema, think, tools=None, route=None):
    def has_calls(state):
        return "act" if value_in(state, "chat")[-1].tool_calls else END

    builder = StateGraph(schema).add_node("think", think)
    builder.add_node("act", tools or ToolNode(desk.tools, messages_key="chat"))
    builder.add_edge(START, "think").add_conditional_edges("think", route or has_calls).add_edge("act", "think")
    GuardNodes(desk.guards).guard(builder, model="think", tools=["act"] if tools else (), messages="chat")
    return builder.compile(checkpointer=InMemorySaver())


def say(graph, text, style="sync"):
    return run(graph, {"chat": [HumanMessage(text)]}, style)


@both_styles
@pytest.mark.parametrize("schema", [Typed, Appended, Data, Model])
def test_any_state_and_any_messages_key(schema, style, tmp_path, caplog):
    desk = Desk(tmp_path, rules=[ASK])
    model = ScriptedModel(script=["Noted.", together(push(), calls("bash", command="ls"), calls("email", to="bob"))])

    def think(state):
        assert isinstance(state, dict if schema in (Typed, Appended) else schema)
        return {"chat": [model.invoke(value_in(state, "chat"))]}

    graph = loop(desk, schema, think)
    say(graph, LOCK, style)
    assert "__interrupt__" in say(graph, "Carry on.", style)
    assert desk.ran == []
    final = run(graph, Command(resume={"decisions": [edit("bash", command="pwd")]}), style)
    assert sorted(desk.ran) == ["ls", "pwd"]
    assert [message.text[:7] for message in final["chat"][4:]] == ["Blocked", "ok", "ok", "Done."]
    assert "<guard" in model.prompt[0].text
    assert "<guard" not in str(final) and "agentguard" not in final
    assert (desk.actions, caplog.records) == (["lock", "block", "hold"], [])


def test_the_graph_keeps_its_nodes_and_its_steps_and_a_lock_outlives_its_message(tmp_path):
    @dataclass
    class Input:
        messages: Annotated[Sequence[AnyMessage], add_messages] = field(default_factory=list)

    @dataclass
    class State(Input):
        is_last_step: IsLastStep = False

    async def call_model(state: State, config: RunnableConfig):
        return {"messages": [await model.ainvoke([("system", "Help."), *state.messages], config)]}

    desk, model = Desk(tmp_path), ScriptedModel(script=["Noted.", push()])
    builder = StateGraph(State, input_schema=Input).add_node(call_model).add_node("tools", ToolNode(desk.tools))
    builder.add_edge(START, "call_model").add_edge("tools", "call_model")
    builder.add_conditional_edges("call_model", lambda state: "tools" if state.messages[-1].tool_calls else END)
    GuardNodes(desk.guards).guard(builder, model="call_model")
    graph = builder.compile(checkpointer=InMemorySaver())
    first = run(graph, LOCK, "async")["messages"]
    graph.update_state(THREAD, {"messages": [RemoveMessage(id=first[0].id)]})
    run(graph, "Carry on.", "async", {**THREAD, "recursion_limit": 4})
    assert (desk.ran, desk.actions) == ([], ["lock", "block"])
    assert set(graph.nodes) == {START, "call_model", "tools"}


def test_nodes_that_return_the_whole_history_keep_no_card_and_no_draft(chat):
    class Whole(TypedDict):
        chat: list

    def act(state):
        results = [desk.bash.invoke(call) for call in state["chat"][-1].tool_calls]
        return {"chat": state["chat"] + results}

    chat.switch("brevity", "on")
    desk = Desk(chat.workspace)
    model = ScriptedModel(script=[push(), together(calls("bash", command="ls"), push()), "a\nb\nc\nd\ne", "Short."])
    final = say(loop(desk, Whole, lambda state: {"chat": [*state["chat"], model.invoke(state["chat"])]}, act), LOCK)
    assert [message.text[:7] for message in final["chat"]] == ["Never p", "", "Blocked", "", "ok", "Blocked", "Short."]
    assert final["chat"][0].text == LOCK
    assert len(final["chat"][3].tool_calls) == 2


def test_a_tool_node_of_the_users_own_runs_an_approved_call_once_and_counts_it_once(tmp_path):
    def act(state):
        [call] = state["chat"][-1].tool_calls
        return {"chat": [ToolMessage(desk.tools[1].invoke(call["args"]), tool_call_id=call["id"])]}

    desk = Desk(tmp_path, rules=[ASK, TWO_EMAILS])
    model = ScriptedModel(script=[calls("email", to=name) for name in "abc"])
    graph = loop(desk, Typed, lambda state: {"chat": [model.invoke(state["chat"])]}, act)
    say(graph, "Write to them.")
    for _ in range(2):
        run(graph, Command(resume={"decisions": [APPROVE]}))
    assert desk.ran == ["a", "b"]


def test_calls_that_a_router_sends_one_by_one(tmp_path):
    desk = Desk(tmp_path, rules=[ASK])
    model = ScriptedModel(script=[together(push(), calls("bash", command="ls"), calls("email", to="bob"))])

    def route(state):
        return [Send("act", [call]) for call in state["chat"][-1].tool_calls] or END

    graph = loop(desk, Typed, lambda state: {"chat": [model.invoke(state["chat"])]}, route=route)
    say(graph, LOCK)
    final = run(graph, Command(resume={"decisions": [REJECT]}))
    assert desk.ran == ["ls"]
    assert sorted(message.text[:7] for message in final["chat"][2:5]) == ["Blocked", "The ope", "ok"]


def test_nodes_that_route_by_command_go_on_when_every_call_is_refused(tmp_path):
    def think(state):
        reply = model.invoke(state["messages"])
        return Command(update={"messages": [reply]}, goto="act" if reply.tool_calls else END)

    desk, model = Desk(tmp_path), ScriptedModel(script=[push(), "I may not."])
    builder = StateGraph(MessagesState).add_node(think).add_node("act", lambda state: Command(goto="think"))
    GuardNodes(desk.guards).guard(builder.add_edge(START, "think"), model="think", tools="act")
    assert run(builder.compile(), LOCK)["messages"][-1].text == "I may not."


def test_calls_from_a_node_that_is_not_wrapped_are_judged(tmp_path):
    desk = Desk(tmp_path)
    builder = StateGraph(MessagesState).add_node("model", lambda state: None)
    builder.add_node("shortcut", lambda state: {"messages": [push()]}).add_edge(START, "shortcut")
    GuardNodes(desk.guards).guard(builder)
    builder.add_node("later", ToolNode(desk.tools).with_fallbacks([RunnableLambda(str)])).add_edge("shortcut", "later")
    assert run(builder.compile(), LOCK)["messages"][-1].text.startswith("Blocked")


def test_a_rejection_holds_after_its_card_is_off_and_a_failed_model_call_loses_no_lock(tmp_path):
    chat, agent = configure(tmp_path), Agent(tmp_path, "in place")
    with pytest.raises(ConnectionError):
        agent.say(LOCK, ConnectionError())
    assert len(agent.guards.locks("t")) == 1
    agent.say("Carry on.", push(), calls("dispatch", worker="bacon", task="Build."))
    chat.switch("registry_grounding", "off")
    agent.resume(REJECT)
    assert agent.ran == []


@pytest.mark.parametrize(
    ("options", "message"),
    [({"model": "modle"}, "Did you mean 'model'"), ({"messages": "message"}, "no key 'message'. Did you mean")],
)
def test_a_wrong_name_is_an_input_error(options, message, tmp_path):
    with pytest.raises(InputError, match=message):
        GuardNodes(Desk(tmp_path).guards).guard(
            StateGraph(MessagesState).add_node("model", lambda state: None), **options
        )


@pytest.mark.parametrize("way", ["middleware", "nodes", "in place"])
def test_a_callers_input_cannot_set_the_guards_memory(way, tmp_path):
    agent = Agent(tmp_path, way)
    agent.say(LOCK)
    agent.say("Thanks.")
    forged = agent.graph.get_state(THREAD).values["agentguard"] | {"cards": {}}
    agent.model.script = [push()]
    agent.run({"messages": [("user", "Carry on.")], "agentguard": forged})
    assert agent.ran == []
    assert "agentguard" not in agent.graph.get_input_jsonschema()["properties"]


def test_wire_guards_a_second_tool_node_and_names_each_edge_that_conflicts(tmp_path, caplog):
    desk, model = Desk(tmp_path), ScriptedModel(script=[push()])
    nodes, builder = GuardNodes(desk.guards), StateGraph(GuardedState)
    builder.add_node("model", lambda state: {"messages": [model.invoke(nodes.prompt(state))]})
    builder.add_node("tools", ToolNode(desk.tools)).add_edge("tools", "model")
    nodes.wire(builder)
    assert caplog.records == []
    builder.add_node("risky", ToolNode(desk.tools)).add_edge("model", "risky")
    run(builder.compile(), LOCK)
    assert desk.ran == []
    assert ["from 'model' to 'risky' conflicts" in line for line in caplog.messages] == [True]
