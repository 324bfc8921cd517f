"""Each private name that we lean on is still there, and means what we take it to."""

import pytest
from langchain.agents.middleware import HumanInTheLoopMiddleware, ToolSearchMiddleware
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode
from langgraph.types import Send
from langgraph_supervisor import create_handoff_tool as supervisors_handoff
from langgraph_swarm import create_handoff_tool as swarms_handoff

from agentguard.graph import internals, run
from agentguard.graph.scripted import calls
from agentguard.graph.toolset import searches_tools
from tests.graph.hosts import Desk


@pytest.mark.parametrize("saver", [InMemorySaver(), None])
def test_a_node_finds_its_checkpointer_its_channels_and_its_place(saver):
    class State(MessagesState):
        hidden: str

    def look(state: MessagesState):
        seen.append((run.checkpointer() is not None, run.read_channel("hidden"), run.is_subgraph()))
        checkpoints.append(run.outer_checkpoint())

    seen, checkpoints, config = [], [], {"configurable": {"thread_id": "t"}}
    inner = StateGraph(State).add_node(look).add_edge(START, "look").compile()
    outer = StateGraph(State).add_node(look).add_node("inner", inner).add_edge(START, "look").add_edge(START, "inner")
    graph = outer.compile(checkpointer=saver)
    graph.invoke({"messages": [], "hidden": "kept"}, config)
    assert sorted(seen) == [(saver is not None, "kept", False), (saver is not None, "kept", True)]
    if saver:
        assert set(checkpoints) == {graph.get_state(config).parent_config["configurable"]["checkpoint_id"]}


def test_a_subgraph_is_found_in_the_function_that_runs_it():
    inner = StateGraph(MessagesState).add_node("idle", lambda state: None).add_edge(START, "idle").compile()

    def delegate(state):
        return inner.invoke(state)

    assert internals.subgraph_in(StateGraph(MessagesState).add_node(delegate).nodes["delegate"].runnable) is inner


def test_a_node_has_its_stream_and_its_count_of_interrupts_under_our_keys():
    keys = set()
    builder = StateGraph(MessagesState).add_node("look", lambda state, config: keys.update(config["configurable"]))
    list(builder.add_edge(START, "look").compile().stream({"messages": []}, subgraphs=True))
    assert {internals.RUNTIME, internals.SCRATCHPAD, internals.STREAM} <= keys


def test_a_run_has_one_identity_which_its_subgraphs_share():
    seen = []
    inner = StateGraph(MessagesState).add_node("look", lambda state: seen.append(run.identity()))
    outer = StateGraph(MessagesState).add_sequence([(name, inner.add_edge(START, "look").compile()) for name in "ab"])
    graph = outer.add_edge(START, "a").compile()
    graph.batch([{"messages": []}] * 2, {"max_concurrency": 1})
    assert seen[0] is seen[1] is not seen[2] is seen[3]


@pytest.mark.parametrize("handoff", [supervisors_handoff, swarms_handoff])
def test_a_handoff_tool_is_marked(handoff):
    assert internals.HANDOFF in handoff(agent_name="other").metadata


def test_the_reviewer_keeps_its_edits_under_our_key():
    assert internals.REVIEWER_EDITS in HumanInTheLoopMiddleware.state_schema.__annotations__


@pytest.mark.filterwarnings("ignore:.*is in beta")
def test_tool_search_marks_its_own_tools():
    assert searches_tools(ToolSearchMiddleware().tools)


def test_a_tool_node_takes_a_call_with_its_state_in_the_shape_that_we_read(tmp_path):
    desk, [call] = Desk(tmp_path), calls("bash", command="ls").tool_calls
    sent = {"__type": internals.CALL_WITH_STATE, "tool_call": call, "state": {"messages": []}}
    builder = StateGraph(MessagesState).add_node("tools", ToolNode(desk.tools))
    builder.add_conditional_edges(START, lambda state: Send("tools", sent)).compile().invoke({"messages": []})
    assert (desk.ran, internals.sent_calls(sent)) == (["ls"], [call])
