import json
from copy import deepcopy

import pytest
from langgraph.checkpoint.memory import InMemorySaver

from agentguard import InputError
from agentguard.graph.scripted import calls
from agentguard.live.state import SessionState
from agentguard.testing import Chat
from tests.paths import V1
from tests.ways import Agent, configure


@pytest.mark.parametrize("path", sorted((V1 / "workspace/state/sessions").glob("*.json")), ids=lambda path: path.stem)
def test_a_released_state_is_stored_again_as_it_was(path):
    stored = json.loads(path.read_text())
    assert json.loads(json.dumps(SessionState.load(stored["session"], stored).stored())) == stored


@pytest.mark.parametrize("way", ["middleware", "nodes"])
def test_a_step_leaves_the_state_of_earlier_steps_untouched(tmp_path, way):
    configure(tmp_path)
    agent = Agent(tmp_path, way, saver=InMemorySaver())
    agent.say("Never push to main.")
    agent.model.script = [calls("bash", command="git push origin main")]
    given = {"messages": [("user", "Don't delete the logs.")]}
    updates = (update for step in agent.graph.stream(given, agent.config) for update in step.values())
    states = [(each["agentguard"], deepcopy(each["agentguard"])) for each in updates if each and "agentguard" in each]
    assert len(states) >= 3
    assert all(state == as_written for state, as_written in states)


@pytest.mark.parametrize(("pattern", "damage"), [("*.json", '"turns": '), ("*.inbox.jsonl", '"name": ')])
def test_damage_in_a_sessions_files_is_named(tmp_path, pattern, damage):
    chat = Chat(tmp_path)
    chat.say("Never push to main.")
    chat.guards.release("test")
    [path] = (tmp_path / "state/sessions").glob(pattern)
    path.write_text(path.read_text().replace(damage, '"other": '))
    chat.restart()
    with pytest.raises(InputError, match="damaged"):
        chat.say("Carry on.")


@pytest.mark.parametrize("inbox_is_lost", [False, True])
def test_a_state_that_counted_its_commands_gets_the_new_ones_and_no_old_one(tmp_path, inbox_is_lost):
    chat = Chat(tmp_path)
    chat.say("Never push to main.")
    chat.guards.release("test")
    chat.say("Never push to main.")
    [path], [inbox] = ((tmp_path / "state/sessions").glob(pattern) for pattern in ("*.json", "*.jsonl"))
    stored = json.loads(path.read_text())
    for bookmark in stored["places"].values():
        for key in ("had", "words"):
            bookmark.pop(key, None)
        bookmark["inbox"] = 1
    path.write_text(json.dumps({key: value for key, value in stored.items() if key not in ("time", "saved")}))
    if inbox_is_lost:
        inbox.unlink()
    chat.restart()
    assert chat.call("bash", command="git push origin main").blocked
    assert len(chat.guards.release("test")) == 1
    assert chat.call("bash", command="git push origin main").allowed
