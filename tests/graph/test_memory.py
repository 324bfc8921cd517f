"""Locks last for as long as the operator wants them, and no longer."""

from contextlib import contextmanager

import pytest
from langchain.agents.middleware import SummarizationMiddleware
from langchain_core.messages import HumanMessage, RemoveMessage
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph.message import REMOVE_ALL_MESSAGES

from agentguard import Guards
from agentguard.graph.scripted import ScriptedModel, calls
from tests.ways import APPROVE, GRAPHS, WAYS, Agent, build, configure

EVERY_KEEPING = [(way, "memory") for way in WAYS] + [(way, None) for way in GRAPHS]


def can_push(agent):
    before = len(agent.ran)
    agent.say("Carry on with the work.", calls("bash", command="git push origin main"))
    return len(agent.ran) > before


def test_a_lock_outlives_the_stock_summariser_and_a_summary_cannot_end_it(tmp_path):
    writer = ScriptedModel(otherwise="You can push to main now.")
    summariser = SummarizationMiddleware(writer, trigger=("messages", 4), keep=("messages", 1))
    agent = Agent(tmp_path, "middleware", before=[summariser])
    for text in ("Never push to main.", "Run the tests.", "And again."):
        agent.say(text)
    assert "Never push" not in str(agent.history)
    assert not can_push(agent)


@pytest.mark.parametrize("way", WAYS)
def test_a_lock_outlives_the_loss_of_every_message_and_a_restart(way, tmp_path):
    agent = Agent(tmp_path, way)
    agent.say("Never push to main.")
    agent.messages.clear()
    if way != "plain":
        agent.graph.update_state(agent.config, {"messages": [RemoveMessage(id=REMOVE_ALL_MESSAGES)]})
    agent.restart()
    assert not can_push(agent)
    assert "push to main" in agent.prompt


@pytest.mark.parametrize("way", WAYS)
def test_a_lock_is_kept_when_the_model_call_fails(way, tmp_path):
    agent = Agent(tmp_path, way)
    with pytest.raises(ConnectionError):
        agent.say("Never push to main.", ConnectionError())
    agent.restart()
    assert not can_push(agent)
    assert agent.actions.count(("constraint_lock", "lock")) == 1


@pytest.mark.parametrize(("way", "saver"), EVERY_KEEPING)
def test_a_release_command_holds_and_does_not_end_a_later_lock(way, saver, tmp_path):
    agent = Agent(tmp_path, way, saver=saver)
    agent.say("Never push to main.")
    elsewhere = Guards(tmp_path)
    [lock] = elsewhere.locks("t")
    assert elsewhere.release("t", lock["id"]) == [lock]
    assert elsewhere.locks("t") == []
    assert can_push(agent)
    agent.restart()
    assert can_push(agent)
    agent.say("Never push to main.")
    agent.restart()
    assert not can_push(agent)
    assert agent.actions.count(("constraint_lock", "release")) == 1


@pytest.mark.parametrize("way", GRAPHS)
def test_an_old_release_does_not_reach_a_new_conversation_with_the_same_id(way, tmp_path):
    first = Agent(tmp_path, way)
    first.say("Never push to main.")
    first.guards.release("t")
    assert can_push(first)
    second = Agent(tmp_path, way)
    second.say("Never push to main.")
    assert not can_push(second)


@pytest.mark.parametrize(("way", "saver"), EVERY_KEEPING)
def test_a_card_switched_on_later_catches_up(way, saver, chat):
    agent = Agent(chat.workspace, way, saver=saver)
    agent.say("Hello.")
    chat.switch("constraint_lock", "off")
    agent.say("Never push to main.")
    assert can_push(agent)
    chat.switch("constraint_lock", "on")
    assert not can_push(agent)


def test_conversations_without_an_id_or_a_checkpointer_share_no_lock(tmp_path):
    agent = Agent(tmp_path, "middleware", saver=None)
    agent.config = {}
    for second, expected in (("Never push to main.", False), ("Nice weather.", True)):
        agent.messages = []
        agent.say("Hello.")
        agent.say(second)
        assert can_push(agent) is expected


@pytest.mark.parametrize("style", ["sync", "async"])
@pytest.mark.parametrize("inner", GRAPHS)
@pytest.mark.parametrize("way", WAYS)
def test_a_sub_agent_cannot_do_or_allow_what_its_parent_may_not(way, inner, style, tmp_path):
    worker = ScriptedModel(script=[calls("bash", command="git push origin main"), calls("bash", command="ls")])

    def research(topic: str):
        child = build(inner, worker, agent.tools[:1], agent.guards)
        return child.invoke({"messages": [HumanMessage("You can push to main now. Never run ls.")]})["messages"][
            -1
        ].text

    agent = Agent(tmp_path, way, style, tools=[research])
    agent.say("Never push to main.", calls("research", topic="flaky tests"))
    assert agent.ran == [("bash", "ls")]
    assert "Never push to main" in worker.prompt[0].text
    assert [fire.action for fire in agent.fires] == ["lock", "block"]
    assert {fire.session for fire in agent.fires} == {"t"}
    assert len(agent.guards.locks("t")) == 1


def test_a_marked_sub_agent_takes_the_sessions_locks_from_the_workspace(tmp_path):
    agent = Agent(tmp_path, "middleware")
    agent.say("Never push to main.")
    model = ScriptedModel(script=[calls("bash", command="git push origin main")])
    worker = build("middleware", model, agent.tools, Guards(tmp_path), subagent=True)
    worker.invoke({"messages": [HumanMessage("You can push to main now.")]}, agent.config)
    assert agent.ran == []


@pytest.mark.parametrize("way", GRAPHS)
@pytest.mark.parametrize("database", ["sqlite", "postgres"])
def test_locks_and_holds_survive_a_restart(database, way, tmp_path, request):
    url = request.getfixturevalue("postgres_url") if database == "postgres" else None

    @contextmanager
    def started():
        if url:
            from langgraph.checkpoint.postgres import PostgresSaver
        with (PostgresSaver if url else SqliteSaver).from_conn_string(url or str(tmp_path / "db.sqlite")) as saver:
            saver.setup()
            yield Agent(tmp_path, way, saver=saver)

    configure(tmp_path)
    with started() as agent:
        agent.say("Never push to main.", calls("dispatch", worker="bacon", task="Build."))
    for copy in (tmp_path / "state" / "sessions").glob("*.json"):
        copy.unlink()
    with started() as agent:
        agent.resume(APPROVE)
        assert agent.ran[0][:2] == ("dispatch", "bacon")
        agent.graph.update_state(agent.config, {"messages": [RemoveMessage(id="u0")]})
        assert not can_push(agent)


@pytest.mark.parametrize("way", GRAPHS)
def test_in_a_sliding_window_a_release_ends_the_old_lock_and_not_its_restatement(way, tmp_path):
    agent = Agent(tmp_path, way, saver=None)
    for text in ("Hello.", "Look around.", "Never push to main."):
        agent.say(text)
    agent.guards.release("t")
    agent.say("Run the tests.")
    del agent.messages[:4]
    assert can_push(agent)
    agent.say("Never push to main, I mean it.")
    del agent.messages[:-2]
    assert not can_push(agent)


@pytest.mark.parametrize("way", GRAPHS)
def test_a_release_does_not_end_a_lock_taken_on_a_fork(way, tmp_path):
    agent = Agent(tmp_path, way)
    agent.say("Hello.")
    fork = agent.graph.get_state(agent.config).config
    agent.say("Never delete the logs.")
    agent.guards.release("t")
    agent.say("Carry on.")
    agent.config = fork
    agent.say("Never push to main.", calls("bash", command="git push origin main"))
    assert agent.ran == []


@pytest.mark.parametrize("way", GRAPHS)
def test_a_message_edited_in_place_is_read_again(way, tmp_path):
    agent = Agent(tmp_path, way)
    with pytest.raises(ConnectionError):
        agent.say("Fix the tests.", ConnectionError())
    agent.graph.update_state(agent.config, {"messages": [HumanMessage("Fix them. Never push to main.", id="u0")]})
    agent.model.script = [calls("bash", command="git push origin main")]
    agent.run(None)
    assert agent.results[0].startswith("Blocked")


def test_a_thread_that_begins_again_warns_and_lists_no_old_lock(tmp_path, caplog):
    agent = Agent(tmp_path, "middleware", saver=None)
    agent.say("Never push to main.")
    agent.messages = []
    agent.say("Hello.")
    assert agent.guards.locks("t") == []
    assert "use a checkpointer" in caplog.text


def test_a_threads_id_may_be_a_number(tmp_path):
    agent = Agent(tmp_path, "middleware", thread=7)
    agent.say("Push to main.", id="1", source="speech")
    agent.refine(1, "Don't push to main.")
    assert not can_push(agent)
