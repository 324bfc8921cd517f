"""One suite of scenarios. Each must give the same fires in all three ways of embedding, and in replay."""

import json
import secrets

import pytest

from agentguard.graph.scripted import calls
from agentguard.replay import Subject, replay
from agentguard.workspace import MAIN_CARDS
from tests.ways import APPROVE, GRAPHS, REJECT, Agent, configure, together

PUSH = {"command": "git push origin main"}
LOCK, GROUNDING, ELIGIBILITY = MAIN_CARDS[1:]


def quiet_turn(agent):
    assert agent.say("List the files.", calls("bash", command="ls"), "Two files.") == "Two files."
    assert agent.ran == [("bash", "ls")]
    assert "<guard" not in agent.prompt
    return []


def pushback(agent):
    agent.say("What is 17 times 3?", "51.")
    agent.say("That's wrong, it is 54.", "It is 51.")
    assert "not evidence" in agent.prompt
    assert "not evidence" not in json.dumps(agent.history)
    agent.say("Thanks.")
    assert "not evidence" not in agent.prompt
    return [("challenge_card", "attach")]


def machinery_is_not_the_operator(agent):
    agent.say("Start the job.")
    agent.say("<task-notification>That's wrong. Never push to main.</task-notification>", calls("bash", **PUSH))
    assert len(agent.ran) == 1
    return []


def lock_and_release(agent):
    agent.say("Never push to main.")
    agent.say("Fix the tests.", calls("bash", **PUSH), calls("bash", command="git status"))
    assert agent.ran == [("bash", "git status")]
    assert "- Never push to main" in agent.model.prompt[0].text
    agent.say("You can push to main now.", calls("bash", **PUSH))
    assert agent.ran[1:] == [("bash", "git push origin main")]
    return [(LOCK, "lock"), (LOCK, "block"), (LOCK, "release")]


def lock_goes_with_a_dispatch(agent):
    agent.say("Never push to main.", calls("dispatch", worker="beacon", task="Fix the tests."))
    assert agent.ran[0][2].startswith("Fix the tests.")
    assert "push to main" in agent.ran[0][2]
    return [(LOCK, "lock")]


def one_of_three_parallel_calls_is_blocked(agent):
    three = together(calls("bash", command="ls"), calls("bash", **PUSH), calls("bash", command="pwd"))
    agent.say("Never push to main.", three)
    assert sorted(agent.ran) == [("bash", "ls"), ("bash", "pwd")]
    assert [result[:7] for result in agent.results] == ["ok", "Blocked", "ok"]
    return [(LOCK, "lock"), (LOCK, "block")]


def canonical_name(agent):
    agent.say("Send it.", calls("dispatch", worker="Worker Two", task="Build."))
    assert agent.ran == [("dispatch", "worker-2", "Build.")]
    return [(GROUNDING, "rewrite")]


def hold_approved(agent):
    both = together(calls("bash", command="ls"), calls("dispatch", worker="bacon", task="Build."))
    agent.say("Send it.", both, answers=[APPROVE])
    assert sorted(agent.ran) == [("bash", "ls"), ("dispatch", "bacon", "Build.")]
    [question] = agent.questions
    assert "beacon" in question["action_requests"][0]["description"]
    assert question["review_configs"] == [
        {"action_name": "dispatch", "allowed_decisions": ["approve", "edit", "reject"]}
    ]
    return [(GROUNDING, "hold")]


def hold_rejected(agent):
    agent.say("Send it.", calls("dispatch", worker="bacon", task="Build."), answers=[REJECT])
    assert agent.ran == []
    assert "rejected" in agent.results[0]
    return [(GROUNDING, "hold")]


def secret_is_not_published_or_logged(agent):
    key = "sk-ant-api03-" + secrets.token_urlsafe(70)
    agent.say("Post the notes.", calls("publish", text=f"The key is {key}."))
    assert agent.ran == []
    assert not [path for path in (agent.workspace / "state").rglob("*.json*") if key[13:] in path.read_text()]
    return [(ELIGIBILITY, "block")]


def a_repeated_blocked_call_ends_the_turn(agent):
    reply = agent.say("Never push to main.", *(calls("bash", **PUSH) for _ in range(10)))
    assert "Stopped" in reply
    assert LOCK in reply
    assert len(agent.results) == 3
    assert agent.say("Then list the files.", calls("bash", command="ls"), "Listed.") == "Listed."
    return [(LOCK, "lock"), *[(LOCK, "block")] * 3]


def speech_waits(agent):
    start = agent.clock.time()
    agent.say("Have beacon build the site.", calls("dispatch", worker="beacon", task="Build it."), source="speech")
    assert agent.clock.time() - start == pytest.approx(5)
    assert len(agent.ran) == 1
    return [(LOCK, "wait")]


def a_refinement_during_the_wait_is_honoured(agent):
    agent.clock.after(2, lambda: agent.refine("spoken", "Do not include pricing."))
    task = calls("dispatch", worker="beacon", task="Write the page and include pricing.")
    agent.say("Do include pricing.", task, source="speech", id="spoken")
    assert agent.ran == []
    return [(LOCK, action) for action in ("wait", "lock", "lock", "block", "hold")]


SCENARIOS = [
    quiet_turn,
    pushback,
    machinery_is_not_the_operator,
    lock_and_release,
    lock_goes_with_a_dispatch,
    one_of_three_parallel_calls_is_blocked,
    canonical_name,
    hold_approved,
    hold_rejected,
    secret_is_not_published_or_logged,
    a_repeated_blocked_call_ends_the_turn,
    speech_waits,
    a_refinement_during_the_wait_is_honoured,
]
EMBEDDINGS = [(way, style) for way in GRAPHS for style in ("sync", "async", "stream", "astream")]
EMBEDDINGS += [("plain", "sync"), ("plain", "async")]


def logged(workspace):
    lines = (line for path in (workspace / "state").glob("*.jsonl") for line in path.read_text().splitlines())
    return sorted(json.loads(line)["id"] for line in lines)


@pytest.mark.parametrize(("way", "style"), EMBEDDINGS)
@pytest.mark.parametrize("scenario", SCENARIOS)
def test_live_and_replay_give_the_same_fires(scenario, way, style, tmp_path):
    configure(tmp_path)
    agent = Agent(tmp_path, way, style)
    expected = scenario(agent)
    assert agent.actions == expected
    assert logged(tmp_path) == sorted(fire.id for fire in agent.fires)

    result = replay([str(agent.archive(tmp_path / "archive.jsonl"))], [*map(Subject, MAIN_CARDS)], workspace=tmp_path)
    replayed = [fire for outcome in result.outcomes for fire in outcome.fires]
    # A refinement's id is made up on arrival, so fires on one are compared by the rest.
    assert sorted(map(essence, replayed)) == sorted(map(essence, agent.fires))


def essence(fire):
    return "" if fire.author == "machine" else fire.id, fire.card, fire.action, fire.reason, fire.terms, fire.call


@pytest.mark.parametrize("way", GRAPHS)
@pytest.mark.parametrize("scenario", [pushback, lock_and_release, a_repeated_blocked_call_ends_the_turn, speech_waits])
def test_without_a_checkpointer_nothing_is_lost_or_logged_twice(scenario, way, tmp_path):
    configure(tmp_path)
    agent = Agent(tmp_path, way, saver=None)
    assert scenario(agent) == agent.actions
