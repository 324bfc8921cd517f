"""Only the guards change their memory, and a node of the user's own that runs calls is not missed in silence."""

import json

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import END, START, MessagesState, StateGraph
from langgraph.types import Command

from agentguard.graph import GuardNodes
from agentguard.graph.channel import KEY, StateChannel, writing
from agentguard.graph.scripted import ScriptedModel, calls
from tests.graph.hosts import LOCK, THREAD, Desk, push, run
from tests.ways import APPROVE, build


@pytest.mark.parametrize("way", ["middleware", "nodes"])
@pytest.mark.parametrize("overwrite", [False, True])
def test_a_resume_cannot_set_the_memory(overwrite, way, tmp_path):
    desk, saver = Desk(tmp_path, rules=[{"name": "ask", "tools": ["email"], "then": "hold"}]), InMemorySaver()
    model = ScriptedModel(script=[calls("email", to="ann"), push()])
    graph = build(way, model, [tool.func for tool in desk.tools], desk.guards, saver)
    run(graph, LOCK)
    sent = json.loads(json.dumps(writing(saver.get(THREAD)["channel_values"][KEY] | {"cards": {}})))
    if overwrite:
        sent = {KEY: {"__overwrite__": sent[KEY]}}
    run(graph, Command(update=sent, resume={"decisions": [APPROVE]}))
    assert desk.ran == ["ann"]


def test_our_write_is_still_taken_when_a_checkpointer_gives_it_back():
    channel, serde = StateChannel().from_checkpoint({"session": "old"}), InMemorySaver().serde
    channel.update([serde.loads_typed(serde.dumps_typed(writing({"session": "new"})[KEY]))])
    assert channel.get() == {"session": "new"}


@pytest.mark.parametrize(("name", "is_guarded"), [("tools", True), ("act", False)])
def test_a_node_of_the_users_own_is_guarded_by_its_name_or_warned_of(name, is_guarded, tmp_path, caplog):
    desk, model = Desk(tmp_path), ScriptedModel(script=[push()])
    builder = StateGraph(MessagesState).add_node("model", lambda state: {"messages": [model.invoke(state["messages"])]})
    builder.add_node(name, lambda state: {"messages": list(map(desk.bash.invoke, state["messages"][-1].tool_calls))})
    builder.add_edge(START, "model").add_edge(name, "model")
    builder.add_conditional_edges("model", lambda state: name if state["messages"][-1].tool_calls else END)
    GuardNodes(desk.guards).guard(builder)
    run(builder.compile(), LOCK)
    assert (desk.ran == [], "guard(tools=...)" not in caplog.text) == (is_guarded, is_guarded)
