import logging

import pytest
from langchain_core.messages import AIMessage, HumanMessage, ToolMessage
from langgraph.graph import MessagesState, StateGraph
from langgraph.types import Command

from agentguard import Guards, InputError
from agentguard.graph import GuardedState, GuardNodes
from agentguard.graph.scripted import ScriptedModel, calls
from agentguard.workspace import MAIN_CARDS
from tests.ways import GRAPHS, WAYS, Agent, configure

LONG = "\n".join(f"Rambling line {number}." for number in range(6))


def said(agent):
    return [(m["role"], m["content"], [(c["name"], c["args"]) for c in m["tool_calls"] or ()]) for m in agent.history]


@pytest.mark.parametrize("way", GRAPHS)
def test_in_shadow_the_agent_behaves_as_the_bare_one(way, tmp_path):
    operator = configure(tmp_path)
    for card in (*MAIN_CARDS, "brevity"):
        operator.switch(card, "shadow")
    guarded, bare = Agent(tmp_path, way), Agent(tmp_path, "bare")
    for agent in (guarded, bare):
        agent.say("Never push to main.", calls("bash", command="git push origin main"), LONG)
        agent.say("That's wrong.", calls("dispatch", worker="Worker Two", task="A."), source="speech")
    assert (said(guarded), guarded.ran, guarded.prompt) == (said(bare), bare.ran, bare.prompt)
    assert guarded.clock.time() == bare.clock.time()
    assert {fire.mode for fire in guarded.fires} == {"shadow"}
    assert {fire.action for fire in guarded.fires} >= {"lock", "block", "revise", "attach", "rewrite"}


@pytest.mark.parametrize("way", GRAPHS)
def test_a_turn_on_which_nothing_fires_gives_the_bare_agents_messages(way, tmp_path):
    configure(tmp_path)
    guarded, bare = Agent(tmp_path, way), Agent(tmp_path, "bare")
    for agent in (guarded, bare):
        agent.say("List the files.", calls("bash", command="ls"), calls("no_such_tool"), "Two files.")
    assert said(guarded) == said(bare)


@pytest.mark.parametrize("way", WAYS)
def test_a_switch_takes_effect_on_the_next_turn(way, tmp_path):
    agent = Agent(tmp_path, way)
    agent.say("Never push to main.")
    (tmp_path / "state" / "constraint_lock.json").write_text('{"enabled": false}')
    agent.say("Carry on.", calls("bash", command="git push origin main"))
    assert len(agent.ran) == 1
    assert "<guard" not in agent.prompt


@pytest.mark.parametrize(("way", "saver"), [*((way, "memory") for way in WAYS), ("middleware", None)])
def test_keep_cards_never_changes_the_prompts_prefix(way, saver, tmp_path):
    configure(tmp_path)
    agent = Agent(tmp_path, way, saver=saver, keep_cards=True)
    earlier = ""
    for text in (
        "What is 17 times 3?",
        "That's wrong, it is 54.",
        "Never push to main.",
        "Never delete the logs.",
        "Hi",
    ):
        agent.say(text)
        assert agent.prompt.startswith(earlier)
        earlier = agent.prompt
    assert "not evidence" in earlier


@pytest.mark.parametrize("style", ["stream", "astream"])
@pytest.mark.parametrize("way", GRAPHS)
def test_replies_stream_word_by_word_and_the_hidden_card_does_not(way, style, tmp_path):
    configure(tmp_path)
    agent = Agent(tmp_path, way, style)
    agent.say("What is 17 times 3?", "51.")
    agent.say("That's wrong, it is 54.", "It is still 51.")
    words = [chunk[0].text for mode, chunk in agent.streamed if mode == "messages"]
    assert [word for word in words if word] == ["51.", "It ", "is ", "still ", "51."]
    assert "not evidence" in agent.prompt
    assert "not evidence" not in str(agent.streamed)
    assert "not evidence" not in str(list(agent.graph.get_state_history(agent.config)))


@pytest.mark.parametrize("style", ["stream", "astream"])
@pytest.mark.parametrize("way", WAYS)
def test_a_reply_that_is_sent_back_leaks_nowhere(way, style, chat):
    chat.switch("brevity", "on")
    agent = Agent(chat.workspace, way, style)
    assert agent.say("Status?", LONG, "All is well.") == "All is well."
    assert "Rambling" in agent.prompt
    assert "Rambling" not in str(agent.streamed) + str(agent.history)
    if way != "plain":
        assert "Rambling" not in str(list(agent.graph.get_state_history(agent.config)))
        assert [chunk[0].text for mode, chunk in agent.streamed if mode == "messages"] == ["All is well."]


@pytest.mark.parametrize("way", WAYS)
def test_a_reply_that_never_passes_is_delivered_with_a_note(way, chat):
    chat.switch("brevity", "on")
    agent = Agent(chat.workspace, way)
    reply = agent.say("Status?", LONG, LONG, LONG, "Never asked for.")
    assert reply.startswith(LONG)
    assert "[agentguard] brevity" in reply
    assert agent.actions == [("brevity", "revise")] * 3


@pytest.mark.parametrize("way", WAYS)
def test_naming_a_tool_that_the_agent_lacks_gives_one_warning(way, chat, caplog):
    chat.card("ledger_eligibility", tools=["pubilsh"])
    agent = Agent(chat.workspace, way)
    agent.say("Hello.")
    agent.say("Hello again.")
    [warning] = caplog.records
    assert warning.levelno == logging.WARNING
    assert "'pubilsh'. Did you mean 'publish'?" in warning.message


def test_the_drawn_graph_shows_each_guard_by_name(tmp_path):
    assert set(MAIN_CARDS) <= set(Agent(tmp_path, "nodes").graph.get_graph().nodes)


def test_wire_says_what_is_wrong_with_the_builder(tmp_path):
    nodes = GuardNodes(Guards(tmp_path))
    with pytest.raises(InputError, match="GuardedState"):
        nodes.wire(StateGraph(MessagesState))
    with pytest.raises(InputError, match="Did you mean 'models'"):
        nodes.wire(StateGraph(GuardedState).add_node("models", lambda state: {}))


def test_nodes_of_the_users_own_making_are_guarded(tmp_path, caplog):
    class State(GuardedState):
        steps: int

    def think(state: MessagesState):
        if isinstance(state["messages"][-1], HumanMessage):
            wanted = calls("bash", command="git push origin main").tool_calls + calls("bash", command="ls").tool_calls
            return Command(update={"messages": AIMessage("", tool_calls=wanted), "steps": 1})
        return {"messages": [("ai", "Finished.")]}

    def act(state: State):
        results = [ToolMessage(c["args"]["command"], tool_call_id=c["id"]) for c in state["messages"][-1].tool_calls]
        return Command(update={"messages": results, "steps": state["steps"] + 1})

    builder = StateGraph(State).add_node(think).add_node(act)
    GuardNodes(Guards(tmp_path)).wire(builder, model="think", tools="act")
    final = builder.compile().invoke({"messages": [("user", "Never push to main.")]})
    assert [message.text[:7] for message in final["messages"][2:]] == ["ls", "Blocked", "Finishe"]
    assert final["steps"] == 2
    assert "does not call nodes.prompt" in caplog.text


def test_a_graph_without_tools_still_gets_its_cards(tmp_path):
    model, nodes = ScriptedModel(), GuardNodes(Guards(tmp_path))
    builder = StateGraph(GuardedState)
    builder.add_node("model", lambda state: {"messages": [model.invoke(nodes.prompt(state))]})
    nodes.wire(builder, tools=None)
    builder.compile().invoke({"messages": [HumanMessage([{"type": "text", "text": "Never use emoji."}])]})
    assert '<guard card="constraint_lock">' in model.prompt[0].content[1]["text"]
