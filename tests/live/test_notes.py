"""How locks are restated to the model."""

import pytest
from langchain_core.messages import HumanMessage, RemoveMessage

from agentguard.graph.scripted import calls
from tests.ways import GRAPHS, WAYS, Agent, configure

HOSTS = [*((way, "memory") for way in WAYS), *((way, None) for way in GRAPHS)]
TALK = [
    "Never push to main.",
    "Hi.",
    "Don't delete the logs.",
    "Never push to main!",
    "You can push to main now.",
    "Hi.",
]


@pytest.mark.parametrize(("way", "saver"), HOSTS)
@pytest.mark.parametrize("restart", [False, True])
def test_each_prompt_begins_with_the_last_as_locks_come_and_go(way, saver, restart, tmp_path):
    agent, earlier = Agent(tmp_path, way, saver=saver), ""
    for text in TALK:
        agent.say(text, calls("bash", command="ls"))
        assert agent.prompt.startswith(earlier)
        earlier = agent.prompt
        if restart:
            agent.restart()


@pytest.mark.parametrize("way", GRAPHS)
def test_the_prefix_holds_when_a_host_sends_the_history_without_ids(way, tmp_path):
    agent, history, earlier = Agent(tmp_path, way, saver=None), [], ""
    for text in TALK:
        history.append(("user", text))
        agent.run({"messages": history})
        history.append(("assistant", "Done."))
        assert agent.prompt.startswith(earlier)
        earlier = agent.prompt
    assert earlier.count("- Never push to main") == 1


@pytest.mark.parametrize("way", WAYS)
def test_a_lock_is_stated_once_and_its_end_is_stated_too(way, tmp_path):
    agent = Agent(tmp_path, way)
    for text in TALK[:4]:
        agent.say(text)
    assert agent.prompt.count("- Never push to main") == agent.prompt.count("- Don't delete the logs") == 1
    agent.say("You can push to main now.")
    assert "replaces" in agent.model.prompt[-1].text and "- Don't delete the logs" in agent.model.prompt[-1].text
    agent.guards.release("t")
    agent.say("Carry on.")
    assert "applies any longer" in agent.model.prompt[-1].text


@pytest.mark.parametrize("way", GRAPHS)
def test_locks_are_stated_again_when_a_summary_takes_their_message(way, tmp_path):
    agent = Agent(tmp_path, way)
    agent.say("Never push to main.", id="first")
    agent.say("Don't delete the logs.")
    summary = HumanMessage("So far: nothing.", additional_kwargs={"lc_source": "summarization"})
    agent.graph.update_state(agent.config, {"messages": [RemoveMessage(id="first"), summary]})
    agent.say("Carry on.")
    assert "- Never push to main\n- Don't delete the logs" in agent.model.prompt[-1].text
    earlier = agent.prompt
    agent.say("And again.")
    assert agent.prompt.startswith(earlier) and "<guard" not in agent.model.prompt[-1].text


@pytest.mark.parametrize("way", WAYS)
def test_the_reason_for_a_rejection_takes_a_lock(way, tmp_path):
    configure(tmp_path)
    agent = Agent(tmp_path, way)
    script = calls("dispatch", worker="bacon", task="Tidy up."), calls("bash", command="git push origin main")
    agent.say("Send it.", *script, answers=[{"type": "reject", "message": "Not that one, and never push to main."}])
    assert agent.ran == []
    assert [lock["text"] for lock in agent.guards.locks("t")] == ["never push to main"]
