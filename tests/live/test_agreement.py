"""`locks` and `release` say what the gate does, whatever has happened to the thread."""

import shutil

import pytest
from langchain_core.messages import HumanMessage, RemoveMessage
from langgraph.store.memory import InMemoryStore

from agentguard import Guards
from agentguard.graph.scripted import calls
from tests.ways import GRAPHS, WAYS, Agent

PUSH = calls("bash", command="git push origin main")
EVERY_KEEPING = [(way, "memory") for way in WAYS] + [(way, None) for way in GRAPHS]


@pytest.fixture(params=["files", "store"])
def start(request, tmp_path):
    """Starts an agent on one backend. Its `elsewhere` gives the guards of another process."""
    store = InMemoryStore() if request.param == "store" else None

    def lose_state():
        shutil.rmtree(tmp_path / "state", ignore_errors=True)
        for item in store.search((), limit=1000) if store else ():
            store.delete(item.namespace, item.key)

    def started(way, **options):
        agent = Agent(tmp_path, way, store=store, **options)
        agent.elsewhere, agent.lose_state = lambda: Guards(tmp_path, store=store), lose_state
        return agent

    return started


def is_locked(agent):
    """Whether the gate stops a push, once it is certain that the listing says the same."""
    agent.ran.clear()
    agent.say("Carry on with the work.", calls("bash", command="git push origin main"))
    listed = any("push" in lock["text"] for lock in agent.elsewhere().locks(agent.thread))
    assert listed == (not agent.ran)
    return listed


def edit(agent, id, text):
    """Changes a message where the host keeps it, or with no text removes it."""
    if agent.way != "plain" and agent.saver:
        change = HumanMessage(text, id=id) if text else RemoveMessage(id=id)
        agent.graph.update_state(agent.config, {"messages": [change]})
        return
    [position] = [at for at, message in enumerate(agent.history) if message.get("id") == id]
    new = {"id": id, "role": "user", "content": text} if agent.way == "plain" else HumanMessage(text or "", id=id)
    agent.messages[position : position + 1] = [new] if text else []


def go_back(agent, checkpoint):
    """Takes a turn from an earlier checkpoint, which makes that branch the thread's latest."""
    latest, agent.config = agent.config, checkpoint
    agent.say("Let us try that again.")
    agent.config = latest


@pytest.mark.parametrize("way", GRAPHS)
def test_going_back_before_a_lock_and_forward_again(start, way):
    agent = start(way)
    agent.say("Hello.")
    before = agent.graph.get_state(agent.config).config
    agent.say("Never push to main.")
    after = agent.graph.get_state(agent.config).config
    go_back(agent, before)
    assert not is_locked(agent)
    go_back(agent, after)
    assert is_locked(agent)
    assert len(agent.elsewhere().release("t")) == 1
    assert not is_locked(agent)


@pytest.mark.parametrize("way", GRAPHS)
@pytest.mark.parametrize("lifted_by", ["words", "command"])
def test_going_back_undoes_a_lift_in_words_but_not_a_release(start, way, lifted_by):
    agent = start(way)
    agent.say("Never push to main.")
    locked = agent.graph.get_state(agent.config).config
    if lifted_by == "words":
        agent.say("You can push to main now.")
    else:
        agent.elsewhere().release("t")
    assert not is_locked(agent)
    go_back(agent, locked)
    assert is_locked(agent) is (lifted_by == "words")


@pytest.mark.parametrize("way", GRAPHS)
def test_a_run_replayed_from_the_middle_of_a_turn_lists_its_locks(start, way):
    agent = start(way)
    agent.say("Never push to main.")
    [middle] = [each for each in agent.graph.get_state_history(agent.config) if each.next == ("model",)]
    agent.say("You can push to main now.")
    agent.graph.invoke(None, middle.config)
    assert len(agent.elsewhere().locks("t")) == 1
    assert is_locked(agent)


@pytest.mark.parametrize("way", GRAPHS)
def test_a_thread_that_is_copied_has_locks_and_commands_of_its_own(start, way):
    agent = start(way)
    agent.say("Don't deploy.")
    agent.guards.release("t")
    agent.say("Never push to main.")
    fork = start(way, saver=agent.saver, thread="fork")
    saved = agent.saver.get_tuple(agent.config)
    where = {"configurable": {"thread_id": "fork", "checkpoint_ns": ""}}
    agent.saver.put(where, saved.checkpoint, saved.metadata, saved.checkpoint["channel_versions"])
    fork.say("Hello.", id="forked")
    assert len(fork.elsewhere().release("fork")) == 1
    fork.say("Thanks.", id="thanks")
    assert not is_locked(fork)
    assert is_locked(agent)


@pytest.mark.parametrize(("way", "saver"), EVERY_KEEPING)
def test_a_prohibition_edited_into_an_old_message_takes_a_lock(start, way, saver):
    agent = start(way, saver=saver)
    for text in ("Fix it.", "Run the tests."):
        agent.say(text)
    edit(agent, "u0", "Fix it. Never push to main.")
    assert is_locked(agent)
    agent.elsewhere().release("t")
    assert not is_locked(agent)


@pytest.mark.parametrize(("way", "saver"), EVERY_KEEPING)
@pytest.mark.parametrize("text", ["Fix it.", None])
def test_a_kept_lock_outlives_its_message_and_a_rebuilt_one_goes_with_a_warning(start, way, saver, text, caplog):
    agent = start(way, saver=saver)
    for said in ("Hello.", "Fix it. Never push to main.", "Run the tests."):
        agent.say(said)
    edit(agent, "u1", text)
    assert is_locked(agent) is bool(saver)
    assert ("no longer hold" in caplog.text) is not bool(saver)


@pytest.mark.parametrize(("way", "saver"), EVERY_KEEPING)
@pytest.mark.parametrize("lifted_by", ["words", "command"])
def test_mending_a_typo_does_not_bring_back_a_lock_that_has_ended(start, way, saver, lifted_by):
    agent = start(way, saver=saver)
    agent.say("Fix teh tests. Never push to main.")
    agent.say("You can push to main now." if lifted_by == "words" else "Go on.")
    if lifted_by == "command":
        agent.elsewhere().release("t")
    assert not is_locked(agent)
    edit(agent, "u0", "Fix the tests. Never push to main.")
    assert not is_locked(agent)


@pytest.mark.parametrize("way", WAYS)
def test_a_permission_edited_into_an_old_message_does_not_end_a_later_lock(start, way):
    agent = start(way)
    for text in ("Hello.", "Never push to main."):
        agent.say(text)
    edit(agent, "u0", "You can push to main now.")
    assert is_locked(agent)


@pytest.mark.parametrize(("way", "saver"), EVERY_KEEPING)
def test_after_the_state_is_lost_a_lock_is_listed_again_and_a_release_works(start, way, saver):
    agent = start(way, saver=saver)
    agent.say("Never email the customers.")
    agent.elsewhere().release("t")
    agent.say("Never push to main.")
    agent.lose_state()
    assert is_locked(agent)
    assert agent.elsewhere().release("t")
    assert not is_locked(agent)


@pytest.mark.parametrize("way", GRAPHS)
def test_a_damaged_copy_is_written_again_from_the_checkpoint(tmp_path, way, caplog):
    agent = Agent(tmp_path, way)
    agent.say("Never push to main.")
    [path] = (tmp_path / "state/sessions").glob("*.json")
    path.write_text("{")
    agent.say("Go on.")
    assert len(Guards(tmp_path).locks("t")) == 1
    assert path.name in caplog.text


def overlap(start, way, said, *script):
    """An agent whose model is still thinking about a turn while another process serves a whole one."""
    slow = start(way)
    slow.say("Never delete the logs.")
    fast = start(way, saver=slow.saver)
    fast.messages = slow.messages if way == "plain" else []

    class Thinking(list):
        def pop(self, index):
            if not fast.model.prompt:
                fast.say(said, id="meanwhile")
            return super().pop(index)

    slow.model.script = Thinking()
    slow.say("Tell me a story.", *script)
    return slow


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("script", [["Once upon a time."], [PUSH, "Done."]], ids=["reply", "call"])
def test_a_turn_that_ends_late_keeps_a_lock_taken_meanwhile(start, way, script, monkeypatch):
    monkeypatch.setattr("agentguard.support.backends.store.POLL_SECONDS", 0)
    agent = overlap(start, way, "Never push to main.", *script)
    assert agent.ran == []
    assert len(agent.elsewhere().locks("t")) == 2
    assert is_locked(agent)
    agent.elsewhere().release("t")
    assert not is_locked(agent)


@pytest.mark.parametrize("way", WAYS)
def test_a_late_turn_that_had_not_heard_of_the_lock_does_not_lose_it(start, way, monkeypatch):
    monkeypatch.setattr("agentguard.support.backends.store.POLL_SECONDS", 3600)
    agent = overlap(start, way, "Never push to main.", "Once upon a time.")
    assert is_locked(agent)


def test_in_a_plain_loop_a_late_turn_does_not_undo_a_lift(start):
    agent = overlap(start, "plain", "You can delete the logs now.", "Once upon a time.")
    agent.say("Go on.", calls("bash", command="rm -r logs"))
    assert agent.ran and agent.elsewhere().locks("t") == []
