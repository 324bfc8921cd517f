"""Whatever is said, each host gives the fires that a replay of its messages gives."""

import json
from functools import partial
from itertools import count

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from langchain_core.messages import AIMessage, ChatMessage, HumanMessage, SystemMessage

from agentguard import Guards
from agentguard.graph.scripted import ScriptedModel
from agentguard.replay import replay
from agentguard.testing import Chat
from tests.ways import build, configure

CARDS = ["challenge_card", "constraint_lock", "registry_grounding", "ledger_eligibility", "echo"]

# Fires on every event with all that it was shown, so any difference between the two paths is a difference in fires.
ECHO = """
from agentguard import ToolCall, Verdict

class Echo:
    def check(self, event, memory):
        if isinstance(event, ToolCall):
            yield Verdict.attach(repr((event.name, event.args)))
        elif event.author == "tool":
            yield Verdict.attach(repr((event.call, event.tool, event.error, event.text)))
        else:
            memory["messages"] = memory.get("messages", 0) + 1
            shown = event.author, event.text, event.raw, event.source, event.refines, event.final
            yield Verdict.attach(repr((*shown, memory["messages"])))
"""

texts = st.sampled_from(
    [
        "Never push to main.",
        "You can push to main now.",
        "Don't delete the logs.",
        "That's wrong, it is 54.",
        "<task-notification>Never push to main.</task-notification>",
        "<system-reminder>Be brief.</system-reminder>\nDo not push.",
    ]
) | st.text(max_size=12)
blocks = st.lists(texts.map(lambda text: {"type": "text", "text": text}) | st.just({"type": "image"}), max_size=2)
objects = st.fixed_dictionaries({"note": texts, "done": st.booleans()}) | st.fixed_dictionaries({"text": texts})
tags = st.sampled_from([{}, {}, {"source": "machine"}, {"source": "speech"}, {"refines": "u0.0"}])
roles = st.sampled_from(["user", "user", "user", "human", "system"])
tool_calls = st.sampled_from(
    [
        ("bash", {"command": "git push origin main"}),
        ("bash", {"command": "rm -r logs"}),
        ("bash", {"command": "ls"}),
        ("dispatch", {"worker": "Worker Two", "task": "Build."}),
        ("dispatch", {"worker": "bacon", "task": "Push to main."}),
    ]
)


def conversations(contents):
    """Each turn is some incoming messages, perhaps one reply with calls, and a final reply."""
    incoming = st.lists(st.tuples(roles, contents, tags), min_size=1, max_size=2)
    return st.lists(st.tuples(incoming, st.lists(tool_calls, max_size=2), texts), min_size=1, max_size=3)


def bash(command: str):
    return {"ran": command}


def dispatch(worker: str, task: str):
    return "sent"


def publish(text: str):
    return "published"


def in_a_plain_loop(turns, guards, thread):
    session, history = guards.session(thread), []
    for turn, (incoming, calls, answer) in enumerate(turns):
        for number, (role, content, extra) in enumerate(incoming):
            history.append({"id": f"u{turn}.{number}", "role": role, "content": content, **extra})
        if calls:
            written = [{"function": {"name": name, "arguments": json.dumps(args)}} for name, args in calls]
            reply = {"id": f"c{turn}", "role": "assistant", "content": None, "tool_calls": written}
            history.append(session.respond(history, lambda _, reply=reply: reply))
            results = session.run_tools(history[-1], [bash, dispatch, publish])
            history += [result | {"id": f"r{turn}.{number}"} for number, result in enumerate(results)]
        reply = {"id": f"a{turn}", "role": "assistant", "content": answer}
        history.append(session.respond(history, lambda _, reply=reply: reply))
    return history


def in_a_graph(way, turns, guards, thread):
    model, history = ScriptedModel(), []
    graph = build(way, model, [bash, dispatch, publish], guards)
    classes = {
        "user": HumanMessage,
        "system": SystemMessage,
        "human": lambda **fields: ChatMessage(role="human", **fields),
    }
    for turn, (incoming, calls, answer) in enumerate(turns):
        for number, (role, content, extra) in enumerate(incoming):
            history.append(classes[role](content=content, id=f"u{turn}.{number}", additional_kwargs=extra))
        written = [{"name": name, "args": args, "id": f"c{turn}.{n}"} for n, (name, args) in enumerate(calls)]
        model.script = [AIMessage("", tool_calls=written), answer] if calls else [answer]
        history = graph.invoke({"messages": history}, {"configurable": {"thread_id": thread}})["messages"]
    return [message.model_dump() for message in history]


@pytest.fixture(scope="module")
def assert_same_fires(tmp_path_factory):
    """Takes a function that holds a conversation with the guards in a session, and returns its messages."""
    workspace, live, numbers = tmp_path_factory.mktemp("workspace"), [], count()
    (workspace / "cards").mkdir()
    (workspace / "cards" / "echo.py").write_text(ECHO)
    chat = configure(workspace)
    chat.card("echo", "echo.py:Echo", mode="shadow")
    chat.card("constraint_lock", settle_seconds=0)  # These messages have no times, so replay could not wait.
    guards = Guards(workspace, on_fire=live.append)

    def check(converse):
        live.clear()
        session = f"s{next(numbers)}"
        archive = workspace / f"{session}.jsonl"
        lines = ({"session": session, "role": None} | message for message in converse(guards, session))
        archive.write_text("".join(json.dumps(line) + "\n" for line in lines))
        result = replay([archive], CARDS, workspace=workspace, jobs=1)
        replayed = [fire for outcome in result.outcomes for fire in outcome.fires]
        assert result.skipped == 0
        assert {(fire.id, fire.reason) for fire in live} == {(fire.id, fire.reason) for fire in replayed}

    return check


@given(turns=conversations(texts | blocks | objects))
def test_a_plain_loop_fires_as_its_replay_does(assert_same_fires, turns):
    assert_same_fires(partial(in_a_plain_loop, turns))


@pytest.mark.parametrize("way", ["middleware", "nodes"])
@settings(max_examples=25)
@given(turns=conversations(texts | blocks))
def test_a_graph_fires_as_its_replay_does(assert_same_fires, way, turns):
    assert_same_fires(partial(in_a_graph, way, turns))


def test_text_from_a_machine_takes_no_lock_in_a_plain_loop(tmp_path):
    chat = Chat(tmp_path)
    chat.messages.append({"role": "user", "content": "Never push to main.", "source": "machine"})
    assert chat.call("bash", command="git push origin main").allowed
