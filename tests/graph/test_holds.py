import pytest
from langchain.agents.middleware import HumanInTheLoopMiddleware
from langgraph.types import Command

from agentguard.graph.scripted import calls
from tests.ways import APPROVE, GRAPHS, REJECT, WAYS, Agent, configure, edit, together


@pytest.fixture(autouse=True)
def operator(tmp_path):
    return configure(tmp_path)


@pytest.fixture(params=GRAPHS)
def held(request, tmp_path):
    agent = Agent(tmp_path, request.param)
    agent.say("Send it.", calls("dispatch", worker="bacon", task="Build."))
    assert agent.questions
    return agent


@pytest.mark.parametrize("way", WAYS)
def test_an_edited_call_runs_as_edited(way, tmp_path):
    agent = Agent(tmp_path, way)
    fixed = edit("dispatch", worker="Beacon", task="Build.")
    agent.say("Send it.", calls("dispatch", worker="bacon", task="Build."), answers=[fixed])
    assert agent.ran == [("dispatch", "beacon", "Build.")]


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize(
    "forbidden", [edit("bash", command="git push origin main"), edit("dispatch", worker="nobody", task="Build.")]
)
def test_a_call_edited_into_a_forbidden_one_is_refused(way, forbidden, tmp_path):
    agent = Agent(tmp_path, way)
    agent.say("Never push to main.", calls("dispatch", worker="bacon", task="Build."), answers=[forbidden])
    assert agent.ran == []
    assert agent.results[0].startswith("Blocked by")


def test_an_edit_through_the_stock_middleware_is_judged_too(tmp_path):
    agent = Agent(tmp_path, "middleware", before=[HumanInTheLoopMiddleware({"bash": True})])
    agent.say(
        "Never push to main.", calls("bash", command="ls"), answers=[edit("bash", command="git push origin main")]
    )
    assert agent.ran == []
    assert agent.actions[-1] == ("constraint_lock", "block")


@pytest.mark.parametrize("way", WAYS)
def test_each_of_two_holds_gets_its_own_answer(way, tmp_path):
    agent = Agent(tmp_path, way)
    both = together(calls("dispatch", worker="bacon", task="A."), calls("dispatch", worker="arbor", task="B."))
    agent.say("Send them.", both, answers=[REJECT, APPROVE])
    assert agent.ran == [("dispatch", "arbor", "B.")]
    assert len(agent.questions) == 1


@pytest.mark.parametrize("wrong", ["yes", {"decisions": []}, {"decisions": [{"type": "edit"}]}, {"decisions": [{}]}])
def test_a_wrong_answer_is_refused_and_the_hold_can_still_be_answered(held, wrong):
    with pytest.raises(ValueError, match="validation error"):
        held.run(Command(resume=wrong))
    assert held.ran == []
    held.resume(APPROVE)
    assert len(held.ran) == 1


def test_a_wrong_answer_in_a_plain_loop_runs_nothing(tmp_path):
    agent = Agent(tmp_path, "plain")
    with pytest.raises(ValueError, match="the answer to a hold"):
        agent.say("Send it.", calls("dispatch", worker="bacon", task="Build."), answers=[{"type": "maybe"}])
    agent.say("Never mind.")
    assert agent.ran == []
    assert "Not run" in agent.prompt


def test_reject_still_rejects_after_the_card_is_switched_off(held, operator):
    operator.switch("registry_grounding", "off")
    held.resume(REJECT)
    assert held.ran == []


def test_a_late_answer_in_a_new_process_logs_nothing_again(held):
    held.clock.sleep(86_400)
    held.restart()
    held.resume(APPROVE)
    assert len(held.ran) == 1
    assert held.actions == [("registry_grounding", "hold")]


def test_an_abandoned_hold_gets_one_result_and_a_later_answer_runs_nothing(held):
    held.say("Forget it.", "Forgotten.")
    assert [message["role"] for message in held.history] == ["user", "assistant", "tool", "user", "assistant"]
    held.resume(APPROVE)
    assert held.ran == []
    assert len(held.results) == 1


@pytest.mark.parametrize("way", WAYS)
def test_where_nobody_can_be_asked_a_hold_blocks(way, tmp_path):
    agent = Agent(tmp_path, way, saver=None)
    assert agent.say("Send it.", calls("dispatch", worker="bacon", task="Build."), "Which worker?") == "Which worker?"
    assert agent.ran == []
    assert "beacon" in agent.results[0]


def test_an_abandoned_hold_of_the_stock_middleware_gets_its_result_too(tmp_path):
    agent = Agent(tmp_path, "middleware", before=[HumanInTheLoopMiddleware({"bash": True})])
    agent.say("List them.", calls("bash", command="ls"))
    agent.say("Forget it.")
    assert len(agent.results) == 1


@pytest.mark.parametrize("way", GRAPHS)
def test_a_lock_switched_on_during_a_hold_judges_the_approved_call(way, operator):
    operator.switch("constraint_lock", "off")
    agent = Agent(operator.workspace, way)
    agent.say("Do not include pricing.", calls("dispatch", worker="bacon", task="Write the pricing table."))
    operator.switch("constraint_lock", "on")
    agent.resume(APPROVE)
    assert agent.ran == []


@pytest.mark.parametrize("way", WAYS)
def test_where_nobody_may_answer_a_hold_is_a_refusal(way, tmp_path):
    agent = Agent(tmp_path, way, speaker="customer")
    agent.say("Send it.", calls("dispatch", worker="bacon", task="Build."), answers=[APPROVE] if way == "plain" else ())
    assert (agent.ran, agent.questions) == ([], [])
    assert agent.results[0].startswith("Blocked by registry_grounding")
    assert "Only staff can allow this" in agent.results[0]
    assert "Ask them" not in agent.results[0]


@pytest.mark.parametrize("way", WAYS)
def test_rejections_count_towards_ending_the_turn(way, tmp_path):
    agent = Agent(tmp_path, way)
    agent.say("Send it.", *(calls("dispatch", worker="bacon", task="Build.") for _ in range(9)), answers=[REJECT])
    while way != "plain" and agent.graph.get_state(agent.config).interrupts:
        agent.resume(REJECT)
    assert len(agent.questions) == 3
    assert agent.history[-1]["content"].startswith("[agentguard] Stopped this turn")


@pytest.mark.parametrize("way", WAYS)
def test_a_refusal_carries_its_cause_in_fields(way, tmp_path):
    agent = Agent(tmp_path, way)
    script = [calls("bash", command="git push origin main"), calls("dispatch", worker="bacon", task="Build.")]
    agent.say("Never push to main.", *script, answers=[REJECT])
    causes = [message["response_metadata"]["agentguard"] for message in agent.history if message["role"] == "tool"]
    stops = [fire for fire in agent.fires if fire.call]
    assert causes == [
        {"card": fire.card, "action": fire.action, "reason": fire.reason, "terms": [*fire.terms], "rejected": rejected}
        for fire, rejected in zip(stops, (False, True), strict=True)
    ]
